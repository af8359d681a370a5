package provider

import (
	"context"
	"encoding/json"
	"maps"
	"strings"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/collection"
)

func (o *provider) checkConfig(_ context.Context, req p.CheckRequest) (p.CheckResponse, error) {
	inputs := req.Inputs
	for _, setting := range collection.Settings() {
		if v := inputs.Get(setting.Name); setting.Secret && !v.IsNull() {
			inputs = inputs.Set(setting.Name, v.WithSecret(true))
		}
	}
	return p.CheckResponse{Inputs: inputs, Failures: failures(o.core.CheckSettings(settingsOf(inputs)))}, nil
}

func (o *provider) configure(_ context.Context, req p.ConfigureRequest) error {
	return o.core.Configure(settingsOf(req.Args))
}

// settingsOf returns a provider's config without what the CLI adds for itself.
func settingsOf(config property.Map) collection.Value {
	settings := config.AsMap()
	maps.DeleteFunc(settings, func(name string, _ property.Value) bool {
		return name == "version" || name == "pluginDownloadURL" || strings.HasPrefix(name, "__")
	})
	// Stack config and some SDKs send a list or a map as its JSON.
	for _, setting := range collection.Settings() {
		v := settings[setting.Name]
		if setting.Text || !v.IsString() {
			continue
		}
		var parsed any
		if err := json.Unmarshal([]byte(v.AsString()), &parsed); err == nil {
			settings[setting.Name] = toPulumi(parsed).WithSecret(v.Secret())
		}
	}
	return fromPulumi(property.NewMap(settings))
}
