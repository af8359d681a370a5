package report

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Secrets are texts that no message may show. A Report keeps them out of its own
// words; this is for the words that a message passes on, such as a server's.
type Secrets []string

// SecretsOf returns the secret texts in some sets of inputs.
func SecretsOf(inputs ...value.Marked) (s Secrets) {
	for _, all := range inputs {
		// A path or URL may be shown in another spelling, so its parts are secret too.
		for _, address := range Secrets(nil).with(all.Field("target")) {
			parts := strings.FieldsFunc(address, func(r rune) bool { return r == '/' || r == '\\' })
			s = append(s, slices.DeleteFunc(parts, func(part string) bool { return part == "." || part == ".." })...)
		}
		s = s.with(all)
	}
	slices.Sort(s)
	return slices.Compact(s)
}

func (s Secrets) with(v value.Marked) Secrets {
	if v.Marks == nil && !v.IsSecret() {
		return s
	}
	switch plain := v.Value.(type) {
	case []any:
		for i := range plain {
			s = s.with(v.Index(i))
		}
	case value.Object:
		for name := range plain {
			s = s.with(v.Field(name))
		}
	case string, float64:
		if v.IsSecret() {
			s = append(s, value.Text(plain))
		}
	}
	return s
}

var htmlEscaper = strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`)

// Mask hides each secret, also as it would be quoted or escaped.
func (s Secrets) Mask(text string) string { return s.maskAs(text, secretMark) }

func (s Secrets) maskAs(text, mark string) string {
	var found []string
	for _, secret := range s {
		inJSON, inGo := value.Canonical(secret), strconv.Quote(secret)
		inJSON, inGo = inJSON[1:len(inJSON)-1], inGo[1:len(inGo)-1]
		for _, form := range []string{
			secret, strings.TrimSpace(secret), strings.ToLower(secret), inGo, inJSON, htmlEscaper.Replace(inJSON),
			strings.ReplaceAll(inJSON, "/", `\/`), url.QueryEscape(secret), url.PathEscape(secret),
			asASCII(inJSON, `\u%04x`), asASCII(inJSON, `\u%04X`), asASCII(htmlEscaper.Replace(inJSON), `\u%04x`),
		} {
			if strings.TrimSpace(form) != "" && strings.Contains(text, form) {
				found = append(found, form)
			}
		}
	}
	// The longest go first, since one secret may be part of another.
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, form := range slices.Compact(found) {
		text = maskForm(text, form, mark)
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

// asASCII escapes all other characters of a JSON text, as Python and .NET do by default.
func asASCII(text, escape string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			out.WriteRune(rune(unit))
		} else {
			fmt.Fprintf(&out, escape, unit)
		}
	}
	return out.String()
}

// maskForm spares a short secret within a longer word, which is there by chance:
// masking "all" in "call" would tell what the secret is.
func maskForm(text, form, mark string) string {
	const short = 8
	isWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	var out strings.Builder
	for {
		before, after, ok := strings.Cut(text, form)
		out.WriteString(before)
		if !ok {
			return out.String()
		}
		if len(form) < short && (isWord(utf8.DecodeLastRuneInString(out.String())) || isWord(utf8.DecodeRuneInString(after))) {
			out.WriteString(form)
		} else {
			out.WriteString(mark)
		}
		text = after
	}
}
