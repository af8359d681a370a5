package rest_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/rest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// stub is a server that keeps no list, and notes what it is sent.
type stub struct {
	URL    string
	config rest.Config

	t      testing.TB
	client *httpapi.Client
	mu     sync.Mutex
	sent   []sent
}

type sent struct {
	line   string // the method, the URL and the body
	header http.Header
}

func answering(body string) http.HandlerFunc { return targettest.Reply(http.StatusOK, body) }

func newStub(t testing.TB, handler http.HandlerFunc) *stub {
	s := &stub{t: t}
	s.URL, s.client = targettest.Stub(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		s.mu.Lock()
		s.sent = append(s.sent, sent{strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Method, r.RequestURI, body)), r.Header})
		s.mu.Unlock()
		handler(w, r)
	})
	return s
}

func (s *stub) open(description string) target.Target { return s.openAt("/rules", description) }

func (s *stub) openAt(path, description string) target.Target {
	list, faults := rest.New(describe(s.t, s.URL+path, description), s.config, s.client)
	require.Empty(s.t, faults)
	return list
}

func (s *stub) take() (all []sent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	all, s.sent = s.sent, nil
	return all
}

func (s *stub) writes() (lines []string) {
	for _, one := range s.take() {
		if !strings.HasPrefix(one.line, http.MethodGet) {
			lines = append(lines, one.line)
		}
	}
	return lines
}

func read(t testing.TB, list target.Target) target.Snapshot {
	snapshot, err := list.List(t.Context(), target.Query{})
	require.NoError(t, err)
	return snapshot
}

func listed(t testing.TB, list target.Target) []target.Item { return read(t, list).Items }

