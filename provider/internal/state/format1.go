package state

import (
	"encoding/json"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Version is the format that Encode writes.
const Version = 1

// record1 is a record as format 1 stores it. It is apart from Record, so that the
// working type can change while this one cannot.
type record1 struct {
	Scope    string         `json:"scope,omitempty"`
	Key      string         `json:"key,omitempty"`
	ID       string         `json:"id,omitempty"`
	UID      string         `json:"uid,omitempty"`
	Value    value.Object   `json:"value"`
	Nth      int            `json:"nth,omitempty"`
	Joins    bool           `json:"joins,omitempty"`
	Secret   bool           `json:"secret,omitempty"`
	Tried    []value.Object `json:"tried,omitempty"`
	Former   []value.Object `json:"former,omitempty"`
	Stored   value.Object   `json:"stored,omitempty"`
	Pending  bool           `json:"pending,omitempty"`
	Place    place1         `json:"place,omitzero"`
	Deleting bool           `json:"deleting,omitempty"`
}

type place1 struct {
	Under string `json:"under,omitempty"`
	Over  string `json:"over,omitempty"`
}

// Encode returns the records as one JSON text, since the CLIs are slow on many values.
func Encode(records []Record) string {
	stored := make([]record1, len(records))
	for i, r := range records {
		place, _ := r.Place()
		stored[i] = record1{
			Scope: r.Partition, Key: r.Key.Key, ID: r.ID, UID: r.UID, Value: r.Value, Nth: r.Nth, Joins: r.Joins, Secret: r.Secret,
			Tried: r.Values(Editing), Former: r.Values(Edited), Stored: r.Stored, Pending: r.Has(Creating), Place: place1(place), Deleting: r.Has(Deleting),
		}
	}
	text, _ := json.Marshal(stored) // they hold only what came from JSON
	return string(text)
}

// Decode is the inverse of Encode.
func Decode(text string) ([]Record, error) {
	var stored []record1
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return nil, err
	}
	records := make([]Record, len(stored))
	for i, s := range stored {
		records[i] = s.record()
	}
	return records, nil
}

func (s record1) record() Record {
	r := Record{Key: Key{s.Scope, s.Key}, ID: s.ID, UID: s.UID, Value: s.Value, Stored: s.Stored, Nth: s.Nth, Joins: s.Joins, Secret: s.Secret}
	if s.Pending {
		r.Open(Intent{Kind: Creating})
	}
	if s.Place != (place1{}) {
		r.Open(Intent{Kind: Placing, Place: Place(s.Place)})
	}
	for _, v := range s.Tried {
		r.Open(Intent{Kind: Editing, Value: v})
	}
	for _, v := range s.Former {
		r.Open(Intent{Kind: Edited, Value: v})
	}
	if s.Deleting {
		r.Open(Intent{Kind: Deleting})
	}
	return r
}
