// Package match pairs records and declared items with live ones: by recorded id,
// then name, then content, never by index. It does no I/O.
package match

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// None stands where there is no item or record.
const None = -1

// Input is what there is to match.
type Input struct {
	Declared []Declared
	Records  []Record
	Live     []target.Item

	TakeOver bool // a foreign item of a declared name may be edited
	Moved    bool // the records were made at another endpoint
	Anchor   *Ref
	// Describe and Label name a live item and a record in an error.
	Describe func(live int) string
	Label    func(record int) string
}

// Pair is what became of one declared item.
type Pair struct {
	Live     int      // the item that it is, or None
	Replaces int      // the owned item that cannot be edited into it, or None
	Changed  []string // the fields in which either differs
}

// Result is a matching. Each live item is in at most one pair.
type Result struct {
	Pairs  []Pair // for each declared item
	Owner  []int  // for each live item, its record or None
	Taker  []int  // for each live item, the declared item that it is or None
	Anchor int    // the live item, or None
}

type matcher struct {
	*index
	Input
	Result
	item   []int // for each record, its live item or None
	record map[Key]int
	faults []error
}

// Match pairs the items. Its error holds every ambiguity, and the result is then
// as good as it can be.
func Match(model *Model, in Input) (Result, error) {
	m := &matcher{index: newIndex(model, in.Live), Input: in, item: nones(len(in.Records))}
	m.Owner, m.Taker = nones(len(in.Live)), nones(len(in.Live))
	m.Pairs = slices.Repeat([]Pair{{Live: None, Replaces: None}}, len(in.Declared))
	m.findOwned()
	m.bindByKey()
	m.bindRefs()
	m.bindRest()
	m.findAnchor()
	return m.Result, errors.Join(m.faults...)
}

// Takers returns, for each live item, the declared one that would take it if
// nothing were owned, or None.
func Takers(model *Model, declared []Declared, live []target.Item) []int {
	result, _ := Match(model, Input{Declared: declared, Live: live, TakeOver: true, Describe: strconv.Itoa})
	return result.Taker
}

func nones(n int) []int { return slices.Repeat([]int{None}, n) }

// findOwned finds the live item of each record. Each way of matching has a round
// of its own, so that a weak match never takes an item from a strong one.
func (m *matcher) findOwned() {
	free := func(live int) bool { return m.Owner[live] == None }
	round := func(find func(i int, r *Record) int) {
		for _, keyed := range []bool{true, false} {
			for i := range m.Records {
				if r := &m.Records[i]; m.item[i] == None && (r.Key.Key != "") == keyed {
					if live := find(i, r); live != None && free(live) {
						m.item[i], m.Owner[live] = live, i
					}
				}
			}
		}
	}
	if m.NoIDs {
		m.findByPlace()
	} else if round(m.byRecordedID); m.Moved {
		return
	}
	f, namesakes := m.finder(free), m.picker(free)
	round(func(_ int, r *Record) int {
		for _, v := range r.contents() {
			if live := f.equal(r.Partition, m.Name(v), v); live != None && !r.Deleting {
				return live
			}
		}
		return None
	})
	round(func(i int, r *Record) int {
		for _, v := range r.contents() {
			if name := m.Name(v); name != "" && !r.Deleting && !m.Moved {
				if live := namesakes.only(m.named(r.Partition, name), func() string { return m.Label(i) }); live != None {
					return live
				}
			}
		}
		return None
	})
}

func (m *matcher) byRecordedID(_ int, r *Record) int {
	live, ok := m.byID[Key{r.Partition, r.ID}]
	if !ok || r.ID == "" || m.Live[live].Fixed {
		return None
	}
	item := &m.Live[live]
	sameContent := func(v value.Object) bool { return m.same(v, live) }
	sameName := func(v value.Object) bool { return item.Name != "" && m.Fold(m.Name(v)) == m.Fold(item.Name) }
	switch {
	case m.Moved:
		ok = slices.ContainsFunc(r.contents(), sameContent)
	case r.UID != "" && item.UID != "":
		ok = r.UID == item.UID
	default:
		ok = r.Fresh || slices.ContainsFunc(r.contents(), sameName) || slices.ContainsFunc(r.contents(), sameContent)
	}
	if !ok {
		return None
	}
	return live
}

// fault notes the first of many faults, each once.
func (m *matcher) fault(format string, args ...any) {
	const most = 100
	switch fault := fmt.Errorf(format, args...); {
	case len(m.faults) > most:
	case len(m.faults) == most:
		m.faults = append(m.faults, errors.New("and more faults"))
	case !slices.ContainsFunc(m.faults, func(known error) bool { return known.Error() == fault.Error() }):
		m.faults = append(m.faults, fault)
	}
}

func (m *matcher) untaken(live int) bool { return m.Taker[live] == None }

func (m *matcher) ownedUntaken(live int) bool { return m.untaken(live) && m.Owner[live] != None }

