// Package onelogin is the target for OneLogin's user mappings: one ordered list
// of enabled mappings, and the disabled ones, which have no place.
//
// Programs never give a position. The API has no partial update, and a write with a
// missing or stale position moves the mapping, so each write looks its position up
// at the last moment. Every mapping that matches acts, so the list has no verdicts.
package onelogin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// mappings is the user mappings of one account.
type mappings struct {
	client
	configErr error // what keeps the config from being used
}

// New returns the target. Its spec can have no faults.
func New(_ Spec, config Config, http *httpapi.Client) (target.Target, []error) {
	base, err := config.check()
	return &mappings{client: client{http: http, config: config, base: base}, configErr: err}, nil
}

// Traits has no Rules, since every mapping that matches acts.
func (m *mappings) Traits() target.Traits {
	return target.Traits{
		Location: target.Location{ID: resourceID, Address: resourceID, Endpoint: m.base},
		Order:    target.Order{Ordering: target.ByOrder, Landing: target.LandsInPlace, Placed: enabled},
		Identity: target.Identity{NameField: "name"},
		Content:  target.Content{Fields: fields},
	}
}

func (*mappings) Normalize(v value.Object) (value.Object, []error) { return normalize(v) }

func (*mappings) Name(v value.Object) string { return value.Text(v["name"]) }

func (m *mappings) Write(ctx context.Context, _ target.Snapshot, step target.Step) (string, error) {
	method, path := http.MethodPut, "/"+step.Item.ID
	var body []byte
	var err error
	switch step.Op {
	case target.Create:
		method, path = http.MethodPost, ""
		body, err = m.body(ctx, step)
	case target.Edit:
		body, err = m.body(ctx, step)
	case target.Delete:
		method = http.MethodDelete
	case target.Reorder:
		ids := make([]string, len(step.Order))
		for i := range step.Order {
			ids[i] = step.Order[i].ID
		}
		path, body = "/sort", []byte("["+strings.Join(ids, ",")+"]")
	default:
		err = errors.ErrUnsupported
	}
	if err != nil {
		return "", err
	}
	reply, err := m.call(ctx, method, path, body)
	switch {
	case err != nil:
		return "", err
	case reply.Status == http.StatusNotFound && step.Op == target.Delete:
	case reply.Status == http.StatusNotFound:
		return "", fmt.Errorf("%w; %w", m.refusal(reply), target.ErrStale)
	case !reply.OK():
		return "", m.refusal(reply)
	case step.Op == target.Create:
		var made stored
		err := json.Unmarshal(reply.Body, &made)
		if err == nil && made.ID != 0 {
			return strconv.FormatInt(made.ID, 10), nil
		}
	}
	return "", nil
}

// body is the whole mapping with its position, since there is no partial update
// and a null position means last, also on an edit.
func (m *mappings) body(ctx context.Context, step target.Step) ([]byte, error) {
	v, slot := withDefaults(step.Value), step.Before
	if step.Op == target.Edit && step.From >= 0 {
		slot = &step.Item
	}
	v["position"] = nil
	if enabled(v) && slot != nil {
		position, err := m.position(ctx, slot.ID)
		if err != nil {
			return nil, fmt.Errorf("looking up the position of mapping %s: %w", slot.ID, err)
		}
		v["position"] = position
	}
	return json.Marshal(v)
}

// position asks for a mapping's number at the last moment. It cannot be counted
// out, as the numbers may have gaps, and a stale one would silently move it.
func (m *mappings) position(ctx context.Context, id string) (int64, error) {
	reply, err := m.call(ctx, http.MethodGet, "/"+id, nil)
	switch {
	case err != nil:
		return 0, err
	case reply.Status == http.StatusNotFound:
		return 0, target.ErrStale
	case !reply.OK():
		return 0, m.refusal(reply)
	}
	var s stored
	if err := json.Unmarshal(reply.Body, &s); err != nil {
		return 0, err
	}
	if s.Position == 0 {
		return 0, target.ErrStale
	}
	return s.Position, nil
}
