package twingate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

const (
	// leastAutoLock is in seconds. It is what the vendor's provider demands.
	leastAutoLock = 24 * 3600
	// maxHints bounds the searches by name, each of which is a request.
	maxHints = 5
)

// objectsOf returns the objects that a declared value names.
func (a *access) objectsOf(v value.Object) []end {
	return slices.DeleteFunc([]end{a.side.otherEnd(v), {policy, value.Text(v[securityPolicy])}}, func(e end) bool { return e.id == "" })
}

// named returns the objects that any of the declared values names, each once.
func (a *access) named(declared []value.Object) (ends []end) {
	seen := map[end]bool{}
	for _, v := range declared {
		for _, e := range a.objectsOf(v) {
			if !seen[e] {
				ends, seen[e] = append(ends, e), true
			}
		}
	}
	return ends
}

// lookUp adds to known those of the objects that exist. Once every declared edge is
// made they are all known already, so it costs a request only before a change.
func (r *reading) lookUp(ctx context.Context, ends []end, known directory) error {
	ends = slices.DeleteFunc(ends, known.has)
	for len(ends) > 0 {
		// An error beside the objects is about ids that are malformed, and so name nothing.
		objects, err := r.fetch(ctx, ends, "id name", nil)
		if objects == nil {
			return err
		}
		for i, o := range objects {
			if o != nil {
				known[ends[i]] = o.Name
			}
		}
		ends = ends[len(objects):]
	}
	return nil
}

func (d directory) has(e end) bool {
	_, found := d[e]
	return found
}

// objections finds the edges that cannot be made. Twingate skips a deleted principal
// without a word, and the removals of the same batch would then go ahead.
func (a *access) objections(ctx context.Context, declared []value.Object, known directory) (found []target.Objection) {
	for _, id := range a.partitions {
		if !known.has(end{a.side, id}) {
			err := diag.New(diag.Missing, "there is no %s %q; correct the id in %s, or remove it", a.side.words(), id, a.side.input())
			found = append(found, target.Objection{Declared: target.AllValues, Err: err})
		}
	}
	hints := 0
	for i, v := range declared {
		if at, err := time.Parse(time.RFC3339, value.Text(v[expiry])); err == nil && at.Before(time.Now()) {
			err := fmt.Errorf("its %s has passed, so the edge is no longer wanted; remove the item, or give a later time", expiry)
			found = append(found, target.Objection{Declared: i, Severity: target.Lapsed, Err: err, Hint: "it expired at " + value.Text(v[expiry])})
			continue
		}
		for _, e := range slices.DeleteFunc(a.objectsOf(v), known.has) {
			err := diag.New(diag.Missing, "there is no %s %q; correct the %s, or remove the item", e.kind.words(), e.id, e.kind.field())
			objection := target.Objection{Declared: i, Err: err}
			if hints < maxHints {
				objection.Hint, hints = a.hint(ctx, e), hints+1
			}
			found = append(found, objection)
		}
		lock, _ := v[accessPolicy].(value.Object)
		if seconds, given := lock["durationSeconds"].(float64); given && lock["mode"] == "AUTO_LOCK" && seconds < leastAutoLock {
			err := diag.New(diag.Invalid, "%s.durationSeconds: AUTO_LOCK needs at least %d (a day)", accessPolicy, leastAutoLock)
			found = append(found, target.Objection{Declared: i, Err: err})
		}
	}
	return found
}

// hint gives the id of the object whose name was written in place of it, or "".
func (c *client) hint(ctx context.Context, e end) string {
	ids, _ := c.idsNamed(ctx, e.kind, e.id) // the objection stands without a hint
	switch len(ids) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("that is the name of the %s whose id is %s", e.kind.words(), ids[0])
	default:
		return "that is a name, which several objects have; give the id of one"
	}
}
