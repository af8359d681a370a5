package rest_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/rest/restfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
)

func TestTheSame500TwiceIsARefusal(t *testing.T) {
	server := newStub(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			answering("[]")(w, r)
			return
		}
		http.Error(w, `{"error": "unknown module: http.handlers.static_respons"}`, http.StatusInternalServerError)
	})
	h := harness(restfake.API{}, "")
	start := h.Start
	h.Start = func(t testing.TB) (targettest.Backend, func() target.Target) {
		unused, _ := start(t)
		return unused, func() target.Target { return server.open("ordering: replace, nameField: name") }
	}
	w := targettest.NewWorld(t, h)
	err := w.Try(t.Context(), w.Spec("A"))
	require.ErrorContains(t, err, "unknown module")
	require.ErrorContains(t, err, "refuses the value")
	require.NotContains(t, err.Error(), "finishes the job")
	require.Len(t, server.writes(), 2)
}
