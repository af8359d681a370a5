package httpapi

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnInsecureHostMatchesInEverySpelling(t *testing.T) {
	for _, c := range []struct {
		listed, url string
		matches     bool
	}{
		{"FW.example.com:443", "https://fw.example.com/api", true},
		{" fw.example.com", "https://fw.example.com:8443", true},
		{"[::1]", "https://[::1]:8443", true},
		{"[::1]:443", "https://[::1]", true},
		{"fw.example.com:443", "https://fw.example.com:8443", false},
		{"fw.example.com:8443", "https://fw.example.com", false},
	} {
		u, err := url.Parse(c.url)
		require.NoError(t, err)
		require.Equal(t, c.matches, (&transport{insecure: []string{c.listed}}).skipsVerifying(u), "%+v", c)
	}
}
