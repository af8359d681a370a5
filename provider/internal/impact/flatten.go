package impact

import (
	"fmt"
	"slices"
	"strings"
)

// maxChainRules bounds how many rules of chains are unfolded, since chains that
// call one another can multiply. What is left decides in a way that is not known.
const maxChainRules = 200_000

// clause is one condition with one verdict. A rule with a chain has many.
type clause struct {
	when    *formula
	verdict Verdict
	// fallback keeps the end of a list apart from a rule that matches everything.
	fallback bool
}

// flatRule is a rule as clauses that are tried in turn.
type flatRule struct {
	matches *formula // the requests that meet one of its cases
	clauses []clause
	// effects spells what it changes, and for which requests.
	effects  string
	volatile bool
	fed      bool // whether it or a rule of its chains has Feeds
}

// scope identifies the rule to which a Volatile condition belongs. It is the same
// in two lists only where nothing that the condition may read differs, so that a
// rule which is left alone does not count as changed.
type scope struct {
	effects      int // stands for all effects of the list, in order
	effectsAbove int
	rule         int // stands for the meaning of the item
	copy         int // how many items of that meaning are above it
	part         int // counts the rules of the item and its chains, from 1
	fed          int // stands for the requests that get to the state of that rule
}

// flattener unfolds the chains of rules.
type flattener struct {
	*compiler
	fallback Verdict
	numbers  map[string]int
	unfolded int
	rule     flatRule // the one that is being made
	// comparing says that there are two lists, which may feed the same state differently.
	comparing bool
	traffic   *traffic // nil unless the pass tells such states apart
}

func (f *flattener) number(text string) int {
	if f.numbers[text] == 0 {
		f.numbers[text] = len(f.numbers) + 1
	}
	return f.numbers[text]
}

func (f *flattener) list(list List) []flatRule {
	f.fallback, f.unfolded, f.traffic = list.Fallback, 0, nil
	plain := make([]flatRule, len(list.Rules))
	for i, rule := range list.Rules {
		plain[i] = f.item(rule, scope{})
	}
	flat := plain
	if f.comparing && slices.ContainsFunc(plain, func(r flatRule) bool { return r.fed && r.effects != "" }) {
		// What feeds an effect can depend on Volatile conditions, which depend on the
		// effects in turn. This pass leaves the latter out, which is sound: if all else
		// is the same in two lists, no request can be the first to leave them in
		// different states.
		flat = f.scoped(list, plain, 0)
	}
	var effects strings.Builder
	for _, rule := range flat {
		effects.WriteString(rule.effects)
	}
	// Only now is it known what the Volatile conditions depend on.
	return f.scoped(list, plain, f.number(effects.String()))
}

// scoped makes anew, each in its own scope, those of the plain rules that depend on one.
func (f *flattener) scoped(list List, plain []flatRule, effects int) []flatRule {
	f.unfolded = 0
	if f.comparing {
		f.traffic = &traffic{steps: stepsPerTraffic}
	}
	flat := slices.Clone(plain)
	at, copies := scope{effects: effects}, map[int]int{}
	for i, rule := range plain {
		if rule.volatile || rule.fed {
			at.rule = f.number(rule.spell())
			at.copy = copies[at.rule]
			copies[at.rule]++
			flat[i] = f.item(list.Rules[i], at)
		} else {
			for _, c := range rule.clauses {
				f.traffic.lose(c.when)
			}
		}
		if rule.effects != "" {
			at.effectsAbove++
		}
	}
	return flat
}

func (r flatRule) spell() string {
	text := fmt.Append(nil, r.matches.id, r.effects)
	for _, c := range r.clauses {
		text = fmt.Appendf(text, "%d %#v", c.when.id, c.verdict)
	}
	return string(text)
}

func (f *flattener) item(rule Rule, at scope) flatRule {
	f.rule, f.scope = flatRule{matches: f.never}, at
	before := f.volatiles
	f.unfold([]Rule{rule}, f.always, true)
	f.rule.volatile = f.volatiles > before
	return f.rule
}

// unfold adds the clauses of a chain that the requests in reach enter.
func (f *flattener) unfold(rules []Rule, reach *formula, top bool) {
	for _, rule := range rules {
		if !top {
			f.unfolded++
		}
		if !top && f.unfolded > maxChainRules {
			// A variable of its own makes it differ from everything in another list.
			unread := f.unknown(unknownKey{"chains too long to follow", scope{part: -len(f.domains)}})
			f.add(f.and(reach, unread), Verdict{})
			return
		}
		f.scope.part++
		f.scope.fed = 0
		if len(rule.Feeds) > 0 {
			f.rule.fed = true
			f.scope.fed = f.feeding(rule.Feeds, reach)
		}
		whens := make([]*formula, len(rule.Cases))
		for i, c := range rule.Cases {
			whens[i] = f.compile(c.When)
		}
		if top {
			f.rule.matches = f.or(whens...)
		}
		if rule.Effect != "" {
			f.rule.effects += fmt.Sprintf("%d %d %q", f.and(reach, f.or(whens...)).id, f.scope.fed, rule.Effect)
		}
		for i, c := range rule.Cases {
			reach = f.follow(c, whens[i], reach, top)
		}
	}
}

// follow adds the clauses of one case, and returns what has not left the chain.
func (f *flattener) follow(c Case, when, reach *formula, top bool) *formula {
	taken := when
	if reach != f.always {
		taken = f.and(reach, when)
	}
	switch {
	case taken == f.never:
	case c.Flow == Decide:
		f.add(taken, c.Verdict)
	case c.Flow == Continue:
		f.unfold(c.Chain, taken, false)
	case top:
		f.unfold(c.Chain, taken, false)
		f.add(taken, f.fallback)
	default:
		f.unfold(c.Chain, taken, false)
		return f.and(reach, f.not(when))
	}
	return reach
}

func (f *flattener) add(when *formula, verdict Verdict) {
	f.rule.clauses = append(f.rule.clauses, clause{when: when, verdict: verdict})
	f.traffic.lose(when)
}
