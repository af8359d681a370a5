// Package cloudstackfake is a CloudStack management server with the calls on role
// permissions. It checks signatures, and refuses what the real one refuses, in
// its words.
package cloudstackfake

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// What every fake starts with. A row's Table is the id of its role.
const (
	APIKey    = "Fake-Api-Key_1"    //nolint:gosec // opens only this fake
	SecretKey = "Fake-Secret-Key_1" //nolint:gosec // opens only this fake

	RoleID        = "91abd76b-a522-4324-b622-2a3d35d6dbe7"
	OtherRoleID   = "5c0f3b1e-7d52-4f0a-9b6e-0c1d2e3f4a5b"
	DefaultRoleID = "d3fa0171-0000-4000-8000-000000000004" // built in, and so read-only
	ProjectID     = "7be1c6a0-31f4-4c8e-a3d2-6f5e4d3c2b1a"
	ProjectRoleID = "e4a9c2d8-5b67-4e13-8f90-1a2b3c4d5e6f"
)

// Server is a running fake.
type Server struct {
	*fake.Server
	// APIURL is the value for cloudstackUrl.
	APIURL string

	cloud *cloud
}

// cloud is the fake.Vendor.
type cloud struct {
	home    string          // the role that Add and DeleteRole work on
	deleted map[string]bool // roles and the project
	serial  int
	notRoot bool
}

// Start runs a fake over TLS until the test ends. Add puts rules in the role that
// has the given id, one of the constants.
func Start(t testing.TB, role string) *Server {
	c := &cloud{home: role, deleted: map[string]bool{}}
	s := fake.Start(t, c)
	return &Server{Server: s, APIURL: s.URL + apiPath, cloud: c}
}

// Config is the stack config that reaches the fake.
func (s *Server) Config() map[string]string {
	return map[string]string{
		"ordered:cloudstackUrl": s.APIURL, "ordered:caBundle": s.CA,
		"ordered:cloudstackApiKey": APIKey, "ordered:cloudstackSecretKey": SecretKey,
	}
}

// DeleteRole deletes the role that was given to Start, with its rules.
func (s *Server) DeleteRole() {
	s.Change(func(rows []fake.Row) []fake.Row {
		s.cloud.deleted[s.cloud.home] = true
		return slices.DeleteFunc(rows, func(r fake.Row) bool { return r.Table == s.cloud.home })
	})
}

// Demote makes the keys those of a project admin, who is not told the cause of a 530.
func (s *Server) Demote() {
	s.Change(func(rows []fake.Row) []fake.Row {
		s.cloud.notRoot = true
		return rows
	})
}

// DeleteProject deletes the project, and leaves its role and rules behind.
func (s *Server) DeleteProject() {
	s.Change(func(rows []fake.Row) []fake.Row {
		s.cloud.deleted[ProjectID] = true
		return rows
	})
}

func (c *cloud) NewRow(v value.Object, _ []fake.Row) fake.Row { return c.newRow(c.home, v) }

func (c *cloud) newRow(role string, v value.Object) fake.Row {
	c.serial++
	stored := value.Object{"rule": v["rule"], "permission": strings.ToLower(value.Text(v["permission"]))}
	if description, sent := v["description"]; sent {
		stored["description"] = description
	}
	// Ids sort in no useful order, like the real ones.
	id := fmt.Sprintf("%08x-0000-4000-8000-%012x", c.serial*48271%65521, c.serial)
	return fake.Row{Table: role, ID: id, Name: value.Text(v["rule"]), Value: stored}
}
