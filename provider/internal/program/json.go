package program

import (
	"encoding/json"
	"errors"
	"maps"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// ExpandItemsJSON returns the inputs with `items` in the place of `itemsJson`, so
// that nothing else needs to know in which form the items were given.
func ExpandItemsJSON(inputs value.Marked) (value.Marked, error) {
	text := inputs.Field("itemsJson")
	if text.IsNull() {
		return inputs, nil
	}
	if !inputs.Field("items").IsNull() {
		return inputs, diag.At("itemsJson", "give [[items]] or [[itemsJson]], not both")
	}
	items, err := ParseJSONList("itemsJson", text)
	object, marks := maps.Clone(inputs.Value.(value.Object)), value.Marks{Below: map[string]*value.Marks{}}
	if inputs.Marks != nil {
		marks.Secret = inputs.Marks.Secret
		maps.Copy(marks.Below, inputs.Marks.Below)
	}
	object["items"], marks.Below["items"] = items.Value, items.Marks
	return value.Marked{Value: object, Marks: &marks}.Without("itemsJson"), err
}

// ParseJSONList reads an input that is the text of a JSON array. The list is as
// unknown or as secret as the text. After a fault, which never quotes the text, the
// list is unknown, so that no second fault says that it is missing.
func ParseJSONList(input string, text value.Marked) (value.Marked, error) {
	unknown := value.Marked{Marks: &value.Marks{Unknown: true, Secret: text.IsSecret()}}
	source, isText := text.Value.(string)
	if text.IsUnknown() {
		return unknown, nil
	}
	if !isText {
		return unknown, diag.At(input, "found %s; give the text of a JSON array", value.Kind(text.Value))
	}
	// Editors on Windows start a file with a byte order mark.
	source = strings.TrimPrefix(source, "\ufeff")
	var parsed any
	err := json.Unmarshal([]byte(source), &parsed)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := source[:syntax.Offset]
		return unknown, diag.At(input, "it is not JSON at line %d, column %d; give an array such as %s",
			strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n")-1, `[{"value": {...}}]`)
	}
	if err != nil {
		return unknown, diag.At(input, "it holds a number that is too large; write that as text")
	}
	if _, isList := parsed.([]any); !isList {
		return unknown, diag.At(input, "it holds %s; give a JSON array", value.Kind(parsed))
	}
	if text.IsSecret() {
		return value.Marked{Value: parsed, Marks: &value.Marks{Secret: true}}, nil
	}
	return value.Marked{Value: parsed}, nil
}
