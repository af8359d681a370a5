package file_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/collection"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/file"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// owner is one stack's hold on a file.
type owner struct {
	t     testing.TB
	spec  file.Spec
	first bool
	state collection.State
}

var inRoutes = file.Spec{Format: "json", Pointer: "/routes", NameField: "name"}

func newOwner(t testing.TB, spec file.Spec, content string) *owner {
	spec.Path = filepath.Join(t.TempDir(), "list")
	require.NoError(t, os.WriteFile(spec.Path, []byte(content), 0o600))
	return &owner{t: t, spec: spec}
}

// try declares these lines, or in JSON these objects.
func (o *owner) try(items ...string) error {
	var spec program.Spec
	for i, item := range items {
		v := value.Object{"line": item}
		if o.spec.Format == "json" {
			v, _ = value.DecodeObject([]byte(item))
		}
		spec.Items = append(spec.Items, program.Item{Key: strconv.Itoa(i), Value: v})
	}
	if o.first {
		spec.Placement = &program.Placement{Position: plan.First}
	}
	f, faults := file.New(o.spec, nil)
	if err := errors.Join(faults...); err != nil {
		return err
	}
	outcome, err := targettest.NewRun().Declare(collection.Owner{}, f, spec).Apply(o.t.Context(), o.state, &targettest.Said{})
	if err == nil || outcome.Changed {
		o.state = outcome.State
	}
	return err
}

func (o *owner) content() string {
	data, err := os.ReadFile(o.spec.Path)
	require.NoError(o.t, err)
	return string(data)
}

// up returns the file as it then is.
func (o *owner) up(items ...string) string {
	o.t.Helper()
	require.NoError(o.t, o.try(items...))
	return o.content()
}

func TestForeignLinesStayByteForByte(t *testing.T) {
	for name, c := range map[string]struct{ was, appended, prepended string }{
		"comments, blanks, repeats": {"# x\n\nf\nf\n  \n", "# x\n\nf\nf\n  \nA\n", "A\n# x\n\nf\nf\n  \n"},
		"CRLF":                      {"f\r\ng\r\n", "f\r\ng\r\nA\r\n", "A\r\nf\r\ng\r\n"},
		"CR":                        {"f\rg\r", "f\rg\rA\r", "A\rf\rg\r"},
		"mixed ends":                {"f\r\ng\nh\n", "f\r\ng\nh\nA\n", "A\nf\r\ng\nh\n"},
		"no last newline":           {"f\ng", "f\ng\nA", "A\nf\ng"},
		"byte order mark":           {"\ufefff\n", "\ufefff\nA\n", "\ufeffA\nf\n"},
		"not UTF-8":                 {"caf\xe9\n\x00\xff\n", "caf\xe9\n\x00\xff\nA\n", "A\ncaf\xe9\n\x00\xff\n"},
		"empty":                     {"", "A\n", "A\n"},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOwner(t, file.Spec{}, c.was)
			require.Equal(t, c.appended, o.up("A"))
			o.first = true
			require.Equal(t, c.prepended, o.up("A"))
			require.Equal(t, c.was, o.up())
		})
	}
}

func TestRepeatedLinesAreToldApartByTheirNeighbours(t *testing.T) {
	text := func(words string) string { return strings.ReplaceAll(words, " ", "\n") + "\n" }
	for name, c := range map[string]struct{ ours, edited, left string }{
		"a block above":             {"{ A }", "{ f } { A }", "{ f }"},
		"blocks around":             {"{ A } { B }", "{ f } { A } { g } { B } { h }", "{ f } { g } { h }"},
		"a line within, too":        {"A }", "f } A g }", "f } g"},
		"between repeated lines":    {"A - B - C", "f - A - B - g - C", "f - g -"},
		"a copy of all of it below": {"A B", "A B f A B", "f A B"},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOwner(t, file.Spec{}, "")
			o.up(strings.Fields(c.ours)...)
			require.NoError(t, os.WriteFile(o.spec.Path, []byte(text(c.edited)), 0o600))
			require.Equal(t, text(c.edited), o.up(strings.Fields(c.ours)...))
			require.Equal(t, text(c.left), o.up())
		})
	}
}

func TestForeignJSONStaysByteForByte(t *testing.T) {
	for name, c := range map[string]struct{ was, want string }{
		"one line": {
			`{"z":1e3,"routes":[{"w":1.50,"name":"f"},"text",null],"a":"\u00e9"}`,
			`{"z":1e3,"routes":[{"w":1.50,"name":"f"},"text",null,{"name":"A"}],"a":"\u00e9"}`,
		},
		"an element a line": {
			"{\n  \"routes\": [\n    { \"name\": \"f\", \"id\": 9007199254740993 }\n  ]\n}\n",
			"{\n  \"routes\": [\n    { \"name\": \"f\", \"id\": 9007199254740993 },\n    {\"name\":\"A\"}\n  ]\n}\n",
		},
		"tabs, CRLF and a byte order mark": {
			"\ufeff{\r\n\t\"routes\": [\r\n\t\t{\r\n\t\t\t\"name\": \"f\"\r\n\t\t}\r\n\t]\r\n}",
			"\ufeff{\r\n\t\"routes\": [\r\n\t\t{\r\n\t\t\t\"name\": \"f\"\r\n\t\t},\r\n\t\t{\r\n\t\t\t\"name\": \"A\"\r\n\t\t}\r\n\t]\r\n}",
		},
		"empty array": {"{\n  \"routes\": []\n}\n", "{\n  \"routes\": [\n    {\n      \"name\": \"A\"\n    }\n  ]\n}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOwner(t, inRoutes, c.was)
			require.Equal(t, c.want, o.up(`{"name":"A"}`))
			require.Equal(t, c.was, o.up())
		})
	}
}