func TestWhatEachStepSends(t *testing.T) {
	const (
		three = `[{"id": 9007199254740993, "name": "a/b ?#%", "n": 0, "big": 12345678901234567891, "none": null, "at": "noon", "log": {"on": true, "to": "x"}},
			{"id": "{name}", "name": "b", "n": 1}, {"id": "c&d=", "name": "c", "n": 2}]`
		base     = "idField: id, nameField: name, serverFields: [at], "
		position = base + "ordering: position, orderField: n, "
	)
	type steps = func(items []target.Item) target.Step
	moveLast := func(l []target.Item) target.Step {
		return target.Step{Op: target.Move, Item: l[0], From: 0, To: 2, After: &l[2]}
	}
	moveFirst := func(l []target.Item) target.Step {
		return target.Step{Op: target.Move, Item: l[1], From: 1, To: 0, Before: &l[0]}
	}
	edit := func(l []target.Item) target.Step {
		v := value.Object{"id": l[0].Value["id"], "name": "new", "log": value.Object{"on": false}}
		return target.Step{Op: target.Edit, Item: l[0], Value: v, Changed: []string{"big", "log", "name"}}
	}
	create := func(l []target.Item) target.Step {
		return target.Step{Op: target.Create, Item: target.Item{Name: "{id}"}, Value: value.Object{"name": "{id}", "log": value.Object{"on": true}}, From: -1, To: 3, After: &l[2]}
	}
	remove := func(l []target.Item) target.Step { return target.Step{Op: target.Delete, Item: l[0], To: -1} }
	for _, c := range []struct {
		name, description string
		step              steps
		sends             string
	}{
		{"a move keeps every digit and null", position, moveLast,
			`PUT /rules/9007199254740993?list=1 {"big":12345678901234567891,"id":9007199254740993,"log":{"on":true,"to":"x"},"n":2,"name":"a/b ?#%","none":null}`},
		{"a partial move", position + "partialEdits: true", moveLast, `PUT /rules/9007199254740993?list=1 {"n":2}`},
		{"a whole edit", position, edit, `PUT /rules/9007199254740993?list=1 {"id":9007199254740993,"log":{"on":false},"n":0,"name":"new","none":null}`},
		{"a partial edit resets at any depth", position + "partialEdits: true", edit, `PUT /rules/9007199254740993?list=1 {"big":null,"log":{"on":false,"to":null},"name":"new"}`},
		{"a move with what no read returns", position + "partialEdits: true, writeOnlyFields: [key]", func(l []target.Item) target.Step {
			return target.Step{Op: target.Move, Item: l[1], Value: value.Path{"key"}.With(l[1].Value, "k"), To: 0}
		}, `PUT /rules/%7Bname%7D?list=1 {"key":"k","n":0}`},
		{"parameters for some items", position + "create: {queryWhen: [{field: log.on, holds: 'true', query: {list: '2'}}, {field: name, holds: x, query: {x: x}}]}", create,
			`POST /rules?list=2 {"log":{"on":true},"n":3,"name":"{id}"}`},
		{"an id that was made since the read", base + "ordering: anchor, move: {url: /move, body: {of: '{id}', after: '{after}'}}", func([]target.Item) target.Step {
			return target.Step{Op: target.Move, Item: target.Item{ID: "17"}, After: &target.Item{ID: "007"}}
		}, `POST /move {"after":"007","of":17}`},
		{"a name in a path and in a query", position + "remove: {url: '/v2/{name}/x?of={name}'}, query: {v: 'a b'}", remove, `DELETE /v2/a%2Fb%20%3F%23%25/x?of=a%2Fb+%3F%23%25&v=a+b`},
		{"what is filled in stays text", base + "ordering: anchor, move: {url: '{url}/{id}/{side}/{anchor}'}", moveFirst, `POST /rules/%7Bname%7D/before/9007199254740993?list=1`},
		{"an anchor in a query", base + "ordering: anchor, move: {url: '/move/{id}?{side}={anchor}&b={before}'}", moveLast, `POST /move/9007199254740993?after=c%26d%3D`},
		{"ids keep their type", base + "ordering: anchor, move: {url: /move, body: {of: ['{id}'], to: {b: '{before}', a: '{after}'}}}", moveFirst, `POST /move {"of":["{name}"],"to":{"b":9007199254740993}}`},
		{"no neighbour, no field", base + "ordering: anchor, move: {body: {to: {b: '{before}'}}}", moveLast, `PUT /rules/9007199254740993?list=1 {}`},
		{"extra and an envelope", base + "ordering: position, firstPosition: 1, create: {body: {rule: '{item}'}, extra: {log: {at: '{position}'}}}", create,
			`POST /rules?list=1 {"rule":{"log":{"at":4,"on":true},"name":"{id}"}}`},
		{"a create that cannot be placed", position + "createLands: last", create, `POST /rules?list=1 {"log":{"on":true},"name":"{id}"}`},
		{"a copy", base + "ordering: anchor, create: {extra: {after: '{after}'}}", func(l []target.Item) target.Step {
			return target.Step{Op: target.Create, Item: target.Item{Raw: l[0].Raw}, Value: l[0].Value, After: &l[2]}
		}, `POST /rules?list=1 {"after":"c\u0026d=","big":12345678901234567891,"log":{"on":true,"to":"x"},"n":0,"name":"a/b ?#%","none":null}`},
		{"all ids, fixed ones too", base + "ordering: ids, reorder: {url: /order}, fixedRows: {when: {name: c}}", func(l []target.Item) target.Step {
			return target.Step{Op: target.Reorder, Order: []target.Item{l[1], l[0], l[2]}}
		}, `PUT /order ["{name}",9007199254740993,"c\u0026d="]`},
		{"the whole list, renumbered", base + "ordering: replace, orderField: n, fixedRows: {when: {name: c}}", func([]target.Item) target.Step {
			return target.Step{Op: target.Commit, List: []target.Row{{From: 1}, {From: -1, Value: value.Object{"name": "x"}}, {From: 0}, {From: 2}}}
		}, `PUT /rules?list=1 [{"id":"{name}","n":0,"name":"b"},{"n":1,"name":"x"},` +
			`{"big":12345678901234567891,"id":9007199254740993,"log":{"on":true,"to":"x"},"n":2,"name":"a/b ?#%","none":null},{"id":"c\u0026d=","n":2,"name":"c"}]`},
		{"an empty list", "ordering: replace", func([]target.Item) target.Step { return target.Step{Op: target.Commit} }, `PUT /rules?list=1 []`},
	} {
		t.Run(c.name, func(t *testing.T) {
			server := newStub(t, answering(three))
			list := server.openAt("/rules?list=1", c.description)
			on := read(t, list)
			_, err := list.Write(t.Context(), on, c.step(on.Items))
			require.NoError(t, err)
			require.Equal(t, []string{c.sends}, server.writes())
		})
	}
}

func TestAnIDThatWouldLeadToAnotherPathIsNotSent(t *testing.T) {
	server := newStub(t, answering(`[{"id": ".."}]`))
	list := server.open("ordering: ids, idField: id, reorder: {url: /order}")
	on := read(t, list)
	_, err := list.Write(t.Context(), on, target.Step{Op: target.Delete, Item: on.Items[0]})
	require.ErrorContains(t, err, "cannot be part of a path")
	require.Empty(t, server.writes())
}

