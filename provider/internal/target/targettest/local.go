package targettest

import (
	"context"
	"errors"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Store is a list that is reached without a server.
type Store interface {
	Rows() []fake.Row
	Change(edit func(rows []fake.Row) []fake.Row)
	Add(values ...value.Object)
}

// Local makes a Backend of a Store, by standing between the apply loop and the target.
func Local(s Store, open func() target.Target) (Backend, func() target.Target) {
	l := &local{Store: s}
	return l, func() target.Target { return watched{open(), l} }
}

// StoreOf returns the Store of a Backend that Local made.
func StoreOf(b Backend) Store { return b.(*local).Store }

type local struct {
	Store
	hook    func(fake.Call) fake.Fault
	traffic fake.Traffic
	// lag is how many listings leave out a new item, and hidden how many more do so for each id.
	lag    int
	hidden map[string]int
	late   []func()
}

// LagListings leaves each item that is made from now on out of so many listings.
func (l *local) LagListings(listings int) { l.lag, l.hidden = listings, map[string]int{} }

// DelayWrites does nothing: a late write waits for LandLateWrites.
func (*local) DelayWrites(int) {}

// LandLateWrites carries out the writes that met the fault LandsLate.
func (l *local) LandLateWrites() {
	for _, write := range l.late {
		write()
		l.traffic.States = append(l.traffic.States, l.Rows())
	}
	l.late = nil
}

func (l *local) Before(hook func(fake.Call) fake.Fault) { l.hook = hook }

func (l *local) Take() (traffic fake.Traffic) {
	traffic, l.traffic = l.traffic, traffic
	return traffic
}

func (l *local) fault(call fake.Call) fake.Fault {
	l.traffic.Requests++
	if l.hook == nil {
		return fake.None
	}
	return l.hook(call)
}

type watched struct {
	target.Target
	*local
}

func (w watched) List(ctx context.Context, q target.Query) (target.Snapshot, error) {
	w.traffic.Listings++
	if w.fault(fake.Listing) != fake.None {
		return target.Snapshot{}, errors.New("input/output error")
	}
	snapshot, err := w.Target.List(ctx, q)
	if len(w.hidden) > 0 {
		snapshot.Items = slices.DeleteFunc(snapshot.Items, func(item target.Item) bool {
			w.hidden[item.ID]--
			return w.hidden[item.ID] >= 0
		})
	}
	return snapshot, err
}

func (w watched) Write(ctx context.Context, on target.Snapshot, step target.Step) (id string, err error) {
	fault := w.fault(fake.Write)
	if fault == fake.None || fault == fake.LostReply {
		id, err = w.Target.Write(context.WithoutCancel(ctx), on, step)
	}
	if fault == fake.LandsLate {
		w.late = append(w.late, func() { _, _ = w.Target.Write(context.WithoutCancel(ctx), on, step) })
	}
	if step.Op == target.Create && id != "" && w.lag > 0 {
		w.hidden[id] = w.lag
	}
	w.traffic.States = append(w.traffic.States, w.Rows())
	switch fault {
	case fake.None, fake.Ignored:
		return id, err
	case fake.Refusal:
		return "", errors.New(fake.RefusalWords)
	default:
		return "", target.ErrUnsure
	}
}
