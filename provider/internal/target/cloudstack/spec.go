package cloudstack

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/driver"
)

// Spec is `target.cloudstack`.
type Spec struct {
	RoleID        string `json:"roleId" locates:"true"`
	ProjectID     string `json:"projectId" locates:"true"`
	ProjectRoleID string `json:"projectRoleId" locates:"true"`
}

// Config is the provider's config for it.
type Config struct {
	URL       string `json:"cloudstackUrl"`
	APIKey    string `json:"cloudstackApiKey" secret:"true"`
	SecretKey string `json:"cloudstackSecretKey" secret:"true"`
}

const (
	envURL       = "CLOUDSTACK_API_URL"
	envAPIKey    = "CLOUDSTACK_API_KEY"    //nolint:gosec // the name of a variable
	envSecretKey = "CLOUDSTACK_SECRET_KEY" //nolint:gosec // the name of a variable
)

// WithEnv fills what is unset from the variables that the vendor's Terraform
// provider reads.
func (c Config) WithEnv(getenv func(string) string) Config {
	setting := func(given, variable string) string {
		return cmp.Or(strings.TrimSpace(given), strings.TrimSpace(getenv(variable)))
	}
	return Config{setting(c.URL, envURL), setting(c.APIKey, envAPIKey), setting(c.SecretKey, envSecretKey)}
}

var uuid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func (s Spec) canonical() Spec {
	fold := func(id string) string { return strings.ToLower(strings.TrimSpace(id)) }
	return Spec{fold(s.RoleID), fold(s.ProjectID), fold(s.ProjectRoleID)}
}

// faults refuses the database numbers that the server also takes: they would
// give one role two addresses.
func (s Spec) faults() (faults []error) {
	needsUUID := func(field, id, command string) {
		if !uuid.MatchString(id) {
			faults = append(faults, diag.At(field, "%q is not a UUID; give the id that %s shows", id, command))
		}
	}
	switch inProject := s.ProjectID != "" || s.ProjectRoleID != ""; {
	case inProject == (s.RoleID != ""):
		return []error{diag.At("roleId", "give either [[roleId]], or [[projectId]] and [[projectRoleId]]")}
	case !inProject:
		needsUUID("roleId", s.RoleID, "listRoles")
	case s.ProjectID == "":
		return []error{diag.At("projectId", "a project role needs the id of its project too")}
	case s.ProjectRoleID == "":
		return []error{diag.At("projectRoleId", "give the id of one of the project's roles too")}
	default:
		needsUUID("projectId", s.ProjectID, "listProjects")
		needsUUID("projectRoleId", s.ProjectRoleID, "listProjectRoles")
	}
	return faults
}

func (s Spec) id() string {
	if s.RoleID != "" {
		return "cloudstack:" + s.RoleID
	}
	return "cloudstack:" + s.ProjectID + "/" + s.ProjectRoleID
}

// ParseID reads a resource ID without its "cloudstack:".
func ParseID(id string) (Spec, error) {
	s := Spec{RoleID: id}
	if project, role, ok := strings.Cut(id, "/"); ok {
		s = Spec{ProjectID: project, ProjectRoleID: role}
	}
	s = s.canonical()
	if len(s.faults()) > 0 {
		return s, errors.New(`write it like "cloudstack:<roleId>" or "cloudstack:<projectId>/<projectRoleId>", with UUIDs`)
	}
	return s, nil
}

// Kind is `target.cloudstack`.
var Kind = driver.NewKind("cloudstack", func(s Spec, c Config, env driver.Env) (target.Target, []error) { return New(s, c, env.HTTP) }, ParseID)
