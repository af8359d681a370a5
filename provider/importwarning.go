package provider

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// importWarning names the texts of imported inputs that Pulumi prints wrongly, or is ""
// if there are none. The CLI prints the code itself, and does not tell in which language.
func importWarning(inputs any) string {
	found := misprinted("", inputs)
	if len(found) == 0 {
		return ""
	}
	return "if the program is in YAML, put these texts in quotes before you run it. Pulumi prints them bare, " +
		"and YAML then reads a number, a boolean or null, which an update would write:\n  " + strings.Join(found, "\n  ")
}

func misprinted(path string, v any) (found []string) {
	switch v := v.(type) {
	case map[string]any:
		for _, field := range slices.Sorted(maps.Keys(v)) {
			found = append(found, misprinted(path+"."+field, v[field])...)
		}
	case []any:
		for i, element := range v {
			found = append(found, misprinted(fmt.Sprintf("%s[%d]", path, i), element)...)
		}
	case string:
		if !survivesPrinting(v) {
			found = append(found, fmt.Sprintf("%s is %q", strings.TrimPrefix(path, "."), v))
		}
	}
	return found
}

// survivesPrinting follows the printer of pulumi-yaml 1.36, which quotes only what Go
// takes for a 32-bit float, true and false.
func survivesPrinting(text string) bool {
	if _, err := strconv.ParseFloat(text, 32); err == nil || text == "true" || text == "false" {
		return true
	}
	bare := yaml.Node{Kind: yaml.ScalarNode, Value: text}
	return !slices.Contains([]string{"!!null", "!!bool", "!!int", "!!float"}, bare.ShortTag())
}
