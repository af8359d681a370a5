package fortios

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// device is what a read found out about the device, beside the rows.
type device struct {
	version string // of the firmware, as in "v7.4.4"
	// defaults has the table's fields as this firmware has them. It is empty if the
	// device does not tell.
	defaults value.Object
	// objects has the tables of objects that were read, by their paths.
	objects map[string]*objectTable
}

func (*device) IsMemo() {}

// deviceOf returns the memo of a snapshot, or an empty one if it has none.
func deviceOf(s *target.Snapshot) device {
	if s == nil {
		return device{}
	}
	if d, ok := s.Memo.(*device); ok {
		return *d
	}
	return device{}
}

// readDefaults asks which fields the table has. If the device refuses, its rows
// still show them, and every field that this package does not know counts as set.
func (l *list) readDefaults(ctx context.Context) (value.Object, error) {
	r, err := l.call(ctx, http.MethodGet, l.path, url.Values{"action": {"default"}}, nil)
	if refused, ok := errors.AsType[httpapi.Refusal](err); ok && refused.Status != http.StatusUnauthorized {
		return value.Object{}, nil
	}
	// The fields are decoded one by one, since a field whose default is null exists too.
	var raw map[string]json.RawMessage
	if err == nil {
		err = json.Unmarshal(r.Results, &raw)
	}
	if err != nil {
		return nil, fmt.Errorf("the table's defaults: %w", err)
	}
	defaults := make(value.Object, len(raw))
	for name, text := range raw {
		v, _ := value.Decode(text) // one that is nested too deeply has no known default
		defaults[name], _ = l.fields[name].canonical(v)
	}
	return defaults, nil
}

// unrecognized returns the fields of a value that this package does not know and
// that are off the device's defaults, sorted.
func (t *table) unrecognized(v, defaults value.Object) (names []string) {
	for name, held := range v {
		_, known := t.fields[name]
		if !known && !atDefault(held, defaults[name]) && name != t.key && !bookkeeping(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func atDefault(held, preset any) bool {
	return value.Equal(held, preset) || blank(preset) && zero(held)
}

// zero reports whether v is one of the ways in which a row says that a field is not
// set. The defaults have "" for some fields that rows show as "0" or "0x00".
func zero(v any) bool {
	return blank(v) || v == off || strings.Trim(strings.TrimPrefix(value.Text(v), "0x"), "0.:/- ") == ""
}

// unlisted are fields that a table may have though its defaults lack them.
var unlisted = []string{"label", "global-label"}

// objections refuses the declared fields that the device cannot store. It would
// answer 200 and drop them, which can leave a policy far wider than was meant.
func (t *table) objections(declared []value.Object, fieldNames map[string]bool, version string) (found []target.Objection) {
	for i, v := range declared {
		var faults diag.List
		for _, name := range value.Keys(v) {
			f := t.fields[name]
			members, _ := v[name].([]any)
			lacked := len(fieldNames) > 0 && !fieldNames[name] && !slices.Contains(unlisted, name)
			switch {
			case lacked && !blank(v[name]) && !value.Equal(v[name], f.preset):
				faults.Field(name, "%s has no such field in FortiOS %s, and would drop it; %s", t.path, version, wayOut(name, fieldNames))
			case f.singleIn(version) && len(members) > 1:
				faults.Field(name, "it holds only one before FortiOS %s, and the device has %s; give each a row of its own", f.listSince, version)
			}
		}
		for _, fault := range faults {
			found = append(found, target.Objection{Declared: i, Severity: target.Refuse, Err: fault})
		}
	}
	return found
}

// wayOut suggests the field that a misspelt one is nearest to, if any is near.
func wayOut(misspelt string, fieldNames map[string]bool) string {
	advice, least := "leave it out", 3
	for _, name := range slices.Sorted(maps.Keys(fieldNames)) {
		if distance := levenshtein.ComputeDistance(letters(misspelt), letters(name)); distance < least {
			advice, least = "write "+name+", or leave it out", distance
		}
	}
	return advice
}
