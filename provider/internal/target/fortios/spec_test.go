package fortios_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/fortios"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/fortios/fortiosfake"
)

func TestSpellingsOfATarget(t *testing.T) {
	for id, specs := range map[string][]fortios.Spec{
		"fortios:root/firewall/policy":      {{}, {VDOM: " root "}, {Table: "/Firewall/Policy/"}, {Table: "firewall policy\r\n"}, {Table: "firewall.policy"}},
		"fortios:a%2Fb/firewall/DoS-policy": {{Table: "firewall/dos-policy", VDOM: "a/b"}},
	} {
		parsed, err := fortios.ParseID(strings.TrimPrefix(id, "fortios:"))
		require.NoError(t, err)
		for _, spec := range append(specs, parsed) {
			traits := open(t, spec, fortios.Config{}, nil).Traits()
			require.Equal(t, []string{id, id}, []string{traits.ID, traits.Address})
		}
	}
}

func TestFaultsInATarget(t *testing.T) {
	for _, vdom := range []string{"*", "root,dmz"} {
		_, faults := fortios.New(fortios.Spec{Table: "firewall/policy/../address", VDOM: vdom}, fortios.Config{}, nil)
		require.Regexp(t, `^table: .* is not an ordered table; use one of .*router/policy6\nvdom: .*several VDOMs`, errors.Join(faults...).Error())
	}
	for _, id := range []string{"", "root", "firewall/policy", "/firewall/policy", "%zz/firewall/policy"} {
		_, err := fortios.ParseID(id)
		require.ErrorContains(t, err, "as in fortios:root/firewall/policy", id)
	}
}

func TestSpellingsOfTheURL(t *testing.T) {
	for _, url := range []string{"fw.example.com", " https://FW.example.com:443/\n", "https://fw.example.com/api/v2/cmdb/"} {
		require.Equal(t, "https://fw.example.com", open(t, fortios.Spec{}, fortios.Config{URL: url}, nil).Traits().Endpoint)
	}
	env := func(name string) string { return name + "\r\n" }
	filled := fortios.Config{URL: "given"}.WithEnv(env)
	require.Equal(t, []string{"given", "FORTIOS_ACCESS_TOKEN"}, []string{filled.URL, filled.Token})
	require.Equal(t, "https://FORTIOS_ACCESS_HOSTNAME", fortios.Config{}.WithEnv(env).URL)
}

// The client is nil, so a request would panic.
func TestFaultsInTheConfig(t *testing.T) {
	for want, config := range map[string]fortios.Config{
		"fortiosUrl is not set":          {Token: "s3cret"},
		"fortiosToken is not set":        {URL: "fw.example.com"},
		"credentials in clear":           {URL: "http://fw.example.com", Token: "s3cret"},
		"holds a query":                  {URL: "https://fw.example.com/?access_token=s3cret", Token: "s3cret"},
		"holds a user name or password":  {URL: "admin:s3cret@fw.example.com", Token: "s3cret"},
		"fortiosToken: it holds a blank": {URL: "fw.example.com", Token: "Bearer s3cret"},
	} {
		list := open(t, fortios.Spec{}, config, nil)
		_, err := list.List(t.Context(), target.Query{})
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error()+list.Traits().Endpoint, "s3cret")
	}
}

func FuzzParseID(f *testing.F) {
	f.Add("root/firewall/policy")
	f.Add("a%2F%20b/router.policy6/")
	f.Fuzz(func(t *testing.T, id string) {
		spec, err := fortios.ParseID(id)
		list, faults := fortios.New(spec, fortios.Config{}, nil)
		if err != nil || len(faults) > 0 {
			return
		}
		again, err := fortios.ParseID(strings.TrimPrefix(list.Traits().ID, "fortios:"))
		require.NoError(t, err)
		require.Equal(t, list.Traits().Address, open(t, again, fortios.Config{}, nil).Traits().Address)
	})
}

func TestTrustFromTheVendorsVariables(t *testing.T) {
	t.Parallel()
	d := fortiosfake.Start(t, fortiosfake.Options{})
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(bundle, []byte(d.CA), 0o600))
	read := func(options httpapi.Options, variable, text string) error {
		client, err := httpapi.New(options)
		require.NoError(t, err)
		config := fortios.Config{URL: d.URL, Token: fortiosfake.Token}.WithEnv(func(name string) string { return map[string]string{variable: text}[name] })
		_, err = open(t, fortios.Spec{}, config, client).List(t.Context(), target.Query{})
		return err
	}
	require.NoError(t, read(httpapi.Options{}, "FORTIOS_CA_CABUNDLE", bundle))
	require.NoError(t, read(httpapi.Options{}, "FORTIOS_INSECURE", "true"))
	require.ErrorContains(t, read(httpapi.Options{}, "FORTIOS_INSECURE", "false"), "certificate")
	require.ErrorContains(t, read(httpapi.Options{}, "FORTIOS_CA_CABUNDLE", bundle+".gone"), "FORTIOS_CA_CABUNDLE")

	// They are fallbacks, so neither counts once the provider's config says whom to trust.
	require.ErrorContains(t, read(httpapi.Options{InsecureHosts: []string{"other.example"}}, "FORTIOS_INSECURE", "true"), "certificate")
	require.NoError(t, read(httpapi.Options{CABundle: d.CA}, "FORTIOS_CA_CABUNDLE", bundle+".gone"))
}
