package target

import "github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"

// Spellings is what a read tells a target with Content.Respells, beside Query.Declared:
// every other way in which the core knows an item of the list. The target finds out
// which live items all these stand for, and reports each in the first spelling that
// fits it. So the core can compare values as it does for any other target.
type Spellings struct {
	// Names holds the names that refs and the anchor give.
	Names []string
	// Others holds the values of other resources of the run, and then the recorded ones.
	Others []Spelling
	// MayWrite says that the read is part of an update, and so may make a harmless
	// write to learn how a value is stored. Its snapshot is never provisional.
	MayWrite bool
}

// Spelling is one normalized value.
type Spelling struct {
	Value value.Object
	// Form, for a recorded value, is the Item.Form that it had when last read.
	Form string
}
