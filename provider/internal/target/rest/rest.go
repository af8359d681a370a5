package rest

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/driver"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// maxExact is the largest whole number that every reader of JSON keeps exactly.
const maxExact = 1<<53 - 1

type list struct {
	spec    Spec
	traits  target.Traits
	url     *url.URL
	pointer value.Path
	pager   pager
	faulty  bool // or not known yet, in a preview
	fields
	requests
	caller

	seen snapshot
}

// snapshot is what the latest List saw.
type snapshot struct {
	etag  string
	reply any // the first page
	items []target.Item
	ids   map[string]any // as the server spells them: text or a number
	raw   map[string][]byte
	// added says that an item has been made since.
	added bool
}

// faults collects what is wrong with a description.
type faults struct{ target.Faults }

func (f *faults) pointer(input, text string) value.Path {
	path, err := value.ParsePointer(text)
	f.Refuse(err != nil, "%s: %w", input, err)
	return path
}

// New returns the target, and the faults of the spec.
func New(s Spec, config Config, client *httpapi.Client) (target.Target, []error) {
	var f faults
	l := &list{spec: s, url: listURL(s.URL, &f), caller: caller{client: client, config: config}}
	f.Refuse(s.Ordering == "", "ordering: say how the API sets order: replace, ids, anchor, position or priority")
	l.pointer = f.pointer("pointer", s.Pointer)
	l.pager = newPager(s.Paging, &f)
	l.fields = newFields(s, &f)
	if s.Ordering != "" {
		checkOrdering(s, &f)
		l.requests = l.compileRequests(&f)
	}
	l.traits, l.faulty = l.describe(), len(f.Faults) > 0
	return l, f.Faults
}

// listURL returns a stand-in for a bad URL, so that the other faults are found too.
func listURL(text string, f *faults) *url.URL {
	u, err := httpapi.ParseURL(text)
	if err != nil {
		f.At("url", "%w", err)
		return &url.URL{Scheme: "https", Host: "invalid"}
	}
	_, err = url.ParseQuery(u.RawQuery)
	f.Refuse(err != nil, "url: its query cannot be read; percent-encode it, or move it to query")
	f.Refuse(strings.ContainsAny(text, "{}"), "url: it takes no placeholders; fill them in, or percent-encode the braces")
	return u
}

// checkOrdering refuses the inputs that the way of ordering lacks or has no use for.
func checkOrdering(s Spec, f *faults) {
	only := func(input string, given bool, orderings ...string) {
		f.Refuse(given && !slices.Contains(orderings, s.Ordering),
			"%s: ordering %s has no use for it; leave it out, or set ordering to %s", input, s.Ordering, strings.Join(orderings, " or "))
	}
	single := []string{byIDs, byAnchor, byPosition, byPriority}
	only("create", s.Create != nil, single...)
	only("edit", s.Edit != nil, single...)
	only("partialEdits", s.PartialEdits, single...)
	only("remove", s.Remove != nil, single...)
	only("createLands", s.CreateLands != "", byIDs, byAnchor, byPosition)
	only("append", s.Append != nil, byAnchor, byPosition)
	only("move", s.Move != nil, byAnchor, byPosition, byPriority)
	only("reorder", s.Reorder != nil, byIDs)
	only("replace", s.Replace != nil, byReplace)
	only("priorityRange", s.PriorityRange != nil, byPriority)
	only("fixedRows.implicit", s.FixedRows != nil && s.FixedRows.Implicit, byReplace, byIDs)

	f.Refuse(s.IDField == "" && s.Ordering != byReplace && s.Ordering != byPosition,
		"idField: ordering %s needs ids; give the field that holds one, which may be the same as nameField", s.Ordering)
	f.Refuse(s.NoEdit && s.PartialEdits, "partialEdits: noEdit says that there are no edits; leave one of them out")
	if s.Ordering != byPriority {
		return
	}
	f.Refuse(s.OrderField == "", "orderField: give the field that holds an item's priority")
	r := s.PriorityRange
	f.Refuse(r == nil, "priorityRange: give the lowest and the highest priority that the API takes, as min and max")
	if r != nil {
		f.Refuse(r.Min >= r.Max, "priorityRange: min must be below max")
		f.Refuse(r.Min < -maxExact || r.Max > maxExact, "priorityRange: keep min and max within %d of zero", maxExact)
		f.Refuse(r.Step < 0, "priorityRange.step: give a number above zero")
	}
}

func (l *list) describe() target.Traits {
	s, origin := l.spec, httpapi.Origin(l.url)
	s.URL = ""
	settings, _ := json.Marshal(s) // it holds nothing but JSON values
	t := target.Traits{
		Location: target.Location{
			ID: "rest:" + origin + l.url.EscapedPath(),
			// An array is the same list whether the path or the pointer leads to it.
			Address:  strings.Join([]string{"rest", origin + strings.TrimSuffix(l.url.Path, "/") + s.Pointer, l.url.Query().Encode()}, "\x00"),
			Settings: string(settings),
		},
		Order:    target.Order{FixedFirst: s.FixedRows != nil && s.FixedRows.First},
		Identity: target.Identity{NoIDs: s.IDField == "", UniqueNames: s.UniqueNames || l.idIsName(), ContentNamed: l.name == nil},
		Content: target.Content{
			Fields: l.described, NoEdit: s.NoEdit, AddsNothing: l.exact, Unproven: l.exact,
			ServerFieldsHint: diag.Textf("list what the server adds in [[target.rest.serverFields]], or in [[fieldDefaults]] if it is a default"),
		},
		// An index, like a version token, holds only for the list as it was read.
		Writing: target.Writing{ReadEachWrite: s.ETag || l.anyUses("index")},
	}
	if len(l.name) == 1 {
		t.NameField = l.name[0]
	}
	if s.FirstMatch != nil {
		t.Rules = &l.fields
	}
	switch {
	case l.createsInPlace():
		t.Landing = target.LandsInPlace
	case s.CreateLands == "first":
		t.Landing = target.LandsFirst
	}
	switch {
	case s.Ordering == byReplace:
		t.Ordering = target.ByRewrite
	case s.Ordering == byIDs:
		t.Ordering = target.ByOrder
	case s.Ordering == byPriority && s.PriorityRange != nil:
		r := s.PriorityRange
		t.Ordering, t.MinPriority, t.MaxPriority, t.PriorityStep = target.ByPriority, r.Min, r.Max, cmp.Or(r.Step, 10)
	case l.move == nil:
		t.Ordering = target.ByCopy
	}
	return t
}

func (l *list) Traits() target.Traits { return l.traits }

// Kind is `target.rest`.
var Kind = driver.NewKind("rest", func(s Spec, c Config, env driver.Env) (target.Target, []error) { return New(s, c, env.HTTP) }, nil)
