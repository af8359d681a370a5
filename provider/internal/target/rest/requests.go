package rest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// requests are the writes of an API. One that it does not have is nil.
type requests struct {
	create, append, edit, move, remove, reorder, replace, commit *request
}

// request is a Request with its defaults filled in.
type request struct {
	input  string // the field of the spec that describes it
	method string
	url    urlTemplate
	body   any // a template; nil for none
	extra  value.Object
	used   []string // placeholders
	// queryWhen has parameters for some items only.
	queryWhen []itemQuery
}

// itemQuery is an ItemQuery with its path parsed.
type itemQuery struct {
	ItemQuery
	path value.Path
}

// form is what one kind of request defaults to, and the placeholders it may hold.
type form struct {
	input, method, url string
	body               any
	takes              []string
}

var neighbours = []string{"before", "after", "side", "anchor"}

func (r *request) uses(names ...string) bool {
	return r != nil && slices.ContainsFunc(names, func(name string) bool { return slices.Contains(r.used, name) })
}

func (r *requests) anyUses(name string) bool {
	return slices.ContainsFunc([]*request{r.create, r.append, r.edit, r.move, r.remove}, func(one *request) bool { return one.uses(name) })
}

func braced(names []string) string { return "{" + strings.Join(names, "}, {") + "}" }

// places are the placeholders that say where an item goes.
func (l *list) places() []string {
	return map[string][]string{byAnchor: neighbours, byPosition: {"position"}, byPriority: {"priority"}}[l.spec.Ordering]
}

// numbered reports whether an item that is sent says in orderField where it goes.
func (l *list) numbered() bool {
	return l.order != nil && l.spec.Ordering != byIDs && l.spec.Ordering != byAnchor
}

func (l *list) createsInPlace() bool {
	return l.create.uses(l.places()...) || l.numbered() && l.spec.CreateLands == ""
}

func (l *list) compileRequests(f *faults) (r requests) {
	s := l.spec
	switch {
	case s.Commit == nil:
	case s.Commit.URL == "":
		f.At("commit.url", "give the URL that puts staged writes in force")
	default:
		r.commit = l.compile(s.Commit, form{"commit", http.MethodPost, "", nil, nil}, f)
	}
	if s.Ordering == byReplace {
		r.replace = l.compile(s.Replace, form{"replace", http.MethodPut, "{url}", "{reply}", []string{"items"}}, f)
		f.If(!r.replace.uses("items", "reply"), "replace.body", `it lacks the list; put "{items}" in it`)
		f.If(r.replace.uses("reply") && s.Paging != nil && s.Pointer != "", "replace.body", `a page cannot be sent back as the whole list; give a body such as {"items": "{items}"}`)
		return r
	}
	made, known, itemURL := []string{"item"}, []string{"index"}, "{url}/{index}"
	if s.IDField != "" {
		known, itemURL = append(known, "id"), "{url}/{id}"
	}
	if s.NameField != "" {
		made, known = append(made, "name"), append(known, "name")
	}
	if s.Edit != nil {
		itemURL = cmp.Or(s.Edit.URL, itemURL)
	}
	edited := slices.Concat([]string{"item"}, known)
	if s.Ordering != byAnchor {
		edited = append(edited, l.places()...)
	}

	r.create = l.compile(s.Create, form{"create", http.MethodPost, "{url}", "{item}", slices.Concat(made, l.places())}, f)
	if s.Append != nil {
		r.append = l.compile(s.Append, form{"append", http.MethodPost, "{url}", "{item}", made}, f)
	}
	editMethod := http.MethodPut
	f.If(s.NoEdit && s.Edit != nil, "edit", "[[noEdit]] says that there are no edits; leave one of them out")
	if !s.NoEdit {
		r.edit = l.compile(s.Edit, form{"edit", editMethod, itemURL, "{item}", edited}, f)
		editMethod = r.edit.method
	}
	r.remove = l.compile(s.Remove, form{"remove", http.MethodDelete, itemURL, nil, known}, f)
	switch {
	case s.Ordering == byIDs && (s.Reorder == nil || s.Reorder.URL == ""):
		f.At("reorder.url", "give the URL that takes all ids in order")
	case s.Ordering == byIDs:
		r.reorder = l.compile(s.Reorder, form{"reorder", http.MethodPut, "", "{ids}", []string{"ids"}}, f)
		f.If(!r.reorder.uses("ids"), "reorder.body", `it lacks the ids; put "{ids}" in it`)
	case s.Move != nil:
		move := form{"move", editMethod, itemURL, nil, slices.Concat([]string{"item"}, known, l.places())}
		if s.Move.URL != "" {
			move.method = http.MethodPost
		}
		if len(s.Move.Extra) > 0 {
			move.body = "{item}"
		}
		r.move = l.compile(s.Move, move, f)
	case l.numbered() || r.edit.uses(l.places()...):
		r.move = r.edit
	}
	l.checkRequests(r, known, f)
	return r
}

