package collection

import "github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"

// Replaces tells a new Collection the state of the one that it replaces. With
// partitions, the two may see the same items from different addresses, and a field
// that only the former declared must then be reset as in any update.
//
// If the former target is another list, Preview tells what leaves that one, and Apply
// holds it to the guards. The state must have its Inputs for that.
func (c *Collection) Replaces(former State) {
	if former.Version != 0 && !former.Inputs.IsNull() {
		old := c.provider.Load(c.owner, former.Inputs)
		if old.outline != nil && compareTargets(old, c) == Replaced {
			c.left = &leftList{old, former}
		}
	}
	if c.outline == nil || c.outline.Model.Partitions == nil || c.AtOtherEndpoint(former) {
		return
	}
	opened, _ := c.open(former) // the former's own destroy reports a damaged state
	records := opened.Records
	c.predecessor = make(map[string]*state.Record, len(records))
	for i := range records {
		c.predecessor[records[i].ID] = &records[i]
	}
}
