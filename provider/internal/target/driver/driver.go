// Package driver is how a sort of target presents itself to the core.
package driver

import (
	"reflect"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/host"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// Kind is one sort of target, such as "fortios". It tells the core which inputs and
// settings the target has, so that the core need not name any target.
//
// Those are structs, filled by their json tags. Other tags say more of a field:
// `enum` lists its valid texts, `secret` marks a credential, and `locates` marks a
// field of a spec that only says where the list is, so that items can be checked
// while a preview does not know it. A settings struct may have a method
// WithEnv(getenv), which returns it with unset fields filled from the environment.
type Kind struct {
	Name         string
	Spec, Config reflect.Type
	// Open returns the target and the faults of the spec, each at its input. It does
	// no I/O. If only fields tagged `locates` are at fault, it still returns a target.
	Open func(spec, config reflect.Value, env Env) (target.Target, []error)
	// ParseID reads a resource ID without its prefix. It is nil if no ID can
	// describe a list of this kind.
	ParseID func(id string) (spec reflect.Value, err error)
}

// Env is what all targets of one provider instance share.
type Env struct {
	HTTP *httpapi.Client
	// Hosts holds the SSH connections. Kinds that use it have host.Config as their settings.
	Hosts *host.Pool
}

// NewKind describes a sort of target by its typed functions. parseID may be nil.
func NewKind[Spec, Config any](name string, open func(Spec, Config, Env) (target.Target, []error), parseID func(string) (Spec, error)) Kind {
	kind := Kind{Name: name, Spec: reflect.TypeFor[Spec](), Config: reflect.TypeFor[Config]()}
	kind.Open = func(spec, config reflect.Value, env Env) (target.Target, []error) {
		s, _ := reflect.TypeAssert[Spec](spec)
		c, _ := reflect.TypeAssert[Config](config)
		return open(s, c, env)
	}
	if parseID != nil {
		kind.ParseID = func(id string) (reflect.Value, error) {
			spec, err := parseID(id)
			return reflect.ValueOf(spec), err
		}
	}
	return kind
}
