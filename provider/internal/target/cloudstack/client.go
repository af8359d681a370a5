package cloudstack

import (
	"context"
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // the API signs with HMAC-SHA1
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
)

const (
	// validity leaves room for clocks that differ, and is short enough for servers
	// that cap it.
	validity = 10 * time.Minute
	// expiryLayout writes UTC as +0000. Before DateUtil took over the parsing, that
	// was the only form that ApiServer.verifyRequest read.
	expiryLayout = "2006-01-02T15:04:05-0700"
	// usualFormLimit is ServerDaemon's default, with room for some 26,000 ids.
	usualFormLimit = 1 << 20
)

// params are the parameters of a call.
type params map[string]string

func (p params) with(more params) params {
	all := params{}
	maps.Copy(all, p)
	maps.Copy(all, more)
	return all
}

// client makes signed calls.
type client struct {
	http              *httpapi.Client
	endpoint          string
	apiKey, secretKey string
	configErr         error // what keeps the config from being used
}

func newClient(c Config, h *httpapi.Client) *client {
	// A request carries a signature that expires, never the secret key.
	endpoint, err := httpapi.BaseURL(httpapi.Setting{Name: "cloudstackUrl", Value: c.URL, Env: envURL, AllowHTTP: true})
	err = errors.Join(err, httpapi.Require(
		httpapi.Setting{Name: "cloudstackApiKey", Value: c.APIKey, Env: envAPIKey},
		httpapi.Setting{Name: "cloudstackSecretKey", Value: c.SecretKey, Env: envSecretKey}))
	return &client{http: h, endpoint: endpoint, apiKey: c.APIKey, secretKey: c.SecretKey, configErr: err}
}

func (c *client) read(ctx context.Context, command string, p params) (result, error) {
	return c.call(ctx, command, p, false)
}

func (c *client) write(ctx context.Context, command string, p params) (result, error) {
	return c.call(ctx, command, p, true)
}

// call always posts: a URL has no room for the order of 200 rules, and a signed
// one in an access log can be replayed.
func (c *client) call(ctx context.Context, command string, p params, write bool) (result, error) {
	if c.configErr != nil {
		return result{}, c.configErr
	}
	// Each attempt is signed anew, since the waits between them can outlast a signature.
	signed := func() []byte {
		return []byte(sign(c.secretKey, p.with(params{
			"command": command, "response": "json", "apiKey": c.apiKey,
			"signatureversion": "3", "expires": time.Now().Add(validity).UTC().Format(expiryLayout),
		})))
	}
	reply, err := c.http.Do(ctx, httpapi.Request{
		Method: http.MethodPost, URL: c.endpoint, Rebuild: signed, Write: write, Final: isRefusal, Wait: throttledFor,
		Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded; charset=UTF-8"}},
	})
	if err != nil {
		return result{}, fmt.Errorf("%s: %w", command, err)
	}
	res, err := decode(command, reply, write)
	if err != nil && len(signed()) > usualFormLimit {
		err = fmt.Errorf("%w; the call is past the server's default limit of 1 MiB, so raise request.content.size in its server.properties", err)
	}
	return res, err
}

// javaEscapes turns Go's query escaping into that of ApiServer.verifyRequest.
var javaEscapes = strings.NewReplacer("+", "%20", "%2A", "*", "~", "%7E")

// sign returns the form of a call, with its signature.
func sign(secretKey string, p params) string {
	pairs := make([]string, 0, len(p))
	for _, name := range slices.Sorted(maps.Keys(p)) {
		pairs = append(pairs, name+"="+javaEscapes.Replace(url.QueryEscape(p[name])))
	}
	form := strings.Join(pairs, "&")
	mac := hmac.New(sha1.New, []byte(secretKey))
	mac.Write([]byte(strings.ToLower(form)))
	return form + "&signature=" + url.QueryEscape(base64.StdEncoding.EncodeToString(mac.Sum(nil)))
}
