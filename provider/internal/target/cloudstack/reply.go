package cloudstack

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// The server's own HTTP statuses, from ApiErrorCode.
const (
	statusParameter   = 431
	statusUnavailable = 432
	statusInternal    = 530
)

// causeHidden is what ApiServer says in a 530, in place of the cause, to all but root admins.
const causeHidden = "Internal error executing command"

// result is what a reply holds under its only key.
type result struct {
	command string
	fields  map[string]json.RawMessage
}

// permission is one row of a listing. It has one of the two role ids.
type permission struct {
	ID            string `json:"id"`
	RoleID        string `json:"roleid"`
	ProjectRoleID string `json:"projectroleid"`
	Rule          string `json:"rule"`
	Permission    string `json:"permission"`
	Description   string `json:"description"`
}

func refused(err error, status int, words string) bool {
	return httpapi.Refused(err, status) && strings.Contains(err.Error(), words)
}

// unwrap returns no fields if the body is not the API's.
func unwrap(body []byte) (key string, fields map[string]json.RawMessage) {
	var envelope map[string]map[string]json.RawMessage
	err := json.Unmarshal(body, &envelope)
	if err == nil && len(envelope) == 1 {
		for key, fields = range envelope {
			break
		}
	}
	return key, fields
}

func errorText(fields map[string]json.RawMessage) (text string) {
	_ = json.Unmarshal(fields["errortext"], &text) // stays empty if there is none
	return text
}

// isRefusal tells the server's lasting 53x errors from a gateway's passing ones.
func isRefusal(reply *httpapi.Response) bool {
	_, fields := unwrap(reply.Body)
	return reply.Status >= statusInternal && fields["errorcode"] != nil
}

var retryAfter = regexp.MustCompile(`retry after \[?(\d+)\]? ms`)

// throttledFor reads the wait that ApiRateLimitServiceImpl puts in the words of a 429.
func throttledFor(reply *httpapi.Response) time.Duration {
	_, fields := unwrap(reply.Body)
	found := retryAfter.FindStringSubmatch(errorText(fields))
	if found == nil {
		return 0
	}
	wait, _ := time.ParseDuration(found[1] + "ms") // one that overflows names no time
	return wait
}

func decode(command string, reply *httpapi.Response, write bool) (result, error) {
	key, fields := unwrap(reply.Body)
	var err error
	switch {
	case fields["errorcode"] != nil:
		text := errorText(fields)
		err = httpapi.Refusal{Err: withAdvice(reply, text), Status: reply.Status, Own: true}
	case !reply.OK():
		err = withAdvice(reply, "")
	// The key of a write's reply varies: DeleteProjectRolePermissionCmd leaves it "null".
	case fields != nil && (write || key == strings.ToLower(command)+"response"):
		return result{command, fields}, nil
	case write:
		err = fmt.Errorf("the reply is not CloudStack's; %w", target.ErrUnsure)
	default:
		// Its text is left out, since a listing may hold secrets.
		err = diag.New(diag.Failed, "the reply is not CloudStack's JSON; "+checkURL)
	}
	return result{}, fmt.Errorf("%s: %w", command, err)
}

const checkURL = "check that [[cloudstackUrl]] ends with /client/api"

// withAdvice describes a refusal by the server's words, and adds the way out if one is known.
func withAdvice(reply *httpapi.Response, words string) error {
	err := reply.Err(words)
	switch {
	case reply.Status == http.StatusUnauthorized:
		// ApiServer.verifyRequest gives the same words for each of these causes.
		return diag.New(diag.Failed, "%w; check [[cloudstackApiKey]], [[cloudstackSecretKey]] and this machine's clock, "+
			"that the account is enabled and may use API keys from this address, and that the server's release has this command", err)
	case reply.Status == http.StatusNotFound, reply.Status == http.StatusMethodNotAllowed:
		return diag.New(diag.Failed, "%w; "+checkURL, err)
	case reply.Status == statusUnavailable:
		return fmt.Errorf("%w; use the keys of an account whose role allows this command", err)
	case strings.Contains(words, causeHidden):
		return fmt.Errorf("%w; only a root admin is told the cause, which is also in the management server's log", err)
	case strings.Contains(words, "for Default roles"):
		return fmt.Errorf("%w; built-in roles are read-only, so clone it with createRole and manage the clone", err)
	default:
		return err
	}
}

// listed returns the rows under key. An empty list has no key.
func listed[T any](res result, key string) (rows []T, err error) {
	for name, raw := range res.fields {
		if name == key {
			err = json.Unmarshal(raw, &rows)
		} else if name != "count" && res.fields[key] == nil {
			err = fmt.Errorf("it has %q in place of %q", name, key)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: reading the reply: %w", res.command, err)
	}
	return rows, nil
}

// created returns the id of the row under key, or "" if the reply does not tell.
func (res result) created(key string) string {
	var p permission
	_ = json.Unmarshal(res.fields[key], &p) // the id stays empty if there is none
	return p.ID
}

// succeeded takes the flag as a boolean or as text, as the vendor's SDK does.
func (res result) succeeded() bool {
	flag := string(res.fields["success"])
	return flag == "true" || flag == `"true"`
}
