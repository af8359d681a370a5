package collection

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/ledger"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/kinds"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Import returns the inputs that own every item of a list as it is, and their outcome.
func (p *Provider) Import(ctx context.Context, id string, log Log) (Value, Outcome, error) {
	inputs, outcome, err := p.importList(ctx, id, maskedLog{Log: log})
	return inputs, outcome, p.show(err)
}

func (p *Provider) importList(ctx context.Context, id string, log Log) (Value, Outcome, error) {
	where, err := kinds.ParseID(id)
	if err != nil {
		return Value{}, Outcome{}, err
	}
	t, live, err := p.read(ctx, Value{Value: where})
	if err != nil {
		return Value{}, Outcome{}, err
	}
	items, err := p.declarations(ctx, t, live, log)
	if err != nil {
		return Value{}, Outcome{}, err
	}
	c := p.Load(Owner{}, Value{Value: value.Object{"target": where, "items": items}})
	declared, err := c.program()
	if err != nil {
		return Value{}, Outcome{}, err
	}
	plan := engine.Decide(declared, engine.Situation{Live: live, Effort: engine.SkipSafety})
	words := p.policy().Of(plan)
	if err := words.Problems(); err != nil {
		return Value{}, Outcome{}, err
	}
	if plan.Writes() > 0 {
		return Value{}, Outcome{}, diag.New(diag.Refused, "the list does not equal the code written for it (%s); declare it with [[adopt]] instead", words.Step(0))
	}
	if p.options.Run.HasPhases() {
		// An update may import a list and delete its former resource. Without phases, the
		// note could outlast that update, and keep a later destroy from deleting anything.
		p.claims.Adopt(c.owner, plan)
	}
	log.Info(p.policy().Imported())
	return c.inputs, c.finished(state.State{Records: ledger.Finished(plan)}, plan), nil
}

// briefValues returns the live values without what the server would fill in anyway.
func briefValues(ctx context.Context, m *match.Model, live []target.Item) ([]value.Object, error) {
	if m.Briefer != nil {
		return m.Briefer.Brief(ctx, live)
	}
	values := make([]value.Object, len(live))
	for i := range live {
		values[i] = m.Brief(live[i].Value)
	}
	return values, nil
}

// declarations returns the input `items`.
func (p *Provider) declarations(ctx context.Context, t target.Target, live []target.Item, log Log) ([]any, error) {
	m := match.NewModel(t, nil)
	values, err := briefValues(ctx, m, live)
	if err != nil {
		return nil, diag.New(diag.Failed, "reading the defaults: %w", err)
	}
	var names, ids []string
	items, taken := []any{}, map[string]bool{}
	for i, v := range values {
		if live[i].Fixed || live[i].Kept || live[i].StandInFor != "" {
			continue
		}
		normal, faults := t.Normalize(v)
		if live[i].Opaque || !value.Declarable(v) {
			faults = append(faults, errors.New("it is not an object, or holds text that is not UTF-8 or a number past 2^53"))
		}
		if len(faults) > 0 {
			log.Warn(p.policy().NotImported(i, faults[0]))
			continue
		}
		name := t.Name(normal)
		if name == "" && m.ContentNamed {
			name = value.Canonical(normal)
		}
		items, names, taken[name] = append(items, value.Object{"value": v}), append(names, name), true
		ids = append(ids, live[i].ID)
	}
	giveKeys(items, names, ids, taken)
	return items, nil
}

// giveKeys gives a key to each item whose name is empty or was used before. It is made
// from the id where there is one, since a place means nothing once the list is reordered.
func giveKeys(items []any, names, ids []string, taken map[string]bool) {
	count := map[string]int{}
	for i, name := range names {
		count[name]++
		if name != "" && count[name] == 1 {
			continue
		}
		stem := name
		if stem == "" || value.IsContent(stem) {
			stem = "item"
		}
		key := stem + "-" + cmp.Or(ids[i], strconv.Itoa(i+1))
		for taken[key] {
			key += "+"
		}
		item, _ := items[i].(value.Object)
		item["key"], taken[key] = key, true
	}
}
