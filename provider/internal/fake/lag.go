package fake

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
)

// rowKey identifies a row across writes.
type rowKey struct{ table, id string }

// lag keeps new rows out of listings for a while.
type lag struct {
	listings int            // how many leave out a row that is created now
	hidden   map[rowKey]int // how many more will, after the one under way
}

// LagListings keeps each row that a write creates from now on out of the next
// so many listings. Writes can address it at once, and Rows shows it. Rows
// without an id never lag. Zero ends the lag, also of the rows that are hidden.
func (s *Server) LagListings(listings int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lag = lag{listings: listings, hidden: map[rowKey]int{}}
}

func (l *lag) noteCreates(before, after []Row) {
	if l.listings == 0 {
		return
	}
	known := make(map[rowKey]bool, len(before))
	for _, row := range before {
		known[rowKey{row.Table, row.ID}] = true
	}
	for _, row := range after {
		if key := (rowKey{row.Table, row.ID}); row.ID != "" && !known[key] {
			l.hidden[key] = l.listings
		}
	}
}

// startListing is called for first pages only, so that all pages of a listing agree.
func (l *lag) startListing() {
	maps.DeleteFunc(l.hidden, func(_ rowKey, left int) bool { return left == 0 })
	for key := range l.hidden {
		l.hidden[key]--
	}
}

func (l *lag) visible(rows []Row) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool {
		_, hidden := l.hidden[rowKey{row.Table, row.ID}]
		return hidden
	})
}

// lateWrite has been answered with a 504, and is yet to be carried out.
type lateWrite struct {
	request *http.Request
	wait    int // the requests that are served before it
}

// DelayWrites sets how many further requests are served before a write with the
// fault LandsLate is carried out. At first that is none. The write joins
// Traffic.States when it lands.
func (s *Server) DelayWrites(requests int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.delay = requests
}

// LandLateWrites carries out at once the writes that are still to land, as the
// time between two runs would.
func (s *Server) LandLateWrites() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.late {
		s.late[i].wait = 0
	}
	s.landDueWrites()
}

// landDueWrites runs before each request. The caller holds the lock.
func (s *Server) landDueWrites() {
	var waiting []lateWrite
	for _, write := range s.late {
		if write.wait > 0 {
			waiting = append(waiting, lateWrite{write.request, write.wait - 1})
			continue
		}
		s.carryOut(httptest.NewRecorder(), write.request, Write)
		s.history = append(s.history, s.rows)
	}
	s.late = waiting
}
