package report

import "fmt"

// This file has what a preview says where it cannot be sure what the update will find.

// TargetNotKnown stands for a plan that cannot be made yet.
const TargetNotKnown = "the plan is not known yet, since the target or an option is not; if the target turns out to be another list, the items move to it"

const mayBeMade = "; the update fails before any write unless this program makes it first"

// ListMayBeMade warns of a list that was not found.
func ListMayBeMade(notFound error) string { return notFound.Error() + mayBeMade }

// ItemsMayBeMade warns of each ref or anchor that was not found.
func (r Report) ItemsMayBeMade() (warnings []string) {
	for _, missing := range r.Missing() {
		warnings = append(warnings, missing+" is not in the list"+mayBeMade)
	}
	return warnings
}

// Provisional says why the update may have another plan, or is "".
func (r Report) Provisional() string {
	const notKnown = "some values are not known yet, so the plan is provisional and its safety is checked in the update"
	switch p := r.plan.Program; {
	case p.Unidentified > 0:
		return notKnown + fmt.Sprintf("; it leaves out %d unknown of the items, and what it deletes may turn out to be one of them", p.Unidentified)
	case !p.Known():
		return notKnown
	case r.plan.Snapshot.Provisional:
		return "some values cannot be compared with the list yet, so the plan is provisional"
	default:
		return ""
	}
}

// ExpectNotKnown warns that the expectations have not been checked.
func (policy Policy) ExpectNotKnown() string {
	return policy.Sprintf("[[expect]] is checked in the update, before its first write, since some values are not known yet")
}

// ExpectNotProved warns that the expectations were checked on another list than the update may find.
func (policy Policy) ExpectNotProved(reason string) string {
	return policy.Sprintf("this plan alone breaks no [[expect]], but the update checks again and may stop before its writes, since %s", reason)
}

// UnlessProvisional words the failure of a provisional plan as a warning.
func UnlessProvisional(failure error) string {
	return UpdateDecides(failure, "the plan is provisional")
}

// WhyListMayDiffer says why the update may plan on another list than the preview did, or is "".
// writer is another resource that may change the list first, or "".
func (r Report) WhyListMayDiffer(writer string) string {
	switch {
	case writer != "":
		return writer + " may change the list first"
	case r.plan.LacksItems():
		return "the list lacks items that may be made first"
	default:
		return ""
	}
}

// UpdateDecides words the failure of a preview as a warning.
func UpdateDecides(failure error, reason string) string {
	return failure.Error() + "\nthe update decides, since " + reason
}
