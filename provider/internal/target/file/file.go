// Package file is the target for a list in a local file: its lines, or an array
// in a JSON document. What it does not change stays byte for byte.
package file

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/driver"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Spec is `target.file`.
type Spec struct {
	Path      string `json:"path" locates:"true"`
	Format    string `json:"format" enum:"lines,json"`
	Pointer   string `json:"pointer"`
	NameField string `json:"nameField"`
}

// format is one way to keep a list in a file.
type format interface {
	normalize(v value.Object) (value.Object, []error)
	name(v value.Object) string
	// parse reads a file's bytes, without the byte order mark.
	parse(data []byte) (document, error)
}

// document is a parsed file.
type document interface {
	items() []target.Item
	// with returns the file's bytes with another list in it.
	with(list []target.Row) []byte
}

type file struct {
	format
	traits target.Traits
	path   string        // with symbolic links followed
	listed []target.Item // what List last returned
}

var byteOrderMark = []byte("\ufeff")

// New returns the target, or the faults of the spec.
func New(s Spec) (target.Target, []error) {
	var faults []error
	f := &file{format: lines{}, traits: target.Traits{
		Location: target.Location{ID: s.id(), Settings: s.NameField},
		Order:    target.Order{Ordering: target.ByRewrite},
		Identity: target.Identity{NoIDs: true, NameField: "line"},
		Content:  target.Content{AddsNothing: true},
		Writing:  target.Writing{MadeByWrite: true},
	}}
	switch cmp.Or(s.Format, "lines") {
	case "json":
		pointer, err := value.ParsePointer(s.Pointer)
		if err != nil {
			faults = append(faults, fmt.Errorf("pointer: %w", err))
		}
		f.format, f.traits.NameField, f.traits.ContentNamed = array{pointer, s.NameField}, s.NameField, s.NameField == ""
	case "lines":
		if s.Pointer != "" || s.NameField != "" {
			faults = append(faults, errors.New("format: pointer and nameField are for JSON; set format to json, or leave them out"))
		}
	default: // which a preview may not know yet
		return nil, []error{errors.New("format: give lines or json")}
	}
	var err error
	if s.Path == "" {
		faults = append(faults, errors.New("path: give the file's path"))
	} else if f.path, err = resolve(s.Path); err != nil {
		faults = append(faults, fmt.Errorf("path: %w", err))
	}
	f.traits.Address = strings.Join([]string{"file", f.path, cmp.Or(s.Format, "lines"), s.Pointer}, "\x00")
	return f, faults
}

var idEscaper = strings.NewReplacer("%", "%25", "?", "%3F", "&", "%26", "+", "%2B", ";", "%3B", "#", "%23")

func (s Spec) id() string {
	id := "file:" + idEscaper.Replace(s.Path)
	if s.Format == "json" {
		id += "?pointer=" + idEscaper.Replace(s.Pointer)
	}
	if s.NameField != "" {
		id += "&nameField=" + idEscaper.Replace(s.NameField)
	}
	return id
}

// ParseID reads a resource ID without its "file:".
func ParseID(id string) (Spec, error) {
	escaped, query, isJSON := strings.Cut(id, "?")
	path, pathErr := url.PathUnescape(escaped)
	options, queryErr := url.ParseQuery(query)
	s := Spec{Path: path, Pointer: options.Get("pointer"), NameField: options.Get("nameField")}
	if isJSON {
		s.Format = "json"
	}
	options.Del("pointer")
	options.Del("nameField")
	if pathErr != nil || queryErr != nil || path == "" || len(options) > 0 {
		return s, errors.New(`write it like "file:rules.txt" or "file:app.json?pointer=/routes&nameField=name"`)
	}
	return s, nil
}

func (f *file) Traits() target.Traits { return f.traits }

func (f *file) Normalize(v value.Object) (value.Object, []error) { return f.normalize(v) }

func (f *file) Name(v value.Object) string { return f.name(v) }

func (f *file) List(ctx context.Context, _ target.Query) (target.Snapshot, error) {
	items, err := f.readItems(ctx)
	return target.Snapshot{Items: items}, err
}

func (f *file) readItems(context.Context) ([]target.Item, error) {
	f.listed = nil
	doc, _, err := f.open()
	if err != nil {
		return nil, err
	}
	f.listed = doc.items()
	return f.listed, nil
}

// open returns a document also with ErrNotFound: the one that a write would fill.
func (f *file) open() (doc document, mark []byte, err error) {
	data, missing := read(f.path)
	if missing != nil && !errors.Is(missing, target.ErrNotFound) {
		return nil, nil, missing
	}
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		return nil, nil, fmt.Errorf("%s is in UTF-16 or UTF-32; save it as UTF-8", f.path)
	}
	if rest, marked := bytes.CutPrefix(data, byteOrderMark); marked {
		data, mark = rest, byteOrderMark
	}
	if doc, err = f.parse(data); err != nil {
		err = fmt.Errorf("%s: %w", f.path, err)
	}
	return doc, mark, cmp.Or(missing, err)
}

// Write reads the file again under the lock. Other parts of it may have changed
// since List; the list itself must not have.
func (f *file) Write(ctx context.Context, _ target.Snapshot, step target.Step) (string, error) {
	unlock, err := lock(ctx, f.path)
	if err != nil {
		return "", err
	}
	defer unlock()
	doc, mark, err := f.open()
	if err != nil && !errors.Is(err, target.ErrNotFound) {
		return "", err
	}
	if !slices.EqualFunc(doc.items(), f.listed, func(a, b target.Item) bool { return bytes.Equal(a.Raw, b.Raw) }) {
		return "", target.ErrStale
	}
	data := slices.Concat(mark, doc.with(step.List))
	if len(data) > value.MaxBytes {
		return "", fmt.Errorf("%s would be %w", f.path, value.ErrTooLarge)
	}
	return "", replace(f.path, data)
}

// Kind is `target.file`.
var Kind = driver.NewKind("file", func(s Spec, _ struct{}, _ driver.Env) (target.Target, []error) { return New(s) }, ParseID)
