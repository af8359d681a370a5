package cloudstack_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/cloudstack"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/cloudstack/cloudstackfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
)

func TestADeletedRoleIsNotAnEmptyOne(t *testing.T) {
	t.Parallel()
	forBothKinds(t, func(t *testing.T, spec cloudstack.Spec) {
		server, open := start(t, spec)
		items, err := targettest.Items(t, open())
		require.NoError(t, err)
		require.Empty(t, items)
		require.Equal(t, 2, server.Take().Requests)

		server.Add(values("-*")...)
		_, err = open().List(t.Context(), target.Query{})
		require.NoError(t, err)
		require.Equal(t, 1, server.Take().Requests)

		server.DeleteRole()
		_, err = open().List(t.Context(), target.Query{})
		require.ErrorIs(t, err, target.ErrNotFound)
	})
}

func TestRolesThatAreNotThere(t *testing.T) {
	t.Parallel()
	const unknown = "00000000-0000-4000-8000-000000000000"
	server, _ := start(t, projectRole)
	server.Add(values("-*")...)
	server.DeleteProject()
	for _, spec := range []cloudstack.Spec{{RoleID: unknown}, {ProjectID: unknown, ProjectRoleID: unknown}, projectRole} {
		list, _ := cloudstack.New(spec, config(server), server.Client(t))
		_, err := list.List(t.Context(), target.Query{})
		require.ErrorIs(t, err, target.ErrNotFound)
	}
}

func TestAFailedLookUpIsNotADeletedRole(t *testing.T) {
	t.Parallel()
	server, open := start(t, role)
	server.Before(func(call fake.Call) fake.Fault {
		if call == fake.Other {
			return fake.Refusal
		}
		return fake.None
	})
	_, err := open().List(t.Context(), target.Query{})
	require.ErrorContains(t, err, fake.RefusalWords)
	require.NotErrorIs(t, err, target.ErrNotFound)
}

func TestOtherRolesAreLeftAlone(t *testing.T) {
	t.Parallel()
	w := targettest.NewWorld(t, harness(role))
	w.Add(values("+listZones")...)
	w.Change(func(rows []fake.Row) []fake.Row {
		rows[0].Table = cloudstackfake.OtherRoleID
		return rows
	})
	others, spec := w.Rows(), declare("-listZones -*")
	spec.Authoritative = true
	w.Up(spec)
	require.Equal(t, "+listZones -listZones -*", spell(w.Rows()))
	w.Destroy()
	require.Equal(t, others, w.Rows())
}

func TestABuiltInRoleIsRefusedOnce(t *testing.T) {
	t.Parallel()
	w := targettest.NewWorld(t, harness(cloudstack.Spec{RoleID: cloudstackfake.DefaultRoleID}))
	err := w.Try(t.Context(), declare("-*"))
	require.ErrorContains(t, err, `create "*": createRolePermission: HTTP 531: Role permission cannot be added for Default roles`)
	require.ErrorContains(t, err, "clone it")
	require.Equal(t, 1, w.Take().Writes())
}

// The server's lasting refusals have statuses of 530 and up, like a gateway's passing faults.
func TestWhichRefusalsMayPass(t *testing.T) {
	t.Parallel()
	forBothKinds(t, func(t *testing.T, spec cloudstack.Spec) {
		server, open := start(t, spec)
		server.Add(values("+listZones -*")...)
		items, err := targettest.Items(t, open())
		require.NoError(t, err)

		_, err = open().Write(t.Context(), target.Snapshot{}, target.Step{Op: target.Create, Value: denying("LISTZONES")})
		require.ErrorContains(t, err, "already exist")
		require.NotErrorIs(t, err, target.ErrUnsure)
		_, err = open().Write(t.Context(), target.Snapshot{}, target.Step{Op: target.Reorder, Order: items[1:]})
		require.ErrorIs(t, err, target.ErrStale)
		_, err = open().Write(t.Context(), target.Snapshot{}, target.Step{Op: target.Reorder})
		require.ErrorContains(t, err, "no success")
		require.Equal(t, 3, server.Take().Writes())
	})
}

func TestALongRoleIsReversedInOneWrite(t *testing.T) {
	t.Parallel()
	w, words := targettest.NewWorld(t, harness(role)), targettest.Series("+api", 1000)
	w.Add(values(strings.Join(words, " "))...)
	slices.Reverse(words)
	traffic := w.Up(declare(strings.Join(words, " ")))
	require.Equal(t, strings.Join(words, " "), spell(w.Rows()))
	require.Equal(t, 1, traffic.Writes())
	require.Equal(t, 3, traffic.Requests)
}

