package kinds

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/decode"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/driver"
)

// Settings holds the settings struct of every kind. Kinds may share one.
type Settings struct{ all reflect.Value }

// SettingsType is a struct with those of all kinds inlined. The settings are flat
// for users, because Pulumi keeps only top-level ones secret.
var SettingsType = sync.OnceValue(func() reflect.Type {
	var fields []reflect.StructField
	for i, kind := range All {
		if !slices.ContainsFunc(fields, func(f reflect.StructField) bool { return f.Type == kind.Config }) {
			fields = append(fields, reflect.StructField{Name: "Kind" + strconv.Itoa(i), Type: kind.Config, Tag: `inline:"true"`})
		}
	}
	return reflect.StructOf(fields)
})

// NewSettings takes a settable value of SettingsType, and fills what is unset from the environment.
func NewSettings(decoded reflect.Value, getenv func(string) string) Settings {
	for _, config := range decoded.Fields() {
		if withEnv := config.MethodByName("WithEnv"); withEnv.IsValid() {
			config.Set(withEnv.Call([]reflect.Value{reflect.ValueOf(getenv)})[0])
		}
	}
	return Settings{decoded}
}

// SettingsOf returns the settings of the kinds whose Config has this type.
func SettingsOf[Config any](s Settings) Config {
	config, _ := reflect.TypeAssert[Config](s.of(driver.Kind{Config: reflect.TypeFor[Config]()}))
	return config
}

func (s Settings) of(kind driver.Kind) reflect.Value {
	if s.all.IsValid() {
		for _, config := range s.all.Fields() {
			if config.Type() == kind.Config {
				return config
			}
		}
	}
	return reflect.Zero(kind.Config)
}

// Credentials returns the texts of the secret settings, which no message may show.
func (s Settings) Credentials() (texts []string) {
	if !s.all.IsValid() {
		return nil
	}
	for _, f := range decode.Fields(SettingsType()) {
		if f.Tag.Get("secret") != "" {
			texts = appendTexts(texts, "", s.all.FieldByIndex(f.Index))
		}
	}
	return texts
}

// appendTexts adds the texts in a setting, which may be a map of maps of headers.
func appendTexts(texts []string, key string, v reflect.Value) []string {
	if v.Kind() == reflect.Map {
		for key, inner := range v.Seq2() {
			texts = appendTexts(texts, key.String(), inner)
		}
		return texts
	}
	// A server may quote a token without the scheme before it.
	if _, token, hasScheme := strings.Cut(v.String(), " "); hasScheme && strings.EqualFold(key, "Authorization") {
		texts = append(texts, token)
	}
	return append(texts, v.String())
}
