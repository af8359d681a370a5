package file

import (
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// format is one way to keep a list in a file.
type format interface {
	normalize(v value.Object) (value.Object, []error)
	name(v value.Object) string
	// parse reads a file's bytes, without the byte order mark. A missing file has
	// none. If the bytes lack the list, parse may return target.ErrNotFound beside
	// the document that a write would fill.
	parse(data []byte) (document, error)
}

// document is a parsed file. Nothing changes it.
type document interface {
	items() []target.Item
	// note returns what a destroy must know to leave the file as we found it, such
	// as that it had no markers. It is given the note of the read before.
	note(earlier string) string
	// with returns the file's bytes with another list in it.
	with(list []target.Row, note string, destroy bool) ([]byte, error)
}

// formatOf returns the format of a spec and the faults of the format's own inputs,
// and sets the traits that depend on it. The format is nil if it is not known.
func formatOf(s Spec, traits *target.Traits) (format, diag.List) {
	var faults diag.List
	switch s.formatName() {
	case "json":
		pointer, err := value.ParsePointer(s.Pointer)
		faults.If(err != nil, "pointer", "%w", err)
		traits.NameField, traits.ContentNamed = s.NameField, s.NameField == ""
		return array{pointer, s.NameField}, faults
	case "lines":
		faults.If(s.Pointer != "" || s.NameField != "", "format",
			"[[target.file.pointer]] and [[target.file.nameField]] are for JSON; set it to json, or leave them out")
		traits.NameField = "line"
		return lines{between: s.Between}, faults
	default:
		faults.At("format", "give lines or json")
		return nil, faults
	}
}
