package restfake

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

type refusal struct {
	status int
	words  string
}

func refuse(status int, words string) *refusal { return &refusal{status, words} }

func invalid(words string) *refusal { return refuse(http.StatusBadRequest, words) }

// call is one write, on its own copy of the rows.
type call struct {
	*API
	w    http.ResponseWriter
	r    *http.Request
	rows []fake.Row
}

func (c *call) write() *refusal {
	routes := map[Way]map[string]func() *refusal{
		Replace:  {"PUT /rules": c.replace},
		IDs:      {"POST /rules": c.add, "PUT /rules/{at}": c.put, "DELETE /rules/{at}": c.remove, "PUT /order": c.reorder},
		Anchor:   {"POST /rules": c.add, "PATCH /rules/{at}": c.merge, "DELETE /rules/{at}": c.remove, "POST /rules/{at}/move": c.move},
		Index:    {"POST /rules": c.add, "PUT /rules/{at}": c.insert, "PATCH /rules/{at}": c.put, "DELETE /rules/{at}": c.remove},
		Priority: {"PUT /rules/{at}": c.upsert, "DELETE /rules/{at}": c.remove},
	}
	mux, err := http.NewServeMux(), refuse(http.StatusNotFound, "no such route")
	mux.HandleFunc("/", func(http.ResponseWriter, *http.Request) {})
	for pattern, serve := range routes[c.Way] {
		mux.HandleFunc(pattern, func(_ http.ResponseWriter, r *http.Request) { c.r = r; err = serve() })
	}
	mux.ServeHTTP(c.w, c.r)
	return err
}

func (c *call) decode(into any) *refusal {
	if c.r.Header.Get("Content-Type") != "application/json" {
		return refuse(http.StatusUnsupportedMediaType, "send JSON")
	}
	decoder := json.NewDecoder(c.r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return invalid(err.Error())
	}
	return nil
}

func check(v value.Object) *refusal {
	if name, _ := v["name"].(string); name == "" {
		return invalid("name is missing")
	}
	if v["created"] != nil || v["system"] != nil {
		return invalid("created and system are read-only")
	}
	return nil
}

// parseRule keeps every digit of a large number, as a real server would.
func parseRule(text json.RawMessage) (value.Object, *refusal) {
	v, err := value.DecodeObject(text)
	if err != nil {
		return nil, invalid(err.Error())
	}
	return v, check(v)
}

func (c *call) rule() (value.Object, *refusal) {
	var text json.RawMessage
	if err := c.decode(&text); err != nil {
		return nil, err
	}
	return parseRule(text)
}

// edited is what a rule holds after v was sent in its place.
func (c *call) edited(row fake.Row, v value.Object) fake.Row {
	if c.MergesEdits {
		all := maps.Clone(row.Value)
		maps.Copy(all, v)
		v = all
	}
	return c.stored(row, v)
}

// checkRoom refuses a list that is longer by so many rules, if that is too long.
func (c *call) checkRoom(more int) *refusal {
	from, to := c.loose()
	if c.MaxItems > 0 && to-from+more > c.MaxItems {
		return invalid("the list is full")
	}
	return nil
}

func (c *call) index(of string) int {
	return slices.IndexFunc(c.rows, func(r fake.Row) bool {
		return c.Way == Priority && r.Name == of || c.Way != Priority && r.ID == of
	})
}

// addressed is the row that the path names.
func (c *call) addressed() (int, *refusal) {
	at := c.index(c.r.PathValue("at"))
	if n, err := strconv.Atoi(c.r.PathValue("at")); c.Way == Index && err == nil {
		at = n
	}
	switch {
	case at < 0 || at >= len(c.rows):
		return 0, refuse(http.StatusNotFound, "no such rule")
	case c.rows[at].Fixed:
		return 0, invalid("that rule is fixed")
	}
	return at, nil
}

// loose is where the rows that are not fixed begin and end. A fixed row is on
// top where creates land first, and else at the end.
func (c *call) loose() (from, to int) {
	switch {
	case !slices.ContainsFunc(c.rows, func(r fake.Row) bool { return r.Fixed }):
		return 0, len(c.rows)
	case c.LandsFirst:
		return 1, len(c.rows)
	default:
		return 0, len(c.rows) - 1
	}
}

func (c *call) create(at int) *refusal {
	v, err := c.rule()
	if err := cmp.Or(err, c.checkRoom(1)); err != nil {
		return err
	}
	if v["id"] != nil {
		return invalid("id is read-only")
	}
	c.rows = slices.Insert(c.rows, at, c.NewRow(v, nil))
	fake.JSON(c.w, http.StatusCreated, value.Object{"data": c.shown(c.rows[at])})
	return nil
}

