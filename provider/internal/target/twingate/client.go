package twingate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	graphql "github.com/hasura/go-graphql-client"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// client sends GraphQL. Users' text travels only in variables.
type client struct {
	http   *httpapi.Client
	url    string // it follows the redirect to the network's region, and is kept like an open connection
	token  string
	domain string // one that the network may lie below, beside the vendor's; or ""
}

// errNotTheAPI marks a reply that says nothing about the call.
var errNotTheAPI = diag.New(diag.Failed, "the reply is not from Twingate's API; check the network's name in [[twingateUrl]]")

// malformedIDs is the error of a query that was answered, but for the objects whose
// ids Twingate cannot read. Their fields are null, like those of deleted objects.
type malformedIDs struct{ error }

// send decodes the data of the reply into out. about has the object that each
// top-level field is about, for an error that does not name it.
func (c *client) send(ctx context.Context, document string, variables value.Object, about map[string]end, out any) error {
	carrier := httpapi.Standard(func(ctx context.Context, r httpapi.Request) (*httpapi.Response, error) {
		r.Write = strings.HasPrefix(document, "mutation")
		return c.do(ctx, r)
	})
	data, err := graphql.NewClient(c.url, carrier).ExecRaw(ctx, document, variables)
	if list, ok := errors.AsType[graphql.Errors](err); ok {
		otherCause := func(e graphql.Error) bool { return !strings.Contains(e.Message, "Unable to parse global ID") }
		if slices.ContainsFunc(list, otherCause) {
			return explain(list, about)
		}
		_ = json.Unmarshal(data, out) // fetch finds out if the other fields are missing
		return malformedIDs{fmt.Errorf("%w; give the id that Twingate shows, not a name", explain(list, about))}
	}
	err = errors.Join(err, json.Unmarshal(data, out))
	if err != nil {
		return fmt.Errorf("%w (%w)", errNotTheAPI, err)
	}
	return nil
}

func explain(list graphql.Errors, about map[string]end) error {
	var said []string
	for _, e := range list {
		switch cause := e.Unwrap(); {
		case cause != nil && e.Extensions["code"] == graphql.ErrJsonDecode:
			return errNotTheAPI
		case cause != nil:
			return httpapi.WithoutURL(cause)
		}
		text := e.Message
		if alias, _ := (value.Path{"0"}).Get(e.Path).(string); about[alias].id != "" {
			text = fmt.Sprintf("%s %q: %s", about[alias].kind.words(), about[alias].id, text)
		}
		if !slices.Contains(said, text) {
			said = append(said, text)
		}
	}
	return errors.New(strings.Join(said, "; "))
}

func (c *client) do(ctx context.Context, r httpapi.Request) (*httpapi.Response, error) {
	r.Header.Set("X-API-KEY", c.token)
	r.Follow = c.mayFollow
	reply, err := c.http.Do(ctx, r)
	switch {
	case err != nil:
		return nil, err
	case reply.OK():
		c.url = reply.URL.String() // so that a redirect is met once
		return reply, nil
	}
	err = reply.Err("")
	if errors.Is(err, target.ErrDenied) {
		err = diag.New(diag.Failed, "%w; [[twingateToken]] must be a token of this network that may read and write", err)
	}
	return nil, err
}

// mayFollow reports whether a redirect to another host may get the token.
func (c *client) mayFollow(from, to *url.URL) bool {
	return toRegion(from, to, vendorDomain) || c.domain != "" && toRegion(from, to, c.domain)
}

// toRegion allows a redirect to the same network below a domain, as from
// acme.twingate.com to acme.us1.twingate.com.
func toRegion(from, to *url.URL, domain string) bool {
	network := func(u *url.URL) string {
		labels, ok := strings.CutSuffix(httpapi.Origin(u), "."+domain)
		if !ok || u.Scheme != "https" {
			return ""
		}
		first, _, _ := strings.Cut(labels, ".")
		return first
	}
	return network(from) != "" && network(from) == network(to)
}
