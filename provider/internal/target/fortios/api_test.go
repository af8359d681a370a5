package fortios_test

import (
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/fortios"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/fortios/fortiosfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// scripted returns a target whose server is handler, and counts its requests.
func scripted(t testing.TB, handler http.HandlerFunc) (target.Target, *atomic.Int32) {
	var requests atomic.Int32
	url, client := targettest.Stub(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler(w, r)
	})
	return open(t, fortios.Spec{}, fortios.Config{URL: url, Token: fortiosfake.Token}, client), &requests
}

func TestABadListingIsNeverAShortList(t *testing.T) {
	t.Parallel()
	const ok = `{"status":"success",`
	deep := strings.Repeat("[", value.MaxDepth) + strings.Repeat("]", value.MaxDepth)
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{200, `<html>Login</html>`, "does not answer like FortiOS (an HTML page); check fortiosUrl"},
		{200, `{"results":[]}`, "does not answer like FortiOS"},
		{200, ok + `"results":[{"policyid":1}`, "does not answer like FortiOS"},
		{200, ok + `"build":1}`, "no list of results"},
		{200, ok + `"results":null}`, "no list of results"},
		{200, ok + `"results":{}}`, "no list of results"},
		{200, ok + `"results":[{"policyid":1}],"limit_reached":true}`, "cut the table short after 1 rows"},
		{200, ok + `"results":[],"matched_count":2}`, "cut the table short"},
		{200, ok + `"results":[{"name":"A"}]}`, "row 1: it has no policyid"},
		{200, ok + `"results":[{"policyid":0}]}`, "row 1: it has no policyid"},
		{200, ok + `"results":[{"policyid":1},{"policyid":"1"}]}`, "row 2: it has no policyid of its own"},
		{200, ok + `"results":[{"policyid":1,"x":` + deep + `}]}`, "limit of 64 levels"},
		{200, ok + `"results":[],"vdom":"other"}`, `answers for the VDOM "other", not "root"`},
		{200, `{"status":"error","error":-37}`, "error -37 (not permitted)"},
		{403, `{"status":"error"}`, `check that the VDOM "root" exists`},
		{404, `<html>nginx</html>`, "HTTP 404"},
	} {
		list, requests := scripted(t, targettest.Reply(c.status, c.body))
		items, err := targettest.Items(t, list)
		require.ErrorContains(t, err, c.want, c.body)
		require.NotErrorIs(t, err, target.ErrNotFound, "refresh would drop the resource")
		require.Nil(t, items)
		require.EqualValues(t, 1, requests.Load())
	}
	list, _ := scripted(t, targettest.Reply(404, `{"status":"error","http_status":404}`))
	_, err := list.List(t.Context(), target.Query{})
	require.ErrorIs(t, err, target.ErrNotFound)
}

func TestAReplyPastTheLimit(t *testing.T) {
	t.Parallel()
	list, requests := scripted(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(value.MaxBytes+1))
	})
	_, err := list.List(t.Context(), target.Query{})
	require.ErrorContains(t, err, "limit of 256 MiB")
	require.EqualValues(t, 1, requests.Load())
}

func TestRepliesToAWrite(t *testing.T) {
	t.Parallel()
	create := target.Step{Op: target.Create, Value: policy("A")}
	for body, want := range map[string]string{`"mkey":7`: "7", `"mkey":"4294967294"`: "4294967294", `"mkey":0`: "", `"build":1`: ""} {
		list, _ := scripted(t, targettest.Reply(200, `{"status":"success",`+body+`}`))
		id, err := list.Write(t.Context(), target.Snapshot{}, create)
		require.NoError(t, err)
		require.Equal(t, want, id)
	}
	for _, c := range []struct {
		status     int
		body, want string
		is         error
	}{
		{500, `{"status":"error","error":-9999,"cli_error":["one\n","two"]}`, "HTTP 500: error -9999: one: two", nil},
		{424, `{"status":"error"}`, "HTTP 424", nil},
		{500, `{"status":"error"}`, "HTTP 500", target.ErrUnsure},
		{200, `<html></html>`, "does not answer like FortiOS", target.ErrUnsure},
		{401, `<html></html>`, "HTTP 401", target.ErrDenied},
	} {
		list, requests := scripted(t, targettest.Reply(c.status, c.body))
		_, err := list.Write(t.Context(), target.Snapshot{}, create)
		require.ErrorContains(t, err, c.want)
		require.NotContains(t, err.Error(), fortiosfake.Token)
		if c.is == nil {
			require.NotErrorIs(t, err, target.ErrUnsure)
		} else {
			require.ErrorIs(t, err, c.is)
		}
		require.EqualValues(t, 1, requests.Load())
	}
}

func TestADeleteWithoutAnIDIsNeverSent(t *testing.T) {
	t.Parallel()
	d := fortiosfake.Start(t, fortiosfake.Options{})
	d.Add(policy("A"))
	_, err := opener(t, d)().Write(t.Context(), target.Snapshot{}, target.Step{Op: target.Delete, Item: target.Item{Name: "A"}})
	require.Error(t, err)
	require.Zero(t, d.Take().Requests)
}

func TestTheTokenFollowsNoRedirect(t *testing.T) {
	t.Parallel()
	list, _ := scripted(t, targettest.Elsewhere(t, http.StatusTemporaryRedirect))
	_, err := list.List(t.Context(), target.Query{})
	require.ErrorContains(t, err, "refusing a redirect")
	_, err = list.Write(t.Context(), target.Snapshot{}, target.Step{Op: target.Create, Value: policy("A")})
	require.ErrorContains(t, err, "refusing a redirect")
}

func TestTheVDOMStaysText(t *testing.T) {
	t.Parallel()
	d := fortiosfake.Start(t, fortiosfake.Options{VDOM: "root&action=default"})
	_, err := opener(t, d)().List(t.Context(), target.Query{})
	require.ErrorContains(t, err, `check that the VDOM "root&action=default" exists`)
}

// Whatever the reply, a listing is an error or has an id for each row, and can be judged.
func FuzzList(f *testing.F) {
	f.Add(`{"status":"success","results":[{"policyid":1,"name":"A","srcaddr":[{"name":"all"}],"uuid":"1"},{"policyid":"2","action":[]}]}`)
	f.Add(`{"status":"error","error":-3,"cli_error":["a",{}]}`)
	var body atomic.Pointer[string]
	list, _ := scripted(f, func(w http.ResponseWriter, r *http.Request) { targettest.Reply(200, *body.Load())(w, r) })
	f.Fuzz(func(t *testing.T, text string) {
		body.Store(&text)
		items, err := targettest.Items(t, list)
		require.NotEqual(t, err == nil, items == nil)
		for _, item := range items {
			require.Regexp(t, `^[1-9]\d*$`, item.ID)
			require.True(t, meanTheSame(list, item.Value, item.Value))
		}
	})
}
