package cloudstack

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

const (
	allow = "allow"
	deny  = "deny"

	maxLength = 255 // of any parameter
)

var (
	ruleText = regexp.MustCompile(`^[A-Za-z0-9*]+$`)
	control  = regexp.MustCompile(`[\x00-\x09\x0b\x0c\x0e-\x1f\x7f]`)
	escape   = regexp.MustCompile(`\\u[0-9A-Fa-f]{4}`)
	astral   = regexp.MustCompile(`[\x{10000}-\x{10ffff}]`)
)

// normalize refuses all that the server would. A rule is deleted before it is
// made again with another description, so a refusal then would leave it missing.
func normalize(v value.Object) (value.Object, []error) {
	out := value.Object{}
	var faults diag.List
	for _, field := range value.Keys(v) {
		read, known := readers[field]
		text, isText := v[field].(string)
		var err error
		switch {
		case !known:
			err = errors.New("a permission has only rule, permission and description; leave it out")
		case !isText:
			err = fmt.Errorf("give text, not %s", value.Kind(v[field]))
		default:
			out[field], err = read(text)
		}
		if err != nil {
			faults.Field(field, "%w", err)
		}
	}
	if v["rule"] == nil {
		faults.Field("rule", `give an API name or a pattern, such as listZones or "list*"`)
	}
	if v["permission"] == nil {
		faults.Field("permission", "give allow or deny")
	}
	return out, faults
}

var readers = map[string]func(string) (string, error){"rule": readRule, "permission": readPermission, "description": readDescription}

func readRule(given string) (string, error) {
	switch text := strings.TrimSpace(given); {
	case len(text) > maxLength:
		return text, fmt.Errorf("it is past the limit of %d characters; shorten it with *", maxLength)
	case !ruleText.MatchString(text):
		return text, fmt.Errorf("%q is not one API name or pattern; use only letters, digits and *", given)
	default:
		return text, nil
	}
}

func readPermission(given string) (string, error) {
	text := strings.ToLower(strings.TrimSpace(given))
	if text != allow && text != deny {
		return text, fmt.Errorf("%q is neither allow nor deny; give one of them", given)
	}
	return text, nil
}

func readDescription(text string) (string, error) {
	switch {
	case !utf8.ValidString(text):
		return text, errors.New("it is not UTF-8; save it in that encoding")
	case control.MatchString(text):
		return text, errors.New("CloudStack takes no tab or other control character, except line breaks; use spaces")
	case astral.MatchString(text):
		// The tables are in MySQL's three-byte utf8.
		return text, errors.New("CloudStack's database has no room for emoji or other characters past U+FFFF; leave them out")
	case escape.MatchString(text):
		// ApiResponseSerializer unescapes these after it has made the JSON.
		return text, errors.New(`a \u with four hex digits would corrupt CloudStack's listing of the role; write the character itself`)
	case utf8.RuneCountInString(text) > maxLength:
		return text, fmt.Errorf("it is past the limit of %d characters; shorten it", maxLength)
	default:
		return text, nil
	}
}
