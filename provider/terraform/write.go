package terraform

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/collection"
	"github.com/pulumi-ordered/pulumi-ordered/provider/terraform/internal/shape"
)

// Create returns no state after a failure. The CLI would mark it as tainted, and destroy
// the items that the next attempt is about to adopt, or has just adopted.
func (r collectionResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	ctx, cancel := withTimeout(ctx, req.Plan.Raw, "create")
	defer cancel()
	inputs, err := r.inputsOf(req.Plan.Raw)
	if err != nil {
		resp.Diagnostics.AddError("Invalid collection", err.Error())
		return
	}
	l, former, token := r.planned(inputs)
	outcome, err := r.apply(ctx, l, former, req.Plan.Raw, &resp.Diagnostics)
	if err != nil {
		resp.Diagnostics.AddError("Cannot create "+l.subject(), l.own(unsaved(err, outcome)).Error())
		return
	}
	resp.State.Raw = applied(req.Plan.Raw, l, outcome)
	resp.Diagnostics.Append(private{Token: token, State: outcome.State}.save(ctx, resp.Private)...)
}

// Update returns the old inputs after a failure, so that the next plan shows the change
// again, with the records that are true by then.
func (r collectionResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	ctx, cancel := withTimeout(ctx, req.Plan.Raw, "update")
	defer cancel()
	old, err := r.stored(ctx, req.State.Raw, req.Private)
	if err != nil {
		resp.Diagnostics.AddError("Cannot read the state", err.Error())
		return
	}
	inputs, err := r.inputsOf(req.Plan.Raw)
	if err != nil {
		resp.Diagnostics.AddError("Invalid collection", err.Error())
		return
	}
	l, state := r.load(inputs, "", old.owner), old.state
	outcome, err := r.apply(ctx, l, &old, req.Plan.Raw, &resp.Diagnostics)
	switch {
	case err == nil:
		resp.State.Raw, state = applied(req.Plan.Raw, l, outcome), outcome.State
	case old.movesTo(l):
		// The state has room for one list, and only the old one's items could not be adopted again.
		err = unsaved(err, outcome)
	case outcome.Changed:
		resp.State.Raw, state = withOutcome(req.State.Raw, old.ID(), outcome), outcome.State
	}
	if err != nil {
		resp.Diagnostics.AddError("Cannot update "+l.subject(), l.own(err).Error())
	}
	resp.Diagnostics.Append(private{Token: old.owner, State: state}.save(ctx, resp.Private)...)
}

// apply brings a list into line. If the former resource was on another list, its items
// then leave that one.
func (r collectionResource) apply(ctx context.Context, l list, former *stored, plan tftypes.Value, diagnostics *diag.Diagnostics) (collection.Outcome, error) {
	said, shown := &messages{logs: ctx}, r.roster.begin(l)
	defer func() { said.without(shown).show(diagnostics, "the apply of "+l.subject()) }()
	if hashes, isKnown := plain(attributeOf(plan, shape.ForeignDeletes)).([]any); isKnown {
		held := make([]string, len(hashes))
		for i, hash := range hashes {
			held[i], _ = hash.(string)
		}
		l.Hold(held)
	}
	state, moves := l.succeed(former)
	outcome, err := l.Apply(ctx, state, said)
	if err != nil || !moves {
		return outcome, err
	}
	outcome.Changed = true
	return outcome, former.Destroy(ctx, former.state, said)
}

// unsaved tells of writes of which the state will know nothing.
func unsaved(err error, outcome collection.Outcome) error {
	if !outcome.Changed {
		return err
	}
	// The core ends by saying that the state has recorded them.
	cause, _, _ := strings.Cut(err.Error(), "\nthe state records this")
	return errors.New(cause + "\nthe state cannot record a list that is half made; apply the same configuration again, which adopts what was made")
}

// applied is the state after a successful apply.
func applied(plan tftypes.Value, l list, outcome collection.Outcome) tftypes.Value {
	if !attributeOf(plan, shape.ForeignDeletes).IsKnown() {
		plan = withAttributes(plan, shape.Get().Collection, object{shape.ForeignDeletes: []any{}})
	}
	return withOutcome(plan, l.ID(), outcome)
}

// Delete touches the list only if the plan was to remove the resource for good.
func (r collectionResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	ctx, cancel := withTimeout(ctx, req.State.Raw, "delete")
	defer cancel()
	old, err := r.stored(ctx, req.State.Raw, req.Private)
	if err != nil {
		resp.Diagnostics.AddError("Cannot read the state", err.Error())
		return
	}
	planned, _ := loadPrivate(ctx, req.Private) // stored has read it too
	said := &messages{logs: ctx}
	switch {
	case planned.Destroy:
		err = old.Destroy(ctx, old.state, said)
	case planned.Successor != "":
		r.roster.retire(old, planned.Successor, said)
	default:
		err = errNoDestroyPlan
	}
	said.without(nil).show(&resp.Diagnostics, "the destroy of "+old.subject())
	if err != nil {
		resp.Diagnostics.AddError("Cannot destroy "+old.subject(), old.own(err).Error())
	}
}
