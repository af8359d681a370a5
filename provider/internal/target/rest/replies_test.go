package rest_test

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
)

func ranged(status int, contentRange, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Range", contentRange)
		targettest.Reply(status, body)(w, r)
	}
}

func TestAPartIsNeverTakenForTheList(t *testing.T) {
	const three = `[{"a": 1}, {"a": 2}, {"a": 3}]`
	for _, c := range []struct {
		status                     int
		contentRange, paging, want string
	}{
		{206, "", "", "only a part of the list"},
		{206, "items 0-2/5", "", "only a part of the list"},
		{206, "0-2/*", "paging: {style: link}", "only a part of the list"},
		{200, "rules 0-2/5", "", "only a part of the list"},
		{202, "", "", "holds a job"},
		{206, "items 0-2/3", "", ""},
		{200, "0-0/1", "", ""},
	} {
		items, err := targettest.Items(t, newStub(t, ranged(c.status, c.contentRange, three)).open("ordering: replace, "+c.paging))
		if c.want != "" {
			require.ErrorContains(t, err, c.want, "%+v", c)
			continue
		}
		require.NoError(t, err, "%+v", c)
		require.Len(t, items, 3)
	}
}

func TestPartsThatAddUpAreTheList(t *testing.T) {
	read := func(second string) ([]target.Item, error) {
		return targettest.Items(t, newStub(t, func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.RawQuery {
			case "":
				ranged(206, "0-1/3", `[{"a": 1}, {"a": 2}]`)(w, r)
			default:
				ranged(206, "2-2/3", second)(w, r)
			}
		}).open("ordering: replace, paging: {style: offset}"))
	}
	items, err := read(`[{"a": 3}]`)
	require.NoError(t, err)
	require.Len(t, items, 3)
	_, err = read(`[]`)
	require.ErrorContains(t, err, "the pages hold 2 items of 3")
}

func TestA410SaysThatTheListIsGone(t *testing.T) {
	_, err := targettest.Items(t, newStub(t, targettest.Reply(http.StatusGone, `{"error": "deleted"}`)).open("ordering: replace"))
	require.ErrorIs(t, err, target.ErrNotFound)
}

func TestAWeakETagThatTheServerRefusesIsNamed(t *testing.T) {
	write := func(changes int32) error {
		var version atomic.Int32
		list := newStub(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet {
				w.WriteHeader(http.StatusPreconditionFailed)
				return
			}
			w.Header().Set("ETag", `W/"`+strconv.Itoa(int(version.Add(changes)))+`"`)
			answering("[]")(w, r)
		}).open("ordering: replace, etag: true")
		_, err := list.Write(t.Context(), read(t, list), target.Step{Op: target.Commit})
		return err
	}
	require.ErrorIs(t, write(1), target.ErrStale)
	require.NotErrorIs(t, write(0), target.ErrStale)
	require.ErrorContains(t, write(0), "its ETag is weak")
}

func TestTheCommitRequest(t *testing.T) {
	require.Nil(t, checked(t, unreached, replace).Traits().Activator)

	server := newStub(t, answering("{}"))
	for commit, sends := range map[string]string{
		"{url: /apply}": "POST /apply?v=2",
		"{method: put, url: '{url}/state', body: {live: true}}": `PUT /rules/state?v=2 {"live":true}`,
	} {
		require.NoError(t, server.open(replace+", etag: true, query: {v: '2'}, commit: "+commit).Traits().Activator.Activate(t.Context(), target.Snapshot{}))
		require.Equal(t, []string{sends}, server.writes())
	}
	refusing := newStub(t, targettest.Reply(http.StatusConflict, "rule 3 is not valid"))
	err := refusing.open(replace+", commit: {url: /apply}").Traits().Activator.Activate(t.Context(), target.Snapshot{})
	require.EqualError(t, err, "target.rest.commit: HTTP 409: rule 3 is not valid")
}

func TestArraysOfOneDocumentShareAStore(t *testing.T) {
	allow := checked(t, unreached, "ordering: replace, pointer: /allow").Traits()
	deny := checked(t, unreached+"/", "ordering: replace, pointer: /deny").Traits()
	require.NotEqual(t, allow.Address, deny.Address)
	require.Equal(t, allow.Store, deny.Store)
	require.NotEqual(t, allow.Store, checked(t, unreached+"2", "ordering: replace, pointer: /allow").Traits().Store)
}

func TestAFrontEndSpellsTheInputsInAnError(t *testing.T) {
	_, err := targettest.Items(t, newStub(t, answering(`{"rules": null}`)).open("ordering: replace, pointer: /rules"))
	spelled := diag.Spell(err, func(name string) string { return "<" + name + ">" })
	require.Regexp(t, `^<target.rest.pointer>: .* set <omitsEmpty>$`, spelled)
}
