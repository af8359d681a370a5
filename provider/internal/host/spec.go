package host

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
)

// Config is the provider's settings for SSH.
type Config struct {
	PrivateKey string `json:"sshPrivateKey" secret:"true"`
	KnownHosts string `json:"sshKnownHosts"`
}

// SSH is the `ssh` input of a target. A nil *SSH stands for this machine.
type SSH struct {
	Host string `json:"host" locates:"true"`
	Port int    `json:"port,omitempty" locates:"true"`
	User string `json:"user,omitempty" locates:"true"`
	Sudo bool   `json:"sudo,omitempty" locates:"true"`
}

const defaultPort = 22

var hostName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)

// Validate returns the faults of the input, each at its field below "ssh".
func (s *SSH) Validate() []error {
	if s == nil {
		return nil
	}
	var faults diag.List
	_, err := netip.ParseAddr(s.name())
	faults.If(err != nil && !hostName.MatchString(s.Host), "ssh.host", "give a host name or an address alone; the user and the port have fields of their own")
	faults.If(s.Port < 0 || s.Port > 65535, "ssh.port", "give a number from 1 to 65535")
	return faults
}

// name returns the host in lower case, and an IPv6 address without brackets.
func (s *SSH) name() string { return strings.ToLower(strings.Trim(s.Host, "[]")) }

func (s *SSH) address() string {
	return net.JoinHostPort(s.name(), strconv.Itoa(cmp.Or(s.Port, defaultPort)))
}

// Endpoint returns "ssh://host:port" in one spelling, or "" for this machine.
func (s *SSH) Endpoint() string {
	if s == nil {
		return ""
	}
	return "ssh://" + s.address()
}

// Query returns the input as a part of a resource ID, such as
// "ssh=deploy@web1:2222&sudo=true", or "" for this machine.
func (s *SSH) Query() string {
	if s == nil {
		return ""
	}
	login := s.address()
	if s.Port == 0 {
		login = strings.TrimSuffix(login, ":"+strconv.Itoa(defaultPort))
	}
	login = strings.ReplaceAll(login, "%", "%25") // An IPv6 address may have a zone.
	if s.User != "" {
		login = url.QueryEscape(s.User) + "@" + login
	}
	query := "ssh=" + login
	if s.Sudo {
		query += "&sudo=true"
	}
	return query
}

// TakeSSH reads what Query wrote, and removes its keys from the query. It
// returns nil if the query names no host.
func TakeSSH(query url.Values) (*SSH, error) {
	if !query.Has("ssh") {
		return nil, nil
	}
	malformed := errors.New(`write the host like "ssh=deploy@web1:2222&sudo=true"`)
	s := &SSH{Host: query.Get("ssh")}
	sudo, err := strconv.ParseBool(cmp.Or(query.Get("sudo"), "false"))
	if err != nil {
		return nil, malformed
	}
	s.Sudo = sudo
	query.Del("ssh")
	query.Del("sudo")
	if at := strings.LastIndex(s.Host, "@"); at >= 0 {
		s.User, s.Host = s.Host[:at], s.Host[at+1:]
	}
	if name, port, err := net.SplitHostPort(s.Host); err == nil {
		s.Host = name
		s.Port, err = strconv.Atoi(port)
		if err != nil {
			return nil, malformed
		}
	}
	s.Host = strings.Trim(s.Host, "[]")
	if len(s.Validate()) > 0 {
		return nil, malformed
	}
	return s, nil
}
