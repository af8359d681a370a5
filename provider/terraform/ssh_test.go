//go:build terraform && linux

package terraform_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/host/hosttest"
)

const blockOverSSH = `target {
  file {
    path     = "%[1]s/rules.txt"
    mode     = "0640"
    validate = ["sh", "-c", "! grep typo \"$1\" >/dev/null", "sh", "{file}"]
    reload   = ["cp", "{file}", "%[1]s/loaded.txt"]
    between {
      begin = "BEGIN"
      end   = "END"
    }
    ssh {
      host = "127.0.0.1"
      port = %[2]d
      user = %[3]q
      sudo = true
    }
  }
}`

func TestABlockOverSSH(t *testing.T) {
	bothCLIs(t, func(t *testing.T, w *workspace) {
		server := hosttest.Start(t)
		settings := fmt.Sprintf("provider \"ordered\" {\nssh_private_key = %q\nssh_known_hosts = %q\n}", server.UserKey.Text, server.Config().KnownHosts)
		target := fmt.Sprintf(blockOverSSH, w.dir, server.Address.Port, server.User)
		w.write("rules.txt", lines("top"))

		w.declare(settings, collection("list", target, lineItems("a")))
		w.apply()
		require.Equal(t, lines("top BEGIN a END"), w.read("loaded.txt"))
		require.Positive(t, server.Connections())

		w.declare(settings, collection("list", target, lineItems("a typo")))
		require.Contains(t, w.applyFails(), "target.file.validate failed")
		w.holds("top BEGIN a END")

		w.destroy()
		require.Equal(t, lines("top"), w.read("loaded.txt"))
	})
}
