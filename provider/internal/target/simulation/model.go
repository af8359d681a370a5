package simulation

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// model is the judge of a life. It counts the items that were made by hand, since a list
// without ids gives no other way to follow one. Those must all stay, and nothing else may
// be left after a destroy, with these exceptions, each of which the manual states:
//
//   - A program that declares an equal item, or a namesake with adopt, takes it over.
//   - An equal item that appears where ours has gone, before any run has seen the two side
//     by side, cannot be told from ours. Without ids, neither can a namesake.
//   - An equal item is taken for the twin of a create that was sent twice, until the next update.
//   - What a killed run made, or a warning has named, may be left.
type model struct {
	traits target.Traits

	foreign  map[word]int    // the items that must stay
	seen     map[word]int    // how many of those their names' owner has seen
	handMade map[string]bool // by id
	// bystanders are the foreign items that no program has ever named, in their order before the current call.
	bystanders []word
	named      map[string]bool

	owner map[string]string // for each name, the resource that last applied it
	// sent has what a record may hold, and unsure the names whose record may not tell their item.
	sent   map[word]bool
	unsure map[string]bool
	// resent counts, for each name, the successful updates after which a create that a fault
	// may have doubled is forgotten.
	resent map[string]int
	// mayStay has the names of which more than the foreign items may be left.
	mayStay map[string]bool
	// adopting has the names that the current update may take over.
	adopting []string
	purging  bool
}

func newModel(traits target.Traits) *model {
	return &model{
		traits: traits, foreign: map[word]int{}, seen: map[word]int{}, handMade: map[string]bool{}, named: map[string]bool{},
		owner: map[string]string{}, sent: map[word]bool{}, unsure: map[string]bool{}, resent: map[string]int{}, mayStay: map[string]bool{},
	}
}

func count(list []word, w word) (n int) {
	for _, other := range list {
		if other == w {
			n++
		}
	}
	return n
}

func countName(list []word, name string) int {
	return count(list, word{name, 0}) + count(list, word{name, 1})
}

func (m *model) foreignNamed(name string) int {
	return m.foreign[word{name, 0}] + m.foreign[word{name, 1}]
}

// holds reports whether a list has the declared items, in their order if it has one.
func holds(list []word, items []item, ordered bool) bool {
	for _, i := range items {
		at := slices.Index(list, i.word)
		if at < 0 {
			return false
		}
		if ordered {
			list = list[at+1:]
		}
	}
	return true
}

// release lets go of one foreign item: it may now stay or go.
func (m *model) release(w word) {
	if m.foreign[w] > 0 {
		m.foreign[w]--
		m.seen[w] = min(m.seen[w], m.foreign[w])
	}
}

func (m *model) removedByHand(w word, id string, list []word) {
	others := m.foreignNamed(w.name) > 0 && countName(list, w.name) > 1
	if count(list, w) <= m.foreign[w] || m.traits.NoIDs || m.handMade[id] {
		m.release(w)
	}
	// Without ids, the one that is left cannot be told to be ours.
	m.unsure[w.name], m.mayStay[w.name] = true, m.mayStay[w.name] || others
}

func (m *model) editedByHand(was, will word) {
	if m.foreign[was] > 0 {
		m.release(was)
		m.foreign[will]++
		return
	}
	m.unsure[was.name] = true
}

func (m *model) disturbAll() {
	for name := range m.named {
		m.unsure[name] = true
	}
}

func (m *model) disturbed() bool { return len(m.unsure) > 0 }

func (m *model) faulted() {
	m.disturbAll()
	for name := range m.named {
		m.resent[name] = 2
	}
}

func (m *model) killed(programs []*resource) {
	for _, r := range programs {
		for _, i := range r.items {
			m.mayStay[i.name] = true
		}
	}
}

var leavesItems = regexp.MustCompile(`not deleted|may be left|may have been ours`)

func (m *model) warned(text string) {
	if !leavesItems.MatchString(text) {
		return
	}
	for name := range m.named {
		// In a list that has a secret, a foreign item is named only by its place.
		hidden := strings.Contains(text, "(secret)") && (name == secretName || strings.Contains(text, "left twice"))
		if strings.Contains(text, `"`+name+`"`) || hidden {
			m.mayStay[name] = true
		}
	}
}

