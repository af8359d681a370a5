package claims_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/claims"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/runfile"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/file"
)

// wish is refs, a letter each, and their placement.
type wish struct {
	refs, anchor string
	position     plan.Position
	directly     bool
}

func claimAll(t *testing.T, wishes ...wish) error {
	r := claims.NewRegistry(runfile.Alone())
	var conflicts []error
	for i, w := range wishes {
		spec := program.Spec{Placement: &program.Placement{Position: w.position, Directly: w.directly}}
		if w.anchor != "" {
			spec.Placement.Anchor = &match.Ref{Name: w.anchor}
		}
		for name := range strings.SplitSeq(w.refs, "") {
			spec.Items = append(spec.Items, program.Item{Ref: &match.Ref{Name: name}})
		}
		list, _ := file.New(file.Spec{Path: "rules.txt"}, nil)
		p, faults := program.Declare(list, spec)
		require.Empty(t, faults)
		owner := fmt.Sprint("owner ", i+1)
		conflicts = append(conflicts, r.Add(claims.Of(claims.Owner{ID: owner, Label: owner}, p))...)
	}
	return errors.Join(conflicts...)
}

func (w wish) metBy(list string) bool {
	inOrder := func(items string) bool {
		return slices.IsSortedFunc([]byte(items), func(a, b byte) int { return strings.IndexByte(list, a) - strings.IndexByte(list, b) })
	}
	items := w.refs + w.anchor
	switch w.position {
	case plan.First:
		return strings.HasPrefix(list, w.refs)
	case plan.Last:
		return strings.HasSuffix(list, w.refs)
	case plan.After:
		items = w.anchor + w.refs
	case plan.Before, plan.Anywhere:
	}
	return inOrder(items) && (!w.directly || strings.Contains(list, items))
}

func someList(start, rest string, meets func(string) bool) bool {
	for i := range len(rest) {
		if someList(start+rest[i:i+1], rest[:i]+rest[i+1:], meets) {
			return true
		}
	}
	return rest == "" && meets(start)
}

func TestConflictExactlyWhenNoListMeetsAll(t *testing.T) {
	rng, refused := rand.New(rand.NewPCG(1, 2)), 0
	const rounds = 3000
	for range rounds {
		wishes := make([]wish, 2+rng.IntN(2))
		for i := range wishes {
			names := []byte("abcde")
			rng.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
			w := wish{refs: string(names[:1+rng.IntN(3)]), position: []plan.Position{plan.Anywhere, plan.First, plan.Last, plan.Before, plan.After}[rng.IntN(5)]}
			if w.position == plan.Before || w.position == plan.After {
				w.anchor, w.directly = string(names[4:]), rng.IntN(2) == 0
			}
			wishes[i] = w
		}
		// The list holds the items that are named, and no other.
		named := strings.Map(func(name rune) rune {
			if slices.ContainsFunc(wishes, func(w wish) bool { return strings.ContainsRune(w.refs+w.anchor, name) }) {
				return name
			}
			return -1
		}, "abcde")
		possible := someList("", named, func(list string) bool {
			return !slices.ContainsFunc(wishes, func(w wish) bool { return !w.metBy(list) })
		})
		err := claimAll(t, wishes...)
		require.Equal(t, possible, err == nil, "%+v: %v", wishes, err)
		if err != nil {
			refused++
		}
	}
	require.InDelta(t, rounds/2, refused, rounds/4)
}

func TestARingNamesAllItsOwners(t *testing.T) {
	err := claimAll(t, wish{refs: "ab"}, wish{refs: "bc"}, wish{refs: "xy"}, wish{refs: "ca"})
	require.ErrorContains(t, err, `owner 1 and owner 2 and owner 4 conflict: owner 1 wants "a" before "b", and owner 2 wants "b" before "c", and`)
}
