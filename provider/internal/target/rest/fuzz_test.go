package rest

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

const fuzzURL = "https://127.0.0.1:1/v1/rules"

// Whatever a name holds, it changes neither the origin nor the shape of the path.
func FuzzURLTemplate(f *testing.F) {
	f.Add("{url}/{name}?of={name}", "a/b?c#d")
	f.Add("/v2/a%2Fb/{name}:move", "..")
	f.Add("{url}/%{name}", "2F")
	f.Add("https://127.0.0.1:2/{name}", "@127.0.0.2/")
	f.Add("https://127.0.0.1{name}", ":2")
	f.Add("https://[::1%25{name}]/", "lo")
	list, _ := url.Parse(fuzzURL)
	f.Fuzz(func(t *testing.T, text, name string) {
		template, err := parseURLTemplate(text, list)
		if err != nil {
			return
		}
		plain, err := template.fill(args{"name": "x"})
		if err != nil {
			return // it has another placeholder
		}
		u, err := template.fill(args{"name": name})
		if err != nil {
			require.False(t, addressable(name), err)
			return
		}
		require.Equal(t, httpapi.Origin(plain), httpapi.Origin(u))
		require.Equal(t, strings.Count(plain.EscapedPath(), "/"), strings.Count(u.EscapedPath(), "/"))
		require.Equal(t, strings.Count(plain.RawQuery, "&"), strings.Count(u.RawQuery, "&"))
	})
}

// A description that is accepted has a request for every step that its traits ask for.
func FuzzDescription(f *testing.F) {
	f.Add(`{"ordering": "replace", "pointer": "/a/b", "orderField": "n.m", "setFields": ["a[*].b"]}`)
	f.Add(`{"ordering": "ids", "idField": "id", "reorder": {"url": "/o", "body": {"a": ["{ids}", null]}}}`)
	f.Add(`{"ordering": "anchor", "idField": "a.id", "move": {"extra": {"{side}": "{anchor}"}}, "partialEdits": true}`)
	f.Add(`{"ordering": "position", "create": {"url": "{url}/{position}"}, "append": {}, "noEdit": true}`)
	f.Add(`{"ordering": "position", "idField": "id", "edit": {"url": "{url}/{id}?to={position}"}, "partialEdits": true}`)
	f.Add(`{"ordering": "priority", "idField": "id", "orderField": "p.n", "priorityRange": {"min": 1, "max": 9}}`)
	f.Fuzz(func(t *testing.T, text string) {
		var spec Spec
		if json.Unmarshal([]byte(text), &spec) != nil {
			return
		}
		spec.URL = fuzzURL
		made, faults := New(spec, Config{}, nil)
		v, _ := made.Normalize(value.Object{"name": "a", "a": []any{value.Object{"b": []any{"x"}}}})
		if len(faults) > 0 {
			return
		}
		ops := map[target.Ordering][]target.Op{
			target.ByRewrite: {target.Commit}, target.ByCopy: {target.Create, target.Delete}, target.ByOrder: {target.Create, target.Delete, target.Reorder},
			target.ByMove: {target.Create, target.Delete, target.Move}, target.ByPriority: {target.Create, target.Delete, target.Move},
		}[made.Traits().Ordering]
		if !spec.NoEdit && spec.Ordering != byReplace {
			ops = append(ops, target.Edit)
		}
		for _, op := range ops {
			r, a := made.(*list).writer(target.Snapshot{}).translate(target.Step{Op: op, Item: target.Item{Value: v}, Value: v, List: []target.Row{{From: -1, Value: v}}})
			require.NotNil(t, r)
			_, err := json.Marshal(a.fill(r.body))
			require.NoError(t, err)
		}
	})
}

// A list that is written back unchanged is the reply that was read.
func FuzzReply(f *testing.F) {
	f.Add(`{"a": [{"rules": [{"id": 12345678901234567891, "x": null, "s": [2, 1.0], "o": {"p": 1e2}}], "b": 1}]}`, `<?page=2>; rel="next"`)
	f.Add(`{"a": {"0": {"rules": []}}}`, `<//127.0.0.2>; rel=next, <`)
	f.Fuzz(func(t *testing.T, body, link string) {
		made, faults := New(Spec{URL: fuzzURL, Ordering: byReplace, Pointer: "/a/0/rules", SetFields: []string{"s"}}, Config{}, nil)
		require.Empty(t, faults)
		l := made.(*list)
		l.pager.style = "link"
		next, _ := l.next(page{Response: &httpapi.Response{URL: l.url, Header: http.Header{"Link": {link}}}}, listing{})
		require.True(t, next == nil || httpapi.Origin(next) == httpapi.Origin(l.url))

		document, _ := parse([]byte(body))
		elements, err := l.array(document)
		if err != nil {
			return
		}
		reply, _ := parse([]byte(body))
		snapshot, err := l.snapshotOf(listing{first: page{document: reply}, elements: elements})
		if err != nil {
			return
		}
		var rows []target.Row
		for i := range elements {
			rows = append(rows, target.Row{From: i})
		}
		require.Equal(t, document, l.writer(snapshot).wholeList(rows)["reply"])
	})
}
