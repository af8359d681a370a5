package target

// MovedError is how List says that the owned items have left the list together for
// another list, as when an element is put first in an array that the address counts
// through. What the address reaches now is someone else's, so nothing may be written
// there, and nothing about the items may be forgotten.
type MovedError struct {
	// Addresses are those of the lists that hold the items now.
	Addresses []string
	// Err says where that is, and the way out.
	Err error
}

func (e *MovedError) Error() string { return e.Err.Error() }

func (e *MovedError) Unwrap() error { return e.Err }
