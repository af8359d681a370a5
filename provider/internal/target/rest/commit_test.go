package rest_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/rest/restfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
)

// staging is an API whose rules come into force with POST /apply.
type staging struct {
	restfake.API

	mu      sync.Mutex
	refuses bool
	applied []string // the list at each commit
}

func (s *staging) Classify(r *http.Request) fake.Call {
	if r.URL.Path == "/apply" {
		return fake.Other
	}
	return s.API.Classify(r)
}

func (s *staging) Serve(w http.ResponseWriter, r *http.Request, rows []fake.Row) []fake.Row {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case r.URL.Path != "/apply" || r.Method != http.MethodPost:
		return s.API.Serve(w, r, rows)
	case s.refuses:
		http.Error(w, "another commit is running", http.StatusConflict)
	default:
		s.applied = append(s.applied, strings.Join(fake.Names(rows), " "))
	}
	return rows
}

func (s *staging) refuse(refuses bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refuses = refuses
}

// take returns the commits since the last take.
func (s *staging) take() (applied []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	applied, s.applied = s.applied, nil
	return applied
}

func stagingWorld(t *testing.T) (*staging, *targettest.World) {
	api := &staging{API: restfake.API{Way: restfake.IDs}}
	h := harness(api.API, "")
	h.Start = func(t testing.TB) (targettest.Backend, func() target.Target) {
		server := fake.Start(t, api)
		return server, opener(t, server, describe(t, server.URL+"/rules", ids+", commit: {url: /apply}"), "Bearer "+restfake.Token)
	}
	return api, targettest.NewWorld(t, h)
}

func TestARunThatWroteCommitsOnce(t *testing.T) {
	api, w := stagingWorld(t)
	w.Make("f")
	w.Up(w.Spec("A B C"))
	require.Equal(t, []string{"f A B C"}, api.take())

	w.Up(w.Spec("A B C"))
	require.False(t, w.Refresh(w.Spec("A B C")))
	require.Empty(t, api.take())

	w.Destroy()
	require.Equal(t, []string{"f"}, api.take())
}

func TestAFailedCommitIsSentByTheNextRun(t *testing.T) {
	api, w := stagingWorld(t)
	api.refuse(true)
	require.ErrorContains(t, w.Try(t.Context(), w.Spec("A")), "another commit is running")
	api.refuse(false)
	require.True(t, w.Refresh(w.Spec("A")))
	require.Empty(t, api.take())
	require.Zero(t, w.Up(w.Spec("A")).Writes())
	require.Equal(t, []string{"A"}, api.take())
}

func TestAHalfDoneRunIsNotCommitted(t *testing.T) {
	api, w := stagingWorld(t)
	w.Before(fake.OnWrite(func(write int) fake.Fault { return []fake.Fault{fake.None, fake.Refusal}[min(write, 1)] }))
	require.ErrorContains(t, w.Try(t.Context(), w.Spec("A B")), fake.RefusalWords)
	require.Empty(t, api.take())
	w.Up(w.Spec("A"))
	require.Equal(t, []string{"A"}, api.take())
}
