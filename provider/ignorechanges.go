package provider

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// ignoresItems reports whether the option ignoreChanges holds the input with the items as a whole.
//
// It refuses a path into them, however that is spelled. The CLI applies a path by index
// before the provider sees the inputs, so after a reorder items would trade values.
func ignoresItems(paths []string, input string) (whole bool, err error) {
	for _, text := range paths {
		path, err := resource.ParsePropertyPath(text)
		if err != nil {
			return false, fmt.Errorf("ignoreChanges: %q is not a path: %w", text, err)
		}
		if len(path) == 0 || path[0] != input && path[0] != "*" {
			continue
		}
		if len(path) == 1 {
			whole = true
			continue
		}
		// A path such as *.position leads into objects only, and the items are a list.
		field, isText := path[1].(string)
		if path[0] != "*" || !isText || field == "*" {
			return false, fmt.Errorf("ignoreChanges: %q goes by index, so a reorder would give items each other's values; use the input ignoreFields", text)
		}
	}
	return whole, nil
}
