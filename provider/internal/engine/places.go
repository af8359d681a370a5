package engine

import (
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
)

// Landmark is what a record calls the foreign item at a place in a list. Where there are
// no ids, a second part tells identical items apart by what stands above them.
func (p *Plan) Landmark(list []index.Item, at int) state.Landmark {
	mark := p.mark(list[at])
	if !mark.IsHash() {
		return mark
	}
	const context = 3
	var above strings.Builder
	for _, item := range list[max(at-context, 0):at] {
		above.WriteString(p.FinalName(item) + "\n")
	}
	return mark + "." + state.Landmark(state.Hash(above.String()))
}

func (p *Plan) mark(item index.Item) state.Landmark {
	return p.Program.Model.Landmark(p.Items[item].Listed)
}

// Places says between which foreign items each declared one is meant to be, so that a
// later plan can go on towards the same list. A list that is written at once has no
// unfinished plans, and so needs none.
func (p *Plan) Places() map[state.Key]state.Place {
	if p.AtOnce() || p.Program.SortsForeign() {
		return nil
	}
	places := map[state.Key]state.Place{}
	var under state.Landmark
	var waiting []state.Key
	for _, item := range p.Wanted {
		if declared := p.DeclaredAs(item); declared != nil {
			places[declared.Key] = state.Place{Under: under}
			waiting = append(waiting, declared.Key)
			continue
		}
		over := p.mark(item)
		for _, key := range waiting {
			places[key] = state.Place{Under: under, Over: over}
		}
		under, waiting = over, waiting[:0]
	}
	return places
}

// landmarks finds foreign items again.
type landmarks struct {
	*Plan
	at map[state.Landmark][]int // their places in Old, by the first part of a landmark
}

func (b *builder) findLandmarks(sought map[state.Landmark]bool) landmarks {
	l := landmarks{b.Plan, map[state.Landmark][]int{}}
	if len(sought) == 0 {
		return l
	}
	for at, item := range b.Old {
		if b.isForeignSurvivor(item) {
			if mark := b.mark(item); sought[mark] {
				l.at[mark] = append(l.at[mark], at)
			}
		}
	}
	return l
}

func (b *builder) isForeignSurvivor(i index.Item) bool {
	return b.Items[i].Taker == index.None && !b.Items[i].Doomed
}

func firstPart(mark state.Landmark) state.Landmark {
	if !mark.IsHash() {
		return mark
	}
	first, _, _ := strings.Cut(string(mark), ".")
	return state.Landmark(first)
}

// find returns the place of a landmark in Old, or None unless exactly one item fits it.
func (l landmarks) find(mark state.Landmark) int {
	places := l.at[firstPart(mark)]
	if len(places) > 1 {
		places = slices.DeleteFunc(slices.Clone(places), func(at int) bool { return l.Landmark(l.Old, at) != mark })
	}
	if len(places) != 1 {
		return index.None
	}
	return places[0]
}

// between recalls the foreign items that a declared one belongs between: where an
// unfinished plan meant it to go, or else, if it was lost, where it stood.
func (b *builder) between() func(item int) (under, over int) {
	places, stood := b.rememberedPlaces()
	sought := map[state.Landmark]bool{}
	for _, place := range places {
		sought[place.Under], sought[place.Over] = true, true
	}
	for _, above := range stood {
		sought[firstPart(above)] = true
	}
	marks := b.findLandmarks(sought)
	itemAt := func(at int) int {
		if at == index.None {
			return index.None
		}
		return int(b.Old[at])
	}
	return func(item int) (int, int) {
		key := b.DeclaredAs(index.Item(item)).Key
		above, wasLost := stood[key]
		at := marks.find(above)
		if !wasLost || at == index.None && above != state.Top {
			place := b.withoutTwins(index.Item(item), places[key])
			return itemAt(marks.find(place.Under)), itemAt(marks.find(place.Over))
		}
		next := slices.IndexFunc(b.Old[at+1:], b.isForeignSurvivor)
		if next == index.None {
			return itemAt(at), index.None
		}
		return itemAt(at), itemAt(at + 1 + next)
	}
}

// withoutTwins drops a landmark that is identical to the item itself. To pass it would
// change nothing, and the next read would ask for the same move again.
func (b *builder) withoutTwins(item index.Item, place state.Place) state.Place {
	if place == (state.Place{}) || !b.IsLive(item) {
		return place
	}
	own := b.mark(item)
	if place.Under == own {
		place.Under = ""
	}
	if place.Over == own {
		place.Over = ""
	}
	return place
}

func (b *builder) rememberedPlaces() (places map[state.Key]state.Place, stood map[state.Key]state.Landmark) {
	places, stood = b.EarlierPlaces, map[state.Key]state.Landmark{}
	if places != nil {
		return places, stood
	}
	places = map[state.Key]state.Place{}
	for i := range b.Records {
		if place, open := b.Records[i].Place(); open {
			places[b.Records[i].Key] = place
		}
	}
	for i := b.LiveItems(); int(i) < len(b.Items); i++ {
		if lost := b.Items[i].Lost; lost != index.None && b.Records[lost].Above != "" {
			stood[b.Records[lost].Key] = b.Records[lost].Above
		}
	}
	return places, stood
}

// markLost notes which new items take the place of one of ours that has gone from the
// list by no write of ours.
func (b *builder) markLost() {
	lost := map[state.Key]index.Record{}
	for i := range index.Record(len(b.Records)) {
		r := &b.Records[i]
		if b.ItemOfRecord[i] == index.None && !b.OtherEndpoint && (r.Owns() || r.Has(state.Lost)) {
			lost[r.Key] = i
		}
	}
	for i := b.LiveItems(); len(lost) > 0 && int(i) < len(b.Items); i++ {
		if record, found := lost[b.DeclaredAs(i).Key]; found {
			b.Items[i].Lost = record
		}
	}
}
