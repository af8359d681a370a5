package host

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// signers returns the keys to log in with: sshPrivateKey, or else those of the
// agent and of ~/.ssh. The agent has to stay open until the login is over.
func (p *Pool) signers(ctx context.Context) (signers []ssh.Signer, closeAgent func(), err error) {
	if text := settingText(p.config.PrivateKey); text != "" {
		signer, err := ssh.ParsePrivateKey([]byte(text))
		if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
			return nil, nil, diag.New(diag.Invalid, "[[sshPrivateKey]] has a passphrase; add the key to an SSH agent instead, or give one without")
		}
		if err != nil {
			return nil, nil, diag.New(diag.Invalid, "[[sshPrivateKey]] holds no private key; give the text of the key's file, not its path")
		}
		return []ssh.Signer{signer}, func() {}, nil
	}
	signers, closeAgent = agentSigners(ctx)
	signers = append(signers, homeSigners()...)
	if len(signers) == 0 {
		closeAgent()
		return nil, nil, diag.New(diag.Invalid, "there is no key to log in with; set [[sshPrivateKey]], add a key to the SSH agent, or keep one without a passphrase in ~/.ssh")
	}
	return signers, closeAgent, nil
}

// agentSigners passes over an agent that does not answer, as ssh does.
func agentSigners(ctx context.Context) (signers []ssh.Signer, closeAgent func()) {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if socket == "" {
		return nil, func() {}
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, func() {}
	}
	_ = conn.SetDeadline(time.Now().Add(connectLimit))
	signers, _ = agent.NewClient(conn).Signers()
	return signers, func() { _ = conn.Close() }
}

// homeSigners passes over keys that are missing or have a passphrase.
func homeSigners() (signers []ssh.Signer) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		text, _ := os.ReadFile(filepath.Join(home, ".ssh", name)) //nolint:gosec // These are the user's own keys.
		if signer, err := ssh.ParsePrivateKey(text); err == nil {
			signers = append(signers, signer)
		}
	}
	return signers
}

// trust sets how the host's key is checked.
func (p *Pool) trust(config *ssh.ClientConfig, spec *SSH) error {
	insecure := slices.ContainsFunc(p.insecureHosts, func(entry string) bool {
		entry = strings.ToLower(strings.TrimSpace(entry))
		return entry == spec.address() || strings.Trim(entry, "[]") == spec.name()
	})
	if insecure {
		config.HostKeyCallback = ssh.InsecureIgnoreHostKey() //nolint:gosec // The user has named the host in insecureHosts.
		return nil
	}
	known, source, err := p.knownHosts()
	if err != nil {
		return diag.New(diag.Invalid, "%s: %w; give lines as ssh-keyscan prints them", source, err)
	}
	// A host has several keys. We ask for one of a type that we know.
	config.HostKeyAlgorithms = known.HostKeyAlgorithms(spec.address())
	verify := known.HostKeyCallback()
	config.HostKeyCallback = func(address string, remote net.Addr, key ssh.PublicKey) error {
		err := verify(address, remote, key)
		shown := key.Type() + " " + ssh.FingerprintSHA256(key)
		switch {
		case err == nil:
			return nil
		case knownhosts.IsHostUnknown(err):
			return diag.New(diag.Failed, "%w: the host key (%s) is unknown: %s has no line for %s; check the key and add its line, or add the host to [[insecureHosts]]",
				target.ErrDenied, shown, source, knownhosts.Normalize(address))
		case knownhosts.IsHostKeyChanged(err):
			return diag.New(diag.Failed, "%w: the host key (%s) is not the one in %s, so this may be another machine; if the key was changed on purpose, replace its line",
				target.ErrDenied, shown, source)
		default:
			return diag.New(diag.Failed, "%w: the host key (%s) is refused by %s: %w", target.ErrDenied, shown, source, err)
		}
	}
	return nil
}

// knownHosts returns the host keys that are trusted, and where they come from.
func (p *Pool) knownHosts() (known *knownhosts.HostKeyDB, source diag.Text, err error) {
	if text := settingText(p.config.KnownHosts); text != "" {
		known, err = parseKnownHosts(text)
		return known, diag.Textf("[[sshKnownHosts]]"), err
	}
	source = diag.Textf("~/.ssh/known_hosts ([[sshKnownHosts]] is not set)")
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, source, err
	}
	known, err = knownhosts.NewDB(filepath.Join(home, ".ssh", "known_hosts"))
	if errors.Is(err, fs.ErrNotExist) {
		known, err = knownhosts.NewDB()
	}
	return known, source, err
}

// parseKnownHosts goes through a file, because the library reads nothing else.
func parseKnownHosts(text string) (*knownhosts.HostKeyDB, error) {
	file, err := os.CreateTemp("", "ordered-known-hosts-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	err = errors.Join(err, file.Close())
	if err != nil {
		return nil, err
	}
	known, err := knownhosts.NewDB(file.Name())
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), file.Name(), "the text"))
	}
	return known, nil
}

// settingText returns the text of a file that was pasted into a setting, without
// the byte order mark that an editor may have added, or "" if it is blank.
func settingText(text string) string {
	text = strings.TrimPrefix(text, "\ufeff")
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return text
}
