package apply

import (
	"context"
	"errors"
	"fmt"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// round is one plan, carried out as far as it would go.
type round struct {
	run     *engine.Run
	fault   error // what stopped it
	lasting bool  // trying again is of no use
}

// write carries out a plan and reads the list back. It returns an error only if
// that read is not to be had; the records then cover every outcome.
func (l *loop) write(ctx context.Context, d *engine.Decision) (round, error) {
	r := round{run: d.Start()}
	l.situation.Places, l.situation.Moved = d.Places(), false
	outcome, fresh, err := l.writeAll(ctx, d, &r)
	if !fresh && err == nil {
		err = l.readBack(ctx, &r)
	}
	l.situation.Records = r.run.Records(outcome, l.situation.Live, err == nil)
	if err != nil {
		l.result.Last = nil
	}
	return r, err
}

// writeAll stops at the first fault, or at a read that is not as expected.
func (l *loop) writeAll(ctx context.Context, d *engine.Decision, r *round) (outcome engine.Outcome, fresh bool, err error) {
	for i := range d.Writes() {
		if r.run.NeedsRead() && ctx.Err() == nil {
			if err := l.read(ctx); err != nil || !r.run.Sync(l.situation.Live) {
				return engine.NotMade, true, err
			}
		}
		if ctx.Err() != nil {
			r.fault = fmt.Errorf("stopped before %s: %w", d.WriteWords(i), stopped(ctx))
			break
		}
		if l.Progress != nil {
			l.Progress(d, i)
		}
		step := r.run.Next()
		id, err := l.Target.Write(ctx, *l.query.Earlier, step)
		if err != nil {
			r.fault = fmt.Errorf("%s: %w", d.WriteWords(i), err)
			outcome = outcomeOf(step, err)
			l.result.Touched = l.result.Touched || outcome != engine.NotMade
			return outcome, false, nil
		}
		r.run.Done(id)
		l.query.Created = l.query.Created || step.Op == target.Create
		l.result.Touched = true
		if l.writes++; len(l.done) < 10 {
			l.done = append(l.done, d.WriteWords(i))
		}
	}
	return engine.NotMade, false, nil
}

func outcomeOf(step target.Step, err error) engine.Outcome {
	switch {
	case errors.Is(err, target.ErrUnsure):
		return engine.Unsure
	case len(step.Steps) > 1:
		return engine.InPart
	default:
		return engine.NotMade
	}
}

func stopped(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errors.New("the time that customTimeouts allows is up")
	}
	return errors.New("the run was cancelled")
}

// readBack finds out what a round did, and whether its fault may pass.
func (l *loop) readBack(ctx context.Context, r *round) error {
	if errors.Is(r.fault, target.ErrDenied) {
		return r.fault
	}
	passing := errors.Is(r.fault, target.ErrUnsure) || errors.Is(r.fault, target.ErrStale)
	if passing {
		// The pause also lets a slow write land before it is looked up.
		_ = l.pause(ctx)
	}
	err := ctx.Err()
	if err == nil {
		err = l.read(ctx)
	}
	if err != nil && ctx.Err() != nil {
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLook)
		defer cancel()
		if err, r.lasting = l.read(last), true; r.fault == nil {
			r.fault = fmt.Errorf("stopped: %w", stopped(ctx))
		}
	}
	if err != nil {
		return errors.Join(r.fault, err)
	}
	// A refusal is final unless the list has changed, which may be its cause.
	r.lasting = r.lasting || r.fault != nil && !passing && r.run.Sync(l.situation.Live)
	return nil
}
