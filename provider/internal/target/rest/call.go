package rest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// caller sends requests, each with the headers of its own origin. The client
// follows no redirect to another.
type caller struct {
	client  *httpapi.Client
	headers map[string]http.Header // by canonical origin
	// configFault waits for the first request, since inputs are checked without config.
	configFault error
}

func newCaller(client *httpapi.Client, config Config) caller {
	headers, err := config.byOrigin()
	return caller{client, headers, err}
}

// computedHeaders follow from the body, so net/http would drop them in silence.
var computedHeaders = []string{"Content-Length", "Transfer-Encoding", "Trailer"}

// byOrigin checks the config. No error repeats a header or a key, either of
// which may be a credential in the wrong place.
func (c Config) byOrigin() (map[string]http.Header, error) {
	origins := map[string]http.Header{}
	for _, key := range slices.Sorted(maps.Keys(c.Headers)) {
		u, err := httpapi.ParseURL(key)
		if err != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
			return nil, diag.At("restHeaders", `each key must be an origin such as "https://api.example.com", with no path`)
		}
		origin := httpapi.Origin(u)
		if origins[origin] != nil {
			return nil, diag.At("restHeaders", "%s is there twice; give its headers once", origin)
		}
		origins[origin] = http.Header{}
		for name, content := range c.Headers[key] {
			name, content = strings.TrimSpace(name), strings.TrimSpace(strings.TrimPrefix(content, "\ufeff"))
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(content) {
				return nil, diag.At("restHeaders", "a header of %s has a blank or a colon in its name, or a line break in its value; correct it", origin)
			}
			if canonical := http.CanonicalHeaderKey(name); slices.Contains(computedHeaders, canonical) {
				return nil, diag.At("restHeaders", "%s follows from the body of each request; take it out of the headers of %s", canonical, origin)
			}
			origins[origin].Set(name, content)
		}
	}
	return origins, nil
}

// send makes a GET, or else a write. It sends ifMatch unless that is "".
func (l *list) send(ctx context.Context, method string, u *url.URL, body []byte, ifMatch string) (*httpapi.Response, error) {
	if l.configFault != nil {
		return nil, l.configFault
	}
	write := method != http.MethodGet
	header := http.Header{"Accept": {"application/json"}}
	if body != nil {
		header.Set("Content-Type", "application/json")
	}
	if ifMatch != "" {
		header.Set("If-Match", ifMatch)
	}
	if l.spec.ETag && !write {
		header.Set("Accept-Encoding", "identity") // a proxy that compresses changes the tag
	}
	maps.Copy(header, l.headers[httpapi.Origin(u)])
	return l.client.Do(ctx, httpapi.Request{
		Method: method, URL: withDefaults(u, queryOf(l.spec.Query)).String(), Header: header, Body: body, Write: write, Partial: true,
	})
}

// refusal puts a reply that is not a success into words. input describes the request.
func (l *list) refusal(input string, reply *httpapi.Response) error {
	err, origin := reply.Err(""), httpapi.Origin(reply.URL)
	switch {
	case errors.Is(err, target.ErrDenied) && len(l.headers[origin]) == 0:
		return diag.New(diag.Failed, "%w; the provider's [[restHeaders]] has nothing for %s", err, origin)
	case isGone(reply) || reply.Status == http.StatusMethodNotAllowed:
		return diag.New(diag.Failed, "%w; check %s", err, diag.Input("target.rest."+input))
	default:
		return err
	}
}

func isGone(reply *httpapi.Response) bool {
	return reply.Status == http.StatusNotFound || reply.Status == http.StatusGone
}

// preconditionFailure explains a 412. As HTTP defines If-Match, a weak tag never
// satisfies it, but many servers take their own. A second look tells the two apart.
func (l *list) preconditionFailure(ctx context.Context, sent string, reply *httpapi.Response) error {
	if strings.HasPrefix(sent, "W/") {
		again, err := l.readPage(ctx, l.url, true)
		if err == nil && again.Header.Get("ETag") == sent {
			return diag.At("target.rest.etag", "%w; the list has not changed, but its ETag is weak, and this server takes no weak one in If-Match; leave [[etag]] out", reply.Err(""))
		}
	}
	return fmt.Errorf("%w: %w", target.ErrStale, reply.Err(""))
}
