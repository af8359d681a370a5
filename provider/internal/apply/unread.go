package apply

import (
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// completed returns v, which an item holds, with those of its declared fields that
// no read returns. It returns nil if there are none. An item may be sent whole
// though it does not change, as in a move, and would otherwise lose them.
func (r *progress) completed(item index.Item, v value.Object) value.Object {
	if !r.plan.WillOwn(item) {
		return nil
	}
	return r.model.Completed(v, r.plan.DeclaredAs(item).Value)
}

// completedRewrite is the write of the whole list, with each unchanged item completed.
func (r *progress) completedRewrite() target.Step {
	step := r.plan.Rewrite()
	for at, item := range r.plan.Wanted {
		if step.List[at].Value == nil {
			step.List[at].Value = r.completed(item, r.plan.FinalValue(item))
		}
	}
	return step
}
