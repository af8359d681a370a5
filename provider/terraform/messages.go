package terraform

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// messages collects what the core has to say of one resource in one call. The CLIs
// show nothing of a provider's but warnings and errors, and those only after the call.
type messages struct {
	// logs is the call's context, which carries the CLI's log.
	logs           context.Context
	plan, warnings []string
}

func (m *messages) Info(text string) {
	tflog.Info(m.logs, text)
	m.plan = append(m.plan, text)
}

func (m *messages) Warn(text string) { m.warnings = append(m.warnings, text) }

func (m *messages) Progress(write, of int) {
	tflog.Info(m.logs, fmt.Sprintf("write %d of %d", write, of))
}

// show adds the messages as warnings. The CLIs show only one of several warnings that
// have the same summary, so no two resources may have the same subject.
func (m *messages) show(diagnostics *diag.Diagnostics, subject string) {
	if len(m.plan) > 0 {
		diagnostics.AddWarning("Plan for "+subject, strings.Join(m.plan, "\n\n"))
	}
	if len(m.warnings) > 0 {
		diagnostics.AddWarning("Findings for "+subject, strings.Join(m.warnings, "\n\n"))
	}
}

// without drops the plan, and the warnings that were shown with an earlier one. The
// CLI plans each resource again directly before it applies it.
func (m *messages) without(shown []string) *messages {
	return &messages{warnings: slices.DeleteFunc(m.warnings, func(text string) bool { return slices.Contains(shown, text) })}
}
