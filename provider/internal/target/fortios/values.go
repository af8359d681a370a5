package fortios

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/mod/semver"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

const maxKey = math.MaxUint32 - 1

// bookkeeping fields are the device's own, and are never sent or compared.
func bookkeeping(name string) bool {
	return name == "uuid" || name == "uuid-idx" || name == "q_origin_key"
}

// normalize is Target.Normalize.
func (t *table) normalize(v value.Object) (value.Object, []error) {
	out := make(value.Object, len(v))
	var faults diag.List
	for _, name := range value.Keys(v) {
		if bookkeeping(name) || v[name] == nil {
			continue
		}
		normal, err := t.declared(name, v[name])
		if err != nil {
			faults.Field(name, "%w", err)
		}
		out[name] = normal
		if name == t.key && normal == 0.0 {
			delete(out, name) // as in the API, 0 lets the device choose
		}
	}
	if date := out[expiryDate]; date != nil && date != t.fields[expiryDate].preset {
		// A pasted row has both forms, and only this one is likely to be kept up to date.
		delete(out, expiryEpoch)
	}
	for _, name := range t.required {
		if blank(out[name]) {
			faults.Field(name, "%s needs it; %s", t.path, hintFor(name))
		}
	}
	return out, faults
}

func hintFor(required string) string {
	switch {
	case required == "schedule":
		return `write "always" for no limit`
	case strings.Contains(required, "int"):
		return `name an interface, or write "any"`
	default:
		return "give it a value"
	}
}

func (t *table) declared(name string, v any) (any, error) {
	if name == t.key {
		key, ok := wholeNumber(v)
		if !ok || key < 0 || key > maxKey {
			return v, fmt.Errorf("give a whole number from 1 to %d, or leave it out for the device to choose", int64(maxKey))
		}
		return key, nil
	}
	f, known := t.fields[name]
	if !known {
		for right := range t.fields {
			if letters(right) == letters(name) {
				return v, fmt.Errorf("FortiOS would ignore this spelling; write %s", right)
			}
		}
	}
	v, err := f.canonical(v)
	text, _ := v.(string)
	switch {
	case err != nil:
	case name == "name" && known && !t.named:
		err = diag.New(diag.Invalid, "rows of %s have no name; tell them apart by %s, or give the item a [[key]]", t.path, t.key)
	case f.maxLength > 0 && utf8.RuneCountInString(text) > f.maxLength:
		err = fmt.Errorf("longer than the %d characters that FortiOS allows; shorten it", f.maxLength)
	case name == t.comment && target.StandInTag(text) != "":
		err = errors.New("this text marks a temporary stand-in, which a later run would delete; reword it")
	}
	return v, err
}

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

func letters(name string) string { return strings.ToLower(separators.Replace(name)) }

// worthDeclaring are the fields that imported code has even at their defaults. A deny
// should say so, and the others would not be drift if someone changed them by hand.
var worthDeclaring = []string{"action", "logtraffic", "nat", "utm-status"}

// live returns a row as List reports it. Leaving out the known defaults makes it
// a dozen fields rather than 180, but a few are always worth seeing.
func (t *table) live(row value.Object) value.Object {
	out := value.Object{}
	for name, v := range row {
		f := t.fields[name]
		if bookkeeping(name) && name != "uuid" {
			continue
		}
		if name == t.key {
			f.preset = 0.0
		}
		v, _ = f.canonical(v) // what the device holds is right, whatever this package expects
		if name == "status" || slices.Contains(worthDeclaring, name) || !value.Equal(v, f.preset) {
			out[name] = v
		}
	}
	return out
}

// canonical gives declared and live values one form. With an error it returns v.
func (f field) canonical(v any) (any, error) {
	if f.options != nil {
		return f.option(v)
	}
	switch preset := f.preset.(type) {
	case []any:
		return f.memberList(v)
	case float64:
		if n, ok := wholeNumber(v); ok {
			return n, nil
		}
		return v, errors.New("give a whole number")
	case string:
		switch v := v.(type) {
		case string:
			return f.spelled(cmp.Or(v, preset)) // the device reads "" back as the default
		case float64:
			return value.Text(v), nil
		}
		return v, fmt.Errorf("give text, not %s", value.Kind(v))
	}
	if _, isList := v.([]any); isList {
		return f.memberList(v)
	}
	return v, nil
}

