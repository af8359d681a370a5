package collection

import "github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"

// Replaces tells a new Collection the state of the one that it replaces. With
// partitions, the two may see the same items from different addresses, and a field
// that only the former declared must then be reset as in any update.
func (c *Collection) Replaces(former State) {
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
