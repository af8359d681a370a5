package provider

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/collection"
)

// fromPulumi turns Pulumi's values into plain ones with marks.
func fromPulumi(m property.Map) collection.Value {
	plain, marks := unmarked(property.New(m))
	return collection.Value{Value: plain, Marks: marks}
}

// unmarked returns nil marks for a value that has none, as most have.
func unmarked(v property.Value) (plain any, marks *collection.Marks) {
	var below map[string]*collection.Marks
	part := func(step func() string, v property.Value) any {
		plain, marks := unmarked(v)
		if marks != nil {
			if below == nil {
				below = map[string]*collection.Marks{}
			}
			below[step()] = marks
		}
		return plain
	}
	switch {
	case v.IsString():
		plain = v.AsString()
	case v.IsBool():
		plain = v.AsBool()
	case v.IsNumber():
		plain = v.AsNumber()
	case v.IsArray():
		list := make([]any, v.AsArray().Len())
		for i, element := range v.AsArray().All {
			list[i] = part(func() string { return strconv.Itoa(i) }, element)
		}
		plain = list
	case v.IsMap():
		object := make(map[string]any, v.AsMap().Len())
		for name, field := range v.AsMap().All {
			object[name] = part(func() string { return name }, field)
		}
		plain = object
	case v.IsAsset():
		plain = collection.Unsupported{Kind: "an asset", Digest: v.AsAsset().Hash}
	case v.IsArchive():
		plain = collection.Unsupported{Kind: "an archive", Digest: v.AsArchive().Hash}
	case v.IsResourceReference():
		ref := v.AsResourceReference()
		id, _ := ref.IDString()
		plain = collection.Unsupported{Kind: "a resource", Digest: string(ref.URN) + id}
	}
	if v.IsComputed() || v.Secret() || below != nil {
		marks = &collection.Marks{Unknown: v.IsComputed(), Secret: v.Secret(), Below: below}
	}
	return plain, marks
}

// toPulumi turns a plain value into Pulumi's, which carries only valid UTF-8, and
// numbers that a float64 holds.
func toPulumi(v any) property.Value {
	switch v := v.(type) {
	case string:
		return property.New(strings.ToValidUTF8(v, "\ufffd"))
	case bool:
		return property.New(v)
	case float64:
		return property.New(v)
	case json.Number:
		return property.New(string(v))
	case []any:
		list := make([]property.Value, len(v))
		for i, element := range v {
			list[i] = toPulumi(element)
		}
		return property.New(list)
	case map[string]any:
		object := make(map[string]property.Value, len(v))
		for name, field := range v {
			object[name] = toPulumi(field)
		}
		return property.New(object)
	default:
		return property.Value{}
	}
}
