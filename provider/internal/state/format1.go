package state

import (
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// record1 is a record as format 1 stored it.
type record1 struct {
	Scope   string         `json:"scope"`
	Key     string         `json:"key"`
	ID      string         `json:"id"`
	UID     string         `json:"uid"`
	Value   value.Object   `json:"value"`
	Nth     int            `json:"nth"`
	Joins   bool           `json:"joins"`
	Secret  bool           `json:"secret"`
	Tried   []value.Object `json:"tried"`
	Former  []value.Object `json:"former"`
	Stored  value.Object   `json:"stored"`
	Pending bool           `json:"pending"`
	Place   struct {
		Under string `json:"under"`
		Over  string `json:"over"`
	} `json:"place"`
	Deleting bool `json:"deleting"`
}

// DecodeFormat1 reads the records of format 1. That named a foreign item by its content
// where the list has no ids, and by its id elsewhere.
func DecodeFormat1(text string, hasIDs bool) (State, error) {
	var stored []record1
	if err := unmarshal(text, &stored); err != nil {
		return State{}, err
	}
	s := State{Records: make([]Record, len(stored))}
	for i, r := range stored {
		s.Records[i] = r.record(hasIDs)
		s.Records[i].Rank = i
		s.Unfinished = s.Unfinished || len(s.Records[i].Intents) > 0 || r.Key == ""
	}
	return s, tidy(s.Records)
}

func (s record1) record(hasIDs bool) Record {
	r := Record{Key: Key{s.Scope, s.Key}, ID: s.ID, UID: s.UID, Value: s.Value, Stored: s.Stored, Nth: s.Nth, Joins: s.Joins, Secret: s.Secret}
	landmark := func(text string) Landmark {
		switch {
		case text == "":
			return ""
		case hasIDs:
			return ByID(text)
		default:
			return ByContent(text)
		}
	}
	if s.Pending {
		r.Open(Intent{Kind: Creating})
	}
	if place := (Place{landmark(s.Place.Under), landmark(s.Place.Over)}); place != (Place{}) {
		r.Open(Intent{Kind: Placing, Place: place})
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
