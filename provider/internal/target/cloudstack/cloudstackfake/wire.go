package cloudstackfake

import (
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // the API signs with HMAC-SHA1
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

const (
	apiPath     = "/client/api"
	maxLine     = 8192
	maxForm     = 1 << 20
	maxValidity = 15 * time.Minute
)

// failure is an error reply.
type failure struct {
	status, code int
	text         string
}

var (
	commandName = regexp.MustCompile(`^(?:(list)(Project)?Role(Permission)?s|(create|update|delete)(Project)?Role(Permission))$`)
	illegal     = regexp.MustCompile(`[\x00-\x09\x0b\x0c\x0e-\x1f\x7f]`)
)

// parameters lets the query override the form.
func parameters(r *http.Request) (url.Values, error) {
	r.Body = http.MaxBytesReader(nil, r.Body, maxForm)
	if err := r.ParseForm(); err != nil {
		return nil, err
	}
	maps.Copy(r.PostForm, r.URL.Query())
	return r.PostForm, nil
}

func (c *cloud) Classify(r *http.Request) fake.Call {
	sent, _ := parameters(r)
	switch command := sent.Get("command"); {
	case strings.HasSuffix(command, "RolePermissions"):
		return fake.Listing
	case strings.HasSuffix(command, "RolePermission"):
		return fake.Write
	default:
		return fake.Other
	}
}

func (c *cloud) Refuse(w http.ResponseWriter, r *http.Request, words string) {
	sent, _ := parameters(r)
	fail(w, strings.ToLower(sent.Get("command"))+"response", &failure{531, 4365, words})
}

func (c *cloud) Serve(w http.ResponseWriter, r *http.Request, rows []fake.Row) []fake.Row {
	sent, err := parameters(r)
	switch {
	case r.URL.Path != apiPath:
		markup(w, http.StatusNotFound, "<html><body>Not Found</body></html>")
	case len(r.RequestURI) > maxLine:
		markup(w, http.StatusRequestURITooLong, "<h1>Bad Message 414</h1>")
	case err != nil:
		markup(w, http.StatusBadRequest, "<h1>Unable to parse form content</h1>")
	case sent.Get("response") != "json":
		markup(w, http.StatusOK, `<?xml version="1.0" encoding="UTF-8"?><response/>`)
	default:
		return c.dispatch(w, r.Method, sent, rows)
	}
	return rows
}

func (c *cloud) dispatch(w http.ResponseWriter, method string, sent url.Values, rows []fake.Row) []fake.Row {
	command := sent.Get("command")
	name, key := commandName.FindStringSubmatch(command), strings.ToLower(command)+"response"
	if name == nil {
		key = "errorresponse"
	}
	if name == nil || !verified(sent) {
		fail(w, key, &failure{http.StatusUnauthorized, 0, "unable to verify user credentials and/or request signature"})
		return rows
	}
	call := &call{cloud: c, command: command, project: name[2]+name[5] != "", args: map[string]string{}, rows: rows}
	for parameter, values := range sent {
		call.args[strings.ToLower(parameter)] = values[0]
		if illegal.MatchString(values[0]) {
			call.fail(431, 9999, "Received value containing illegal ASCII non-printable characters for parameter "+parameter)
		}
	}
	verb := name[1] + name[4]
	if verb != "list" && method != http.MethodPost {
		call.fail(http.StatusBadRequest, 0, "State changing command "+command+" needs to be sent using POST request")
	}
	body := call.run(verb, name[3]+name[6] != "")
	if call.failure != nil {
		if call.failure.status == 530 && c.notRoot {
			call.failure.text = "Internal error executing command, please contact your system administrator"
		}
		fail(w, key, call.failure)
		return rows
	}
	if verb == "delete" && call.project {
		key = "null"
	}
	respond(w, http.StatusOK, key, body)
	return call.rows
}

// verified is as strict as a server with enforce.post.requests.and.timestamps.
func verified(sent url.Values) bool {
	var text strings.Builder
	lower := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		lower[strings.ToLower(name)] = sent.Get(name)
		if !strings.EqualFold(name, "signature") {
			fmt.Fprintf(&text, "&%s=%s", name, javaEncode(sent.Get(name)))
		}
	}
	// Every release takes this form. Old ones take no other, not even a Z for UTC.
	expires, err := time.Parse("2006-01-02T15:04:05-0700", lower["expires"])
	if left := time.Until(expires); err != nil || lower["signatureversion"] != "3" || left < 0 || left > maxValidity {
		return false
	}
	mac := hmac.New(sha1.New, []byte(SecretKey))
	mac.Write([]byte(strings.ToLower(text.String()[1:])))
	return lower["apikey"] == APIKey && lower["signature"] == base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func javaEncode(s string) string {
	const kept = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789.-_*"
	var out strings.Builder
	for _, b := range []byte(s) {
		if strings.IndexByte(kept, b) >= 0 {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	return out.String()
}

func fail(w http.ResponseWriter, key string, f *failure) {
	body := value.Object{"uuidList": []string{}, "errorcode": f.status, "errortext": f.text}
	if f.code != 0 {
		body["cserrorcode"] = f.code
	}
	respond(w, f.status, key, body)
}

var unicodeEscape = regexp.MustCompile(`\\u[0-9A-Fa-f]{4}`)

// respond unescapes the finished JSON, as the real serializer does.
func respond(w http.ResponseWriter, status int, key string, body value.Object) {
	text, err := json.Marshal(value.Object{key: body})
	if err != nil {
		panic(err)
	}
	w.Header().Set("Content-Type", "application/json;charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(unicodeEscape.ReplaceAllFunc(text, func(escape []byte) []byte {
		char, _ := strconv.Unquote(`"` + string(escape) + `"`)
		return []byte(char)
	}))
}

func markup(w http.ResponseWriter, status int, page string) {
	w.WriteHeader(status)
	_, _ = w.Write([]byte(page))
}
