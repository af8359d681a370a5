// Package fortiosfake is a FortiGate's REST API, for tests. It takes only what the
// API documents, and has the device's ways: defaults in every row, ids that come
// back, fields dropped without a word, and a lockout after three bad tokens.
package fortiosfake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Token is the one that the device accepts.
const Token = "9fzq4Hn7kw0x3bG8pcQ1rN6ty5mJd2" //nolint:gosec // it opens nothing but this fake

const prefix = "/api/v2/cmdb/"

// Options describe a device. The zero value is a current one with the VDOMs root and dmz.
type Options struct {
	VDOM, Table string // where Add puts rows; root and firewall/policy if empty
	Version     string
	Room        int          // rows of a table; no limit if zero
	Extra       value.Object // fields of a later firmware, with their defaults
	VIPs        []string
	VIPGroups   []string
	// Objects are the device's addresses, services, zones and the like. Without any it
	// takes every name, and so refuses to list those tables.
	Objects    []Object
	PolicyOnly bool // the token's profile may read no objects
}

// Device is a running fake. A row's Table is like "root/firewall/policy".
type Device struct {
	*fake.Server
	Options

	made, badTokens int

	mu                 sync.Mutex
	calls, objectReads map[string]int
}

// Start runs a device over TLS until the test ends.
func Start(t testing.TB, o Options) *Device {
	o.VDOM, o.Table, o.Version = cmp.Or(o.VDOM, "root"), cmp.Or(o.Table, "firewall/policy"), cmp.Or(o.Version, "v7.4.4")
	d := &Device{Options: o, calls: map[string]int{}, objectReads: map[string]int{}}
	d.Server = fake.Start(t, d)
	return d
}

// Calls counts the requests served since it was last called, by kind: list, read,
// default, create, edit, move, delete, objects and denied.
func (d *Device) Calls() map[string]int {
	d.mu.Lock()
	defer d.mu.Unlock()
	calls := maps.Clone(d.calls)
	clear(d.calls)
	return calls
}

func (d *Device) count(kind string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.calls[kind]++
}

// NewRow takes member lists as plain names too, and panics on a value that the device refuses.
func (d *Device) NewRow(v value.Object, rows []fake.Row) fake.Row {
	p, _ := d.place(d.VDOM, d.Table)
	r, failed := d.make(p, p.spelledOut(v), rows)
	if failed != nil {
		panic(fmt.Sprintf("fortiosfake: %v is refused: %v", v, *failed))
	}
	return r
}

// Edit sets fields of the row with this name from outside.
func (d *Device) Edit(name string, v value.Object) {
	d.Change(func(rows []fake.Row) []fake.Row {
		p, _ := d.place(d.VDOM, d.Table)
		at := slices.IndexFunc(rows, func(r fake.Row) bool { return r.Table == p.name && r.Name == name })
		var failed *failure
		rows[at], failed = p.merge(rows[at], p.spelledOut(v), rows)
		if failed != nil {
			panic(fmt.Sprintf("fortiosfake: %v is refused: %v", v, *failed))
		}
		return rows
	})
}

func (p place) spelledOut(v value.Object) value.Object {
	out := maps.Clone(v)
	for field, given := range v {
		if list, ok := given.([]any); ok {
			list = slices.Clone(list)
			for i, m := range list {
				if _, isObject := m.(value.Object); !isObject {
					list[i] = value.Object{p.memberKey(field): m}
				}
			}
			out[field] = list
		}
	}
	return out
}

// Classify implements fake.Vendor.
func (d *Device) Classify(r *http.Request) fake.Call {
	_, wholeTable := schemas[strings.TrimPrefix(r.URL.Path, prefix)]
	switch {
	case r.Method != http.MethodGet:
		return fake.Write
	case wholeTable && !r.URL.Query().Has("action"):
		return fake.Listing
	default:
		return fake.Other
	}
}

// Refuse implements fake.Vendor.
func (d *Device) Refuse(w http.ResponseWriter, r *http.Request, words string) {
	d.exchange(w, r).fail(&failure{-651, words})
}

// exchange is one request and its reply.
type exchange struct {
	w                http.ResponseWriter
	r                *http.Request
	query            url.Values
	vdom, table, key string
	envelope         value.Object
}

func (d *Device) exchange(w http.ResponseWriter, r *http.Request) *exchange {
	parts := append(strings.SplitN(strings.TrimPrefix(r.URL.Path, prefix), "/", 3), "", "")
	x := &exchange{w: w, r: r, query: r.URL.Query(), table: parts[0] + "/" + parts[1], key: parts[2]}
	x.vdom = cmp.Or(x.query.Get("vdom"), "root")
	x.envelope = value.Object{
		"http_method": r.Method, "vdom": x.vdom, "path": parts[0], "name": parts[1],
		"serial": "FGVM010000000001", "version": d.Version, "build": 2662,
	}
	return x
}

