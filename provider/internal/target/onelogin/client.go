package onelogin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// client makes authorised calls below /api/2/mappings.
type client struct {
	http   *httpapi.Client
	config Config
	base   string
	token  string // the latest access token, which is kept like an open connection
}

// call returns the reply, whatever its status. All users of a credential share
// one token, so even a fresh one may be about to expire: a 401, not the token's
// stated life, is what calls for another.
func (c *client) call(ctx context.Context, method, path string, body []byte) (*httpapi.Response, error) {
	for renewed := false; ; renewed = true {
		if c.token == "" || renewed {
			if err := c.signIn(ctx); err != nil {
				return nil, fmt.Errorf("getting a token: %w", err)
			}
		}
		header := http.Header{"Authorization": {"bearer " + c.token}, "Accept": {"application/json"}}
		if body != nil {
			header.Set("Content-Type", "application/json")
		}
		reply, err := c.do(ctx, httpapi.Request{
			Method: method, URL: c.base + "/api/2/mappings" + path, Header: header, Body: body, Write: method != http.MethodGet,
		})
		if err != nil {
			return nil, c.withoutToken(err)
		}
		if reply.Status != http.StatusUnauthorized || renewed {
			return reply, nil
		}
	}
}

// do sends a request. After a 429 it waits until the account's hourly budget is
// renewed, which the server gives in seconds from now.
func (c *client) do(ctx context.Context, r httpapi.Request) (*httpapi.Response, error) {
	r.Wait = func(reply *httpapi.Response) time.Duration {
		wait, _ := time.ParseDuration(reply.Header.Get("X-RateLimit-Reset") + "s") // 0 if it is absent
		return wait
	}
	return c.http.Do(ctx, r)
}

func (c *client) signIn(ctx context.Context) error {
	grant := clientcredentials.Config{
		ClientID: c.config.ClientID, ClientSecret: c.config.ClientSecret,
		TokenURL: c.base + "/auth/oauth2/v2/token", AuthStyle: oauth2.AuthStyleInParams,
	}
	token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, httpapi.Standard(c.do)))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		reply := &httpapi.Response{Status: refused.Response.StatusCode, Body: refused.Body}
		return diag.New(diag.Failed, "%w; check [[oneloginUrl]], [[oneloginClientId]] and [[oneloginClientSecret]]", reply.Err(words(reply.Body)))
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	if err != nil {
		return diag.New(diag.Failed, "%w; check that [[oneloginUrl]] is the account's URL", err)
	}
	c.token = token.AccessToken
	return nil
}

// refusal describes a reply that is no success.
func (c *client) refusal(reply *httpapi.Response) error {
	err := c.withoutToken(reply.Err(words(reply.Body)))
	if reply.Status == http.StatusUnauthorized || reply.Status == http.StatusForbidden {
		return fmt.Errorf("%w; the API credential needs the scope Manage All", err)
	}
	return err
}

// withoutToken masks a token that a server or proxy has echoed. The provider
// masks its config, but never sees the token.
func (c *client) withoutToken(err error) error {
	return maskedError{err, strings.ReplaceAll(err.Error(), c.token, "[secret]")}
}

type maskedError struct {
	cause error
	text  string
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

// words returns what an error body says, or "" if it has none of the known shapes.
func words(body []byte) string {
	var reply struct {
		Message string
		Status  struct{ Message string }
		Errors  []struct {
			Field   string
			Message []string
		}
	}
	if len(body) > value.MaxItemBytes {
		return ""
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return ""
	}
	text := cmp.Or(reply.Message, reply.Status.Message)
	for _, e := range reply.Errors {
		text += fmt.Sprintf("; %s: %s", e.Field, strings.Join(e.Message, ", "))
	}
	return strings.TrimPrefix(text, "; ")
}
