package engine

import (
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// landmark is what a state.Place calls a foreign item.
func (p *Plan) landmark(item index.Item) string {
	listed := p.Items[item].Listed
	if p.Program.Model.NoIDs {
		return listed.Name + value.Canonical(listed.Value)
	}
	return listed.ID
}

// Places says between which foreign items each declared one is meant to be, so that a
// later plan can go on towards the same list. A list that is written at once has no
// unfinished plans, and so needs none.
func (p *Plan) Places() map[state.Key]state.Place {
	if p.AtOnce() || p.Program.SortsForeign() {
		return nil
	}
	places := map[state.Key]state.Place{}
	var under string
	var waiting []state.Key
	for _, item := range p.Wanted {
		if declared := p.DeclaredAs(item); declared != nil {
			places[declared.Key] = state.Place{Under: under}
			waiting = append(waiting, declared.Key)
			continue
		}
		over := p.landmark(item)
		for _, key := range waiting {
			places[key] = state.Place{Under: under, Over: over}
		}
		under, waiting = over, waiting[:0]
	}
	return places
}

// between recalls where an unfinished plan meant the declared items to go.
func (b *builder) between(survivors []index.Item) func(item int) (under, over int) {
	places := b.EarlierPlaces
	if places == nil {
		places = map[state.Key]state.Place{}
		for i := range b.Records {
			if place, open := b.Records[i].Place(); open {
				places[b.Records[i].Key] = place
			}
		}
	}
	landmarks := map[string]index.Item{}
	for _, item := range survivors {
		if len(places) > 0 && b.Items[item].Declared == index.None {
			mark := b.landmark(item)
			if _, repeated := landmarks[mark]; repeated {
				item = index.None
			}
			landmarks[mark] = item
		}
	}
	find := func(mark string) int {
		if item, found := landmarks[mark]; found {
			return int(item)
		}
		return index.None
	}
	return func(item int) (int, int) {
		place := places[b.DeclaredAs(index.Item(item)).Key]
		return find(place.Under), find(place.Over)
	}
}
