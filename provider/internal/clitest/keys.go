package clitest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
)

// startKeyService stands in for Vault's transit engine, and returns its URL.
//
// A stack with a passphrase derives its key anew in every command, which takes more
// than half of the CPU time of a small update. A stack with a key service encrypts
// its secrets in the same way, with a random key that it asks the service to wrap.
// This one wraps nothing, as that key protects only a test's own secrets.
func startKeyService(t testing.TB) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ Plaintext, Ciphertext string }
		if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		_ = json.NewEncoder(w).Encode(Map{"data": Map{"ciphertext": asked.Plaintext, "plaintext": asked.Ciphertext}})
	}))
	t.Cleanup(server.Close)
	return server.URL
}
