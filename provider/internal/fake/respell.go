package fake

import (
	"encoding/json"
	"net/netip"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Respelling is one way in which a server stores a field other than it was sent.
type Respelling struct {
	Field string // such as "protocol" or "properties.port"
	// Stored gets what the field holds, or nil, and returns what is kept. It must
	// leave its own results as they are.
	Stored func(sent any) any
}

// Respell makes the server store rows in these spellings, from the next write or
// Change on. The reply to a write still shows what was sent. A row whose Name is
// in a respelled field gets the new name.
func (s *Server) Respell(respellings ...Respelling) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.respellings = respellings
}

func (s *Server) respelled(rows []Row) []Row {
	for _, r := range s.respellings {
		path := value.Path(strings.Split(r.Field, "."))
		for i, row := range rows {
			sent := path.Get(row.Value)
			stored := r.Stored(sent)
			if row.Fixed || value.Equal(sent, stored) {
				continue
			}
			rows[i].Value = path.With(row.Value, stored)
			if sent != nil && row.Name == value.Text(sent) {
				rows[i].Name = value.Text(stored)
			}
		}
	}
	return rows
}

func ofText(field string, respell func(string) string) Respelling {
	return Respelling{field, func(sent any) any {
		if text, ok := sent.(string); ok {
			return respell(text)
		}
		return sent
	}}
}

// LowerCase stores "TCP" as "tcp".
func LowerCase(field string) Respelling { return ofText(field, strings.ToLower) }

// NoLastNewline stores "text\n" as "text".
func NoLastNewline(field string) Respelling {
	return ofText(field, func(text string) string { return strings.TrimRight(text, "\n") })
}

// ShortAddress stores "::0/0" as "::/0", and likewise any address or prefix.
func ShortAddress(field string) Respelling {
	return ofText(field, func(text string) string {
		if prefix, err := netip.ParsePrefix(text); err == nil {
			return prefix.String()
		}
		if address, err := netip.ParseAddr(text); err == nil {
			return address.String()
		}
		return text
	})
}

// NumberAsText stores 22 as "22".
func NumberAsText(field string) Respelling {
	return Respelling{field, func(sent any) any {
		if number, ok := sent.(float64); ok {
			return value.Text(number)
		}
		return sent
	}}
}

// Nanoseconds adds a time to each row that lacks the field. The times all
// differ, and are too large for a float64 to hold exactly.
func Nanoseconds(field string) Respelling {
	var rows atomic.Int64
	return Respelling{field, func(sent any) any {
		if sent != nil {
			return sent
		}
		return json.Number(strconv.FormatInt(1_714_557_600_000_000_001+2*rows.Add(1), 10))
	}}
}