func TestANewIDIsTakenOnlyFromTheNewItem(t *testing.T) {
	for reply, id := range map[string]string{
		`{"id": 2, "name": "new"}`:                   "2",
		`{"id": 2, "name": "NEW"}`:                   "2",
		`{"id": 2}`:                                  "2",
		`{"id": 1, "name": "new"}`:                   "",
		`{"data": [{"id": 2, "name": "another's"}]}`: "",
		`{"data": {"id": 2, "name": "new"}}`:         "2",
		`{"id": "the list", "data": [{"id": 1, "name": "new"}, {"id": 2, "name": "new"}]}`: "2",
		`{"data": [{"id": 2, "name": "new"}, {"id": 3, "name": "new"}]}`:                   "",
		`{"id": "job-7", "state": "queued"}`:                                               "",
		`Created`:                                                                          "",
	} {
		list := newStub(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost && strings.Contains(reply, "queued") {
				targettest.Reply(http.StatusAccepted, reply)(w, r)
				return
			}
			answering(map[string]string{http.MethodGet: `{"data": [{"id": 1, "name": "new"}]}`, http.MethodPost: reply}[r.Method])(w, r)
		}).open(ids)
		found, err := list.Write(t.Context(), read(t, list), target.Step{Op: target.Create, Value: value.Object{"name": "new"}})
		require.NoError(t, err)
		require.Equal(t, id, found, reply)
	}
}

func TestAnETagMayComeAsATrailer(t *testing.T) {
	server := newStub(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			w.WriteHeader(http.StatusPreconditionFailed)
			return
		}
		w.Header().Set("Trailer", "ETag")
		answering("[]")(w, r)
		w.Header().Set("ETag", `"v7"`)
	})
	list := server.open("ordering: replace, etag: true")
	_, err := list.Write(t.Context(), read(t, list), target.Step{Op: target.Commit})
	require.ErrorIs(t, err, target.ErrStale)
	require.Equal(t, `"v7"`, server.take()[1].header.Get("If-Match"))
}

func TestOnlyTheAPIsOwn404SaysThatTheListIsGone(t *testing.T) {
	notFound := func(body string) error {
		_, err := newStub(t, func(w http.ResponseWriter, r *http.Request) {
			if body == "on page 2" && r.URL.RawQuery == "" {
				answering(`[{"a": 1}]`)(w, r)
				return
			}
			http.Error(w, body, http.StatusNotFound)
		}).open("ordering: replace, paging: {style: page}").List(t.Context(), target.Query{})
		require.ErrorContains(t, err, "check target.rest.")
		return err
	}
	require.ErrorIs(t, notFound(`{"error": "no such policy"}`), target.ErrNotFound)
	require.NotErrorIs(t, notFound("<html>no such backend</html>"), target.ErrNotFound)
	require.NotErrorIs(t, notFound("on page 2"), target.ErrNotFound)
}

func TestHeadersGoToTheirOriginOnly(t *testing.T) {
	other := newStub(t, answering(`[{"id": 2}]`))
	home := newStub(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, other.URL+"/rules", http.StatusTemporaryRedirect)
		case "/paged":
			w.Header().Set("Link", "<"+other.URL+"/more>; rel=next")
		}
		answering(`[{"id": 1}]`)(w, r)
	})
	keys := func(s *stub) (found []string) {
		for _, one := range s.take() {
			found = append(found, one.header.Get("X-Key"))
		}
		return found
	}
	home.config.Headers = map[string]map[string]string{strings.ToUpper(home.URL) + "/": {"x-key": "home-secret\r\n"}}
	description := "ordering: ids, idField: id, paging: {style: link}, reorder: {url: '" + other.URL + "/order'}"

	for path, fault := range map[string]string{"/moved": "refusing a redirect", "/paged": "the next page is on another server"} {
		_, err := home.openAt(path, description).List(t.Context(), target.Query{})
		require.ErrorContains(t, err, fault)
		require.NotContains(t, err.Error(), "home-secret")
	}
	require.Equal(t, []string{"home-secret", "home-secret"}, keys(home))
	require.Empty(t, keys(other))

	list := home.open(description)
	on := read(t, list)
	_, err := list.Write(t.Context(), on, target.Step{Op: target.Reorder, Order: on.Items})
	require.NoError(t, err)
	require.Equal(t, []string{""}, keys(other))

	home.config.Headers[other.URL] = map[string]string{"X-Key": "other-secret"}
	require.Len(t, listed(t, home.openAt("/paged", description)), 2)
	require.Equal(t, []string{"other-secret"}, keys(other))
	require.Equal(t, []string{"home-secret", "home-secret"}, keys(home))
}

