package hosttest

import (
	"crypto/ed25519"
	"encoding/pem"
	"net"
	"testing"

	"github.com/skeema/knownhosts"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/host"
)

// Key is a key pair that a test has made.
type Key struct {
	ssh.Signer
	Private ed25519.PrivateKey
	// Text is the private key as its file holds it.
	Text string
}

// NewKey makes a key pair.
func NewKey(t testing.TB) Key {
	_, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	signer, err := ssh.NewSignerFromKey(private)
	require.NoError(t, err)
	block, err := ssh.MarshalPrivateKey(private, "")
	require.NoError(t, err)
	return Key{Signer: signer, Private: private, Text: string(pem.EncodeToMemory(block))}
}

// Login is what a client needs to reach one of the servers of this package.
type Login struct {
	t                testing.TB
	Address          *net.TCPAddr
	User             string
	HostKey, UserKey Key
}

// SSH returns the `ssh` input for the server.
func (l Login) SSH() *host.SSH {
	return &host.SSH{Host: l.Address.IP.String(), Port: l.Address.Port, User: l.User}
}

// Config returns the settings with which the server and the client trust each other.
func (l Login) Config() host.Config {
	return host.Config{PrivateKey: l.UserKey.Text, KnownHosts: l.KnownHosts(l.HostKey)}
}

// KnownHosts returns the line that names a key as the server's.
func (l Login) KnownHosts(key Key) string {
	return knownhosts.Line([]string{l.Address.String()}, key.PublicKey()) + "\n"
}

// Pool returns a new pool for the server, which is closed with the test.
func (l Login) Pool() *host.Pool {
	pool := host.NewPool(l.Config(), nil)
	l.t.Cleanup(pool.Close)
	return pool
}
