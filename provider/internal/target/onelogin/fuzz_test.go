package onelogin

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

const sample = `{"name":"a","match":"Any","enabled":true,` +
	`"conditions":[{"source":"has_role","operator":"ri","value":7}],"actions":[{"action":"add_role","value":"1"}]`

// A value that is accepted stays the same when it is stored and read back.
func FuzzNormalize(f *testing.F) {
	f.Add([]byte(sample + "}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := value.DecodeObject(data)
		if err != nil {
			return
		}
		normal, faults := normalize(v)
		if len(faults) > 0 {
			return
		}
		stored := withDefaults(normal)
		stored["id"] = 1.0
		items, err := parseList([]byte(value.Canonical([]any{stored})))
		require.NoError(t, err)
		require.Equal(t, withDefaults(normal), items[0].item.Value)
	})
}

func FuzzReplies(f *testing.F) {
	f.Add([]byte("[" + sample + `,"id":7001,"position":3}]`))
	f.Add([]byte(`{"message":"Validation Failed","errors":[{"field":"id","message":["Field is not allowed"]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		words(data)
		items, _ := parseList(data)
		for _, mapping := range items {
			require.Regexp(t, `^-?\d+$`, mapping.item.ID, "ids go into paths and bodies as they are")
			require.IsType(t, true, mapping.item.Value["enabled"])
		}
	})
}
