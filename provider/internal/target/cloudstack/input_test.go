package cloudstack_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/cloudstack"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/cloudstack/cloudstackfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

func TestValuesThatTheServerWouldRefuse(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		field string
		given any
		words string
	}{
		{"rule", nil, "give an API name"},
		{"rule", "", "use only letters, digits and *"},
		{"rule", "list.*", "use only letters, digits and *"},
		{"rule", "listZones,listHosts", "not one API name"},
		{"rule", "\ufefflistZones", `"\ufefflistZones"`},
		{"rule", strings.Repeat("a", 256), "limit of 255"},
		{"permission", nil, "give allow or deny"},
		{"permission", "accept", "neither allow nor deny"},
		{"permission", true, "give text, not a boolean"},
		{"description", "a\tb", "no tab"},
		{"description", "caf\xe9", "not UTF-8"},
		{"description", "🔒", "emoji"},
		{"description", `C:\u0022`, "corrupt"},
		{"description", strings.Repeat("é", 256), "limit of 255"},
		{"Description", "x", "has only rule, permission and description"},
	} {
		v := denying("listZones")
		if v[c.field] = c.given; c.given == nil {
			delete(v, c.field)
		}
		_, faults := offline(t).Normalize(v)
		require.Len(t, faults, 1, v)
		require.ErrorContains(t, faults[0], c.field+": ")
		require.ErrorContains(t, faults[0], c.words)
	}
}

func TestCaseAndBlanksChangeNothing(t *testing.T) {
	t.Parallel()
	w := targettest.NewWorld(t, harness(role))
	w.Up(declare("+listZones -*"))
	spec := declare("+LISTZONES -*:")
	spec.Items[1].Value["rule"], spec.Items[1].Value["permission"] = " *\r\n", "Deny "
	require.Zero(t, w.Up(spec).Writes())
}

// All that Normalize lets pass must be stored and read back as it is, since the
// old rule is gone by the time that its replacement is sent.
func FuzzValues(f *testing.F) {
	for _, description := range []string{
		"", " ", "Read only ~ café (a+b) 100% <b>", "x&permission=allow&signature=", "two\r\nlines\n", `"\n\\ \u12`, "İ\u2028", strings.Repeat("é", 255),
	} {
		f.Add("list*", "DENY", description)
	}
	f.Add(strings.Repeat("a", 255), "allow", "")
	server, open := start(f, role)
	list := open()
	f.Fuzz(func(t *testing.T, rule, permission, description string) {
		v, faults := list.Normalize(value.Object{"rule": rule, "permission": permission, "description": description})
		if len(faults) > 0 {
			return
		}
		server.Change(func([]fake.Row) []fake.Row { return nil })
		id, err := list.Write(t.Context(), target.Snapshot{}, target.Step{Op: target.Create, Value: v})
		require.NoError(t, err)
		items, err := targettest.Items(t, list)
		require.NoError(t, err)
		require.Len(t, items, 1)
		require.Equal(t, id, items[0].ID)
		for field, text := range v {
			require.Equal(t, text, value.Text(items[0].Value[field]))
		}
	})
}

func TestSpecsThatNameNoRole(t *testing.T) {
	t.Parallel()
	server, _ := start(t, role)
	for spec, words := range map[cloudstack.Spec]string{
		{}:                    "roleId: give either",
		{RoleID: " "}:         "roleId: give either",
		{RoleID: "Operators"}: `roleId: "operators" is not a UUID`,
		{RoleID: "4"}:         "the id that listRoles shows",
		{RoleID: role.RoleID, ProjectID: projectRole.ProjectID}:  "roleId: give either",
		{ProjectID: projectRole.ProjectID}:                       "projectRoleId: ",
		{ProjectRoleID: projectRole.ProjectRoleID}:               "projectId: ",
		{ProjectID: projectRole.ProjectID, ProjectRoleID: "ops"}: "listProjectRoles",
	} {
		list, faults := cloudstack.New(spec, config(server), server.Client(t))
		require.ErrorContains(t, errors.Join(faults...), words)
		_, err := list.List(t.Context(), target.Query{})
		require.ErrorContains(t, err, words)
	}
	require.Zero(t, server.Take().Requests)
}

func FuzzParseID(f *testing.F) {
	for _, id := range []string{
		role.RoleID, " " + strings.ToUpper(role.RoleID), projectRole.ProjectID + "/" + projectRole.ProjectRoleID, "", "/", "4", role.RoleID + "/",
	} {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		spec, err := cloudstack.ParseID(id)
		if err != nil {
			require.ErrorContains(t, err, "cloudstack:<roleId>")
			return
		}
		list, faults := cloudstack.New(spec, cloudstack.Config{}, nil)
		require.Empty(t, faults)
		require.Equal(t, "cloudstack:"+strings.Join(strings.Fields(strings.ToLower(id)), ""), list.Traits().ID)
	})
}

func TestConfig(t *testing.T) {
	t.Parallel()
	server, _ := start(t, role)
	env := map[string]string{
		"CLOUDSTACK_API_URL": server.APIURL + "/", "CLOUDSTACK_API_KEY": cloudstackfake.APIKey + "\r\n", "CLOUDSTACK_SECRET_KEY": cloudstackfake.SecretKey,
	}
	list := func(c cloudstack.Config) error {
		opened, _ := cloudstack.New(role, c.WithEnv(func(name string) string { return env[name] }), server.Client(t))
		_, err := opened.List(t.Context(), target.Query{})
		return err
	}
	require.NoError(t, list(cloudstack.Config{}))
	for url, words := range map[string]string{
		server.URL:                       "check that cloudstackUrl ends with /client/api",
		"client/api":                     "cloudstackUrl: not a URL",
		server.APIURL + "?response=json": "cloudstackUrl: the URL holds a query",
	} {
		require.ErrorContains(t, list(cloudstack.Config{URL: url}), words)
	}
	clear(env)
	err := list(cloudstack.Config{})
	for _, name := range []string{"cloudstackUrl", "cloudstackApiKey", "cloudstackSecretKey", "CLOUDSTACK_SECRET_KEY"} {
		require.ErrorContains(t, err, name)
	}
}
