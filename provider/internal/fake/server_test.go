package fake_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/rest/restfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

type api struct {
	*fake.Server
	t *testing.T
}

func start(t *testing.T) api { return api{fake.StartPlain(t, &restfake.API{Way: restfake.IDs}), t} }

func (a api) send(method, body string) (*httpapi.Response, error) {
	return a.Client(a.t).Do(a.t.Context(), httpapi.Request{
		Method: method, URL: a.URL + "/rules", Body: []byte(body), Write: body != "",
		Header: http.Header{"Authorization": {"Bearer " + restfake.Token}, "Content-Type": {"application/json"}},
	})
}

func (a api) create(body string) {
	reply, err := a.send(http.MethodPost, body)
	require.NoError(a.t, err)
	require.Equal(a.t, http.StatusCreated, reply.Status)
}

func (a api) list() []any {
	reply, err := a.send(http.MethodGet, "")
	require.NoError(a.t, err)
	document, err := value.DecodeObject(reply.Body)
	require.NoError(a.t, err)
	return document["data"].([]any)
}

func (a api) lengths(listings int) (lengths []int) {
	for range listings {
		lengths = append(lengths, len(a.list()))
	}
	return lengths
}

func TestListingsLagBehindACreate(t *testing.T) {
	a := start(t)
	a.LagListings(2)
	a.Add(value.Object{"name": "by hand"})
	a.create(`{"name": "a"}`)
	require.Len(t, a.Rows(), 2)
	require.Equal(t, []int{1, 1, 2, 2}, a.lengths(4))
}

func TestAWriteLandsAfterItsTimeout(t *testing.T) {
	a := start(t)
	a.DelayWrites(2)
	a.Before(fake.OnWrite(func(int) fake.Fault { return fake.LandsLate }))
	_, err := a.send(http.MethodPost, `{"name": "a"}`)
	require.ErrorContains(t, err, "HTTP 504")
	require.Equal(t, []int{0, 0, 1}, a.lengths(3))

	_, err = a.send(http.MethodPost, `{"name": "b"}`)
	require.Error(t, err)
	a.LandLateWrites()
	require.Equal(t, []string{"a", "b"}, fake.Names(a.Rows()))
	require.Equal(t, 2, a.Take().Writes())
}

func TestValuesAreRespelled(t *testing.T) {
	a := start(t)
	a.Respell(fake.LowerCase("name"), fake.NumberAsText("to.port"), fake.ShortAddress("src"), fake.NoLastNewline("note"), fake.Nanoseconds("at"))
	a.create(`{"name": "Web", "to": {"port": 22}, "src": "::0/0", "note": "x\n"}`)
	a.create(`{"name": "other"}`)
	require.Equal(t, []string{"web", "other"}, fake.Names(a.Rows()))
	require.Subset(t, a.list()[0], value.Object{
		"name": "web", "to": value.Object{"port": "22"}, "src": "::/0", "note": "x", "at": json.Number("1714557600000000003"),
	})
}
