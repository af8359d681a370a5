package target_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/cloudstack"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/fortios"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/onelogin"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/twingate"
)

// The targets have no client, so a request would panic.
func TestTargetsAgreeOnWhatAURLMayBe(t *testing.T) {
	for name, newTarget := range map[string]func(url string) (target.Target, []error){
		"cloudstack": func(url string) (target.Target, []error) {
			spec := cloudstack.Spec{RoleID: "91abd76b-a522-4324-b622-2a3d35d6dbe7"}
			return cloudstack.New(spec, cloudstack.Config{URL: url, APIKey: "k", SecretKey: "s"}, nil)
		},
		"fortios": func(url string) (target.Target, []error) {
			return fortios.New(fortios.Spec{}, fortios.Config{URL: url, Token: "t"}, nil)
		},
		"onelogin": func(url string) (target.Target, []error) {
			return onelogin.New(onelogin.Spec{}, onelogin.Config{URL: url, ClientID: "i", ClientSecret: "s"}, nil)
		},
		"twingate": func(url string) (target.Target, []error) {
			return twingate.New(twingate.Spec{GroupIDs: []string{"g"}}, twingate.Config{URL: url, Token: "t"}, nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			open := func(url string) target.Target {
				list, faults := newTarget(url)
				require.Empty(t, faults)
				return list
			}
			refused := func(url, words string) {
				_, err := open(url).List(t.Context(), target.Query{})
				require.ErrorContains(t, err, name+"Url"+words)
			}
			require.Equal(t, "https://api.example.com", open("API.example.com/").Traits().Endpoint)
			refused("", " is not set")
			refused("https://api.example.com?a=b", ": the URL holds a query")
			if plain := "http://api.example.com"; name == "cloudstack" {
				require.Equal(t, plain, open(plain).Traits().Endpoint)
			} else {
				refused(plain, ": http:// would send the credentials in clear")
			}
		})
	}
}
