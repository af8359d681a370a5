// Package index names the three kinds of position that the core juggles, so that
// the compiler refuses one where another is meant.
package index

// None stands where there is no item, declaration or record.
const None = -1

// Item is a position in the live list. A plan numbers the items that it will make
// after the live ones.
type Item int

// Declared is a position among the items of a program.
type Declared int

// Record is a position among the records of what is owned.
type Record int

// Convert changes the type of a list of positions. The pure algorithms take plain ints.
func Convert[To, From ~int](list []From) []To {
	if list == nil {
		return nil
	}
	out := make([]To, len(list))
	for i, position := range list {
		out[i] = To(position)
	}
	return out
}
