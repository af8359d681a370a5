package claims

import (
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/runfile"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// This file puts lists, items and claims into the hashes of the run file.

// kindOf returns the kind of a target, with which its ID starts.
func kindOf(m *match.Model) string {
	kind, _, _ := strings.Cut(m.ID, ":")
	return kind
}

// placeOf is equal for two targets that surely hold the same items. All partitioned
// lists at one endpoint count as one, since each item is seen from two sides.
func placeOf(m *match.Model) runfile.Hash {
	if m.Partitions != nil {
		return runfile.Sum(m.Endpoint, kindOf(m))
	}
	return runfile.Sum(m.Endpoint, m.Address)
}

// storeOf is equal for two targets whose writes could overwrite each other.
func storeOf(m *match.Model) runfile.Hash {
	if m.Store == "" {
		return placeOf(m)
	}
	return runfile.Sum(m.Endpoint, m.Store)
}

func listOf(m *match.Model) runfile.List {
	l := runfile.List{Kind: runfile.Sum(kindOf(m)), Place: placeOf(m), Store: storeOf(m)}
	var marks []string
	switch {
	case m.Marks != nil:
		marks = m.Marks()
	case m.Partitions == nil:
		marks = []string{m.Address}
	}
	for _, mark := range marks {
		l.Marks = append(l.Marks, runfile.Sum(mark))
	}
	return l
}

func (id identity) hash() runfile.Hash { return runfile.Sum(string(rune(id.kind)), id.text) }

// note returns a claim as the other processes of the command get to see it.
func (w *demand) note() runfile.Note {
	n := runfile.Note{
		Event: runfile.Claimed, Owner: runfile.Sum(w.ID), List: listOf(w.Model),
		Claim: runfile.Claim{Block: w.block(), Touching: w.touching, Secret: w.secret, Incomplete: w.incomplete},
	}
	for id := range w.labels {
		switch {
		case w.owns(id):
			n.Items = append(n.Items, id.hash())
		case id.kind != anEnd:
			n.Claim.Needs = append(n.Claim.Needs, id.hash())
		}
	}
	for _, id := range w.order {
		n.Claim.Order = append(n.Claim.Order, id.hash())
	}
	return n
}

// aliases is every hash by which a note may know one live item.
type aliases struct {
	// name is the hash of its identity.
	name runfile.Hash
	id   runfile.Hash
	// text is the hash of its bytes, taken as a name. That is what a line is called by
	// a resource that sees its file as plain lines.
	text runfile.Hash
}

// aliasesOf names each live item. One without a name is known by the value that it was
// declared with, which the server may have added to; so it takes the reader's records.
func aliasesOf(m *match.Model, records []state.Record, live []target.Item) []aliases {
	recorded := Claim{Model: m, Items: make([]match.Declared, len(records))}
	for i := range records {
		recorded.Items[i] = declarationOf(m, &records[i])
	}
	all := make([]aliases, len(live))
	for i, id := range newDemand(recorded, nil).identifyLive(m, live) {
		all[i] = aliasesOfItem(id, &live[i])
	}
	return all
}

func declarationOf(m *match.Model, r *state.Record) match.Declared {
	return match.Declared{Key: r.Key, Name: m.Name(r.Value), Value: r.Value}
}

// aliasesOfItem gives the zero Hash for what an item lacks.
func aliasesOfItem(id identity, item *target.Item) aliases {
	a := aliases{name: id.hash()}
	if item.ID != "" {
		a.id = identity{byID, item.ID}.hash()
	}
	if len(item.Raw) > 0 {
		a.text = identity{byName, strings.TrimRight(string(item.Raw), "\r\n")}.hash()
	}
	return a
}

// places is the items of a note, each with its index there.
type places map[runfile.Hash]int

func placesOf(items ...[]runfile.Hash) places {
	p := places{}
	for at, item := range slices.Concat(items...) {
		p[item] = at
	}
	delete(p, runfile.Hash{})
	return p
}

func (p places) find(a aliases) (at int, found bool) {
	for _, alias := range []runfile.Hash{a.name, a.id, a.text} {
		if at, found := p[alias]; found {
			return at, true
		}
	}
	return 0, false
}

func (p places) has(a aliases) bool {
	_, found := p.find(a)
	return found
}

// latestClaims returns the last claim of each owner that any process has noted.
func latestClaims(run *runfile.Run) (latest []runfile.Note) {
	seen := map[runfile.Hash]bool{}
	for _, n := range slices.Backward(run.Notes(runfile.Claimed)) {
		if !seen[n.Owner] {
			seen[n.Owner], latest = true, append(latest, n)
		}
	}
	return latest
}

// notesOn returns the notes of one event whose list passes a test.
func notesOn(run *runfile.Run, e runfile.Event, counts func(runfile.List) bool) []runfile.Note {
	return slices.DeleteFunc(run.Notes(e), func(n runfile.Note) bool { return !counts(n.List) })
}

// itemsOf returns the items of all those notes.
func itemsOf(run *runfile.Run, e runfile.Event, counts func(runfile.List) bool) places {
	var items [][]runfile.Hash
	for _, n := range notesOn(run, e, counts) {
		items = append(items, n.Items)
	}
	return placesOf(items...)
}

func samePlace(m *match.Model) func(runfile.List) bool {
	place := placeOf(m)
	return func(l runfile.List) bool { return l.Place == place }
}
