// Package apply is the one loop that writes: read, decide, write, read back. It
// reports success only for a list that it has read and found as wanted.
package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// Attempts in a row that may bring the list no nearer.
const (
	maxAttempts = 6 // that end in a passing fault
	maxAccepted = 3 // whose writes were all accepted
)

// lastLook bounds the read that makes state truthful after a cancellation.
const lastLook = 15 * time.Second

// Job is a program and what is known of its list.
type Job struct {
	Target  target.Target
	Program *engine.Program
	Records []match.Record
	Moved   bool          // the records were made at another endpoint
	Others  engine.Others // may be nil
	Destroy bool          // a list that does not exist is then no fault

	// Planned is called with each plan before its first write, and may veto it.
	Planned func(d *engine.Decision, live []target.Item) error
	// Progress is called before each write, which counts from 0.
	Progress func(d *engine.Decision, write int)
	// RetryWait is the first pause after a fault; a quarter of a second if zero.
	RetryWait time.Duration
}

// Result is true of the list also when Run fails.
type Result struct {
	Records []match.Record
	// Last is the decision on the latest read, if there was one.
	Last *engine.Decision
	// Touched says that the list may have been changed.
	Touched bool
}

type loop struct {
	Job
	situation engine.Situation
	query     target.Query
	result    Result
	wait      *backoff.ExponentialBackOff
	done      []string // the first accepted writes, in words
	writes    int
}

func newLoop(j Job) *loop {
	var query target.Query
	if j.Program.Model.Partitions != nil {
		for _, r := range j.Records {
			query.Partitions = append(query.Partitions, r.Partition)
		}
		query.Partitions = slices.Compact(slices.Sorted(slices.Values(query.Partitions)))
	}
	wait := backoff.NewExponentialBackOff()
	wait.InitialInterval, wait.Multiplier = cmp.Or(j.RetryWait, 250*time.Millisecond), 2
	return &loop{Job: j, query: query, wait: wait, situation: engine.Situation{Records: j.Records, Moved: j.Moved, Others: j.Others}}
}

// Look reads the list, and returns what a Decision on it needs.
func Look(ctx context.Context, j Job) (engine.Situation, error) {
	l := newLoop(j)
	err := l.read(ctx)
	return l.situation, err
}

// Run brings the list into line with the program.
func Run(ctx context.Context, j Job) (Result, error) {
	l := newLoop(j)
	err := l.run(ctx)
	l.result.Records = l.situation.Records
	if err != nil && l.result.Touched {
		err = fmt.Errorf("%w\n%s", err, l.soFar())
	}
	return l.result, err
}

func (l *loop) run(ctx context.Context) error {
	if err := l.read(ctx); err != nil {
		return err
	}
	var last round
	for fewest, attempts := -1, 0; ; {
		d, err := l.decide(ctx, last)
		switch {
		case err != nil:
			return errors.Join(last.fault, err)
		case len(d.Missing) > 0:
			return missing(d)
		case last.run != nil && d.Writes() == 0:
			l.situation.Records = d.Settled()
			return nil
		case last.lasting:
			return last.fault
		}
		if fewest < 0 || len(d.Steps) < fewest {
			fewest, attempts = len(d.Steps), 0
			l.wait.Reset()
		}
		if attempts++; attempts > maxAttempts || attempts > maxAccepted && last.fault == nil {
			return giveUp(d, last.fault, attempts-1)
		}
		if l.Planned != nil {
			if err := l.Planned(d, l.situation.Live); err != nil {
				return err
			}
		}
		if d.Writes() == 0 {
			l.situation.Records = d.Settled()
			return nil
		}
		if last, err = l.write(ctx, d); err != nil {
			return err
		}
	}
}

func missing(d *engine.Decision) error {
	text := "not in the list: " + strings.Join(d.Missing, ", ") + "; make it first (with dependsOn, if this program makes it), or correct the name"
	return errors.New(strings.Join(append([]string{text}, d.Lookalikes()...), "\n"))
}

func giveUp(d *engine.Decision, fault error, attempts int) error {
	if fault != nil {
		return fmt.Errorf("%w; giving up after %d attempts", fault, attempts)
	}
	return fmt.Errorf("%s: still to do after %d attempts; the server accepts the write but does not store it, or another writer keeps changing the list",
		d.StepWords(0), attempts)
}

// decide judges the latest read, and drops the records that it does not bear out.
func (l *loop) decide(ctx context.Context, last round) (*engine.Decision, error) {
	d, err := engine.Decide(l.Program, l.situation)
	if err == nil && d.Writes() > 0 && last.run != nil && last.fault == nil {
		// Accepted writes do not show. A listing may lag, so look again before repeating them.
		if err := errors.Join(l.pause(ctx), l.read(ctx)); err != nil {
			return nil, err
		}
		d, err = engine.Decide(l.Program, l.situation)
	}
	if l.result.Last = d; err != nil || d.Writes() == 0 || last.run == nil {
		return d, err
	}
	if label, lost := last.run.Lost(d); lost {
		return d, fmt.Errorf("create %s: the server accepted it, but no item reads back as declared, and an unknown one has appeared; "+
			"remove that one, and declare the value as the server stores it", label)
	}
	l.situation.Records = d.Owned()
	return d, nil
}

func (l *loop) read(ctx context.Context) error {
	for attempt := 1; ; attempt++ {
		snapshot, err := l.Target.List(ctx, l.query)
		absent := errors.Is(err, target.ErrNotFound) && (l.Destroy || l.Program.Model.MadeByWrite)
		if err == nil || absent {
			l.query.Earlier, l.query.Created, l.situation.Rules = &snapshot, false, snapshot.Rules
			l.situation.Live, l.situation.Absent = snapshot.Items, absent && !l.Destroy
			return nil
		}
		if errors.Is(err, target.ErrStale) && attempt < maxAttempts {
			err = l.pause(ctx)
		}
		if err != nil {
			return fmt.Errorf("reading the list: %w", err)
		}
	}
}

func (l *loop) pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(l.wait.NextBackOff()):
		return nil
	}
}

func (l *loop) soFar() string {
	text := "no write is known to have been made"
	if l.writes > 0 {
		text = "already done: " + strings.Join(l.done, "; ")
	}
	if more := l.writes - len(l.done); more > 0 {
		text += fmt.Sprintf("; and %d more", more)
	}
	return text + "\nthe state records this; the next update finishes the job, or undoes it if the program is reverted"
}
