//go:build terraform

package terraform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/fortios/fortiosfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

const labStaysOut = `expect = [{ name = "lab stays out", request = { src = "10.0.9.0/24" }, verdict = "deny" }]`

var (
	blockLab = between("block-lab", "deny", "lab", "all", "ALL")
	web      = between("web", "accept", "all", "servers", "HTTPS")
)

func between(name, action, src, dst, service string) value.Object {
	return value.Object{
		"name": name, "action": action, "srcintf": []any{"any"}, "dstintf": []any{"any"},
		"srcaddr": []any{src}, "dstaddr": []any{dst}, "service": []any{service}, "schedule": "always",
	}
}

// office starts a device whose objects can be read, and points the workspace at it.
func (w *workspace) office(showValues bool) *fortiosfake.Device {
	device := fortiosfake.Start(w.t, fortiosfake.Options{Objects: []fortiosfake.Object{
		fortiosfake.Address("lab", "10.0.9.0/24"), fortiosfake.Address("staff", "10.0.0.0/24"), fortiosfake.Address("guests", "10.0.1.0/24"),
		fortiosfake.Address("printers", "10.0.2.0/24"), fortiosfake.Address("servers", "10.2.0.0/16"), fortiosfake.Service("HTTPS", "443"),
	}})
	w.setenv("FORTIOS_ACCESS_HOSTNAME", strings.TrimPrefix(device.URL, "https://"))
	w.setenv("FORTIOS_ACCESS_TOKEN", fortiosfake.Token)
	w.configure(map[string]string{"caBundle": device.CA, "showValues": fmt.Sprint(showValues)})
	return device
}

func (w *workspace) declarePolicies(more string, values ...value.Object) {
	items := []any{}
	for _, v := range values {
		items = append(items, value.Object{"value": v})
	}
	w.declare(collection("list", fortiosTarget, "items = "+value.Canonical(items), more))
}

func TestASwapThatLetsTheLabInIsCaught(t *testing.T) {
	bothCLIs(t, func(t *testing.T, w *workspace) {
		device := w.office(true)
		w.declarePolicies(labStaysOut, blockLab, web)
		w.apply()
		device.Take()

		w.declarePolicies("", web, blockLab)
		require.Contains(t, w.plansChange(), `deny -> allow tcp 10.0.9.1 -> 10.2.0.1:443 was "block-lab", now "web"`)
		w.declarePolicies(`fail_on = ["opens"]`, web, blockLab)
		require.Contains(t, w.applyFails(), "opens:web")
		w.declarePolicies(labStaysOut, web, blockLab)
		require.Contains(t, w.applyFails(), `"lab stays out" would not hold: tcp 10.0.9.1 -> 10.2.0.1:443 gets allow from "web"`)
		require.Zero(t, device.Take().Writes())
	})
}

func TestACollectionThatOnlyWatchesShowsNoExampleUnasked(t *testing.T) {
	bothCLIs(t, func(t *testing.T, w *workspace) {
		device := w.office(false)
		device.Add(blockLab)
		w.declarePolicies(labStaysOut)
		w.apply()
		w.settled()

		device.Add(web)
		device.Change(func(rows []fake.Row) []fake.Row { return fake.Moved(rows, 1, 0) })
		out := w.fails("plan")
		require.Contains(t, out, `does not hold: a request gets allow from the foreign item "web"`)
		require.NotContains(t, out, "10.0.9.1")
		w.apply("-refresh-only")
		require.Contains(t, strings.Join(w.collections()["list"].Drift, "\n"), "does not hold")
	})
}

func TestAnotherCollectionCannotBreakAnExpectation(t *testing.T) {
	bothCLIs(t, func(t *testing.T, w *workspace) {
		device := w.office(true)
		device.Add(blockLab)
		watch := collection("watch", fortiosTarget, "items = []", labStaysOut)
		w.declare(watch)
		w.apply()
		shop := collection("shop", fortiosTarget, "items = [{ value = "+value.Canonical(web)+" }]", `placement { position = "first" }`)
		for _, program := range [][]string{{watch, shop}, {strings.Replace(watch, "items", "depends_on = [ordered_collection.shop]\nitems", 1), shop}} {
			w.declare(program...)
			require.Contains(t, w.applyFails(), `"lab stays out" would not hold: tcp 10.0.9.1 -> 10.2.0.1:443 gets allow from "web"`)
			require.Zero(t, device.Take().Writes())
		}
	})
}

func TestEditsOfAcceptsThatCannotMeetRaiseNoWindow(t *testing.T) {
	bothCLIs(t, func(t *testing.T, w *workspace) {
		w.office(false)
		accepts := func(first, second string) {
			w.declarePolicies("", between("A", "accept", first, "servers", "HTTPS"), between("B", "accept", second, "servers", "HTTPS"))
		}
		accepts("staff", "guests")
		w.apply()
		accepts("lab", "printers")
		require.NotContains(t, w.apply(), "window")
		accepts("printers", "lab")
		require.Contains(t, w.plansChange(), "window")
	})
}
