package claims

import (
	"slices"
	"strconv"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/runfile"
)

// A claim knows an item by its name, but a list may have several of one name: the
// closing braces of two blocks, or an old owner's item and the copy that the new owner
// has written. To leave them all to the claimant would leave the surplus to no one. This
// file tells which of them the claimant holds.

// copyOf tells an item from its namesakes: by its id, or else by how many are above it.
func copyOf(a aliases, above int) runfile.Hash {
	if a.id != (runfile.Hash{}) {
		return a.id
	}
	return runfile.Sum(a.name.String(), strconv.Itoa(above))
}

// Finish notes which namesakes an owner holds, now that its list is as wanted. last is
// the plan that found it so.
func (r *Registry) Finish(owner Owner, last *engine.Plan) {
	r.wrote(owner.ID, last.Program.Model)
	count := make(map[string]int, len(last.Live))
	for i := range last.Live {
		count[last.Live[i].Name]++
	}
	if len(count) == len(last.Live) {
		return
	}
	m := last.Program.Model
	note := runfile.Note{Event: runfile.Finished, Owner: runfile.Sum(owner.ID), List: listOf(m)}
	adopted, above := itemsOf(r.run, runfile.Adopted, samePlace(m)), map[string]int{}
	for i := range last.LiveItems() {
		item := &last.Live[i]
		nth := above[item.Name]
		above[item.Name]++
		if count[item.Name] == 1 || item.Name == "" || m.Partitions != nil || !last.WillOwn(i) {
			continue
		}
		a := aliasesOfItem(identity{byName, m.Fold(item.Name)}, item)
		if m.NoIDs && m.IsFragment == nil && adopted.has(a) {
			continue // It may have moved since, and the former owner would then take a foreign twin for its own.
		}
		note.Items, note.Copies = append(note.Items, a.name), append(note.Copies, copyOf(a, nth))
	}
	r.run.Add(note)
}

// notHeld reports, for each live item, whether an owner is known not to hold it though it
// may declare its name. block is the owner's lines, if they form blocks. It returns nil if
// the names decide.
func (o Others) notHeld(owner runfile.Hash, block []runfile.Hash, all func() []aliases) []bool {
	finished := slices.IndexFunc(o.finished, func(n runfile.Note) bool { return n.Owner == owner })
	if finished < 0 && block == nil {
		return nil
	}
	names, count := make([]runfile.Hash, len(all())), map[runfile.Hash]int{}
	for i, a := range all() {
		names[i] = a.name
		count[a.name]++
	}
	held, surplus := make([]bool, len(names)), make([]bool, len(names))
	// It holds or will adopt the lines where they all stand together. That is surer than
	// their number among their namesakes, which any write since it finished may have changed.
	places := 0
	for start := 0; len(block) > 0 && start+len(block) <= len(names); start++ {
		if slices.Equal(names[start:start+len(block)], block) {
			copy(held[start:], slices.Repeat([]bool{true}, len(block)))
			start, places = start+len(block)-1, places+1
		}
	}
	if finished >= 0 && places != 1 {
		block = o.finished[finished].Items
		copies, above := placesOf(o.finished[finished].Copies), map[runfile.Hash]int{}
		for i, a := range all() {
			_, held[i] = copies[copyOf(a, above[a.name])]
			above[a.name]++
		}
	}
	// It is never left with fewer of a name than it declares.
	wanted := map[runfile.Hash]int{}
	for _, name := range block {
		wanted[name]++
	}
	for i, name := range names {
		surplus[i] = !held[i] && wanted[name] > 0 && count[name] > wanted[name]
	}
	return surplus
}

// markHeld marks the namesakes that a finished owner holds by their ids.
func (o Others) markHeld(wants []engine.Want, all func() []aliases) {
	for _, finished := range o.finished {
		copies := placesOf(finished.Copies)
		for i, item := range all() {
			_, held := copies[item.id]
			wants[i].Held = wants[i].Held || held
		}
	}
}

// markWritten marks the lines that a finished owner holds and did not adopt. A former
// owner whose own block has been torn apart would otherwise take that whole one for its own.
func (o Others) markWritten(wants []engine.Want, all func() []aliases) {
	if o.reader.IsFragment == nil {
		return
	}
	for _, finished := range o.finished {
		repeated := placesOf(finished.Items)
		for i, item := range all() {
			wants[i].Written = wants[i].Written || wants[i].Owned && repeated.has(item) && !o.taken.has(item)
		}
	}
}

// findBlocks notes the lines that any block may have too: fragments, and the lines that open them.
func (w *demand) findBlocks() {
	if w.Model.IsFragment == nil {
		return
	}
	w.inBlock = map[identity]bool{}
	for i := range w.Items {
		if w.Items[i].Ref != nil || !w.Model.IsFragment(w.Items[i].Value) {
			continue
		}
		w.inBlock[w.identities[i]] = true
		if i > 0 && w.Items[i-1].Ref == nil {
			w.inBlock[w.identities[i-1]] = true
		}
	}
}

// block returns all declared lines in order, or nil if none is in a block.
func (w *demand) block() (lines []runfile.Hash) {
	if len(w.inBlock) > 0 {
		for _, id := range w.identities {
			lines = append(lines, id.hash())
		}
	}
	return lines
}

// sharesLine reports whether two demands each have their own copy of a line that both declare.
func sharesLine(a *demand, inA identity, b *demand, inB identity) bool {
	return a.inBlock[inA] && b.inBlock[inB] && !slices.Equal(a.identities, b.identities)
}
