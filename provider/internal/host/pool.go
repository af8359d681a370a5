package host

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/user"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// connectLimit is the time for reaching a host and logging in.
const connectLimit = 30 * time.Second

// OpenSSH allows ten sessions on a connection by default. Locks have a share of
// their own, so that those who wait for a lock cannot keep its holder from
// running commands.
const (
	lockSessions    = 4
	commandSessions = 4
)

// Pool holds one SSH connection for each user and host. It is safe for
// concurrent use.
type Pool struct {
	config        Config
	insecureHosts []string

	mu     sync.Mutex
	logins map[string]*login
}

// login is the place of one user's connection to one host.
type login struct {
	mu      sync.Mutex // It is held while dialling, so that others wait for that connection.
	current *connection
}

type connection struct {
	client          *ssh.Client
	locks, commands chan struct{} // Each holds a token for every open session.
	lost            context.Context
	close           func()
}

// NewPool does no I/O. The settings are first read when a host is dialled.
func NewPool(config Config, insecureHosts []string) *Pool {
	return &Pool{config: config, insecureHosts: insecureHosts, logins: map[string]*login{}}
}

// Connect returns the host, and dials it unless a connection is open. With a nil
// spec it returns this machine, for which the pool may be nil too.
func (p *Pool) Connect(ctx context.Context, spec *SSH) (Host, error) {
	if spec == nil {
		return local{}, nil
	}
	userName := spec.User
	if userName == "" {
		me, err := user.Current()
		if err != nil {
			return nil, diag.New(diag.Invalid, "%w; give [[ssh.user]]", err)
		}
		// On Windows the name starts with a domain.
		userName = me.Username[strings.LastIndex(me.Username, `\`)+1:]
	}
	name := userName + "@" + spec.address()
	l := p.login(name)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current == nil || l.current.lost.Err() != nil {
		client, err := p.dial(ctx, spec, userName)
		if err != nil {
			return nil, fmt.Errorf("connecting to %s: %w", name, err)
		}
		l.current = newConnection(client)
	}
	return &remote{connection: l.current, name: spec.name(), sudo: spec.Sudo}, nil
}

// Close ends every connection.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.logins {
		l.mu.Lock()
		if l.current != nil {
			l.current.close()
		}
		l.mu.Unlock()
	}
}

func (p *Pool) login(name string) *login {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.logins[name] == nil {
		p.logins[name] = &login{}
	}
	return p.logins[name]
}

func newConnection(client *ssh.Client) *connection {
	lost, markLost := context.WithCancel(context.Background())
	c := &connection{client: client, lost: lost, locks: make(chan struct{}, lockSessions), commands: make(chan struct{}, commandSessions)}
	c.close = func() {
		markLost()
		_ = client.Close()
	}
	go func() {
		_ = client.Wait()
		c.close()
	}()
	return c
}

func (p *Pool) dial(ctx context.Context, spec *SSH, userName string) (*ssh.Client, error) {
	config := &ssh.ClientConfig{User: userName}
	if err := p.trust(config, spec); err != nil {
		return nil, err
	}
	signers, closeAgent, err := p.signers(ctx)
	if err != nil {
		return nil, err
	}
	defer closeAgent()
	offered := false
	config.Auth = []ssh.AuthMethod{ssh.PublicKeysCallback(func() ([]ssh.Signer, error) {
		offered = true
		return signers, nil
	})}

	ctx, cancel := context.WithTimeoutCause(ctx, connectLimit, fmt.Errorf("no answer within the limit of %s", connectLimit))
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", spec.address())
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()
	session, channels, requests, err := ssh.NewClientConn(conn, spec.address(), config)
	switch {
	case err == nil:
		return ssh.NewClient(session, channels, requests), nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, target.ErrDenied):
		return nil, errors.Unwrap(err)
	case offered:
		return nil, diag.New(diag.Failed, "%w: %w; check [[ssh.user]], and that the host accepts the key of [[sshPrivateKey]], the agent or ~/.ssh", target.ErrDenied, err)
	default:
		return nil, err
	}
}
