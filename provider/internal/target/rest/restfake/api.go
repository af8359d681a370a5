// Package restfake is a made-up JSON API of rules at /rules, which can set order
// in each of the ways that target.rest knows, and page in each of its styles.
package restfake

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Way is how order is set, and so which writes there are.
type Way int

// The ways.
const (
	// Replace has PUT /rules, of the document that GET gave. Rules have no ids.
	Replace Way = iota
	// IDs has POST /rules, PUT and DELETE /rules/ID, and PUT /order.
	IDs
	// Anchor has POST /rules, PATCH and DELETE /rules/ID, and POST /rules/ID/move?before=ID or ?after=ID.
	Anchor
	// Index has no ids: PUT /rules/N inserts, PATCH replaces, DELETE deletes, and POST /rules appends.
	Index
	// Priority has PUT and DELETE /rules/NAME. It lists by name, and orders by properties.priority.
	Priority
)

// Token is the bearer token that the API wants.
const Token = "rest-t0ken-of-the-fake" //nolint:gosec // it opens nothing real

// The priorities that the API takes.
const (
	MinPriority = 100
	MaxPriority = 1_000_000
)

// API is a fake.Vendor.
type API struct {
	Way        Way
	Paging     string // a style of target.rest, or "" for one page
	PageSize   int
	ETag       bool // writes need the list's ETag
	LandsFirst bool
	LowerCase  bool // names are stored in lower case
	MaxItems   int  // the most rules that are not fixed; 0 for any number
	// MergesEdits makes an edit keep the top-level fields that it does not mention.
	MergesEdits bool
	// WriteOnly is a top-level field that is stored but never shown.
	WriteOnly string
	// HighestFirst makes Priority try the highest number first. It has no fixed rows.
	HighestFirst bool

	lastID int
}

// Fixed is a row of the system. The API refuses to have it written.
func Fixed() fake.Row {
	return fake.Row{ID: "0", Name: "sys", Fixed: true, Value: value.Object{"name": "sys", "system": true, "properties": value.Object{"priority": 2e6}}}
}

// Classify implements fake.Vendor.
func (a *API) Classify(r *http.Request) fake.Call {
	switch {
	case r.Method != http.MethodGet:
		return fake.Write
	case r.URL.Query().Has("from"):
		return fake.Other
	default:
		return fake.Listing
	}
}

// Refuse implements fake.Vendor.
func (a *API) Refuse(w http.ResponseWriter, _ *http.Request, words string) {
	fake.JSON(w, http.StatusUnprocessableEntity, value.Object{"error": words})
}

// NewRow implements fake.Vendor. Ids are too large for a float64 to tell apart.
func (a *API) NewRow(v value.Object, _ []fake.Row) fake.Row {
	a.lastID++
	return a.stored(fake.Row{ID: strconv.Itoa(1<<60 + a.lastID)}, v)
}

func (a *API) stored(row fake.Row, v value.Object) fake.Row {
	row.Value = value.Object{"enabled": true, "note": ""}
	maps.Copy(row.Value, v)
	row.Name, _ = v["name"].(string)
	if a.LowerCase {
		row.Name = strings.ToLower(row.Name)
		row.Value["name"] = row.Name
	}
	return row
}

// Arrange implements fake.Arranger.
func (a *API) Arrange(rows []fake.Row) []fake.Row {
	for i, row := range rows {
		if a.Way == Priority && !row.Fixed {
			properties, _ := row.Value["properties"].(value.Object)
			properties = maps.Collect(maps.All(properties))
			properties["priority"] = float64(MinPriority * (i + 2))
			if a.HighestFirst {
				properties["priority"] = float64(MaxPriority - MinPriority*(i+1))
			}
			rows[i].Value = maps.Clone(row.Value)
			rows[i].Value["properties"] = properties
		}
	}
	return rows
}

func priority(v value.Object) float64 {
	properties, _ := v["properties"].(value.Object)
	n, _ := properties["priority"].(float64)
	return n
}

func etag(rows []fake.Row) string { return fmt.Sprintf(`"%x"`, sha256.Sum256(fmt.Append(nil, rows))) }

// Serve implements fake.Vendor.
func (a *API) Serve(w http.ResponseWriter, r *http.Request, rows []fake.Row) []fake.Row {
	var err *refusal
	switch {
	case r.Header.Get("Authorization") != "Bearer "+Token:
		err = refuse(http.StatusUnauthorized, "no valid token")
	case r.Method == http.MethodGet && r.URL.Path == "/rules":
		err = a.list(w, r, rows)
	case a.ETag && r.Header.Get("If-Match") == "":
		err = refuse(http.StatusPreconditionRequired, "If-Match is missing")
	case a.ETag && r.Header.Get("If-Match") != etag(rows):
		err = refuse(http.StatusPreconditionFailed, "the rules have changed")
	default:
		c := &call{API: a, w: w, r: r, rows: slices.Clone(rows)}
		err = c.write()
		if err == nil {
			return c.rows
		}
	}
	if err != nil {
		fake.JSON(w, err.status, value.Object{"error": err.words})
	}
	return rows
}

func (a *API) shown(row fake.Row) value.Object {
	out := maps.Clone(row.Value)
	delete(out, a.WriteOnly)
	out["created"] = "2024-05-01"
	if a.Way == IDs || a.Way == Anchor {
		out["id"], _ = strconv.Atoi(row.ID)
	}
	return out
}

// list takes the page, offset or cursor in the parameter "from".
func (a *API) list(w http.ResponseWriter, r *http.Request, rows []fake.Row) *refusal {
	if a.ETag {
		w.Header().Set("ETag", etag(rows))
	}
	if a.Way == Priority {
		rows = slices.SortedFunc(slices.Values(rows), func(a, b fake.Row) int { return strings.Compare(a.Name, b.Name) })
	}
	start, size := 0, len(rows)
	if a.Paging != "" {
		size = a.PageSize
	}
	const cursorMark = "a+b&c=,/"
	if from := r.URL.Query().Get("from"); from != "" {
		from, marked := strings.CutPrefix(from, cursorMark)
		n, err := strconv.Atoi(from)
		start = n
		if a.Paging == "page" {
			start = (n - 1) * size
		}
		if counted := a.Paging == "page" || a.Paging == "offset"; err != nil || start < 0 || marked == counted {
			return refuse(http.StatusBadRequest, "bad value of from")
		}
	}
	data, meta := []any{}, value.Object{"total": len(rows)}
	for _, row := range rows[min(start, len(rows)):min(start+size, len(rows))] {
		data = append(data, a.shown(row))
	}
	if cursor := cursorMark + strconv.Itoa(start+size); start+size < len(rows) {
		next := "/rules?fields=name,id&from=" + url.QueryEscape(cursor)
		switch a.Paging {
		case "link":
			w.Header().Add("Link", fmt.Sprintf(`</rules>; rel="first", <https://%s%s>; title="on, and on"; rel="next"`, r.Host, next))
		case "nextUrl":
			meta["next"] = next
		case "cursor":
			meta["next"] = cursor
		}
	}
	fake.JSON(w, http.StatusOK, value.Object{"data": data, "meta": meta, "owner": "ops"})
	return nil
}
