package match

import (
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
)

// respaced returns the one line that differs from a name in spacing alone, or nothing
// if there is none or several. Only indentation and the width of the gaps between
// words may differ: without its gap, "10.0.0.1 1" would be another address.
func (x *lookup) respaced(name string) (found []index.Item) {
	words := strings.Fields(name)
	for i := range index.Item(len(x.live)) {
		if slices.Equal(strings.Fields(x.live[i].Name), words) {
			found = append(found, i)
		}
	}
	if len(found) > 1 {
		return nil
	}
	return found
}
