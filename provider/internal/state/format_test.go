package state_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Ids and unfinished runs leave fields in the state that no file does.
func TestEveryFieldOfARecordOfFormat1IsRead(t *testing.T) {
	const stored = `[{"scope":"s","key":"k","id":"7","uid":"u","value":{"a":1},"nth":2,"joins":true,"secret":true,"tried":[{"a":2}],"former":[{"a":0}],
		"stored":{"a":3},"pending":true,"place":{"under":"5","over":"6"},"deleting":true}]`
	records, err := state.Decode(stored)
	require.NoError(t, err)
	require.Equal(t, []state.Record{{
		Key: state.Key{Partition: "s", Key: "k"}, ID: "7", UID: "u", Value: value.Object{"a": 1.0}, Stored: value.Object{"a": 3.0}, Nth: 2, Joins: true, Secret: true,
		Intents: []state.Intent{
			{Kind: state.Creating},
			{Kind: state.Placing, Place: state.Place{Under: "5", Over: "6"}},
			{Kind: state.Editing, Value: value.Object{"a": 2.0}},
			{Kind: state.Edited, Value: value.Object{"a": 0.0}},
			{Kind: state.Deleting},
		},
	}}, records)
	require.JSONEq(t, stored, state.Encode(records))
}
