package target

// Objection is a fault of a declared value that only a read of the server can find,
// such as a field that this firmware lacks or a group that has been deleted.
type Objection struct {
	// Declared is the index of the value in Query.Declared, or AllValues.
	Declared int
	Severity Severity
	// Err names the field, the cause and the way out. Like the words of a server, it
	// may quote the value.
	Err error
	// Hint is what the target looked up from the value, or "". No search for a secret
	// could find it, so it is shown only if the value may be.
	Hint string
}

// AllValues marks an Objection to making any item, as when a partition is missing.
const AllValues = -1

// Severity says what an Objection does to a plan. None stops a refresh or a destroy.
type Severity int

const (
	// Refuse fails a preview, and an update before its first write, if the plan
	// would create an item from the value or edit one into it.
	Refuse Severity = iota
	// Warn is a warning in the same case.
	Warn
	// Lapsed says that the value's time is over. It is always a warning. The item is
	// no longer wanted, and the rest of the plan goes ahead.
	Lapsed
)
