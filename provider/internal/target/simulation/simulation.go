// Package simulation takes Collections through whole random lives, on any kind of list.
//
// A life is a series of events: changes of the program, renames, replacements, handovers,
// changes of endpoint and edits by hand, with updates and refreshes between them that
// may meet a fault or be stopped. It ends with a destroy. Everything runs through package
// collection, in the order in which a CLI calls a provider.
//
// Hand-picked cases miss the faults that need three or four things to go wrong together,
// which is why this exists. Its judge, in model.go, shares no logic with the product. It
// knows only what was made by hand, and what the programs have asked for.
package simulation

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

var (
	livesFlag = flag.Int("lives", 0, "how many lives to simulate on each kind of list, in place of the quick set")
	seedFlag  = flag.Uint64("life", 0, "simulate only the life of this seed")
)

// List is one list under test, and the ways to reach and to disturb it.
type List struct {
	Backend
	Open func() target.Target
	// Value is a declared value of a name. rev, 0 or 1, goes into a field that can be edited.
	Value func(name string, rev int) value.Object
	// Rev reads rev back. It is nil if an item has nothing but its name.
	Rev func(row fake.Row) int
	// Respell, if not nil, makes the server store every Value in a spelling of its own.
	Respell func()
}

// Backend is the far side of a target.
type Backend interface {
	Rows() []fake.Row
	Change(edit func(rows []fake.Row) []fake.Row)
	Add(values ...value.Object)
	Before(hook func(fake.Call) fake.Fault)
	Take() fake.Traffic
}

// slow is a Backend whose listing can lag, and whose writes can land late.
type slow interface {
	LagListings(listings int)
	DelayWrites(requests int)
	LandLateWrites()
}

// Run simulates some lives, each on a new list. The seeds are the rare ones, and those that
// follow from the test's name. A failure tells its seed, and the shortest history that still fails.
func Run(t *testing.T, quick int, rare []uint64, start func() List) {
	name := fnv.New32()
	_, _ = name.Write([]byte(t.Name()))
	first, count := uint64(name.Sum32())<<20, cmp.Or(*livesFlag, quick)
	if *seedFlag != 0 {
		play(t, *seedFlag, start)
		return
	}
	for _, seed := range rare {
		play(t, seed, start)
	}
	for seed := first; seed < first+uint64(count); seed++ {
		play(t, seed, start)
	}
}

func play(t *testing.T, seed uint64, start func() List) {
	events := draw(seed)
	if story, broken := live(t.Context(), start, seed, events); broken {
		t.Fatalf("the life of seed %d (-life %[1]d) breaks a promise. The shortest history found:\n%s", seed, shorten(t.Context(), start, seed, events, story))
	}
}

// shorten leaves out one event after another, as long as the life still fails.
func shorten(ctx context.Context, start func() List, seed uint64, events []event, story string) string {
	for i := len(events) - 1; i >= 0; i-- {
		fewer := slices.Delete(slices.Clone(events), i, i+1)
		if shorter, broken := live(ctx, start, seed, fewer); broken {
			events, story, i = fewer, shorter, len(fewer)
		}
	}
	return story
}

// brokenPromise is what a life panics with, to end at once from any depth.
type brokenPromise struct{}

// life is one list, the stack that manages it, and the judge.
type life struct {
	List
	ctx    context.Context
	start  func() List
	traits target.Traits
	model  *model
	story  []string

	programs  []*resource // as the user has them now
	deployed  []*resource // as the stack's state has them
	names     int         // of resources so far
	endpoint  int
	hasSecret bool
}

// live plays some events, and then destroys what is left.
func live(ctx context.Context, start func() List, seed uint64, events []event) (story string, broken bool) {
	l := &life{List: start(), ctx: ctx, start: start}
	l.traits = l.Open().Traits()
	l.model = newModel(l.traits)
	defer func() {
		if r := recover(); r != nil {
			if r != (brokenPromise{}) {
				l.tell("panic: %v\n%s", r, debug.Stack())
			}
			story, broken = strings.Join(l.story, "\n"), true
		}
	}()
	l.begin(seed)
	for _, e := range events {
		happenings[e.kind].play(l, rand.New(rand.NewPCG(e.seed, 0)))
	}
	l.destroy()
	return "", false
}

func (l *life) tell(format string, args ...any) {
	l.story = append(l.story, fmt.Sprintf(format, args...))
}

// require ends the life unless a promise holds. broken says how it does not, or is "".
func (l *life) require(broken string) {
	if broken != "" {
		l.tell("BROKEN: %s\nthe list: %v", broken, l.words(l.Rows()))
		panic(brokenPromise{})
	}
}

// word is an item as the judge sees it: its name, and whether it is edited.
type word struct {
	name string
	rev  int
}

func (w word) String() string { return w.name + strings.Repeat("'", w.rev) }

func (l *life) word(row fake.Row) word {
	if l.Rev == nil {
		return word{name: row.Name}
	}
	return word{row.Name, l.Rev(row)}
}

func (l *life) words(rows []fake.Row) []word {
	words := make([]word, 0, len(rows))
	for _, row := range rows {
		if !row.Fixed {
			words = append(words, l.word(row))
		}
	}
	return words
}

func (l *life) ordered() bool { return l.traits.Ordering != target.Unordered }
