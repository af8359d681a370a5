package provider

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
)

// The state is the inputs, the listing as last seen, and these. The CLI does not
// display outputs that start with two underscores.
const (
	entriesKey = "entries"
	versionKey = "stateVersion"
	// ownedKey is the records as one JSON text: the CLI is slow on many values.
	ownedKey = "__owned"
	// endpointKey is a hash, since the URL may be secret.
	endpointKey = "__endpoint"

	stateVersion = 1
)

func checkVersion(state property.Map) error {
	if v := state.Get(versionKey); v.IsNumber() && v.AsNumber() > stateVersion {
		return fmt.Errorf("the state has format %v, and this provider (%s) reads up to %d; upgrade the provider", v.AsNumber(), Version, stateVersion)
	}
	return nil
}

func recordsOf(state property.Map) (records []match.Record, err error) {
	if err := checkVersion(state); err != nil {
		return nil, err
	}
	if owned := state.Get(ownedKey); !owned.IsString() || json.Unmarshal([]byte(owned.AsString()), &records) != nil {
		return nil, fmt.Errorf("the output %s in the state is damaged; restore the state, or remove the resource from it and declare it with adopt", ownedKey)
	}
	return records, nil
}

func (c *collection) endpoint() property.Value {
	if c.program.Model.Endpoint == "" {
		return property.New("")
	}
	sum := sha256.Sum256([]byte(c.program.Model.Endpoint))
	return property.New(hex.EncodeToString(sum[:16]))
}

// moved reports whether config points elsewhere than when the state was written.
func moved(state property.Map, c *collection) bool {
	was := state.Get(endpointKey)
	return was.IsString() && was.AsString() != c.endpoint().AsString()
}

// settled is the state of a list that is as the program wants it.
func (c *collection) settled(records []match.Record, seen *engine.Decision) property.Map {
	return c.state(records, c.program.Listing(), c.entries(seen))
}

// found is the state of a list that may not be. seen is nil if it is not known.
func (c *collection) found(records []match.Record, seen *engine.Decision, trouble string) property.Map {
	if seen == nil {
		return c.state(records, "\n! "+trouble+"\n", property.New([]property.Value{}))
	}
	return c.state(records, seen.Listing(trouble), c.entries(seen))
}

func (c *collection) state(records []match.Record, listing string, entries property.Value) property.Map {
	state := c.inputs.AsMap()
	state[listingKey], state[entriesKey] = c.listing(listing), entries
	if records == nil {
		records = []match.Record{}
	}
	owned, _ := json.Marshal(records) // they hold only what came from JSON
	secret := len(c.hush) > 0 || slices.ContainsFunc(records, func(r match.Record) bool { return r.Secret })
	state[ownedKey] = property.New(string(owned)).WithSecret(secret)
	state[versionKey], state[endpointKey] = property.New(float64(stateVersion)), c.endpoint()
	return property.NewMap(state)
}

func (c *collection) entries(d *engine.Decision) property.Value {
	seen, m := d.Seen(), c.program.Model
	allSecret := c.inputs.Get("items").Secret() || c.inputs.Get("target").HasSecrets() && m.Partitions != nil
	entries := make([]property.Value, len(seen))
	for i, s := range seen {
		key, id := encode(c.program.Declared[s.Declared].Key.Key), encode(s.ID)
		if !allSecret {
			key, id = key.WithSecret(c.program.Hidden(s.Declared)), id.WithSecret(c.program.Reveals(s.Declared, s.ID))
		}
		entries[i] = property.New(map[string]property.Value{"key": key, "id": id})
	}
	return property.New(entries).WithSecret(allSecret)
}

// former is the state of a resource that may be replaced.
type former struct {
	address string
	state   property.Map
}

// remember lets a replacement on the same list go on owning the same items.
func (o *provider) remember(urn resource.URN, c *collection, state property.Map) {
	if c.program != nil {
		o.former.Store(urn, former{c.program.Model.Address, state})
	}
}

func (o *provider) recall(urn resource.URN, c *collection) (property.Map, bool) {
	stored, _ := o.former.Load(urn)
	f, ok := stored.(former)
	return f.state, ok && c.program != nil && f.address == c.program.Model.Address
}