func (x *exchange) reply(status int, fields value.Object) {
	word := "error"
	if status == http.StatusOK {
		word = "success"
	}
	fake.JSON(x.w, status, row(x.envelope, fields, value.Object{"status": word, "http_status": status}))
}

func (x *exchange) fail(f *failure) {
	fields := value.Object{"error": f.code}
	if f.words != "" {
		fields["cli_error"] = f.words
	}
	x.reply(http.StatusInternalServerError, fields)
}

func (x *exchange) list(results []value.Object) {
	x.reply(http.StatusOK, value.Object{
		"results": results, "size": len(results), "matched_count": len(results), "limit_reached": false, "next_idx": len(results) - 1,
	})
}

// Serve implements fake.Vendor.
func (d *Device) Serve(w http.ResponseWriter, r *http.Request, rows []fake.Row) []fake.Row {
	if !d.admit(w, r) {
		return rows
	}
	x := d.exchange(w, r)
	p, known := d.place(x.vdom, x.table)
	switch {
	case x.vdom != "root" && x.vdom != "dmz":
		x.reply(http.StatusForbidden, nil)
	case objectDefaults[x.table] != nil && r.Method == http.MethodGet:
		d.serveObjects(x)
	case !known || !strings.HasPrefix(r.URL.Path, prefix), x.key != "" && p.find(rows, x.key) < 0:
		x.reply(http.StatusNotFound, nil)
	case r.Method == http.MethodGet:
		d.get(x, p, rows)
	default:
		return d.write(x, p, rows)
	}
	return rows
}

func (d *Device) admit(w http.ResponseWriter, r *http.Request) bool {
	status := http.StatusTooManyRequests
	if d.badTokens < 3 {
		if r.Header.Get("Authorization") == "Bearer "+Token && !r.URL.Query().Has("access_token") {
			return true
		}
		d.badTokens++
		status = http.StatusUnauthorized
	}
	d.count("denied")
	w.Header().Set("Content-Type", "text/html")
	w.WriteHeader(status)
	fmt.Fprintf(w, "<!DOCTYPE html><html><head><title>%d %s</title></head></html>", status, http.StatusText(status))
	return false
}

func (d *Device) get(x *exchange, p place, rows []fake.Row) {
	switch {
	case x.query.Get("action") == "default":
		d.count("default")
		defaults := maps.Clone(p.defaults)
		// As on the device, some defaults are not what rows read back as.
		for name := range each("", "tos tos-mask session-ttl diffservcode-forward diffservcode-rev") {
			if defaults[name] != nil {
				defaults[name] = ""
			}
		}
		delete(defaults, "global-label")
		x.reply(http.StatusOK, value.Object{"results": defaults})
	case len(x.query) > 1:
		x.reply(http.StatusBadRequest, nil)
	case x.key != "":
		d.count("read")
		x.list([]value.Object{rows[p.find(rows, x.key)].Value})
	default:
		d.count("list")
		results := []value.Object{}
		for _, r := range rows {
			if r.Table == p.name {
				results = append(results, r.Value)
			}
		}
		x.list(results)
	}
}

func (d *Device) write(x *exchange, p place, rows []fake.Row) []fake.Row {
	var body value.Object
	data, _ := io.ReadAll(x.r.Body)
	if len(data) > 0 && (json.Unmarshal(data, &body) != nil || x.r.Header.Get("Content-Type") != "application/json") {
		x.reply(http.StatusBadRequest, nil)
		return rows
	}
	var changed fake.Row
	var failed *failure
	switch at, method := p.find(rows, x.key), x.r.Method; {
	case method == http.MethodPost && x.key == "":
		d.count("create")
		changed, failed = d.make(p, body, rows)
		if failed == nil {
			rows, x.envelope["mkey"] = append(rows, changed), changed.Value[p.key]
		}
	case method == http.MethodPut && at >= 0 && x.query.Get("action") == "move":
		d.count("move")
		rows, failed = p.move(rows, at, x.query)
	case method == http.MethodPut && at >= 0:
		d.count("edit")
		changed, failed = p.merge(rows[at], body, rows)
		if failed == nil {
			rows[at] = changed
		}
	case method == http.MethodDelete:
		d.count("delete")
		rows = slices.DeleteFunc(rows, func(r fake.Row) bool { return r.Table == p.name && (x.key == "" || r.ID == x.key) })
	default:
		x.reply(http.StatusMethodNotAllowed, nil)
		return rows
	}
	if x.key != "" {
		x.envelope["mkey"] = x.key
	}
	if failed != nil {
		x.fail(failed)
	} else {
		x.reply(http.StatusOK, nil)
	}
	return rows
}

func (p place) move(rows []fake.Row, from int, query url.Values) ([]fake.Row, *failure) {
	anchor := p.find(rows, query.Get("before")+query.Get("after"))
	if anchor < 0 || anchor == from || query.Has("before") == query.Has("after") {
		return rows, &failure{code: -3}
	}
	if query.Has("after") {
		anchor++
	}
	if anchor > from {
		anchor--
	}
	return fake.Moved(rows, from, anchor), nil
}