func TestBadHeadersAreRefusedWithoutBeingShown(t *testing.T) {
	server := newStub(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	for _, c := range []struct {
		headers map[string]map[string]string
		fault   string
	}{
		{map[string]map[string]string{server.URL + "/secret": {}}, "restHeaders: each key must be an origin"},
		{map[string]map[string]string{"Authorization: secret": {}}, "restHeaders: each key must be an origin"},
		{map[string]map[string]string{server.URL: {}, server.URL + "/": {}}, "is there twice"},
		{map[string]map[string]string{server.URL: {"Authorization: secret": ""}}, "a blank or a colon in its name"},
		{map[string]map[string]string{server.URL: {"X-Key": "secret\nX-More: 1"}}, "a line break in its value"},
		{map[string]map[string]string{server.URL: {"content-length": "7"}}, "Content-Length follows from the body"},
		{map[string]map[string]string{"https" + server.URL[len("http"):]: {"X-Key": "secret"}}, "restHeaders has nothing for " + server.URL},
	} {
		server.config.Headers = c.headers
		_, err := server.open("ordering: replace").List(t.Context(), target.Query{})
		require.ErrorContains(t, err, c.fault)
		require.NotContains(t, err.Error(), "secret")
	}
	require.Len(t, server.take(), 1)
}

func TestAFurtherPageIsNeverOverlooked(t *testing.T) {
	server := newStub(t, func(w http.ResponseWriter, r *http.Request) {
		if !r.URL.Query().Has("fields") {
			w.Header().Set("Link", `</rules?fields=a,b&size=1>; rel="last NEXT"`)
		}
		answering(fmt.Sprintf(`[{"query": %q}]`, r.URL.RawQuery))(w, r)
	})
	_, err := server.open("ordering: replace").List(t.Context(), target.Query{})
	require.ErrorContains(t, err, "target.rest.paging: the reply links to a further page")
	items := listed(t, server.open("ordering: replace, paging: {style: link}, query: {size: '9', v: '2'}"))
	require.Len(t, items, 2)
	require.Equal(t, "fields=a,b&size=1&v=2", items[1].Value["query"])
}

func TestPagesThatShiftAreReadAgain(t *testing.T) {
	for name, second := range map[string]string{
		"an item went":  `{"total": 3, "data": [{"id": 4}]}`,
		"an item moved": `{"total": 4, "data": [{"id": 2}, {"id": 4}]}`,
	} {
		_, err := newStub(t, func(w http.ResponseWriter, r *http.Request) {
			answering(map[string]string{"": `{"total": 4, "data": [{"id": 1}, {"id": 2}]}`, "offset=2": second}[r.URL.RawQuery])(w, r)
		}).open(ids+", paging: {style: offset, totalPointer: /total}").List(t.Context(), target.Query{})
		require.ErrorIs(t, err, target.ErrStale, name)
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	endless := func(padding string) *stub {
		return newStub(t, func(w http.ResponseWriter, r *http.Request) {
			n, _ := strconv.Atoi(r.URL.Query().Get("page"))
			answering(fmt.Sprintf(`[{"n": %d}]%s`, n, padding))(w, r)
		})
	}
	t.Run("pages", func(t *testing.T) {
		server := endless("")
		_, err := server.open("ordering: replace, paging: {style: page}").List(t.Context(), target.Query{})
		require.ErrorIs(t, err, value.ErrTooManyPages)
		require.Len(t, server.take(), value.MaxPages)
	})
	t.Run("bytes of all pages", func(t *testing.T) {
		server := endless(strings.Repeat(" ", value.MaxBytes/64))
		_, err := server.open("ordering: replace, paging: {style: page}").List(t.Context(), target.Query{})
		require.ErrorIs(t, err, value.ErrTooLarge)
		require.Len(t, server.take(), 64)
	})
	t.Run("depth", func(t *testing.T) {
		nested := func(depth int) error {
			reply := "[" + strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) + "]"
			_, err := newStub(t, answering(reply)).open("ordering: replace").List(t.Context(), target.Query{})
			return err
		}
		require.NoError(t, nested(value.MaxDepth))
		require.ErrorIs(t, nested(value.MaxDepth+1), value.ErrTooDeep)
	})
}
