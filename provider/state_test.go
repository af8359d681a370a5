package provider_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
)

// released is a stack as format 1 left it: its program, its files and its state.
func released(t *testing.T) stack {
	s := newStack(t, "")
	dir := filepath.Join("testdata", "state-1")
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(dir, file.Name()))
		require.NoError(t, err)
		s.Write(file.Name(), string(content))
	}
	return s
}

func TestStateOfFormat1Opens(t *testing.T) {
	s := released(t)
	s.Run("stack", "import", "--file", "state.json")
	s.Settled()
	require.NotContains(t, s.Up("--refresh", "--expect-no-changes")+s.Export(), hush)
	s.Destroy()
	s.holds("f g h")
	require.JSONEq(t, `{"routes": [{"name": "f"}]}`, s.Read("app.json"))
}

func TestStateThatCannotBeReadIsRefused(t *testing.T) {
	s := released(t)
	state, content := s.Read("state.json"), s.Read(rulesFile)
	for want, change := range map[string]*strings.Replacer{
		"upgrade the provider": strings.NewReplacer(`"stateVersion": 1`, `"stateVersion": 99`),
		"is damaged":           strings.NewReplacer(`"__owned"`, `"__lost"`),
	} {
		s.Write("state.json", change.Replace(state))
		s.Run("stack", "import", "--file", "state.json")
		require.Contains(t, s.Fails("destroy", "--yes", "--skip-preview"), want)
		require.Equal(t, content, s.Read(rulesFile))
	}
}

// Ids and unfinished runs leave fields in the state that no file does.
func TestEveryFieldOfARecordOfFormat1IsRead(t *testing.T) {
	const stored = `{"scope":"s","key":"k","id":"7","uid":"u","value":{"a":1},"nth":2,"joins":true,"secret":true,"tried":[{"a":2}],"former":[{"a":0}],
		"stored":{"a":3},"pending":true,"place":{"under":"5","over":"6"},"deleting":true}`
	var r match.Record
	require.NoError(t, json.Unmarshal([]byte(stored), &r))
	require.Equal(t, match.Record{
		Key: match.Key{Partition: "s", Key: "k"}, ID: "7", UID: "u", Value: Map{"a": 1.0}, Nth: 2, Joins: true, Secret: true,
		Tried: []Map{{"a": 2.0}}, Former: []Map{{"a": 0.0}}, Stored: Map{"a": 3.0}, Pending: true, Place: match.Place{Under: "5", Over: "6"}, Deleting: true,
	}, r)
}
