package value

import (
	"strconv"
	"strings"
)

// IsContent reports whether a name is the JSON of a whole item.
func IsContent(name string) bool { return strings.HasPrefix(name, `{"`) }

// Quote makes a name fit for one line of a message.
func Quote(name string) string {
	const most = 200
	if runes := []rune(name); len(runes) > most {
		name = string(runes[:most]) + "..."
	}
	if IsContent(name) && strconv.CanBackquote(name) {
		return name
	}
	return strconv.Quote(name)
}
