package rest

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

var placeholder = regexp.MustCompile(`\{\w+\}`)

// wholeOnly are the placeholders that stand for JSON rather than for text.
var wholeOnly = []string{"item", "items", "ids", "reply"}

// args are the values of placeholders. One for a neighbour that does not exist is nil.
type args map[string]any

func nameOf(found string) string { return found[1 : len(found)-1] }

// placeholders calls visit with each one in a template, and whether it stands
// alone as a value.
func placeholders(template any, visit func(name string, alone bool)) {
	switch t := template.(type) {
	case string:
		for _, found := range placeholder.FindAllString(t, -1) {
			visit(nameOf(found), found == t)
		}
	case value.Object:
		for _, key := range value.Keys(t) {
			placeholders(key, func(name string, _ bool) { visit(name, false) })
			placeholders(t[key], visit)
		}
	case []any:
		for _, element := range t {
			placeholders(element, visit)
		}
	}
}

// fillText reports whether every placeholder had a value. What it fills in is
// not looked at again, so braces in a name stay text.
func (a args) fillText(template string, escape func(string) string) (string, bool) {
	complete := true
	filled := placeholder.ReplaceAllStringFunc(template, func(found string) string {
		complete = complete && a[nameOf(found)] != nil
		return escape(text(a[nameOf(found)]))
	})
	return filled, complete
}

func verbatim(s string) string { return s }

// fill returns nil for a template that has nothing left without the missing values.
func (a args) fill(template any) any {
	switch t := template.(type) {
	case string:
		if t != "" && placeholder.FindString(t) == t {
			return a[nameOf(t)]
		}
		if filled, ok := a.fillText(t, verbatim); ok {
			return filled
		}
		return nil
	case value.Object:
		out := value.Object{}
		for key, field := range t {
			key, ok := a.fillText(key, verbatim)
			if filled := a.fill(field); ok && filled != nil {
				out[key] = filled
			}
		}
		if len(out) == 0 && len(t) > 0 {
			return nil
		}
		return out
	case []any:
		out := make([]any, 0, len(t))
		for _, element := range t {
			if filled := a.fill(element); filled != nil || element == nil {
				out = append(out, filled)
			}
		}
		return out
	default:
		return t
	}
}

// urlTemplate is a URL whose path and query hold placeholders. Its origin never does.
type urlTemplate struct {
	path  string     // with the origin; escaped but for the placeholders
	query url.Values // templates
	given url.Values // plain text
}

func parseURLTemplate(template string, list *url.URL) (t urlTemplate, err error) {
	path, query, _ := strings.Cut(strings.TrimSpace(template), "?")
	if rest, ok := strings.CutPrefix(path, "{url}"); ok {
		path, t.given = httpapi.Origin(list)+list.EscapedPath(), list.Query()
		if rest != "" {
			path = strings.TrimSuffix(path, "/") + rest
		}
	} else if strings.HasPrefix(path, "/") {
		path = httpapi.Origin(list) + path
	} else if !strings.Contains(path, "://") {
		return t, errors.New(`start it with "{url}", with "/" or with "https://"`)
	}
	t.path = path
	t.query, err = url.ParseQuery(query)
	if err != nil {
		return t, errors.New("its query cannot be read; percent-encode it")
	}
	if strings.ContainsAny(placeholder.ReplaceAllString(path+query, ""), "{}#") {
		return t, errors.New("it holds a # or a brace that is not part of a placeholder; correct or percent-encode it")
	}
	// A brace is not valid in a host, so this also refuses a placeholder there.
	u, err := httpapi.ParseURL(path)
	if err != nil {
		return t, fmt.Errorf("%w, with no placeholder in its host", err)
	}
	// Otherwise net/url would escape the path afresh, and an escaped slash in a name would become a real one.
	probe := placeholder.ReplaceAllString(path, "x")
	u, err = u.Parse(probe)
	if err != nil || !strings.HasSuffix(probe, u.EscapedPath()) {
		return t, errors.New("its path holds a blank or another character that must be percent-encoded")
	}
	return t, nil
}

func (t urlTemplate) placeholders(visit func(name string, inPath bool)) {
	placeholders(t.path, func(name string, _ bool) { visit(name, true) })
	for key, values := range t.query {
		placeholders(key+" "+strings.Join(values, " "), func(name string, _ bool) { visit(name, false) })
	}
}

// addressable is false for what no escaping keeps from leading to another path.
func addressable(segment string) bool { return !slices.Contains([]string{"", ".", ".."}, segment) }

func (t urlTemplate) fill(a args) (*url.URL, error) {
	for _, found := range placeholder.FindAllString(t.path, -1) {
		if segment := text(a[nameOf(found)]); !addressable(segment) {
			return nil, fmt.Errorf("%s is %q here, which cannot be part of a path", found, segment)
		}
	}
	path, _ := a.fillText(t.path, url.PathEscape)
	u, err := httpapi.ParseURL(path)
	if err != nil {
		return nil, err
	}
	query := url.Values{}
	for key, values := range t.query {
		key, named := a.fillText(key, verbatim)
		for _, v := range values {
			if v, ok := a.fillText(v, verbatim); named && ok {
				query.Add(key, v)
			}
		}
	}
	u.RawQuery = query.Encode()
	return withDefaults(u, t.given), nil
}

func queryOf(parameters map[string]string) url.Values {
	query := url.Values{}
	for name, content := range parameters {
		query.Set(name, content)
	}
	return query
}

// withDefaults adds the parameters that u lacks, and leaves its own as they are spelled.
func withDefaults(u *url.URL, defaults url.Values) *url.URL {
	out, has, lacks := *u, u.Query(), url.Values{}
	for key, values := range defaults {
		if !has.Has(key) {
			lacks[key] = values
		}
	}
	if out.RawQuery != "" && len(lacks) > 0 {
		out.RawQuery += "&"
	}
	out.RawQuery += lacks.Encode()
	return &out
}
