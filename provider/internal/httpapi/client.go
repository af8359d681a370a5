// Package httpapi is the one way that targets reach a server. It decides on
// trust, proxies, timeouts, size limits, redirects and retries, so that no target
// has to.
//
// It promises three things. A write is sent again only after a status by which the
// server says that it did nothing; any other doubt is returned as
// target.ErrUnsure, since only a read of the list can settle it. Headers never
// follow a redirect to another origin. No error holds a header or a query, either
// of which may be a credential.
package httpapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// Options are the settings that all targets share.
type Options struct {
	CABundle      string   // PEM, added to the system's roots
	InsecureHosts []string // hosts, with or without a port, whose certificates are not verified
	UserAgent     string
	Timeout       time.Duration // for one request; two minutes if zero
	RetryWait     time.Duration // before the first retry, then doubling; half a second if zero
}

// Client sends requests. It is safe for concurrent use.
type Client struct {
	options   Options
	transport *transport
}

// New returns a client, or an error that names the bad option.
func New(o Options) (*Client, error) {
	t, err := newTransport(o)
	if err != nil {
		return nil, err
	}
	return &Client{options: o, transport: t}, nil
}

// Options returns what the client was made with, for a target that needs a variant of it.
func (c *Client) Options() Options { return c.options }

// Request is one call.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	// Rebuild makes the body anew for each attempt, in place of Body, for a
	// signature that would expire while a retry waits. It may be nil.
	Rebuild func() []byte

	// Write marks a call that changes something. It is repeated only if the server
	// was busy, and once sent it is seen through even if the context ends.
	Write bool
	// Partial says that the caller can tell what a 206 leaves out. Otherwise a 206
	// is an error, so that a part is never taken for the whole.
	Partial bool
	// Final reports whether a reply that would be retried is the vendor's way to
	// refuse, so that it is returned like any other reply. It may be nil.
	Final func(*Response) bool
	// Wait reads how long the vendor asks to wait from a reply that has no
	// Retry-After. It may be nil, or return zero.
	Wait func(*Response) time.Duration
	// Follow allows a redirect to another origin, which then gets the headers.
	// It may be nil.
	Follow func(from, to *url.URL) bool
}

// Response is a reply that was read whole.
type Response struct {
	Status int
	Header http.Header // with the trailers
	Body   []byte
	URL    *url.URL // after redirects
}

// Do returns the reply, whatever its status, unless the fault may pass: a broken
// connection, a 5xx, or a busy server (408, 423, 425 or 429). Those are retried
// where that is safe and then become errors; that of a write which may have been
// made is target.ErrUnsure.
func (c *Client) Do(ctx context.Context, r Request) (*Response, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	req, err := retryablehttp.NewRequestWithContext(ctx, r.Method, r.URL, nil)
	if err != nil {
		return nil, fmt.Errorf("making a request: %w", WithoutURL(err))
	}
	if r.Header != nil {
		req.Header = r.Header.Clone()
	}
	call := &call{Request: r, transport: c.transport}
	firstWait := cmp.Or(c.options.RetryWait, 500*time.Millisecond)
	retrying := retryablehttp.Client{
		HTTPClient:   &http.Client{Transport: call, CheckRedirect: call.checkRedirect},
		RetryMax:     math.MaxInt, // checkRetry keeps the limits
		RetryWaitMin: firstWait,
		RetryWaitMax: 32 * firstWait,
		Backoff:      call.backoff,
		CheckRetry:   call.checkRetry,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	_, err = retrying.Do(req) //nolint:bodyclose // call.RoundTrip has read and closed it
	if err := call.failure(WithoutURL(err)); err != nil {
		return nil, fmt.Errorf("%s://%s: %w", req.URL.Scheme, req.URL.Host, err)
	}
	return call.reply, nil
}

// WithoutURL drops the URL that net/http puts in errors, as its query may be signed.
func WithoutURL(err error) error {
	if inner, ok := errors.AsType[*url.Error](err); ok {
		return inner.Err
	}
	return err
}
