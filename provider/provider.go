// Package provider is the Pulumi front end: the hooks that the CLI calls.
//
// It converts Pulumi's values, keeps the state in a resource's outputs, and follows
// the CLI's order of calls for a replacement. It decides nothing about a list. That is
// the work of package collection, the only part of the core that it may import.
package provider

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/collection"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/middleware/cancel"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	ordered "github.com/pulumi-ordered/pulumi-ordered"
)

// Name is the name of the Pulumi package.
const Name = "ordered"

// Version is set by the linker in a release.
var Version = "0.1.0"

// provider is one provider instance, and so one process.
type provider struct {
	core         *collection.Provider
	replacements replacements
}

// Serve runs the provider as a plugin.
func Serve(ctx context.Context) error { return p.RunProvider(ctx, Name, Version, New()) }

// New returns the provider.
func New() p.Provider {
	o := &provider{core: collection.NewProvider(collection.Options{Version: Version})}
	return cancel.Wrap(p.Provider{
		GetSchema:   getSchema,
		CheckConfig: o.checkConfig,
		Configure:   o.configure,
		Invoke:      o.invoke,
		Check:       o.check,
		Diff:        o.diff,
		Create:      o.create,
		Read:        o.read,
		Update:      o.update,
		Delete:      o.delete,
	})
}

func getSchema(context.Context, p.GetSchemaRequest) (p.GetSchemaResponse, error) {
	var schema map[string]json.RawMessage
	if err := json.Unmarshal(ordered.Schema, &schema); err != nil {
		return p.GetSchemaResponse{}, err
	}
	schema["version"], _ = json.Marshal(Version) // text always can be
	stamped, err := json.Marshal(schema)
	return p.GetSchemaResponse{Schema: string(stamped)}, err
}

// load decodes a resource's inputs, without the one that Check derived.
func (o *provider) load(urn resource.URN, inputs property.Map) *collection.Collection {
	return o.core.Load(collection.Owner{ID: string(urn), Label: resourceLabel(urn)}, fromPulumi(inputs.Delete(listingKey)))
}

func resourceLabel(urn resource.URN) string {
	if !urn.IsValid() {
		return string(urn)
	}
	label := "resource " + strconv.Quote(urn.Name())
	if parents, _, nested := strings.Cut(string(urn.QualifiedType()), "$"+string(urn.Type())); nested {
		label += " in " + parents
	}
	return label
}

// log sends the core's messages to the CLI, under the resource of the current call.
type log struct{ p.Logger }

func logOf(ctx context.Context) log { return log{p.GetLogger(ctx)} }

func (l log) Warn(text string) { l.Warning(text) }

func (l log) Progress(write, of int) { l.InfoStatusf("write %d of %d", write, of) }