// bind makes live the declared item, or what it replaces.
func (m *matcher) bind(declared, live int) {
	d, p := &m.Declared[declared], &m.Pairs[declared]
	*p = Pair{Live: live, Replaces: None}
	m.Taker[live] = declared
	if d.Ref != nil {
		return
	}
	var r *Record
	if m.Owner[live] != None {
		r = &m.Records[m.Owner[live]]
	}
	p.Changed = m.Changed(d.Value, m.Live[live].Value, r)
	if len(d.Unknown) > 0 {
		p.Changed = slices.Compact(slices.Sorted(slices.Values(append(p.Changed, d.Unknown...))))
	}
	if len(m.Immutable(p.Changed)) > 0 {
		p.Live, p.Replaces = None, live
	}
}

func (m *matcher) bindByKey() {
	m.record = make(map[Key]int, len(m.Records))
	for i := range m.Records {
		m.record[m.Records[i].Key] = i
	}
	for i := range m.Declared {
		if r, ok := m.record[m.Declared[i].Key]; ok && m.item[r] != None && m.Declared[i].Ref == nil {
			if m.bind(i, m.item[r]); m.Pairs[i].Live == None {
				// Its successor may exist already, and another key may want it as it is.
				m.Taker[m.item[r]] = None
			}
		}
	}
}

func (m *matcher) bindRefs() {
	givenUp, untaken := m.picker(m.ownedUntaken), m.picker(m.untaken)
	for i := range m.Declared {
		d := &m.Declared[i]
		if d.Ref == nil {
			continue
		}
		candidates := m.lookUp(d.Partition, *d.Ref)
		live := givenUp.first(candidates)
		if live == None {
			live = untaken.only(candidates, func() string { return d.Label })
		}
		switch {
		case live != None && m.Live[live].Fixed:
			m.fault("%s is a fixed row of the system and cannot be moved; leave it out", d.Label)
		case live != None:
			m.bind(i, live)
		case len(candidates) > 0 && !slices.ContainsFunc(candidates, m.untaken):
			m.fault("%s is the same item as %s; declare it once",
				d.Label, m.Declared[m.Taker[candidates[0]]].Label)
		}
	}
}

func (x *index) lookUp(scope string, ref Ref) []int {
	if ref.ID == "" || x.NoIDs {
		return x.named(scope, ref.Name+ref.ID)
	}
	if live, ok := x.byID[Key{scope, ref.ID}]; ok {
		return []int{live}
	}
	return nil
}

// bindRest matches the values whose key led to no item that can become them.
func (m *matcher) bindRest() {
	var rest []int
	for i := range m.Declared {
		if m.Declared[i].Ref == nil && m.Pairs[i].Live == None {
			rest = append(rest, i)
		}
	}
	round := func(find func(d *Declared, p Pair) int) {
		rest = slices.DeleteFunc(rest, func(i int) bool {
			live := find(&m.Declared[i], m.Pairs[i])
			if live != None {
				m.bind(i, live)
			}
			return live != None
		})
	}
	owned, untaken := m.picker(m.ownedUntaken), m.picker(m.untaken)
	for _, free := range []func(int) bool{m.ownedUntaken, m.untaken} {
		f := m.finder(free)
		round(func(d *Declared, _ Pair) int { return f.equal(d.Partition, d.Name, d.Value) })
	}
	round(func(d *Declared, p Pair) int {
		if p.Replaces != None && m.untaken(p.Replaces) && m.Fold(m.Live[p.Replaces].Name) == m.Fold(d.Name) {
			return p.Replaces
		}
		return owned.namesake(d)
	})
	round(func(d *Declared, p Pair) int {
		if live := untaken.namesake(d); live != None {
			if r, ok := m.record[d.Key]; !m.TakeOver && (!ok || m.Moved || m.item[r] != None) {
				m.fault(
					"%s exists already with other content (%s) and is not owned by this resource; set adopt to take it over, declare it as a ref, or choose another name",
					d.Label, strings.Join(m.Changed(d.Value, m.Live[live].Value, nil), ", "))
			}
			return live
		}
		if p.Replaces != None && m.untaken(p.Replaces) {
			return p.Replaces
		}
		return None
	})
	// An owned item that keeps its chosen id is renamed. A foreign one is not taken
	// for ours, since ids are given out again.
	round(func(d *Declared, _ Pair) int {
		if id := m.ChosenID(d.Value); id != "" {
			if live, ok := m.byID[Key{d.Partition, id}]; ok && m.ownedUntaken(live) {
				return live
			}
		}
		return None
	})
	for _, i := range rest {
		m.Pairs[i] = Pair{Live: None, Replaces: None}
	}
}

func (p picker) namesake(d *Declared) int {
	if d.Name == "" {
		return None
	}
	return p.only(p.named(d.Partition, d.Name), func() string { return d.Label })
}

func (m *matcher) findAnchor() {
	if m.Result.Anchor = None; m.Input.Anchor == nil {
		return
	}
	ref := *m.Input.Anchor
	candidates := slices.Clone(m.lookUp("", ref))
	for i := range m.Live {
		if item := &m.Live[i]; item.Fixed && (ref.ID == "" || m.NoIDs) && m.Fold(item.Name) == m.Fold(ref.Name+ref.ID) {
			candidates = append(candidates, i)
		}
	}
	m.Result.Anchor = m.picker(m.untaken).only(candidates, func() string { return "placement.anchor" })
	if len(candidates) > 0 && !slices.ContainsFunc(candidates, m.untaken) {
		m.fault("placement.anchor is %s, which is declared; name an item that is not in items",
			m.Declared[m.Taker[candidates[0]]].Label)
	}
}
