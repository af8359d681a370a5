package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/check"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

const none = -1

// Situation is what is known of the world.
type Situation struct {
	Live    []target.Item
	Rules   target.Rules // of the snapshot; may be nil
	Absent  bool         // the list must be made, even if it stays empty
	Records []match.Record
	Moved   bool   // the records were made at another endpoint
	Others  Others // may be nil
	// Places, from an earlier Decision of this run, keeps the wanted list the same.
	Places map[match.Key]match.Place
	// Glance skips the work that only writing needs.
	Glance bool
}

// Others tells what the other resources of this run want of a list as it was read.
type Others func(live []target.Item) Neighbours

// Neighbours speaks of items by their index in that list.
type Neighbours interface {
	// Own reports whether one of them declares the item with a value.
	Own(live int) bool
	// Need names one of them that has the item as a ref or an anchor, or is "".
	Need(live int) string
	// Order reports whether one of them has a say in where the item is.
	Order(live int) bool
	Glue(live int) plan.Glue
	// Secret reports whether one of them has a secret item.
	Secret() bool
}

// Decision is what it takes to bring a live list into line with a program.
type Decision struct {
	Steps []Step
	// Missing names the refs and the anchor that are not in the list.
	Missing []string

	p      *Program
	s      Situation
	others Neighbours // may be nil
	secret bool
	// discreet calls foreign items by their place.
	discreet bool
	match    match.Result
	// nodes has the live items, by their index, and then the items to be made.
	nodes       []node
	nodeOf      []int // of each declared item; none for a missing ref
	old, wanted []int // the placed nodes
	head, tail  int
	rules       []target.Rule // of each version of each node
	windows     []check.Window
}

// Step is one change: one write, unless the target takes all changes at once.
type Step struct {
	plan.Step
	Kind target.Op
	// aside is a name that the item takes for a while, to free its own.
	aside string
}

type node struct {
	item     *target.Item // until it is made, only its name and scope
	declared int
	doomed   bool
	value    value.Object // to write, if any
	changed  []string
	replaces int // the node whose place it takes
	standsIn int // the node that it covers
	// was and will are its versions before and after, as indexes into rules.
	was, will int
}

// Decide matches, plans and checks. With an error the Decision has no steps, but
// it still tells what is there.
func Decide(p *Program, s Situation) (*Decision, error) {
	if s.Rules == nil {
		s.Rules = p.Model.Rules
	}
	d := &Decision{p: p, s: s}
	d.secret = slices.ContainsFunc(p.Items, func(i Item) bool { return i.isSecret() }) ||
		slices.ContainsFunc(s.Records, func(r match.Record) bool { return r.Secret })
	if s.Others != nil {
		d.others = s.Others(s.Live)
		d.secret = d.secret || d.others.Secret()
	}
	in := match.Input{
		Declared: p.Declared, Records: s.Records, Live: s.Live, TakeOver: p.Adopt || p.Authoritative, Moved: s.Moved,
		Describe: d.describe, Label: d.recordLabel,
	}
	if p.Placement != nil {
		in.Anchor = p.Placement.Anchor
	}
	var err error
	d.match, err = match.Match(p.Model, in)
	d.makeNodes()
	if err == nil {
		err = d.needed()
	}
	if err == nil {
		err = d.unexcused()
	}
	if err == nil {
		err = d.want()
	}
	if err == nil {
		err = d.schedule()
	}
	if err != nil {
		d.Steps = nil
	}
	return d, err
}

func (d *Decision) makeNodes() {
	d.nodes = make([]node, 0, len(d.s.Live))
	for i := range d.s.Live {
		d.addNode(&d.s.Live[i])
	}
	d.nodeOf = make([]int, len(d.p.Declared))
	for i, pair := range d.match.Pairs {
		declared := &d.p.Declared[i]
		switch h := pair.Live; {
		case h != none:
			d.nodeOf[i], d.nodes[h].declared, d.nodes[h].changed = h, i, pair.Changed
			if len(pair.Changed) > 0 {
				d.nodes[h].value = d.p.Model.Overlay(d.s.Live[h].Value, declared.Value, pair.Changed)
			}
		case declared.Ref != nil:
			d.nodeOf[i] = none
			d.Missing = append(d.Missing, "the ref "+declared.Label)
		default:
			h = d.addNode(&target.Item{Name: declared.Name, Partition: declared.Partition})
			n := &d.nodes[h]
			d.nodeOf[i], n.declared, n.value, n.changed, n.replaces = h, i, declared.Value, pair.Changed, pair.Replaces
		}
	}
	d.doom()
}

