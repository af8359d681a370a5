package collection

import "github.com/pulumi-ordered/pulumi-ordered/provider/internal/claims"

// Declares returns what this Collection calls an item that another one's state owns, or
// "" if it names none. owned says that it has the item as a value, and not as a ref or
// an anchor. It reads no list, and may be called from any goroutine.
//
// It is for a CLI that may destroy one resource while it creates another. A front end
// for such a CLI must refuse the plan if the two have an item in common.
func (c *Collection) Declares(other *Collection, s State) (item string, owned bool) {
	p, _ := c.declare()
	opened, _ := other.open(s) // Destroy reports a damaged state
	if p == nil || c.Address() == "" || other.Address() == "" {
		return "", false
	}
	item, owned = claims.Of(c.owner, p).Names(other.outline.Model, opened.Records)
	return c.otherSecrets.Mask(item), owned
}