func (f field) spelled(text string) (string, error) {
	if f.respell == nil {
		return text, nil
	}
	return f.respell(text)
}

func (f field) option(v any) (any, error) {
	word := strings.ToLower(strings.TrimSpace(value.Text(v)))
	if yes, isBool := v.(bool); isBool {
		word = map[bool]string{true: on, false: off}[yes]
	}
	if !slices.Contains(f.options, word) {
		return v, fmt.Errorf("give one of %s", strings.Join(f.options, ", "))
	}
	return word, nil
}

func wholeNumber(v any) (float64, bool) {
	n, err := strconv.ParseInt(strings.TrimSpace(value.Text(v)), 10, 53)
	return float64(n), err == nil
}

// memberList turns [{name: all}], ["all"] and "all" into ["all"], sorted and
// without repeats. Elements that hold more than their key stay objects.
func (f field) memberList(v any) (any, error) {
	elements, isList := v.([]any)
	if !isList && v != "" {
		elements = []any{v}
	}
	out := make([]any, 0, len(elements))
	seen := make(map[string]bool, len(elements))
	for _, element := range elements {
		m, err := f.element(element)
		if err != nil {
			return v, err
		}
		if !isList && f.unset != "" && m == f.unset {
			break
		}
		if text := value.Text(m); !seen[text] {
			out, seen[text] = append(out, m), true
		}
	}
	if !f.ordered {
		slices.SortStableFunc(out, func(a, b any) int { return strings.Compare(identity(a), identity(b)) })
	}
	return out, nil
}

func (f field) element(e any) (any, error) {
	if o, isObject := e.(value.Object); isObject {
		rest := make(value.Object, len(o))
		for name, v := range o {
			if name != "q_origin_key" {
				rest[name] = v
			}
		}
		if f.memberKey == "" {
			return plain(rest), nil
		}
		e = rest[f.memberKey]
	}
	id, isID := wholeNumber(e)
	switch _, isNumber := e.(float64); {
	case f.memberKey == "id" && isID:
		return id, nil
	case f.memberKey == "id":
		return nil, errors.New("give a list of numbers, as in [15] or [{id: 15}]")
	case f.memberKey == "" && isNumber:
		return e, nil
	case isNumber || value.Kind(e) == value.Kind("") && e != "":
		return f.spelled(value.Text(e))
	}
	return nil, fmt.Errorf(`give a list of names, as in ["a"] or [{%s: "a"}]`, cmp.Or(f.memberKey, "name"))
}

// plain shortens an element of a list that this package does not know, where
// wire can tell the key again from its type.
func plain(o value.Object) any {
	if name, ok := o["name"].(string); ok && name != "" && len(o) == 1 {
		return name
	}
	if id, ok := o["id"].(float64); ok && len(o) == 1 {
		return id
	}
	return o
}

// identity sorts an object by its key, so that the fields which the device adds
// to it do not change its place.
func identity(element any) string {
	if o, ok := element.(value.Object); ok {
		return cmp.Or(value.Text(o["name"]), value.Text(o["id"]), value.Canonical(o))
	}
	return value.Text(element)
}

// singleIn reports whether a firmware version has one text in place of the list.
func (f field) singleIn(version string) bool {
	return f.listSince != "" && semver.IsValid(version) && semver.Compare(version, f.listSince) < 0
}

// wire returns a normalized field as a firmware version takes it.
func (f field) wire(v any, version string) any {
	elements, isList := v.([]any)
	switch {
	case !isList:
		return v
	case f.singleIn(version) && len(elements) == 0:
		return f.unset
	case f.singleIn(version) && len(elements) == 1:
		return elements[0]
	}
	out := make([]any, len(elements))
	for i, e := range elements {
		switch e.(type) {
		case string:
			out[i] = value.Object{cmp.Or(f.memberKey, "name"): e}
		case float64:
			out[i] = value.Object{"id": e}
		default:
			out[i] = e
		}
	}
	return out
}

func blank(v any) bool {
	elements, isList := v.([]any)
	return isList && len(elements) == 0 || v == nil || v == ""
}