// willRun is told of the list before each call that matches records with it.
func (m *model) willRun(list []word) {
	idsFromNames := m.traits.NoIDs || m.traits.Partitions != nil || m.traits.Ordering == target.ByPriority
	for w, foreign := range m.foreign {
		recorded := m.sent[w] || idsFromNames && m.sent[word{w.name, 1 - w.rev}]
		if foreign > m.seen[w] && recorded && (m.unsure[w.name] || m.resent[w.name] > 0) {
			m.release(w)
			m.mayStay[w.name] = true
		}
	}
	m.purging = false
	m.bystanders = m.bystandersIn(list)
}

func (m *model) bystandersIn(list []word) []word {
	list = slices.DeleteFunc(slices.Clone(list), func(w word) bool { return m.named[w.name] })
	if m.traits.Ordering == target.Unordered {
		slices.SortFunc(list, func(a, b word) int { return strings.Compare(a.name, b.name) })
	}
	return list
}

// willApply is told what a program asks for, before its first write.
func (m *model) willApply(r *resource, isNew bool, list []word) {
	for _, i := range r.items {
		m.named[i.name] = true
	}
	m.willRun(list)
	m.adopting, m.purging = nil, r.authoritative
	for _, i := range r.items {
		m.sent[i.word] = !i.ref || m.traits.Ordering == target.ByCopy
		hasOwn := !isNew && m.owner[i.name] == r.name && !m.unsure[i.name]
		if i.ref || hasOwn || m.foreignNamed(i.name) == 0 {
			continue
		}
		if m.foreign[i.word] > 0 {
			m.adopting = append(m.adopting, i.name)
			m.release(i.word)
		}
		if other := (word{i.name, 1 - i.rev}); m.foreign[other] > 0 && (r.adopt || r.authoritative) {
			m.adopting = append(m.adopting, i.name)
			m.release(other)
		}
	}
	for w := range m.foreign {
		if r.authoritative {
			kept := min(m.foreign[w], count(refs(r), w))
			m.mayStay[w.name] = m.mayStay[w.name] || kept < m.foreign[w]
			m.foreign[w], m.seen[w] = kept, 0
		}
	}
}

func refs(r *resource) (words []word) {
	for _, i := range r.items {
		if i.ref {
			words = append(words, i.word)
		}
	}
	return words
}

// applied is told how that update has ended.
func (m *model) applied(r *resource, succeeded bool, list []word) {
	for _, name := range m.adopting {
		m.mayStay[name] = m.mayStay[name] || !succeeded || countName(list, name) > m.foreignNamed(name)+1
	}
	if !succeeded {
		for _, i := range r.items {
			m.unsure[i.name] = true
		}
		return
	}
	maps.DeleteFunc(m.owner, func(_, owner string) bool { return owner == r.name })
	for _, i := range r.items {
		m.resent[i.name] = max(m.resent[i.name]-1, 0)
		if !i.ref {
			m.owner[i.name] = r.name
			delete(m.unsure, i.name)
		}
	}
	m.saw(r)
}

// notDeleted is told of a resource whose delete has failed. Its records stay, whoever has the names now.
func (m *model) notDeleted(r *resource) {
	for _, i := range r.items {
		m.unsure[i.name] = true
	}
}

// saw is told that a resource has stored what it found beside its items.
func (m *model) saw(r *resource) {
	for _, i := range r.items {
		for rev := range 2 {
			m.seen[word{i.name, rev}] = m.foreign[word{i.name, rev}]
		}
	}
}

// judge says what is wrong with the list after a write, or "".
func (m *model) judge(list []word) string {
	for w, foreign := range m.foreign {
		if count(list, w) < foreign {
			return fmt.Sprintf("the foreign item %v is lost or edited in %v", w, list)
		}
	}
	if now := m.bystandersIn(list); !m.purging && !slices.Equal(now, m.bystanders) {
		return fmt.Sprintf("the items that no program names were %v, and are now %v", m.bystanders, now)
	}
	return ""
}

// judgeEnd says what is wrong with the list after the destroy, or "".
func (m *model) judgeEnd(list []word) string {
	for _, w := range list {
		if count(list, w) > m.foreign[w] && !m.mayStay[w.name] {
			return fmt.Sprintf("%v is left after the destroy", w)
		}
	}
	return ""
}
