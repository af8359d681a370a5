package onelogin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// stored is what the server owns of a mapping.
type stored struct {
	ID       int64
	Position int64 // 0 while it is disabled
}

// listed is one mapping of a listing.
type listed struct {
	stored
	item target.Item
}

// List returns the enabled mappings in order, then the disabled ones.
func (m *mappings) List(ctx context.Context, _ target.Query) (target.Snapshot, error) {
	if m.configErr != nil {
		return target.Snapshot{}, m.configErr
	}
	var items []target.Item
	seen := map[int64]bool{}
	for _, query := range []url.Values{{}, {"enabled": {"false"}}} {
		found, err := m.allPages(ctx, query)
		if err != nil {
			return target.Snapshot{}, err
		}
		// The order of a listing is not documented.
		slices.SortFunc(found, func(a, b listed) int { return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(a.ID, b.ID)) })
		for _, mapping := range found {
			if seen[mapping.ID] {
				return target.Snapshot{}, fmt.Errorf("mapping %d is listed twice: %w", mapping.ID, target.ErrStale)
			}
			items, seen[mapping.ID] = append(items, mapping.item), true
		}
	}
	return target.Snapshot{Items: items}, nil
}

// allPages reads one listing. The API reference shows it as a single page, but the
// vendor's SDK follows the After-Cursor header on every listing, and so does this.
func (m *mappings) allPages(ctx context.Context, query url.Values) ([]listed, error) {
	var all []listed
	var totals []string // as each page gives it, or "" where it does not
	for range value.MaxPages {
		reply, err := m.call(ctx, http.MethodGet, strings.TrimSuffix("?"+query.Encode(), "?"), nil)
		if err != nil {
			return nil, err
		}
		if !reply.OK() {
			return nil, m.refusal(reply)
		}
		page, err := parseList(reply.Body)
		if err != nil {
			return nil, fmt.Errorf("the reply is not a list of mappings: %w", err)
		}
		all, totals = append(all, page...), append(totals, reply.Header.Get("Total-Count"))
		if cursor := reply.Header.Get("After-Cursor"); cursor != "" && len(page) > 0 {
			query.Set("cursor", cursor)
			continue
		}
		if len(totals) > 1 && slices.ContainsFunc(totals, func(total string) bool { return total != "" && total != strconv.Itoa(len(all)) }) {
			return nil, fmt.Errorf("the pages of the listing do not add up: %w", target.ErrStale)
		}
		return all, nil
	}
	return nil, value.ErrTooManyPages
}

func parseList(body []byte) ([]listed, error) {
	var raws []json.RawMessage
	err := json.Unmarshal(body, &raws)
	if err != nil || raws == nil {
		return nil, cmp.Or(err, errors.New("it is null"))
	}
	page := make([]listed, len(raws))
	for i, raw := range raws {
		var s stored
		v, err := value.DecodeObject(raw)
		err = cmp.Or(err, json.Unmarshal(raw, &s))
		if err != nil {
			return nil, err
		}
		if s.ID == 0 || v["enabled"] == nil {
			return nil, fmt.Errorf("element %d lacks id or enabled", i+1)
		}
		// The faults are id, position and whatever else no program could declare.
		v, _ = normalize(v)
		id := strconv.FormatInt(s.ID, 10)
		page[i] = listed{s, target.Item{ID: id, UID: id, Name: value.Text(v["name"]), Value: withDefaults(v)}}
	}
	return page, nil
}
