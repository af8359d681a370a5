package httpapi

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// OK reports whether the status is 2xx.
func (r *Response) OK() bool { return r.Status/100 == 2 }

// Err describes a refusal by its status and the server's words, or by Excerpt
// if words is empty. A 401 or 403 is target.ErrDenied.
func (r *Response) Err(words string) error {
	if words == "" {
		words = r.Excerpt()
	}
	if r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden {
		return fmt.Errorf("%w: HTTP %d: %s", target.ErrDenied, r.Status, words)
	}
	return fmt.Errorf("HTTP %d: %s", r.Status, words)
}

// Refusal is an error that remembers its reply, for a target that acts on it.
type Refusal struct {
	Err    error
	Status int
	Own    bool // it is the API's, and not from something in front of it
}

func (r Refusal) Error() string { return r.Err.Error() }
func (r Refusal) Unwrap() error { return r.Err }

// Refused reports whether err is the API's own Refusal with this status.
func Refused(err error, status int) bool {
	r, ok := errors.AsType[Refusal](err)
	return ok && r.Own && r.Status == status
}

// Excerpt is the body for a message. A long body is left out rather than cut,
// because half a secret could no longer be recognised and masked.
func (r *Response) Excerpt() string {
	const most = 2000
	text := strings.TrimSpace(strings.ToValidUTF8(string(r.Body), "?"))
	switch {
	case text == "":
		return http.StatusText(r.Status)
	case strings.HasPrefix(text, "<"):
		return "an HTML page"
	case len(text) > most:
		return fmt.Sprintf("a reply of %d bytes", len(r.Body))
	}
	return text
}

// explainsFailure reports whether the reply is a 500 in the API's own words, which
// is how some servers refuse a value. A proxy's page or a bare status is not.
func (r *Response) explainsFailure() bool {
	text := strings.TrimSpace(string(r.Body))
	return r.Status == http.StatusInternalServerError && text != "" && text[0] != '<' && !strings.EqualFold(text, http.StatusText(r.Status))
}
