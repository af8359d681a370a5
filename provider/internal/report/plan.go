package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// Plan returns the plan for people: a count, the steps and what changes hands.
// It is "" if nothing at all would change.
func (r Report) Plan() string {
	p := r.plan
	if p.Writes() == 0 && len(p.Changes) == 0 {
		return ""
	}
	lines := []string{"plan: " + r.counts()}
	if p.Writes() > 0 && p.Snapshot.Notice != "" {
		lines = append(lines, p.Snapshot.Notice)
	}
	shown, skipped := 0, 0
	for i := range p.Steps {
		s := &p.Steps[i]
		if s.Op != target.Delete && shown == mostLines {
			skipped++
			continue
		}
		if s.Op != target.Delete {
			shown++
		}
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, r.step(s)))
		lines = append(lines, r.reorderMoves(s)...)
	}
	if skipped > 0 {
		lines = append(lines, "and "+count(skipped, "more step")+", none of them a delete")
	}
	return strings.Join(append(lines, r.changesOfOwner()...), "\n  ")
}

func (r Report) changes(kinds ...engine.ChangeKind) (found []engine.Change) {
	for _, c := range r.plan.Changes {
		if slices.Contains(kinds, c.Kind) {
			found = append(found, c)
		}
	}
	return found
}

func (r Report) counts() string {
	p := r.plan
	var parts []string
	for _, kind := range []engine.ChangeKind{engine.Create, engine.Edit, engine.Replace, engine.Move, engine.Delete} {
		if n := len(r.changes(kind)); n > 0 {
			parts = append(parts, fmt.Sprintf("%d to %s", n, kind))
		}
	}
	switch {
	case p.Writes() == 0:
		return "no writes"
	case len(p.Steps) == 0:
		return "make the empty list, in 1 write"
	case p.Program.Model.Ordering == target.Unordered:
		parts = append(parts, "in one batch")
	default:
		parts = append(parts, "in "+count(p.Writes(), "write"))
	}
	return strings.Join(parts, ", ")
}

// Write says what a write does, counting from 0.
func (r Report) Write(write int) string {
	if !r.plan.AtOnce() || len(r.plan.Steps) == 1 {
		return r.Step(write)
	}
	return "write " + count(len(r.plan.Steps), "change") + " at once"
}

// Step says what a step does, counting from 0.
func (r Report) Step(step int) string {
	if len(r.plan.Steps) == 0 {
		return "make the empty list"
	}
	return r.step(&r.plan.Steps[step])
}

func (r Report) step(s *engine.Step) string {
	if s.Op == target.Reorder {
		return "reorder the list"
	}
	changed, label := r.plan.Items[s.Item].Changed, r.Label(s.Item)
	switch {
	case s.Purpose == engine.FreeName:
		return fmt.Sprintf("rename %s to %q for now, to free its name", label, s.TempName)
	case s.Purpose == engine.EnterOrder:
		return fmt.Sprintf("edit %s%s: %s", label, r.where(s), strings.Join(changed, ", "))
	case s.Op == target.Edit:
		return fmt.Sprintf("edit %s: %s", label, strings.Join(changed, ", "))
	case s.Purpose == engine.Renumber:
		return fmt.Sprintf("renumber %s to priority %d", label, s.Priority)
	case s.Op == target.Move:
		return "move " + label + r.where(s)
	case s.Op == target.Delete:
		return "delete " + label + whyDeleted[s.Purpose]
	case s.Purpose == engine.Replacement:
		fields := strings.Join(r.plan.Program.Model.Immutable(changed), ", ")
		return fmt.Sprintf("create %s%s, to replace the old one: %s cannot be edited", label, r.where(s), fields)
	case s.Purpose == engine.Copy:
		return fmt.Sprintf("create %s%s, as a copy: this API cannot move", label, r.where(s))
	default:
		return "create " + label + r.where(s)
	}
}

var whyDeleted = map[engine.Purpose]string{
	engine.StaleStandIn: ", a stand-in left by an earlier run",
	engine.CopiedAway:   " from its old place",
	engine.Purge:        ", which is foreign (authoritative)",
}

func (r Report) where(s *engine.Step) string {
	where := r.beside(s.After, s.Before)
	if r.plan.Program.Model.Ordering == target.ByPriority {
		where += fmt.Sprintf(" at priority %d", s.Priority)
	}
	return where
}

func (r Report) beside(after, before index.Item) string {
	switch {
	case after != index.None:
		return " after " + r.Label(after)
	case before != index.None:
		return " before " + r.Label(before)
	default:
		return ""
	}
}

func (r Report) reorderMoves(s *engine.Step) []string {
	return shorten(s.Moved, func(item index.Item) string {
		var after, before index.Item = index.None, index.None
		if at := slices.Index(s.Order, item); at > 0 {
			after = s.Order[at-1]
		} else if len(s.Order) > 1 {
			before = s.Order[1]
		}
		return "     move " + r.Label(item) + r.beside(after, before)
	}, "     and %d more moves")
}

func (r Report) changesOfOwner() []string {
	taker := func(c engine.Change) string { return r.declared(r.plan.Items[c.Item].Taker) }
	return append(
		shorten(r.changes(engine.Adopt), func(c engine.Change) string {
			return "adopt " + taker(c) + ", which exists already; destroy will then delete it"
		}, "and adopt %d more; destroy will then delete them"),
		shorten(r.changes(engine.GiveUp, engine.HandOver), func(c engine.Change) string {
			if c.Kind == engine.HandOver {
				return "hand over " + r.Label(c.Item) + " to the resource that now declares it"
			}
			return "give up " + taker(c) + "; it stays, and destroy will leave it"
		}, "and give up %d more")...)
}
