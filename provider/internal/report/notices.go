package report

// What a listing says is amiss, where its items do not show it.
const (
	Unfinished      = "the last update did not finish"
	AtOtherEndpoint = "the list is at another endpoint than before"
	NotInForce      = "the last writes are not in force yet"
)

// PlanAgain tells a later plan of one update.
func (r Report) PlanAgain() string { return "after reading the list again, the " + r.Plan() }

// Imported says what an import does not cover.
func (policy Policy) Imported() string {
	return policy.Sprintf("the import owns the items that the list has now. One that someone adds later is foreign: " +
		"it is not drift, and no update removes it, unless you set [[authoritative]]")
}

// NotImported warns of an item that an import leaves out. Its place counts from 0.
func (policy Policy) NotImported(place int, cause error) string {
	return policy.Sprintf("item %d of the list cannot be declared, and stays foreign: %v", place+1, cause)
}