func TestAnOrderPastTheServersLimitNamesIt(t *testing.T) {
	t.Parallel()
	_, open := start(t, role)
	_, err := open().Write(t.Context(), target.Snapshot{}, target.Step{Op: target.Reorder, Order: slices.Repeat([]target.Item{{ID: role.RoleID}}, 27_000)})
	require.ErrorContains(t, err, "limit of 1 MiB")
}

func requireNoCredentials(t *testing.T, text string) {
	t.Helper()
	for _, secret := range []string{cloudstackfake.APIKey, cloudstackfake.SecretKey, "signature="} {
		require.NotContains(t, text, secret)
	}
}

func TestWrongKeysAreTriedOnce(t *testing.T) {
	t.Parallel()
	server, _ := start(t, role)
	c := config(server)
	c.SecretKey += "x"
	list, _ := cloudstack.New(role, c, server.Client(t))
	_, err := list.List(t.Context(), target.Query{})
	require.ErrorIs(t, err, target.ErrDenied)
	require.Regexp(t, "check cloudstackApiKey.*clock.*from this address", err.Error())
	requireNoCredentials(t, err.Error())
	require.Equal(t, 1, server.Take().Requests)
}

func TestNoFaultShowsCredentials(t *testing.T) {
	t.Parallel()
	server, open := start(t, role)
	for _, fault := range []fake.Fault{fake.Refusal, fake.ServerError, fake.Throttled, fake.Dropped, fake.LostReply, fake.CutShort} {
		server.Before(func(fake.Call) fake.Fault { return fault })
		_, readErr := open().List(t.Context(), target.Query{})
		_, writeErr := open().Write(t.Context(), target.Snapshot{}, target.Step{Op: target.Create, Value: denying("*")})
		require.Error(t, readErr)
		require.Error(t, writeErr)
		requireNoCredentials(t, readErr.Error()+writeErr.Error())
	}
}

func TestASignedCallFollowsNoRedirectToAnotherServer(t *testing.T) {
	t.Parallel()
	elsewhere, _ := start(t, role)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.Empty(t, r.URL.RawQuery, "access logs keep the query")
		assert.NotContains(t, string(body), cloudstackfake.SecretKey)
		http.Redirect(w, r, elsewhere.APIURL, http.StatusTemporaryRedirect)
	}))
	defer front.Close()
	c := config(elsewhere)
	c.URL = front.URL + "/client/api"
	list, _ := cloudstack.New(role, c, elsewhere.Client(t))
	_, err := list.List(t.Context(), target.Query{})
	require.ErrorContains(t, err, "refusing a redirect")
	requireNoCredentials(t, err.Error())
	require.Zero(t, elsewhere.Take().Requests)
}

func TestAProjectAdminIsNotToldTheCauseOfA530(t *testing.T) {
	t.Parallel()
	server, open := start(t, projectRole)
	server.Demote()
	server.Add(values("+listZones -*")...)
	live, err := open().List(t.Context(), target.Query{})
	require.NoError(t, err)

	_, err = open().Write(t.Context(), live, target.Step{Op: target.Reorder, Order: live.Items[1:]})
	require.ErrorIs(t, err, target.ErrStale)
	_, err = open().Write(t.Context(), live, target.Step{Op: target.Create, Value: denying("LISTZONES")})
	require.ErrorContains(t, err, "only a root admin is told the cause")
	require.NotErrorIs(t, err, target.ErrStale)
}

func TestARetryWaitsAsToldAndIsSignedAnew(t *testing.T) {
	t.Parallel()
	var expiries []string
	url, client := targettest.Stub(t, func(w http.ResponseWriter, r *http.Request) {
		expiries = append(expiries, r.PostFormValue("expires"))
		if len(expiries) == 1 {
			const words = "The given user has reached his/her account api limit, please retry after [1100] ms."
			targettest.Reply(http.StatusTooManyRequests, `{"r":{"errorcode":429,"errortext":"`+words+`"}}`)(w, r)
			return
		}
		targettest.Reply(http.StatusOK, `{"r":{"success":true}}`)(w, r)
	})
	list, _ := cloudstack.New(role, cloudstack.Config{URL: url, APIKey: "k", SecretKey: "s"}, client)
	_, err := list.Write(t.Context(), target.Snapshot{}, target.Step{Op: target.Delete, Item: target.Item{ID: "1"}})
	require.NoError(t, err)
	require.Len(t, expiries, 2)
	require.Less(t, expiries[0], expiries[1])
}
