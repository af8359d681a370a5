package apply

import (
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
)

// Rehearse returns the refusal that the target can foresee for a plan's write. A plan
// from values that are not all known is not tried, since it may not be the real one.
func Rehearse(p *engine.Plan) error {
	rehearser := p.Program.Model.Rehearser
	if rehearser == nil || p.Writes() == 0 || !p.Program.Known() {
		return nil
	}
	return rehearser.Rehearse(p.Snapshot, start(p).next())
}