// checkRequests refuses a request that does not say which item, what or where.
func (l *list) checkRequests(r requests, known []string, f *faults) {
	s, places := l.spec, l.places()
	for _, one := range []*request{r.create, r.append, r.edit} {
		if one != nil {
			f.If(!one.uses("item"), one.input+".body", `it lacks the item; put "{item}" in it, or use [[extra]] to add fields to the item`)
		}
	}
	for _, one := range slices.Compact([]*request{r.edit, r.move, r.remove}) {
		if one != nil {
			idInBody := one.uses("item") && s.IDField != "" && !s.PartialEdits
			f.If(!one.uses(known...) && !idInBody, one.input+".url", "it does not say which item; put one of %s in it", braced(known))
		}
	}
	placed := r.create.uses(places...)
	f.If(placed && s.CreateLands != "", "createLands", "[[create]] says where the item goes; leave [[createLands]] out")
	f.If(r.append != nil && !placed && !l.numbered(), "append", "[[create]] does not say where the item goes, so it serves for the end too; leave [[append]] out")
	switch {
	case s.Ordering == byIDs:
	case r.move != nil:
		f.If(!r.move.uses(places...) && (!l.numbered() || !r.move.uses("item")), "move", "it does not say where the item goes; put one of %s in it", braced(places))
	case s.Ordering == byPriority:
		f.If(s.NoEdit, "move", "with [[noEdit]], give the request that changes a priority")
	default:
		f.If(!placed && (!l.numbered() || s.CreateLands != ""),
			"move", "nothing says where an item goes; describe [[move]], with one of %s in it, or put one in [[create]] if the API can only insert", braced(places))
	}
}

func (l *list) compile(given *Request, defaults form, f *faults) *request {
	given, input := cmp.Or(given, &Request{}), defaults.input
	r := &request{input: input, body: defaults.body, extra: given.Extra}
	r.method = cmp.Or(strings.ToUpper(strings.TrimSpace(given.Method)), defaults.method)
	f.If(!slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}, r.method),
		input+".method", "%q is not valid; give one of POST, PUT, PATCH, DELETE", r.method)

	note := func(part string) func(name string, alone bool) {
		return func(name string, alone bool) {
			switch at := input + "." + part; {
			case len(defaults.takes) == 0:
				f.At(at, "{%s} has no value here; this request takes no placeholders", name)
			case !slices.Contains(defaults.takes, name):
				f.At(at, "{%s} has no value here; with this [[ordering]], [[idField]] and [[nameField]] there are %s", name, braced(defaults.takes))
			case slices.Contains(wholeOnly, name) && (!alone || part != "body"):
				f.At(at, "{%s} can only be the whole text of a field in [[body]]", name)
			}
			r.used = append(r.used, name)
		}
	}
	var err error
	r.url, err = parseURLTemplate(cmp.Or(given.URL, defaults.url), l.url)
	if err != nil {
		// A URL taken over from edit has been reported there.
		f.If(given.URL != "", input+".url", "%w", err)
		r.used = defaults.takes // so that no further fault follows from this one
		return r
	}
	r.url.placeholders(func(name string, inPath bool) {
		note("url")(name, false)
		always := input == "move" && (name == "side" || name == "anchor")
		f.If(inPath && slices.Contains(neighbours, name) && !always,
			input+".url", "{%s} may have no value, so it cannot be part of the path; put it in the query or the body", name)
	})
	if given.Body != nil {
		r.body = given.Body
		placeholders(r.body, note("body"))
	} else {
		placeholders(r.body, func(name string, _ bool) { r.used = append(r.used, name) })
	}
	f.If(len(r.extra) > 0 && !r.uses("item"), input+".extra", "this request sends no item to add it to; put these fields in [[body]]")
	placeholders(r.extra, note("extra"))
	f.If(r.uses("side") != r.uses("anchor"), input, "{side} and {anchor} go together; add the other, or use {before} or {after}")
	f.If(len(given.QueryWhen) > 0 && slices.Contains([]string{"replace", "reorder", "commit"}, input),
		input+".queryWhen", "this request is about no single item; leave it out")
	for i, q := range given.QueryWhen {
		at := fmt.Sprintf("%s.queryWhen[%d]", input, i)
		f.If(q.Field == "" || len(q.Query) == 0, at, "give the [[field]] to look at, what it [[holds]], and the [[query]] to add then")
		r.queryWhen = append(r.queryWhen, itemQuery{q, f.path(at+".field", q.Field)})
	}
	return r
}
