package report

import (
	"fmt"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
)

func (r Report) foreignOrOurs(item index.Item) string {
	if r.isForeign(item) && r.plan.Items[item].Taker == index.None && r.plan.Items[item].Record == index.None {
		return "the foreign item " + r.Label(item)
	}
	return r.decider(item)
}

// shadowed says that an item can never match, because of what, and with what effect.
func (r Report) shadowed(f engine.Finding) string {
	const mostCovers = 5
	c := f.Covering
	if len(c.By) == 0 {
		return "whether " + r.foreignOrOurs(f.Item) + " is shadowed is not decided: the search ran out of steps"
	}
	var covers []string
	for _, item := range c.By[:min(len(c.By), mostCovers)] {
		covers = append(covers, r.foreignOrOurs(item))
	}
	if len(c.By) > mostCovers {
		covers = append(covers, fmt.Sprintf("%d more", len(c.By)-mostCovers))
	}
	by := covers[0]
	if last := len(covers) - 1; last > 0 {
		by = strings.Join(covers[:last], ", ") + " and " + covers[last] + " together"
	}
	text := fmt.Sprintf("%s is shadowed by %s above it and can never match", r.foreignOrOurs(f.Item), by)
	switch {
	case c.Redundant:
		return text + "; their verdicts are the same, so it is redundant"
	case c.Given == "":
		return text
	case !r.showsRules():
		return text + "; their verdicts differ"
	default:
		return text + fmt.Sprintf("; their verdicts differ (%s is meant, %s is given)", plain(c.Meant), plain(c.Given))
	}
}
