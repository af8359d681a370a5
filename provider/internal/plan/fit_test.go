package plan_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// numbered plans from a list such as "A@0 f@1", in which small letters are foreign,
// and returns the list that the steps leave, or the error.
func numbered(live, declared string, position plan.Position, r plan.Range) string {
	var names []string
	p := plan.Problem{Ordering: target.ByPriority, Landing: target.LandsInPlace, Range: r}
	for word := range strings.FieldsSeq(live) {
		name, digits, _ := strings.Cut(word, "@")
		priority, _ := strconv.ParseInt(digits, 10, 64)
		p.Old, names = append(p.Old, len(names)), append(names, name)
		p.Items = append(p.Items, plan.Item{Priority: priority, Pinned: unicode.IsLower(rune(name[0]))})
	}
	l := plan.Layout{
		Live: p.Old, Position: position, Weight: func(int) int { return 1 },
		Between: func(int) (int, int) { return plan.None, plan.None }, Glue: func(int) plan.Glue { return plan.Glue{} },
	}
	for name := range strings.FieldsSeq(declared) {
		if !slices.Contains(names, name) {
			names, p.Items = append(names, name), append(p.Items, plan.Item{})
		}
		l.Declared = append(l.Declared, slices.Index(names, name))
	}
	l.Items = len(names)
	p.New = plan.Fit(l, plan.Wanted(l), func(item int) int64 { return p.Items[item].Priority }, r)
	steps, err := plan.Plan(p)
	if err != nil {
		return err.Error()
	}
	for _, s := range steps {
		p.Items[s.Item].Priority = s.Priority
	}
	var words []string
	for _, item := range p.New {
		words = append(words, names[item]+"@"+strconv.FormatInt(p.Items[item].Priority, 10))
	}
	return strings.Join(words, " ")
}

func TestANewItemGoesWhereThereIsRoom(t *testing.T) {
	for _, c := range []struct {
		live, declared string
		position       plan.Position
		want           string
	}{
		{"A@0 f@1", "A B", plan.Anywhere, "A@0 f@1 B@11"},
		{"A@0 f@2", "A B C", plan.Anywhere, "A@0 B@1 f@2 C@12"},
		{"A@0 f@1 g@2 h@4", "A B", plan.Anywhere, "A@0 f@1 g@2 B@3 h@4"},
		{"f@97 A@98", "B A", plan.Anywhere, "B@48 f@97 A@98"},
		{"f@98", "A", plan.Anywhere, "A@48 f@98"},
		{"A@0 f@1", "A B", plan.First, "too few free priorities from 0 to 0"},
		{"A@0 f@1", "B A", plan.Anywhere, "too few free priorities from 0 to 0"},
		{"f@98", "A", plan.Last, "no free priority between 98 and 99"},
	} {
		require.Equal(t, c.want, numbered(c.live, c.declared, c.position, plan.Range{Max: 98, Step: 10}), "%+v", c)
	}
}

func TestTheHighestNumberMayComeFirst(t *testing.T) {
	r := plan.Range{Min: 1, Max: 100, Step: 10, HighestFirst: true}
	require.Equal(t, "A@91 B@81", numbered("", "A B", plan.Anywhere, r))
	require.Equal(t, "B@96 A@91", numbered("A@91 B@81", "B A", plan.Anywhere, r))
	require.Equal(t, "A@100 f@99 B@89", numbered("A@100 f@99", "A B", plan.Anywhere, r))
	require.Equal(t, "too few free priorities from 99 to 100", numbered("f@98", "A B C", plan.First, r))
}
