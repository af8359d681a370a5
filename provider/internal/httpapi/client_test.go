package httpapi_test

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

type server struct {
	*httptest.Server
	calls atomic.Int32
}

func unstarted(t *testing.T, handle http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.calls.Add(1)
		handle(w, r)
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(s.Close)
	return s
}

func serve(t *testing.T, handle http.HandlerFunc) *server {
	s := unstarted(t, handle)
	s.Start()
	return s
}

func do(t *testing.T, o httpapi.Options, r httpapi.Request) (*httpapi.Response, error) {
	o.RetryWait = time.Millisecond
	c, err := httpapi.New(o)
	require.NoError(t, err)
	r.Method = http.MethodGet
	if r.Write {
		r.Method, r.Body = http.MethodPost, []byte("{}")
	}
	return c.Do(t.Context(), r)
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "the server's words", code) }
}

func TestOnlyWhatIsSafeIsRepeated(t *testing.T) {
	drop := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for name, c := range map[string]struct {
		handle        http.HandlerFunc
		write, unsure bool
		calls         int32
	}{
		"read, 503":      {status(503), false, false, 6},
		"read, dropped":  {drop, false, false, 6},
		"write, 429":     {status(429), true, false, 9},
		"write, 423":     {status(423), true, false, 9},
		"write, 408":     {status(408), true, false, 9},
		"read, 408":      {status(408), false, false, 9},
		"read, 206":      {status(206), false, false, 1},
		"write, 503":     {status(503), true, true, 1},
		"write, dropped": {drop, true, true, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, c.handle)
			_, err := do(t, httpapi.Options{}, httpapi.Request{URL: s.URL + "/?signature=s3cret", Write: c.write})
			require.Error(t, err)
			require.NotContains(t, err.Error(), "s3cret")
			require.Equal(t, c.calls, s.calls.Load())
			if c.unsure {
				require.ErrorIs(t, err, target.ErrUnsure)
			} else {
				require.NotErrorIs(t, err, target.ErrUnsure)
			}
		})
	}
}

func TestRefusedCredentialsAreNotTriedAgain(t *testing.T) {
	s := serve(t, status(401))
	reply, err := do(t, httpapi.Options{}, httpapi.Request{URL: s.URL})
	require.NoError(t, err)
	require.ErrorIs(t, reply.Err(""), target.ErrDenied)
	require.ErrorContains(t, reply.Err(""), "the server's words")
	require.EqualValues(t, 1, s.calls.Load())
}

func TestLimits(t *testing.T) {
	for want, handle := range map[string]http.HandlerFunc{
		"limit of 256 MiB": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(value.MaxBytes+1))
		},
		"the reply is larger than": func(w http.ResponseWriter, _ *http.Request) {
			chunk := make([]byte, 1<<20)
			for err := error(nil); err == nil; {
				_, err = w.Write(chunk)
			}
		},
		"limit of 5m0s": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		},
		"limit of 5 retries":  status(502),
		"limit of 8 retries":  status(429),
		"limit of 5 in a row": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusFound) },
	} {
		_, err := do(t, httpapi.Options{}, httpapi.Request{URL: serve(t, handle).URL})
		require.ErrorContains(t, err, want)
	}
}

func TestSilentServer(t *testing.T) {
	s := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	_, err := do(t, httpapi.Options{Timeout: 10 * time.Millisecond}, httpapi.Request{URL: s.URL})
	require.ErrorContains(t, err, "no reply within 10ms")
}

func TestCredentialsDoNotFollowARedirect(t *testing.T) {
	elsewhere := serve(t, status(200))
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
	})
	for _, write := range []bool{false, true} {
		_, err := do(t, httpapi.Options{}, httpapi.Request{URL: s.URL, Header: http.Header{"X-Token": {"s3cret"}}, Write: write})
		require.ErrorContains(t, err, "refusing a redirect to "+elsewhere.URL)
	}
	require.Zero(t, elsewhere.calls.Load())
}

func TestAWriteInFlightIsSeenThrough(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := serve(t, func(w http.ResponseWriter, _ *http.Request) { cancel(); _, _ = io.WriteString(w, "id 7") })
	c, err := httpapi.New(httpapi.Options{})
	require.NoError(t, err)
	reply, err := c.Do(ctx, httpapi.Request{Method: http.MethodPost, URL: s.URL, Write: true})
	require.NoError(t, err)
	require.Equal(t, "id 7", string(reply.Body))
}

func TestTrust(t *testing.T) {
	s := unstarted(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.UserAgent()) })
	s.StartTLS()
	ca := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}))
	for _, o := range []httpapi.Options{{CABundle: "\ufeff" + ca}, {InsecureHosts: []string{"127.0.0.1"}}, {InsecureHosts: []string{s.Listener.Addr().String()}}} {
		reply, err := do(t, o, httpapi.Request{URL: s.URL})
		require.NoError(t, err)
		require.Equal(t, "pulumi-ordered", string(reply.Body))
	}
	for _, o := range []httpapi.Options{{}, {InsecureHosts: []string{"fw.example.com", "127.0.0.1:1"}}} {
		_, err := do(t, o, httpapi.Request{URL: s.URL, Write: true})
		require.ErrorContains(t, err, "caBundle")
		require.NotErrorIs(t, err, target.ErrUnsure)
	}
	_, err := httpapi.New(httpapi.Options{CABundle: "ca.pem"})
	require.ErrorContains(t, err, "not a path")
}
