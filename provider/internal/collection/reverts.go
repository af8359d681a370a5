package collection

import (
	"fmt"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/runfile"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Reverts names each change by hand that a plan undoes, sorted, and with no more than the
// JSON plan shows. It is nil if some items are not known.
func (c *Collection) Reverts(p *engine.Plan) []string {
	if p == nil || !p.Program.Known() {
		return nil
	}
	// Another resource of the same run may move an anchor or a ref, which looks like a move by hand.
	followsOthers := p.Program.Anchor() != nil || slices.ContainsFunc(p.Program.Items, func(item program.Item) bool { return item.Ref != nil })
	words, names := c.provider.policy().Of(p), []string{}
	for _, f := range p.Findings {
		if f.Kind != engine.Reverts || f.Revert.Of == engine.Move && followsOthers {
			continue
		}
		name := fmt.Sprintf("%s of %s", f.Revert.Of, value.Quote(words.Key(f.Item).Text))
		if partition := p.Items[f.Item].Listed.Partition; partition != "" {
			name += " on " + partition
		}
		if len(f.Revert.Fields) == 0 {
			names = append(names, c.otherSecrets.Mask(name))
		}
		for _, field := range f.Revert.Fields {
			names = append(names, c.otherSecrets.Mask(name+" in "+field)+" ("+c.markOf(p.Live[p.Original(f.Item)].Value[field])+")")
		}
	}
	slices.Sort(names)
	return names
}

// markOf tells one value that was set by hand from the next. It is salted with the owner's
// id, which a plan does not show, since the value may be a secret.
func (c *Collection) markOf(live any) string {
	const digits = 8
	return runfile.Sum(c.owner.ID, value.Canonical(live)).String()[:digits]
}

// HoldReverts keeps Apply from starting if it would undo a change by hand that is not among
// those of Reverts. Nil holds nothing.
func (c *Collection) HoldReverts(reverts []string) { c.heldReverts = reverts }

func (c *Collection) holdToReverts(p *engine.Plan) error {
	if c.heldReverts == nil {
		return nil
	}
	shown := make(map[string]bool, len(c.heldReverts))
	for _, name := range c.heldReverts {
		shown[name] = true
	}
	late := slices.DeleteFunc(c.Reverts(p), func(name string) bool { return shown[name] })
	if len(late) == 0 {
		return nil
	}
	return diag.New(diag.Refused, "this would undo changes by hand that the preview did not show:%s\n"+
		"the update stops here. Preview and update again to undo them, or declare them to keep them", indented(late))
}
