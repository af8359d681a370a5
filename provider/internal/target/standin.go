package target

import (
	"regexp"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// StandInMark and a tag make up the comment of a stand-in.
const StandInMark = "pulumi-ordered stand-in "

var standInComment = regexp.MustCompile(`^` + StandInMark + `([0-9a-f]{8})$`)

// StandInTag returns the tag in a stand-in's comment, or "" for any other text.
func StandInTag(comment string) string {
	if found := standInComment.FindStringSubmatch(comment); found != nil {
		return found[1]
	}
	return ""
}

// StandIns makes the temporary items that close a window.
type StandIns interface {
	// StandIn returns a normalized value that can exist beside item, that means the
	// same, and that carries tag (8 hex digits) so that List reports it in
	// Item.StandInFor. It returns nil if there is none. taken reports whether a name
	// is in use.
	StandIn(item Item, tag string, taken func(name string) bool) value.Object
}
