// Package apply is the one loop that writes: read, decide, write, read back.
//
// It reports success only for a list that it has read and found as wanted, and
// however a run ends, its Result says truly what is then owned. A write is never
// sent again blindly: the list is read, and a new plan is made from what is there.
// Targets therefore need no retries or checks of their own.
//
// The caller drives the loop, so that it can show or refuse each plan first:
//
//	for {
//		plan, err := loop.Next(ctx)
//		if plan == nil { ... }
//		err = loop.Write(ctx, plan)
//	}
package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/claims"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/ledger"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/report"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// Attempts in a row that may bring the list no nearer.
const (
	maxAttempts = 6 // that end in a passing fault
	maxAccepted = 3 // whose writes were all accepted
)

// Job is a program and what is known of its list.
type Job struct {
	Target        target.Target
	Program       *program.Program
	Records       []state.Record
	OtherEndpoint bool          // the records were made at another endpoint
	Others        claims.Others // what the other resources of the run want
	Destroy       bool          // a list that does not exist is then no fault

	// Predecessor is as in match.Input.
	Predecessor map[string]*state.Record
	// SecretTarget says that the target holds a secret, which the names of its ids would give away.
	SecretTarget bool

	Policy report.Policy // for the words of errors
	// RetryWait is the first pause after a fault; a quarter of a second if zero.
	RetryWait time.Duration
}

// Result is true of the list however the run has ended.
type Result struct {
	Records []state.Record
	// Last is the plan made from the latest read. It is nil if writes have followed that read.
	Last *engine.Plan
	// Touched says that the list may have been changed.
	Touched bool
}

// Loop is one run of a Job.
type Loop struct {
	job       Job
	query     target.Query
	situation engine.Situation
	wait      *backoff.ExponentialBackOff

	lastPlan  *engine.Plan
	lastRound round
	finished  bool
	// fewest is the lowest number of steps that a plan has had, and attempts counts the plans since.
	fewest, attempts int

	touched  bool
	writes   int
	done     []string // the first accepted writes, in words
	inFlight atomic.Int64
}

// New prepares a run. It does no I/O.
func New(j Job) *Loop {
	l := &Loop{job: j, fewest: math.MaxInt, situation: engine.Situation{Records: j.Records, OtherEndpoint: j.OtherEndpoint}}
	l.query.Declared, l.situation.Predecessor = j.Program.Values(), j.Predecessor
	if j.Program.Model.Partitions != nil {
		for _, r := range j.Records {
			l.query.Partitions = append(l.query.Partitions, r.Partition)
		}
		l.query.Partitions = slices.Compact(slices.Sorted(slices.Values(l.query.Partitions)))
	}
	l.query.Spellings = spellings(j)
	l.wait = backoff.NewExponentialBackOff()
	l.wait.InitialInterval, l.wait.Multiplier = cmp.Or(j.RetryWait, 250*time.Millisecond), 2
	return l
}

// Look reads the list, and returns what a plan for it needs. It writes nothing.
func Look(ctx context.Context, j Job) (engine.Situation, error) {
	l := New(j)
	l.query.Spellings.MayWrite = false
	err := l.read(ctx)
	l.situation.Neighbours = j.Others.Resolve(l.situation.Live)
	return l.situation, err
}

// Next returns the plan to carry out next, or nil once the list is as wanted or the
// run has failed. The first plan is returned even if it has no writes.
func (l *Loop) Next(ctx context.Context) (*engine.Plan, error) {
	if l.finished {
		return nil, nil
	}
	last := l.lastRound
	p, err := l.decide(ctx)
	switch {
	case err != nil:
		return nil, errors.Join(last.fault, err)
	case p.LacksItems():
		return nil, l.job.Policy.Of(p).MissingError()
	case last.started() && p.Writes() == 0:
		l.finish(p)
		return nil, nil
	case last.lasting:
		return nil, last.fault
	}
	if len(p.Steps) < l.fewest {
		l.fewest, l.attempts = len(p.Steps), 0
		l.wait.Reset()
	}
	if l.attempts == maxAttempts || l.attempts >= maxAccepted && last.fault == nil {
		return nil, l.giveUp(p)
	}
	l.attempts++
	return p, nil
}

