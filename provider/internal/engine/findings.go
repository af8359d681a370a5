package engine

import (
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
)

// Finding is something that a plan has to tell the user.
type Finding struct {
	Kind FindingKind
	// Item is what it is about, and Other the item that causes it. Either may be None.
	Item, Other index.Item

	Window   Window         // with HasWindow
	Covering Covering       // with Shadow
	Change   int            // with Opens and Closes: the index in Plan.Impact
	Sought   index.Declared // with Lookalike: the item that was not found, or None for the anchor
}

// FindingKind is a sort of Finding.
type FindingKind string

// The kinds.
const (
	HasWindow FindingKind = "window"    // for a while, a request may get a verdict that neither list gives it
	Shadow    FindingKind = "shadow"    // Item can never match, because of Other above it
	Opens     FindingKind = "opens"     // Item may allow a request that was denied
	Closes    FindingKind = "closes"    // Item may deny a request that was allowed
	Lookalike FindingKind = "lookalike" // the foreign item Other has almost the name that was sought
)

// Window is a run of unsafe states: those after step From and before step Until,
// counting from 0. In the first, Decider may get a request that the old list gives to
// InOld and the new one to InNew. None stands for the default verdict.
type Window struct {
	From, Until           int
	Decider, InOld, InNew index.Item
}

func (b *builder) listFindings() {
	if b.refused() || b.Effort == SkipSafety {
		return
	}
	for _, w := range b.joinWindows() {
		b.Findings = append(b.Findings, Finding{Kind: HasWindow, Item: w.Decider, Other: index.None, Window: w})
	}
	if b.Effort == Full {
		b.findImpact()
		b.findShadows()
	}
	b.findLookalikes()
}

// findLookalikes finds the names that are not in the list, though a foreign item has one much like it.
func (b *builder) findLookalikes() {
	foreign := sync.OnceValue(b.foreignByRoughName)
	seek := func(sought index.Declared, partition, name string) {
		if name == "" || len(foreign()) == 0 {
			return
		}
		if item, found := foreign()[state.Key{Partition: partition, Key: roughly(name)}]; found && b.Live[item].Name != name {
			b.Findings = append(b.Findings, Finding{Kind: Lookalike, Item: index.None, Other: item, Sought: sought})
		}
	}
	if anchor := b.Program.Anchor(); anchor != nil && b.anchor == index.None {
		seek(index.None, "", anchor.Name)
	}
	for i, pair := range b.Pairs {
		if pair.Live == index.None && pair.Replaces == index.None {
			seek(index.Declared(i), b.Program.Declared[i].Partition, b.Program.Declared[i].Name)
		}
	}
}

func (b *builder) foreignByRoughName() map[state.Key]index.Item {
	foreign := map[state.Key]index.Item{}
	for i := range b.LiveItems() {
		if item := &b.Items[i]; item.Declared == index.None && !item.Doomed && item.Listed.Name != "" {
			foreign[state.Key{Partition: item.Listed.Partition, Key: roughly(item.Listed.Name)}] = i
		}
	}
	return foreign
}

// roughly is a name without the differences that are easy to miss.
func roughly(name string) string {
	return strings.Join(strings.Fields(strings.ToLower(norm.NFC.String(name))), " ")
}
