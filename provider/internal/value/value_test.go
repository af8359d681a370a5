package value_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

func object(t *testing.T, text string) value.Object {
	t.Helper()
	o, err := value.DecodeObject([]byte(text))
	require.NoError(t, err)
	return o
}

func TestNestingLimit(t *testing.T) {
	nested := func(depth int) []byte { return []byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }
	_, err := value.Decode(nested(value.MaxDepth))
	require.NoError(t, err)
	_, err = value.Decode(nested(value.MaxDepth + 1))
	require.ErrorContains(t, err, "limit of 64 levels")
}

func TestOneSpellingForEachValue(t *testing.T) {
	const want = `{"a":[1000000000000000,9007199254740993,1e999,0,null],"b":"<é>\n\u0001"}`
	require.Equal(t, want, value.Canonical(object(t, `{"gone": null, "b": "\u003cé>\n\u0001", "a": [1e15, 9007199254740993, 1e999, -0.0, null]}`))) //nolint:testifylint // the bytes matter
	require.NotEqual(t, value.Canonical("\xfe"), value.Canonical("\xff"))
}

func TestPaths(t *testing.T) {
	const whole = `{"a":{"b":1,"c":2},"a.b":3,"list":[{"x":1,"y":2},{"x":3}]}`
	for text, want := range map[string]string{
		"a.b":       `{"a":{"c":2},"a.b":3,"list":[{"x":1,"y":2},{"x":3}]}`,
		"/a.b":      `{"a":{"b":1,"c":2},"list":[{"x":1,"y":2},{"x":3}]}`,
		"list[*].x": `{"a":{"b":1,"c":2},"a.b":3,"list":[{"y":2},{}]}`,
		"list.x":    `{"a":{"b":1,"c":2},"a.b":3,"list":[{"y":2},{}]}`,
		"list[1].x": `{"a":{"b":1,"c":2},"a.b":3,"list":[{"x":1,"y":2},{}]}`,
		"no.such":   whole,
	} {
		path, err := value.ParsePath(text)
		require.NoError(t, err)
		v := object(t, whole)
		without := path.Without(v)
		require.JSONEq(t, want, value.Canonical(without), text)
		require.JSONEq(t, whole, value.Canonical(v), "%s changed its argument", text)
	}
	for _, text := range []string{"", "a..b", "a."} {
		_, err := value.ParsePath(text)
		require.ErrorContains(t, err, "not a field path", text)
	}
}

func TestWithSetsOnePlace(t *testing.T) {
	const whole = `{"a":{"b":1},"list":[{"x":1},{"x":2}]}`
	for text, want := range map[string]string{
		"a.c":       `{"a":{"b":1,"c":true},"list":[{"x":1},{"x":2}]}`,
		"new.c":     `{"a":{"b":1},"list":[{"x":1},{"x":2}],"new":{"c":true}}`,
		"list[1].x": `{"a":{"b":1},"list":[{"x":1},{"x":true}]}`,
		"list[2].x": whole,
	} {
		path, err := value.ParsePath(text)
		require.NoError(t, err)
		v := object(t, whole)
		require.JSONEq(t, want, value.Canonical(path.With(v, true)), text)
		require.JSONEq(t, whole, value.Canonical(v), "%s changed its argument", text)
	}
}

func FuzzCanonical(f *testing.F) {
	f.Add(`{"a":[1,{"b":null}],"c":"\u0000\"\\"}`, "a[1].b")
	f.Add(`{"a":[-0,1e-300]}`, "/a/-1")
	f.Fuzz(func(t *testing.T, text, field string) {
		v, err := value.DecodeObject([]byte(text))
		if err != nil {
			return
		}
		require.True(t, value.Equal(v, object(t, value.Canonical(v))))
		if path, err := value.ParsePath(field); err == nil {
			without := path.Without(v)
			require.True(t, value.Equal(without, path.Without(without)))
			require.Nil(t, path.Get(without))
		}
	})
}
