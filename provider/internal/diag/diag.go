// Package diag holds errors as data, so that one core can serve two front ends.
//
// Pulumi calls an input ignoreFields, and Terraform calls it ignore_fields. So the
// core never writes the name of an input as plain text. It puts the name, as
// schema.json has it, between double brackets in a format:
//
//	diag.At("placement.anchor", "[[authoritative]] would delete %s", name)
//
// and the front end spells it when the error is shown. Only formats are searched
// for brackets, never their arguments, so a user's text stays as it was written.
package diag

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Kind says what sort of thing went wrong.
type Kind string

// The kinds.
const (
	Invalid  Kind = "invalid"  // an input or a setting is wrong
	Conflict Kind = "conflict" // two resources, or a resource and a foreign item, want the same thing
	Missing  Kind = "missing"  // the list lacks an item that the program names
	Refused  Kind = "refused"  // the plan would break a promise or a guard
	Guarded  Kind = "guarded"  // the plan has a finding of failOn, or breaks an expectation
	Damaged  Kind = "damaged"  // the stored state cannot be read
	Stopped  Kind = "stopped"  // the run was cancelled or ran out of time
	Failed   Kind = "failed"   // a read or a write went wrong
)

// Spelling gives a front end's form of a name in double brackets, or of the path of
// an input. Nil leaves names as schema.json has them.
type Spelling func(name string) string

func (s Spelling) of(name string) string {
	if s == nil {
		return name
	}
	return s(name)
}

// Input is the name or path of an input, as an argument of a format. It is for
// names that are known only at run time.
type Input string

// Text is a message whose names of inputs are not spelled yet.
type Text struct {
	format string
	args   []any
}

// Textf is fmt.Sprintf, put off until the spelling is known. An argument that is
// an Input, a Text or an error is spelled too.
func Textf(format string, args ...any) Text { return Text{format, args} }

var bracketed = regexp.MustCompile(`\[\[[a-zA-Z][^%]*?\]\]+`)

// Spell returns the finished text.
func (t Text) Spell(s Spelling) string {
	format := bracketed.ReplaceAllStringFunc(t.format, func(name string) string { return s.of(name[2 : len(name)-2]) })
	args := make([]any, len(t.args))
	for i, arg := range t.args {
		switch arg := arg.(type) {
		case Input:
			args[i] = s.of(string(arg))
		case Text:
			args[i] = arg.Spell(s)
		case error:
			args[i] = errors.New(Spell(arg, s))
		default:
			args[i] = arg
		}
	}
	return fmt.Errorf(format, args...).Error() // only Errorf knows %w
}

func (t Text) String() string { return t.Spell(nil) }

// Diagnostic is one error.
type Diagnostic struct {
	Kind Kind
	// Input is the path of the input at fault, such as "items[2].value", or "".
	Input string
	// Field continues that path inside a free-form value or a map, as in ".srcaddr[0]".
	// It is in the user's own words, so no front end respells it.
	Field string
	Text  Text
}

// New returns a diagnostic that is about no input in particular. As with
// fmt.Errorf, %w wraps an error.
func New(kind Kind, format string, args ...any) error {
	return &Diagnostic{Kind: kind, Text: Textf(format, args...)}
}

// At says that the input at a path is invalid.
func At(input, format string, args ...any) error {
	return &Diagnostic{Kind: Invalid, Input: input, Text: Textf(format, args...)}
}

// Under puts a fault below the input at a path: under "target.file", a fault at
// "path" is one at "target.file.path".
func Under(input string, err error) error {
	inner, ok := err.(*Diagnostic) //nolint:errorlint // a wrapped one is part of a longer message
	if !ok {
		return At(input, "%w", err)
	}
	outer := *inner
	outer.Input = strings.TrimSuffix(input+"."+inner.Input, ".")
	return &outer
}

func (d *Diagnostic) Error() string { return d.spell(nil) }

func (d *Diagnostic) spell(s Spelling) string {
	if d.Input == "" {
		return d.Text.Spell(s)
	}
	return s.of(d.Input) + d.Field + ": " + d.Text.Spell(s)
}

// Unwrap returns the errors among the arguments.
func (d *Diagnostic) Unwrap() []error {
	var wrapped []error
	for _, arg := range d.Text.args {
		if err, ok := arg.(error); ok {
			wrapped = append(wrapped, err)
		}
	}
	return wrapped
}

// Spell returns the message of any error, with every diagnostic in it spelled. So
// fmt.Errorf and errors.Join may wrap a diagnostic like any other error.
func Spell(err error, s Spelling) string {
	var wrapped []error
	switch err := err.(type) { //nolint:errorlint // this is the walk that errors.As would make
	case *Diagnostic:
		return err.spell(s)
	case interface{ Unwrap() []error }:
		wrapped = err.Unwrap()
	case interface{ Unwrap() error }:
		wrapped = []error{err.Unwrap()}
	}
	var out strings.Builder
	rest := err.Error()
	for _, inner := range wrapped {
		if inner == nil {
			continue
		}
		if before, after, found := strings.Cut(rest, inner.Error()); found {
			out.WriteString(before + Spell(inner, s))
			rest = after
		}
	}
	return out.String() + rest
}

// KindOf returns the kind of the first diagnostic in err. An error that holds none
// comes from a read or a write.
func KindOf(err error) Kind {
	if d, ok := errors.AsType[*Diagnostic](err); ok {
		return d.Kind
	}
	return Failed
}

// List collects the faults of some inputs, so that all are reported at once.
type List []error

// At adds a fault of the input at a path.
func (l *List) At(input, format string, args ...any) { *l = append(*l, At(input, format, args...)) }

// If is At when a condition holds.
func (l *List) If(condition bool, input, format string, args ...any) {
	if condition {
		l.At(input, format, args...)
	}
}

// Field adds a fault of a field inside a free-form value, such as "srcaddr[0]".
func (l *List) Field(field, format string, args ...any) {
	*l = append(*l, New(Invalid, "%s: %s", field, Textf(format, args...)))
}
