package targettest

import (
	"context"
	"errors"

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

type local struct {
	Store
	hook    func(fake.Call) fake.Fault
	traffic fake.Traffic
}

func (l *local) Before(hook func(fake.Call) fake.Fault) { l.hook = hook }

func (l *local) Take() (traffic fake.Traffic) {
	traffic, l.traffic = l.traffic, traffic
	return traffic
}

func (l *local) fault(call fake.Call) fake.Fault {
	if l.traffic.Requests++; l.hook == nil {
		return fake.None
	}
	return l.hook(call)
}

type watched struct {
	target.Target
	*local
}

func (w watched) List(ctx context.Context, q target.Query) (target.Snapshot, error) {
	if w.traffic.Listings++; w.fault(fake.Listing) != fake.None {
		return target.Snapshot{}, errors.New("input/output error")
	}
	return w.Target.List(ctx, q)
}

func (w watched) Write(ctx context.Context, on target.Snapshot, step target.Step) (id string, err error) {
	fault := w.fault(fake.Write)
	if fault == fake.None || fault == fake.LostReply {
		id, err = w.Target.Write(context.WithoutCancel(ctx), on, step)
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
