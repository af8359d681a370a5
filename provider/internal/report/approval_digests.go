package report

import (
	"bytes"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Digests hold an update to what a JSON plan may not show. Each covers all texts of its
// kind at once, so that their cost does not grow with the list, and no text can be guessed by itself.
type Digests struct {
	Salt []byte `json:"salt"`
	// Declared covers the declared items. It is the same however much of the plan has been done.
	Declared []byte `json:"declared,omitempty"`
	// Purged covers the foreign items that are deleted, and that go by their place.
	Purged []byte `json:"purged,omitempty"`
}

// digestRounds is what OWASP asks of PBKDF2 with SHA-256 for passwords, which these texts may be.
const digestRounds = 600_000

func digest(salt []byte, kind string, content any) ([]byte, error) {
	text, err := json.Marshal([]any{kind, content})
	if err != nil {
		return nil, err
	}
	return pbkdf2.Key(sha256.New, string(text), salt, digestRounds, sha256.Size)
}

// Digests returns those that the plan's document needs, or nil if it hides nothing or approves nothing.
func (r Report) Digests(d Document) (*Digests, error) {
	purged, hides := r.purgedByPlace(), d.masksNewValues() || r.hidesChangedKeys()
	if d.Provisional || !hides && len(purged) == 0 {
		return nil, nil
	}
	const saltSize = 16
	digests := &Digests{Salt: make([]byte, saltSize)}
	_, err := rand.Read(digests.Salt)
	if err == nil && hides {
		digests.Declared, err = digest(digests.Salt, "declared", r.declaredItems())
	}
	if err == nil && len(purged) > 0 {
		digests.Purged, err = digest(digests.Salt, "purged", purged)
	}
	return digests, err
}

// Vouched is what the digests of an approved plan were found to cover. One serves all plans
// of an update, since a later plan has only some of the deletes left, which no digest covers.
type Vouched struct {
	declared bool
	purged   []string
}

// BeyondDigests is Document.Beyond for what the documents do not show. d is the plan's own document.
func (r Report) BeyondDigests(d, approved Document, vouched *Vouched) (news []string) {
	var digests Digests
	if approved.Digests != nil {
		digests = *approved.Digests
	}
	covers := func(want []byte, kind string, content any) bool {
		got, err := digest(digests.Salt, kind, content)
		return err == nil && bytes.Equal(got, want)
	}
	switch {
	case vouched.declared:
	case digests.Declared != nil:
		vouched.declared = covers(digests.Declared, "declared", r.declaredItems())
		if !vouched.declared {
			news = append(news, "the declared items differ from those that were approved; the file masks values, and so cannot tell where")
		}
	case d.masksNewValues() || approved.masksNewValues():
		news = append(news, "masked values are written, and the file has no digest to compare them with")
	}
	purged := r.purgedByPlace()
	if isAmong(purged, vouched.purged) {
		return news
	}
	if covers(digests.Purged, "purged", purged) {
		vouched.purged = purged
		return news
	}
	news = append(news, "the foreign items to delete are not the very ones that were approved; the file gives only places, and so cannot tell which differ:")
	for _, item := range r.itemsPurgedByPlace() {
		news = append(news, "  delete "+r.Label(item))
	}
	return news
}

// isAmong reports whether each of some texts has its own equal in all. Both are sorted.
func isAmong(some, all []string) bool {
	for _, text := range some {
		at, found := slices.BinarySearch(all, text)
		if !found {
			return false
		}
		all = all[at+1:]
	}
	return true
}

func (d Document) masksNewValues() bool {
	for _, c := range d.Changes {
		for _, fields := range []map[string]FieldChange{c.Fields, c.Remade} {
			for _, f := range fields {
				if isMark(f.New) {
					return true
				}
			}
		}
	}
	return false
}

// hidesChangedKeys reports whether a change is to a declared or owned item that goes by a
// place, so that only the declared items tell which one it is.
func (r Report) hidesChangedKeys() bool {
	p := r.plan
	return slices.ContainsFunc(p.Changes, func(c engine.Change) bool {
		if declared := max(p.Items[c.Item].Declared, p.Items[c.Item].Taker); declared != index.None {
			return p.Program.HidesKey(declared)
		}
		return r.isOwned(c.Item) && r.Key(c.Item).IsPlace
	})
}

func (r Report) declaredItems() (items []any) {
	for _, item := range r.plan.Program.Items {
		items = append(items, []any{item.Key, item.Value, item.Ref})
	}
	return items
}

func (r Report) itemsPurgedByPlace() (items []index.Item) {
	for _, f := range r.plan.Findings {
		if f.Kind == engine.Purges && r.Key(f.Item).IsPlace {
			items = append(items, f.Item)
		}
	}
	return items
}

// purgedByPlace returns, sorted, what those items would be called if that could be shown.
// The rest of a value may hold counters, which change by themselves.
func (r Report) purgedByPlace() (names []string) {
	for _, i := range r.itemsPurgedByPlace() {
		item := &r.plan.Live[i]
		name := item.Name
		if name+item.ID == "" {
			name = value.Canonical(item.Value)
		}
		names = append(names, value.Canonical([]any{item.Partition, item.ID, name}))
	}
	slices.Sort(names)
	return names
}
