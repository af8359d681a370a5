package httpapi_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

func asksToWait(code int, header, wait string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set(header, wait)
		w.WriteHeader(code)
	}
}

func TestAWishOfNoTimeStillBacksOff(t *testing.T) {
	t.Parallel()
	for _, wait := range []string{"0", time.Now().Add(-time.Second).UTC().Format(http.TimeFormat)} {
		s, start := serve(t, asksToWait(429, "Retry-After", wait)), time.Now()
		_, err := do(t, httpapi.Options{}, httpapi.Request{URL: s.URL})
		require.Error(t, err)
		require.GreaterOrEqual(t, time.Since(start), (1+2+4+8+16+3*32)*time.Millisecond)
	}
}

func TestAWriteThatMayHaveLandedStillWaitsAsTold(t *testing.T) {
	t.Parallel()
	s, start := serve(t, asksToWait(503, "Retry-After", "1")), time.Now()
	_, err := do(t, httpapi.Options{}, httpapi.Request{URL: s.URL, Write: true})
	require.ErrorIs(t, err, target.ErrUnsure)
	require.GreaterOrEqual(t, time.Since(start), time.Second)
	require.EqualValues(t, 1, s.calls.Load())
}

func TestAVendorsOwnWishToWaitIsRead(t *testing.T) {
	s := serve(t, asksToWait(429, "X-Reset", "1h"))
	_, err := do(t, httpapi.Options{}, httpapi.Request{URL: s.URL, Wait: func(r *httpapi.Response) time.Duration {
		wait, _ := time.ParseDuration(r.Header.Get("X-Reset"))
		return wait
	}})
	require.ErrorContains(t, err, "asks to wait 1h0m0s")
}

func TestEachAttemptAndRedirectHasItsBody(t *testing.T) {
	var calls atomic.Int32
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch calls.Add(1) {
		case 1:
			w.WriteHeader(http.StatusLocked)
		case 2:
			http.Redirect(w, r, "/there", http.StatusTemporaryRedirect)
		default:
			_, _ = io.Copy(w, r.Body)
		}
	})
	built := 0
	reply, err := do(t, httpapi.Options{}, httpapi.Request{URL: s.URL, Write: true, Rebuild: func() []byte {
		built++
		return []byte(strconv.Itoa(built))
	}})
	require.NoError(t, err)
	require.Equal(t, "3", string(reply.Body))
}

func TestAPostWithNoBodyHasALength(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, r.Header["Content-Length"], r.TransferEncoding)
	})
	c, err := httpapi.New(httpapi.Options{})
	require.NoError(t, err)
	reply, err := c.Do(t.Context(), httpapi.Request{Method: http.MethodPost, URL: s.URL, Write: true})
	require.NoError(t, err)
	require.Equal(t, "[0] []", string(reply.Body))
}

func TestHostAndUserAgentAreSentAsGiven(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprint(w, r.Host, " ", r.UserAgent()) })
	reply, err := do(t, httpapi.Options{}, httpapi.Request{URL: s.URL, Header: http.Header{"Host": {"api.example.com"}, "User-Agent": {"ops"}}})
	require.NoError(t, err)
	require.Equal(t, "api.example.com ops", string(reply.Body))
}

func TestOnlyA500InTheAPIsOwnWordsMayBeARefusal(t *testing.T) {
	for _, c := range []struct {
		status  int
		body    string
		refused bool
	}{
		{500, `{"error": "unknown module"}`, true},
		{500, "Internal Server Error", false},
		{500, "<html>oops</html>", false},
		{500, "", false},
		{502, `{"error": "no backend"}`, false},
	} {
		s := serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, c.body, c.status) })
		_, err := do(t, httpapi.Options{}, httpapi.Request{URL: s.URL, Write: true})
		require.ErrorIs(t, err, target.ErrUnsure)
		if c.refused {
			require.ErrorIs(t, err, target.ErrMaybeRefused)
		} else {
			require.NotErrorIs(t, err, target.ErrMaybeRefused, c.body)
		}
	}
}
