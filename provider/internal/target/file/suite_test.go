package file_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/file"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

func TestSuiteFileLines(t *testing.T) {
	targettest.Run(t, targettest.Harness{
		Start: start(file.Spec{}),
		Value: func(name string, _ int) value.Object { return value.Object{"line": name} },
	})
}

func TestSuiteFileJSON(t *testing.T) {
	targettest.Run(t, targettest.Harness{
		Start: start(file.Spec{Format: "json", Pointer: "/routes", NameField: "name"}),
		Value: func(name string, rev int) value.Object { return value.Object{"name": name, "port": float64(80 + rev)} },
		Rev:   func(row fake.Row) int { return int(row.Value["port"].(float64)) - 80 },
	})
}

func start(spec file.Spec) func(t testing.TB) (targettest.Backend, func() target.Target) {
	return func(t testing.TB) (targettest.Backend, func() target.Target) {
		d := &disk{t: t, spec: spec}
		d.spec.Path = filepath.Join(t.TempDir(), "list")
		d.store(nil)
		return targettest.Local(d, func() target.Target { return open(t, d.spec) })
	}
}

func open(t testing.TB, spec file.Spec) target.Target {
	f, faults := file.New(spec, nil)
	require.Empty(t, faults)
	return f
}

// disk is a real file, read and written without the code under test.
type disk struct {
	t    testing.TB
	spec file.Spec
}

type routes struct {
	Routes []value.Object `json:"routes"`
}

func (d *disk) row(v value.Object) fake.Row {
	return fake.Row{Name: value.Text(v["line"]) + value.Text(v["name"]), Value: v}
}

func (d *disk) Rows() (rows []fake.Row) {
	data, err := os.ReadFile(d.spec.Path)
	require.NoError(d.t, err)
	var doc routes
	if d.spec.Format == "json" {
		require.NoError(d.t, json.Unmarshal(data, &doc))
	} else {
		for line := range strings.FieldsSeq(string(data)) {
			doc.Routes = append(doc.Routes, value.Object{"line": line})
		}
	}
	for _, v := range doc.Routes {
		rows = append(rows, d.row(v))
	}
	return rows
}

func (d *disk) store(rows []fake.Row) {
	doc, data := routes{Routes: []value.Object{}}, []byte{}
	for _, row := range rows {
		doc.Routes, data = append(doc.Routes, row.Value), append(data, row.Name+"\n"...)
	}
	if d.spec.Format == "json" {
		data, _ = json.MarshalIndent(doc, "", "\t")
	}
	require.NoError(d.t, os.WriteFile(d.spec.Path, data, 0o600))
}

func (d *disk) Change(edit func([]fake.Row) []fake.Row) { d.store(edit(d.Rows())) }

func (d *disk) Add(values ...value.Object) {
	for _, v := range values {
		d.store(append(d.Rows(), d.row(v)))
	}
}
