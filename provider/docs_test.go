package provider_test

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/clitest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/fortios/fortiosfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/rest/restfake"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```")
	link      = regexp.MustCompile(`\]\(([^)#:]+)[)#]`)
)

// texts returns the files of the repository that match, by their path.
func texts(t *testing.T, patterns ...string) map[string]string {
	root, found := os.DirFS(clitest.Root()), map[string]string{}
	for _, pattern := range patterns {
		names, _ := fs.Glob(root, pattern)
		require.NotEmpty(t, names, pattern)
		for _, name := range names {
			if data, err := fs.ReadFile(root, name); err == nil {
				found[name] = string(data)
			}
		}
	}
	return found
}

// resourcesOf returns the Collections of a program, or the one that a fragment is part of.
func resourcesOf(program Map) (collections []Map) {
	resources, isProgram := program["resources"].(Map)
	if !isProgram && program["outputs"] == nil {
		inputs := lines("", program)
		if inputs["itemsJson"] != nil {
			delete(inputs, "items")
		}
		return []Map{inputs}
	}
	for _, r := range resources {
		if r := r.(Map); strings.HasSuffix(r["type"].(string), ":Collection") {
			collections = append(collections, r["properties"].(Map))
		}
	}
	return collections
}

func TestDocs(t *testing.T) {
	var sources strings.Builder
	for _, text := range texts(t, "examples/*/*", "examples/java/src/main/java/example/*") {
		sources.WriteString(text)
	}
	for page, text := range texts(t, "README.md", "docs/*.md", "docs/targets/*.md") {
		t.Run(page, func(t *testing.T) {
			for _, to := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
				_, err := os.Stat(path.Join(clitest.Root(), path.Dir(page), to[1]))
				require.NoError(t, err)
			}
			for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
				switch language, code := block[1], block[2]; language {
				case "yaml":
					checkProgram(t, parse(t, code))
				case "hcl": // `make test-terraform` has both CLIs validate these
				case "sh", "text":
				default:
					require.Contains(t, sources.String(), code, "code in %q must be an excerpt of an example", language)
				}
			}
		})
	}
}

// checkProgram checks the resources with one provider, which also finds their conflicts.
func checkProgram(t *testing.T, program Map) {
	o := configured(t)
	for i, inputs := range resourcesOf(program) {
		resp, err := o.Check(t.Context(), p.CheckRequest{Urn: resource.URN(listURN + strconv.Itoa(i)), Inputs: properties(inputs)})
		require.NoError(t, err)
		require.Empty(t, resp.Failures, inputs)
	}
	outputs, _ := program["outputs"].(Map)
	for _, output := range outputs {
		if output, ok := output.(Map); ok {
			call := output["fn::invoke"].(Map)
			require.Equal(t, provider.Name+":getItems", call["function"])
			require.Empty(t, faultsOf(t, lines("", call["arguments"].(Map))))
		}
	}
}

// A false fault would fail the preview of a program that is right.
func TestAnyPartOfAnExampleMayBeUnknown(t *testing.T) {
	for name, text := range texts(t, "examples/*/Pulumi.yaml") {
		program := parse(t, text)
		if program["resources"] == nil {
			continue
		}
		for _, inputs := range resourcesOf(program) {
			for _, variant := range variants(inputs, "${unknown}")[1:] {
				require.Empty(t, faultsOf(t, variant.(Map)), "%s: %v", name, variant)
			}
		}
	}
}

func TestDemoIsAsTheREADMESays(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the CLI")
	}
	t.Parallel()
	// Nothing is built again, since other tests are running those binaries.
	command, _, _ := strings.Cut(clitest.Commands(t, "README.md", "make demo", "make ", "make -o build -o tools "), "\n")
	demo := exec.CommandContext(t.Context(), "sh", "-ec", command)
	demo.Dir = clitest.Root()
	out, err := demo.CombinedOutput()
	require.NoError(t, err, "%s", out)
	// The CLI indents what a provider says.
	out = bytes.ReplaceAll(out, []byte("\n    "), []byte("\n"))
	shown := map[string]string{"yaml": texts(t, "examples/demo/Pulumi.yaml")["examples/demo/Pulumi.yaml"], "text": string(out)}
	for _, block := range codeBlock.FindAllStringSubmatch(texts(t, "README.md")["README.md"], -1) {
		if block[1] != "sh" {
			require.Contains(t, shown[block[1]], block[2])
		}
	}
}

func TestTheManualsSettingsReachTheirSystems(t *testing.T) {
	s, device := newStack(t, ""), fortiosfake.Start(t, fortiosfake.Options{})
	server := fake.Start(t, &restfake.API{Way: restfake.Replace})
	// Its certificate is not for this name, so only insecureHosts lets a request through.
	lab := api{server, strings.Replace(server.URL, "127.0.0.1", "localhost", 1), restfake.Replace, t}
	s.Write("ca.pem", device.CA)
	s.Shell(clitest.Commands(t, "docs/installation-configuration.md", "pulumi config set",
		"https://fw.example.com", device.URL, "lab.example.com", "localhost", "https://api.example.com", lab.url, "TOKEN", restfake.Token), fortiosfake.Token)
	require.NotContains(t, s.Read("Pulumi.test.yaml"), fortiosfake.Token)
	require.NotContains(t, s.Read("Pulumi.test.yaml"), restfake.Token)

	s.List(lab.rules("A"))
	s.Up("--skip-preview")
	lab.holds("A")
	s.Destroy()

	device.Add(deny("A"), deny("B"))
	s.Paste(clitest.Commands(t, "docs/moving-in.md", "pulumi import"))
	require.Len(t, s.Entries("policies"), 2)
	s.Preview("--expect-no-changes")
}