func (l *Loop) finish(p *engine.Plan) { l.situation.Records, l.finished = ledger.Finished(p), true }

func (l *Loop) giveUp(p *engine.Plan) error {
	if fault := l.lastRound.fault; fault != nil {
		return diag.New(diag.Failed, "%w; giving up after %d attempts", fault, l.attempts)
	}
	return diag.New(diag.Failed, "%s: still to do after %d attempts; the server accepts the write but does not store it, or another writer keeps changing the list",
		l.job.Policy.Of(p).Step(0), l.attempts)
}

// decide plans from the latest read, and drops the records whose items are gone.
func (l *Loop) decide(ctx context.Context) (*engine.Plan, error) {
	last := l.lastRound
	if !last.started() {
		if err := l.read(ctx); err != nil {
			return nil, err
		}
	}
	p := l.plan()
	if p.Writes() > 0 && len(p.Problems) == 0 && last.started() && last.fault == nil {
		// Accepted writes do not show. A listing may lag, so look again before repeating them.
		if err := errors.Join(l.pause(ctx), l.read(ctx)); err != nil {
			return nil, err
		}
		p = l.plan()
	}
	l.lastPlan = p
	if err := l.job.Policy.Of(p).Problems(); err != nil || p.Writes() == 0 || !last.started() {
		return p, err
	}
	if item := last.progress.unrecognised(p); item != index.None {
		return p, diag.New(diag.Failed, "create %s: the server accepted it, but no item reads back as declared, and an unknown one has appeared; "+
			"remove that one, and declare the value as the server stores it", l.job.Policy.Of(last.progress.plan).Label(item))
	}
	l.situation.Records = ledger.Owned(p)
	return p, nil
}

func (l *Loop) plan() *engine.Plan {
	s := l.situation
	s.Neighbours = l.job.Others.Resolve(s.Live)
	if l.lastRound.started() || l.job.Destroy {
		s.Effort = engine.SkipShadows // they are told with the first plan
	}
	return engine.Decide(l.job.Program, s)
}

func (l *Loop) read(ctx context.Context) error {
	for attempt := 1; ; attempt++ {
		snapshot, err := l.job.Target.List(ctx, l.query)
		absent := errors.Is(err, target.ErrNotFound) && (l.job.Destroy || l.job.Program.Model.MadeByWrite)
		if l.job.SecretTarget {
			snapshot.Titles = nil
		}
		if err == nil || absent {
			l.query.Earlier, l.query.Created = &snapshot, false
			l.situation.Live, l.situation.Snapshot, l.situation.Absent = snapshot.Items, snapshot, absent && !l.job.Destroy
			return nil
		}
		if errors.Is(err, target.ErrStale) && attempt < maxAttempts {
			err = l.pause(ctx)
		}
		if err != nil {
			return diag.New(diag.Failed, "reading the list: %w", err)
		}
	}
}

func (l *Loop) pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(l.wait.NextBackOff()):
		return nil
	}
}

// Result returns what is true of the list now.
func (l *Loop) Result() Result {
	return Result{Records: l.situation.Records, Last: l.lastPlan, Touched: l.touched}
}

// InFlight returns the write of the current plan that is being made, counting from 1.
// Unlike the other methods, it may be called while Write runs.
func (l *Loop) InFlight() int { return int(l.inFlight.Load()) }

// Explain adds to the error that ended a run what the run had done by then.
func (l *Loop) Explain(err error) error {
	if err == nil || !l.touched {
		return err
	}
	done := "no write is known to have been made"
	if l.writes > 0 {
		done = "already done: " + strings.Join(l.done, "; ")
	}
	if more := l.writes - len(l.done); more > 0 {
		done += fmt.Sprintf("; and %d more", more)
	}
	return fmt.Errorf("%w\n%s\nthe state records this; the next update finishes the job, or undoes it if the program is reverted", err, done)
}
