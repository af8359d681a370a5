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
	http  *httpapi.Client
	url   string // it follows the redirect to the network's region, and is kept like an open connection
	token string
}

// errNotTheAPI marks a reply that says nothing about the call.
var errNotTheAPI = diag.New(diag.Failed, "the reply is not from Twingate's API; check the network's name in [[twingateUrl]]")

// send decodes the data of the reply into out. about has the object that each
// top-level field is about, for an error that does not name it.
func (c *client) send(ctx context.Context, document string, variables value.Object, about map[string]end, out any) error {
	carrier := httpapi.Standard(func(ctx context.Context, r httpapi.Request) (*httpapi.Response, error) {
		r.Write = strings.HasPrefix(document, "mutation")
		return c.do(ctx, r)
	})
	data, err := graphql.NewClient(c.url, carrier).ExecRaw(ctx, document, variables)
	if list, ok := errors.AsType[graphql.Errors](err); ok {
		return explain(list, about)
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
	r.Follow = toRegion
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

// toRegion allows the redirect from acme.twingate.com to acme.us1.twingate.com.
func toRegion(from, to *url.URL) bool {
	network := func(u *url.URL) string {
		labels, ok := strings.CutSuffix(httpapi.Origin(u), "."+vendorDomain)
		if !ok || u.Scheme != "https" {
			return ""
		}
		first, _, _ := strings.Cut(labels, ".")
		return first
	}
	return network(from) != "" && network(from) == network(to)
}
