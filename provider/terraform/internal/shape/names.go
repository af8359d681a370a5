package shape

import (
	"regexp"
	"strings"
)

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	// quotedPath finds a name, or a path of names, that a description sets as code.
	quotedPath = regexp.MustCompile("`[A-Za-z.]+`")
)

// Snake spells the name of an input, or a path of such names, as Terraform has it.
func Snake(name string) string {
	return strings.ToLower(wordStart.ReplaceAllString(name, "${1}_${2}"))
}

// pulumiWords are the few things that descriptions call by their names in Pulumi.
var pulumiWords = strings.NewReplacer(
	"`ignoreChanges`", "`ignore_changes`", "`dependsOn`", "`depends_on`", "the preview", "the plan", "The preview", "The plan",
	"the program's folder", "the working directory", "program", "configuration",
)

// respell rewrites a description for Terraform. Only the names of inputs change: the
// fields of a vendor's value, and the choices of a text, keep their spelling.
func (d document) respell(description string) string {
	return quotedPath.ReplaceAllStringFunc(pulumiWords.Replace(description), func(quoted string) string {
		for name := range strings.SplitSeq(strings.Trim(quoted, "`"), ".") {
			if !d.hasProperty(name) {
				return quoted
			}
		}
		return Snake(quoted)
	})
}

func (d document) hasProperty(name string) bool {
	has := func(s spec) bool {
		_, isProperty := s.Properties[name]
		_, isInput := s.InputProperties[name]
		return isProperty || isInput
	}
	for _, specs := range []map[string]spec{{"": d.Provider}, d.Resources, d.Types} {
		for _, s := range specs {
			if has(s) {
				return true
			}
		}
	}
	return false
}
