package httpapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// The limits that docs/limits.md states.
const (
	maxRetries = 5
	// maxBusyRetries outlast a rate limit by the minute, if the server names no time.
	maxBusyRetries = 8
	maxAskedWait   = 5 * time.Minute
	maxRedirects   = 5
)

// busyStatuses say that the server did nothing, and may take the same request later.
var busyStatuses = []int{http.StatusRequestTimeout, http.StatusLocked, http.StatusTooEarly, http.StatusTooManyRequests}

// call is one Do, over all its attempts.
type call struct {
	Request
	transport *transport

	reply         *Response // of the latest attempt; nil if it got none
	mayHaveLanded bool
	retries       int
	failures      int // the attempts that failed other than on a busy server
}

// RoundTrip makes one attempt. It reads the body at once, so that a reply that is
// cut short is retried too.
func (c *call) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	if c.Write {
		ctx = context.WithoutCancel(ctx)
	}
	req = req.WithContext(ctx)
	body := c.Body
	if c.Rebuild != nil {
		body = c.Rebuild()
	}
	// An empty body stays nil: net/http would send it chunked, which some servers refuse.
	if len(body) > 0 {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	resp, reply, err := c.transport.exchange(req)
	c.reply = reply
	if err != nil {
		c.mayHaveLanded = c.Write && !untrusted(err)
		return nil, err
	}
	c.mayHaveLanded = c.Write && reply.Status >= http.StatusInternalServerError
	return resp, nil
}

func (c *call) busy() bool { return c.reply != nil && slices.Contains(busyStatuses, c.reply.Status) }

// mayPass reports whether the latest reply is a fault that a later attempt may not meet.
func (c *call) mayPass() bool {
	return (c.busy() || c.reply.Status >= http.StatusInternalServerError) && (c.Final == nil || !c.Final(c.reply))
}

// askedWait is how long the latest reply asks to be left alone, or zero.
func (c *call) askedWait() time.Duration {
	switch {
	case c.reply == nil:
		return 0
	case c.reply.Header.Get("Retry-After") == "" && c.Wait != nil:
		return c.Wait(c.reply)
	default:
		// The library reads the header beside some statuses only.
		return retryablehttp.DefaultBackoff(0, 0, 0, &http.Response{StatusCode: http.StatusTooManyRequests, Header: c.reply.Header})
	}
}

// backoff takes the server's wish as the least wait. A wish of no time, or of a
// date that has passed, would otherwise use up all retries at once.
func (c *call) backoff(first, longest time.Duration, attempt int, _ *http.Response) time.Duration {
	return max(retryablehttp.DefaultBackoff(first, longest, attempt, nil), c.askedWait())
}

// checkRetry decides after each attempt. An error that it returns is the call's.
func (c *call) checkRetry(ctx context.Context, _ *http.Response, err error) (bool, error) {
	switch {
	case err == nil && !c.mayPass():
		return false, nil
	case err == nil:
		err = c.reply.Err("")
	case c.Write || untrusted(err) || errors.Is(err, errRedirect) || errors.Is(err, value.ErrTooLarge):
		return false, nil
	}
	if !c.busy() {
		c.failures++
	}
	switch wait := c.askedWait(); {
	case wait > maxAskedWait:
		return false, fmt.Errorf("%w; the server asks to wait %s, past the limit of %s", err, wait, maxAskedWait)
	case c.mayHaveLanded:
		// The caller's next request is the one that has to wait.
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
		return false, err
	case c.failures > maxRetries || c.retries == maxBusyRetries:
		return false, fmt.Errorf("%w; giving up at the limit of %d retries", WithoutURL(err), c.retries)
	}
	c.retries++
	return true, nil
}

// failure returns the error of a call that has ended, given that of its attempts.
func (c *call) failure(err error) error {
	switch {
	case err == nil && c.reply.Status == http.StatusPartialContent && !c.Partial && !c.Write:
		return errors.New("HTTP 206: the reply is only a part of what was asked for")
	case err == nil:
		return nil
	case c.mayHaveLanded && c.reply != nil && c.reply.explainsFailure():
		return fmt.Errorf("%w; %w", err, target.ErrMaybeRefused)
	case c.mayHaveLanded:
		return fmt.Errorf("%w; %w", err, target.ErrUnsure)
	case untrusted(err):
		return diag.New(diag.Failed, "%w; add its CA to the provider's [[caBundle]], or its host to [[insecureHosts]]", err)
	default:
		return err
	}
}

var errRedirect = errors.New("refusing a redirect")

func (c *call) checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	switch to := Origin(next.URL); {
	case len(via) > maxRedirects:
		return fmt.Errorf("%w: past the limit of %d in a row", errRedirect, maxRedirects)
	case to != Origin(first.URL) && (c.Follow == nil || !c.Follow(first.URL, next.URL)):
		return fmt.Errorf("%w to %s, which would get the credentials; if it is the right server, configure that URL", errRedirect, to)
	case next.Method != first.Method:
		return fmt.Errorf("%w that turns %s into %s; configure the URL that it leads to, %s%s", errRedirect, first.Method, next.Method, to, next.URL.EscapedPath())
	}
	next.Header.Del("Referer") // it would hold the query
	return nil
}