func TestEditKeepsTheOtherFieldsSpelling(t *testing.T) {
	o := newOwner(t, inRoutes, `{"routes": [{"weight": 1.50, "name": "A", "port": 80}]}`)
	o.up(`{"name":"A","port":80,"weight":1.5}`)
	require.Equal(t, `{"routes": [{"weight": 1.50, "name": "A", "port": 81}]}`, o.up(`{"name":"A","port":81,"weight":1.5}`)) //nolint:testifylint // the bytes matter
}

func TestWhatIsMissingIsMade(t *testing.T) {
	o := newOwner(t, file.Spec{Format: "json", Pointer: "/a~1b/routes"}, `{"keep": 1.0}`)
	require.JSONEq(t, `{"keep":1,"a/b":{"routes":[{"name":"A"}]}}`, o.up(`{"name":"A"}`))
	o.spec.Path = filepath.Join(t.TempDir(), "new", "app.json")
	require.JSONEq(t, `{"a/b":{"routes":[{"name":"A"}]}}`, o.up(`{"name":"A"}`))
	require.JSONEq(t, `{"routes":[{"name":"A"}],"z":null}`, newOwner(t, inRoutes, `{"routes": null, "z": null}`).up(`{"name":"A"}`))
}

func TestRefusalsLeaveTheFile(t *testing.T) {
	for want, c := range map[string]struct {
		spec          file.Spec
		content, item string
	}{
		"holds a line break":        {file.Spec{}, "f\n", "A\nB"},
		"save it as UTF-8":          {file.Spec{}, "\xff\xfef\x00", "A"},
		"line 2: not valid JSON":    {inRoutes, "{\n'routes': []\n}", `{"name":"A"}`},
		"does not lead to an array": {inRoutes, `{"routes": {}}`, `{"name":"A"}`},
		"is there twice":            {inRoutes, `{"routes": [], "routes": []}`, `{"name":"A"}`},
		"limit of 64 levels":        {inRoutes, `{"routes": [` + strings.Repeat("[", 65) + strings.Repeat("]", 65) + `]}`, `{"name":"A"}`},
	} {
		o := newOwner(t, c.spec, c.content)
		require.ErrorContains(t, o.try(c.item), want)
		require.Equal(t, c.content, o.content())
	}
}

func TestSizeLimit(t *testing.T) {
	o := newOwner(t, file.Spec{}, "")
	require.NoError(t, os.Truncate(o.spec.Path, value.MaxBytes+1))
	require.ErrorContains(t, o.try("A"), "limit of 256 MiB")
}

func TestStacksThatWriteAtOnceLoseNothing(t *testing.T) {
	first := newOwner(t, file.Spec{}, "f\n")
	want := []string{"f"}
	var stacks sync.WaitGroup
	for _, prefix := range []string{"A", "B", "C"} {
		var lines []string
		for i := range 10 {
			lines = append(lines, prefix+strconv.Itoa(i))
		}
		want = append(want, lines...)
		stacks.Go(func() {
			o := &owner{t: t, spec: first.spec}
			for i := range lines {
				assert.NoError(t, o.try(lines[:i+1]...))
			}
		})
	}
	stacks.Wait()
	require.ElementsMatch(t, want, strings.Fields(first.content()))
}

func TestIDsLeadBackToTheirSpec(t *testing.T) {
	for _, spec := range []file.Spec{
		{Path: "conf.d/a b+c%?.txt"}, {Path: "app.json", Format: "json"}, {Path: "a#b", Format: "json", Pointer: "/x&y=z", NameField: "n;+"},
	} {
		parsed, err := file.ParseID(strings.TrimPrefix(open(t, spec).Traits().ID, "file:"))
		require.NoError(t, err)
		require.Equal(t, spec, parsed)
	}
}

func FuzzLines(f *testing.F) {
	for _, seed := range []string{"f\r\ng\nh", "\r", "\n\r", "\ufeff\ufeff\n", "f\r\r\n"} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, content string, first bool) {
		o := newOwner(t, file.Spec{}, content)
		if o.first = first; strings.Contains(content, "ours") || strings.HasPrefix(content, "\xff\xfe") || strings.HasPrefix(content, "\xfe\xff") {
			return
		}
		require.Contains(t, o.up("ours"), "ours")
		if after := o.up(); !strings.HasSuffix(content, "\r") || after != content+"\n" { // half a CRLF is completed
			require.Equal(t, content, after)
		}
	})
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"routes":[ 1 ,{"name":"f"},[] ] }`, "{\n\"x\":[{\"routes\":1}],\r\n\"rout\\u0065s\":[\n0\n]}", `{}`, `[`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		o := newOwner(t, inRoutes, content)
		if o.try(`{"name":"only ours"}`) != nil {
			require.Equal(t, content, o.content())
			return
		}
		elements := func(text string) []json.RawMessage {
			var doc map[string]json.RawMessage
			var list []json.RawMessage
			_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &doc)
			_ = json.Unmarshal(doc["routes"], &list)
			return slices.Clip(list)
		}
		was, is := elements(content), elements(o.content())
		require.Len(t, is, len(was)+1)
		if len(was) > 0 {
			require.Equal(t, was, is[:len(was)])
			require.Equal(t, content, o.up())
		}
	})
}
