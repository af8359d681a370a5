//go:build terraform

package terraform_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASavedPlanRevertsOnlyWhatItShowed(t *testing.T) {
	bothCLIs(t, func(t *testing.T, w *workspace) {
		declare := func(port string) {
			w.declare(collection("list", "target {\nfile {\npath = \"app.json\"\nformat = \"json\"\nname_field = \"name\"\n}\n}",
				`items = [{ value = { name = "shop", method = "allow" } }, { value = { name = "blog", port = `+port+` } }]`))
		}
		declare("1")
		w.apply()
		declare("2")
		w.plansChange("-out=saved")

		const byHand = `[{"name": "shop", "method": "reject"}, {"name": "blog", "port": 1}]`
		w.write("app.json", byHand)
		require.Contains(t, w.fails("apply", "saved"), `"shop" was changed in method`)
		require.JSONEq(t, byHand, w.read("app.json"))

		require.Contains(t, w.plansChange("-out=saved"), `"shop" was changed in method`)
		again := strings.Replace(byHand, "reject", "drop", 1)
		w.write("app.json", again)
		w.fails("apply", "saved")
		require.JSONEq(t, again, w.read("app.json"), "the plan did not show the second edit of that field")

		w.plansChange("-out=saved")
		w.run("apply", "saved")
		require.JSONEq(t, `[{"name": "shop", "method": "allow"}, {"name": "blog", "port": 2}]`, w.read("app.json"))
		w.settled()
	})
}