func (d *Decision) addNode(item *target.Item) int {
	d.nodes = append(d.nodes, node{item: item, declared: none, replaces: none, standsIn: none, was: none, will: none})
	return len(d.nodes) - 1
}

// doom marks the live items that must go.
func (d *Decision) doom() {
	var tags map[string]bool
	for h := range d.s.Live {
		n := &d.nodes[h]
		switch {
		case n.declared != none || n.item.Fixed:
		case d.match.Taker[h] != none:
			n.doomed = true
		case d.match.Owner[h] != none:
			// An item that has moved to another resource is handed over.
			n.doomed = d.others == nil || d.recordOf(h).Key.Key == "" || !d.others.Own(h)
		case d.p.Authoritative:
			n.doomed = d.p.Model.Partitions == nil || d.p.Model.Partitions.Holds(n.item.ID)
		case n.item.StandInFor != "":
			// Another owner's stand-in may be all that keeps its window shut.
			if tags == nil {
				tags = d.tags()
			}
			n.doomed = tags[n.item.StandInFor]
		}
	}
}

// needed refuses to delete an item that another resource relies on, unless a
// namesake remains.
func (d *Decision) needed() error {
	for h := range d.s.Live {
		item := &d.s.Live[h]
		if d.others == nil || !d.nodes[h].doomed || d.match.Taker[h] != none || d.recordOf(h) == nil {
			continue
		}
		remains := func(n node) bool { return !n.doomed && n.item.Name == item.Name && n.item.Partition == item.Partition }
		if who := d.others.Need(h); who != "" && (item.Name == "" || !slices.ContainsFunc(d.nodes, remains)) {
			return fmt.Errorf("conflict: this resource would delete %s, which %s has as a ref or an anchor; take it out there, or give it a value there to keep it",
				d.label(h), who)
		}
	}
	return nil
}

// Orders returns the list as it is and as it will be, as indexes into the live
// list. An item that is new is -1.
func (d *Decision) Orders() (old, wanted []int) {
	wanted = slices.Clone(d.wanted)
	for i, h := range wanted {
		if !d.isLive(h) {
			wanted[i] = d.nodes[h].replaces
		}
	}
	return d.old, wanted
}

func (d *Decision) tags() map[string]bool {
	tags := map[string]bool{}
	for i := range d.p.Declared {
		tags[tag(d.p.Declared[i].Key.Key)] = true
	}
	for i := range d.s.Records {
		tags[tag(d.s.Records[i].Key.Key)] = true
	}
	return tags
}

// tag is a mark for a key that any run can work out again.
func tag(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:4])
}

func (d *Decision) isLive(h int) bool { return h < len(d.s.Live) }

func (d *Decision) recordOf(h int) *match.Record {
	if !d.isLive(h) || d.match.Owner[h] == none {
		return nil
	}
	return &d.s.Records[d.match.Owner[h]]
}

// declaredAs returns the declaration of a node, or nil.
func (d *Decision) declaredAs(h int) *match.Declared {
	if d.nodes[h].declared == none {
		return nil
	}
	return &d.p.Declared[d.nodes[h].declared]
}

// owns reports whether a node is declared with a value.
func (d *Decision) owns(h int) bool { return d.declaredAs(h) != nil && d.declaredAs(h).Ref == nil }

// final is the value that a node will hold.
func (d *Decision) final(h int) value.Object {
	if n := &d.nodes[h]; n.value != nil {
		return n.value
	}
	return d.nodes[h].item.Value
}

func (d *Decision) placed(v value.Object) bool {
	return d.p.Model.Ordering != target.Unordered && d.p.Model.IsPlaced(v)
}

// AtOnce reports whether the target takes all steps in one write.
func (d *Decision) AtOnce() bool {
	return d.p.Model.Ordering == target.ByRewrite || d.p.Model.Ordering == target.Unordered
}

// Writes is the number of calls to Target.Write that the steps take.
func (d *Decision) Writes() int {
	if d.AtOnce() && (len(d.Steps) > 0 || d.s.Absent) {
		return 1
	}
	return len(d.Steps)
}
