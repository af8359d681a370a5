package rest_test

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/clitest"
)

// slowDocument is a server with one JSON document, whose writes take long enough to overlap.
func slowDocument(t *testing.T) (url string, document *atomic.Value) {
	document = new(atomic.Value)
	document.Store(`{"allow": [], "deny": []}`)
	return newStub(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			body, _ := io.ReadAll(r.Body)
			time.Sleep(300 * time.Millisecond)
			document.Store(string(body))
		}
		answering(document.Load().(string))(w, r)
	}).URL + "/acl", document
}

func TestResourcesShareADocumentButNotAPathOnTwoServers(t *testing.T) {
	t.Parallel()
	one, document := slowDocument(t)
	other, otherDocument := slowDocument(t)
	list := func(url, pointer, name string) clitest.Map {
		return clitest.Collection(clitest.Map{
			"target": clitest.Map{"rest": clitest.Map{"url": url, "ordering": "replace", "pointer": pointer, "nameField": "name"}},
			"items":  clitest.Values(clitest.Map{"name": name}),
		})
	}
	s := clitest.New(t)
	s.Resources(clitest.Map{"allow": list(one, "/allow", "A"), "deny": list(one, "/deny", "B"), "elsewhere": list(other, "/allow", "A")})
	require.NotContains(t, s.Up(), "after reading the list again")
	require.JSONEq(t, `{"allow": [{"name": "A"}], "deny": [{"name": "B"}]}`, document.Load().(string))
	require.JSONEq(t, `{"allow": [{"name": "A"}], "deny": []}`, otherDocument.Load().(string))
}
