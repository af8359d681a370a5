package fortios

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// api calls one VDOM of one device.
type api struct {
	// connect returns the client. It may read a file, so it waits for the first call.
	connect               func() (*httpapi.Client, error)
	endpoint, token, vdom string
	configErr             error // what keeps the config from being used
}

// reply is the envelope of every answer.
type reply struct {
	Status  string `json:"status"`
	VDOM    string `json:"vdom"`
	Version string `json:"version"`

	Results      json.RawMessage `json:"results"`
	LimitReached bool            `json:"limit_reached"`
	MatchedCount int             `json:"matched_count"`
	Key          json.RawMessage `json:"mkey"` // a number or text

	Code     int             `json:"error"`
	CLIError json.RawMessage `json:"cli_error"` // text, or lines of it
}

// call sends one request to a path under /api/v2/cmdb. body may be nil.
func (a *api) call(ctx context.Context, method, path string, query url.Values, body value.Object) (*reply, error) {
	if a.configErr != nil {
		return nil, a.configErr
	}
	client, err := a.connect()
	if err != nil {
		return nil, err
	}
	query.Set("vdom", a.vdom)
	request := httpapi.Request{
		Method: method, URL: a.endpoint + "/api/v2/cmdb/" + path + "?" + query.Encode(), Write: method != http.MethodGet,
		Header: http.Header{"Authorization": {"Bearer " + a.token}, "Accept": {"application/json"}},
		// Invalid input arrives as a 500 too, but with a code.
		Final: func(response *httpapi.Response) bool {
			var r reply
			return response.Status == http.StatusInternalServerError && json.Unmarshal(response.Body, &r) == nil && r.words() != ""
		},
	}
	if body != nil {
		request.Body = []byte(value.Canonical(body))
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := client.Do(ctx, request)
	if err != nil {
		return nil, err
	}
	r, err := a.decode(response)
	if err != nil && request.Write && response.OK() && r.Status != "error" {
		err = fmt.Errorf("%w; %w", err, target.ErrUnsure)
	}
	return r, err
}

func (a *api) decode(response *httpapi.Response) (*reply, error) {
	r := &reply{}
	err := json.Unmarshal(response.Body, r)
	switch {
	case !response.OK() || r.Status == "error":
		return r, httpapi.Refusal{Err: a.withAdvice(response.Err(r.words()), response.Status), Status: response.Status, Own: r.Status == "error"}
	case err != nil || r.Status != "success":
		return r, diag.New(diag.Failed, "%s does not answer like FortiOS (%s); check [[fortiosUrl]]", a.endpoint, response.Excerpt())
	case r.VDOM != "" && r.VDOM != a.vdom:
		return r, diag.New(diag.Failed, "the device answers for the VDOM %q, not %q; check [[target.fortios.vdom]]", r.VDOM, a.vdom)
	}
	return r, nil
}

// withAdvice adds the way out to a refusal of the token.
func (a *api) withAdvice(err error, status int) error {
	switch status {
	case http.StatusUnauthorized:
		return diag.New(diag.Failed, "%w; check [[fortiosToken]] and its trusted hosts before trying again, as three bad tries lock this address out", err)
	case http.StatusForbidden:
		return fmt.Errorf("%w; check that the VDOM %q exists and that the token's profile may use this table in it", err, a.vdom)
	default:
		return err
	}
}

// meanings of the device's error codes.
var meanings = map[int]string{
	-1:   "a value has a bad length",
	-3:   "an entry was not found, such as an address, service or profile that the row names",
	-4:   "the table is full",
	-5:   "a duplicate entry exists",
	-14:  "not permitted",
	-15:  "a duplicate entry exists",
	-23:  "the entry is in use",
	-37:  "not permitted",
	-56:  "a required value is empty",
	-173: `a value holds a forbidden character, such as < > ' or "`,
	-651: "a value is invalid, such as an interface that does not exist",
}

// words is what the device says of an error, or "".
func (r *reply) words() string {
	var parts []string
	if meaning, known := meanings[r.Code]; known {
		parts = append(parts, fmt.Sprintf("error %d (%s)", r.Code, meaning))
	} else if r.Code != 0 {
		parts = append(parts, fmt.Sprintf("error %d", r.Code))
	}
	said, _ := value.Decode(r.CLIError) // it is often absent
	lines, isList := said.([]any)
	if !isList {
		lines = []any{said}
	}
	for _, line := range lines {
		if text := strings.TrimSpace(value.Text(line)); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, ": ")
}

// rows reads a whole table. Pages would not be a snapshot, so it asks for none.
func (a *api) rows(ctx context.Context, path string, query url.Values, each func(row value.Object) error) (*reply, error) {
	r, err := a.call(ctx, http.MethodGet, path, query, nil)
	if err != nil {
		return nil, err
	}
	return r, r.eachRow(each)
}

func (r *reply) eachRow(each func(row value.Object) error) error {
	var rows []json.RawMessage
	err := json.Unmarshal(r.Results, &rows)
	if err != nil || rows == nil {
		return errors.New("the reply holds no list of results")
	}
	if r.LimitReached || r.MatchedCount > len(rows) {
		return fmt.Errorf("the device cut the table short after %d rows", len(rows))
	}
	for i, raw := range rows {
		row, err := value.DecodeObject(raw)
		if err == nil {
			err = each(row)
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", i+1, err)
		}
	}
	return nil
}