func (c *call) add() *refusal {
	from, to := c.loose()
	if c.LandsFirst {
		return c.create(from)
	}
	return c.create(to)
}

func (c *call) insert() *refusal {
	at, err := strconv.Atoi(c.r.PathValue("at"))
	if err != nil || at < 0 || at >= len(c.rows) {
		return invalid("index out of bounds")
	}
	return c.create(at)
}

func (c *call) put() *refusal {
	at, err := c.addressed()
	v, invalidRule := c.rule()
	if err := cmp.Or(err, invalidRule); err != nil {
		return err
	}
	delete(v, "id")
	c.rows[at] = c.edited(c.rows[at], v)
	return nil
}

func (c *call) merge() *refusal {
	var changes value.Object
	at, err := c.addressed()
	if err := cmp.Or(err, c.decode(&changes)); err != nil {
		return err
	}
	v := mergePatch(c.rows[at].Value, changes)
	c.rows[at] = c.stored(c.rows[at], v)
	return check(v)
}

// mergePatch is RFC 7396.
func mergePatch(v, changes value.Object) value.Object {
	out := maps.Collect(maps.All(v))
	for name, change := range changes {
		switch change := change.(type) {
		case nil:
			delete(out, name)
		case value.Object:
			inner, _ := out[name].(value.Object)
			out[name] = mergePatch(inner, change)
		default:
			out[name] = change
		}
	}
	return out
}

func (c *call) remove() *refusal {
	at, err := c.addressed()
	if err == nil {
		c.rows = slices.Delete(c.rows, at, at+1)
		c.w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (c *call) move() *refusal {
	at, err := c.addressed()
	if err != nil {
		return err
	}
	row, query := c.rows[at], c.r.URL.Query()
	c.rows = slices.Delete(c.rows, at, at+1)
	to := c.index(query.Get("before") + query.Get("after"))
	if query.Has("before") == query.Has("after") || to < 0 || c.rows[to].Fixed {
		return invalid("give before or after, with the id of another rule that is not fixed")
	}
	if query.Has("after") {
		to++
	}
	c.rows = slices.Insert(c.rows, to, row)
	return nil
}

func (c *call) reorder() *refusal {
	var body struct{ IDs []int }
	if err := c.decode(&body); err != nil {
		return err
	}
	from, to := c.loose()
	var rows []fake.Row
	for i, id := range body.IDs {
		if at := c.index(strconv.Itoa(id)); at >= from && at < to && !slices.Contains(body.IDs[:i], id) {
			rows = append(rows, c.rows[at])
		}
	}
	if len(rows) != to-from || len(rows) != len(body.IDs) {
		return invalid("give the id of each rule that is not fixed, once")
	}
	c.rows = slices.Replace(c.rows, from, to, rows...)
	return nil
}

func (c *call) replace() *refusal {
	var body struct {
		Data  []json.RawMessage
		Meta  value.Object
		Owner string
	}
	if err := c.decode(&body); err != nil {
		return err
	}
	if body.Data == nil || body.Owner != "ops" {
		return invalid("send the whole document")
	}
	var rows []fake.Row
	for _, text := range body.Data {
		v, err := parseRule(text)
		if err != nil {
			return err
		}
		rows = append(rows, c.stored(fake.Row{}, v))
	}
	from, to := c.loose()
	c.rows = slices.Replace(c.rows, from, to, rows...)
	return c.checkRoom(0)
}

func (c *call) upsert() *refusal {
	v, err := c.rule()
	if err != nil {
		return err
	}
	row, n := c.NewRow(v, nil), priority(v)
	if row.Name != c.r.PathValue("at") || n < MinPriority || n > MaxPriority {
		return invalid("the name must be that of the path, and the priority within its range")
	}
	if at := c.index(row.Name); at >= 0 {
		row, c.rows = c.edited(c.rows[at], v), slices.Delete(slices.Clone(c.rows), at, at+1)
	}
	if err := c.checkRoom(1); err != nil {
		return err
	}
	at, taken := slices.BinarySearchFunc(c.rows, n, func(r fake.Row, n float64) int {
		switch held := priority(r.Value); {
		case held == 0: // a rule without a priority is tried last
			return 1
		case c.HighestFirst:
			return cmp.Compare(n, held)
		default:
			return cmp.Compare(held, n)
		}
	})
	if taken {
		return invalid("another rule has that priority")
	}
	c.rows = slices.Insert(c.rows, at, row)
	fake.JSON(c.w, http.StatusOK, c.shown(row))
	return nil
}
