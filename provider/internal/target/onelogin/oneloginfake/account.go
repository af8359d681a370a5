// Package oneloginfake is a OneLogin account on loopback: tokens and the user
// mappings of API v2. Where the vendor documents nothing, it takes the reading
// that is harder on a client.
package oneloginfake

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// The account's API credential.
const (
	ClientID     = "client-4f1c"
	ClientSecret = "s3cr+t/of&the=account" //nolint:gosec // of a fake
)

const mappingsPath = "/api/2/mappings"

// Account is a running fake. Its rows are the mappings, the enabled ones in order.
type Account struct {
	*fake.Server
	// Gaps makes positions count in tens, as if mappings between had been deleted.
	Gaps atomic.Bool
	// PageSize, if it is not zero, makes listings page by cursor, as those of users do.
	PageSize atomic.Int32

	expired atomic.Int64
	lastID  int64
}

// Start runs an account without mappings until the test ends.
func Start(t testing.TB) *Account {
	a := &Account{lastID: 7000}
	a.Server = fake.Start(t, a)
	return a
}

// Token is the token that is valid now. Every grant returns it.
func (a *Account) Token() string { return fmt.Sprintf("token-%d-9d27e1", a.expired.Load()) }

// ExpireToken ends the life of the token.
func (a *Account) ExpireToken() { a.expired.Add(1) }

// Enabled returns the rows that have a place.
func Enabled(rows []fake.Row) []fake.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r fake.Row) bool { return !isEnabled(r) })
}

func isEnabled(r fake.Row) bool { return r.Value["enabled"] == true }

// Classify implements fake.Vendor.
func (*Account) Classify(r *http.Request) fake.Call {
	switch {
	case !strings.HasPrefix(r.URL.Path, mappingsPath):
		return fake.Other
	case r.Method != http.MethodGet:
		return fake.Write
	case r.URL.Path == mappingsPath && r.URL.RawQuery == "":
		return fake.Listing
	default:
		return fake.Other
	}
}

// NewRow implements fake.Vendor.
func (a *Account) NewRow(v value.Object, _ []fake.Row) fake.Row {
	a.lastID++
	return row(strconv.FormatInt(a.lastID, 10), v)
}

func row(id string, v value.Object) fake.Row {
	stored := value.Object{"match": "all", "enabled": true, "conditions": []any{}, "actions": []any{}}
	maps.Copy(stored, v)
	delete(stored, "position")
	name, _ := v["name"].(string)
	return fake.Row{ID: id, Name: name, Value: stored}
}

// Refuse implements fake.Vendor.
func (*Account) Refuse(w http.ResponseWriter, _ *http.Request, words string) {
	invalid(w, problem{"default", words})
}

// Serve implements fake.Vendor.
func (a *Account) Serve(w http.ResponseWriter, r *http.Request, rows []fake.Row) []fake.Row {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	id, one := strings.CutPrefix(r.URL.Path, mappingsPath+"/")
	at := slices.IndexFunc(rows, func(row fake.Row) bool { return one && row.ID == id })
	switch call := r.Method + " " + r.URL.Path; {
	case call == "POST /auth/oauth2/v2/token":
		a.grant(w, r)
	case scheme != "bearer" && scheme != "Bearer" || token != a.Token():
		failure(w, http.StatusUnauthorized, "UnauthorizedError", "Unauthorized")
	case (r.Method == http.MethodPost || r.Method == http.MethodPut) && r.Header.Get("Content-Type") != "application/json":
		failure(w, http.StatusBadRequest, "BadRequestError", "Content-Type must be application/json")
	case call == "GET "+mappingsPath:
		a.list(w, r, rows)
	case call == "POST "+mappingsPath:
		return a.store(w, r, rows, -1)
	case call == "PUT "+mappingsPath+"/sort":
		return sort(w, r, rows)
	case at >= 0 && r.Method == http.MethodGet:
		fake.JSON(w, http.StatusOK, a.show(rows)[at])
	case at >= 0 && r.Method == http.MethodPut:
		return a.store(w, r, rows, at)
	case at >= 0 && r.Method == http.MethodDelete:
		w.WriteHeader(http.StatusNoContent)
		return slices.Delete(rows, at, at+1)
	default:
		failure(w, http.StatusNotFound, "NotFoundError", "Resource not found")
	}
	return rows
}

// grant takes the two documented forms: Basic with JSON, or a form with all three values.
func (a *Account) grant(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Type string `json:"grant_type"`
	}
	id, secret, basic := r.BasicAuth()
	if basic {
		_ = json.NewDecoder(r.Body).Decode(&asked) // anything else has no grant type
	} else {
		asked.Type, id, secret = r.PostFormValue("grant_type"), r.PostFormValue("client_id"), r.PostFormValue("client_secret")
	}
	refuse := func(code int, message string) {
		fake.JSON(w, code, value.Object{"status": value.Object{"error": true, "code": code, "type": http.StatusText(code), "message": message}})
	}
	switch {
	case asked.Type != "client_credentials":
		refuse(http.StatusBadRequest, "grant_type is incorrect/absent")
	case id != ClientID || secret != ClientSecret:
		refuse(http.StatusUnauthorized, "Authentication Failure")
	default:
		fake.JSON(w, http.StatusOK, value.Object{
			"access_token": a.Token(), "refresh_token": "unused", "token_type": "bearer",
			"created_at": "2026-01-05T08:00:00.000Z", "expires_in": 36000, "account_id": 555,
		})
	}
}

// positions returns the number of each row, 0 for a disabled one, and the highest.
func (a *Account) positions(rows []fake.Row) (positions []int, last int) {
	step := 1
	if a.Gaps.Load() {
		step = 10
	}
	positions = make([]int, len(rows))
	for i, r := range rows {
		if isEnabled(r) {
			last += step
			positions[i] = last
		}
	}
	return positions, last
}

func (a *Account) show(rows []fake.Row) []value.Object {
	shown := make([]value.Object, len(rows))
	positions, _ := a.positions(rows)
	for i, r := range rows {
		shown[i] = maps.Clone(r.Value)
		shown[i]["id"], shown[i]["position"] = json.Number(r.ID), nil
		if isEnabled(r) {
			shown[i]["position"] = positions[i]
		}
	}
	return shown
}

// list answers backwards, since no order is promised. A cursor is an offset, so a
// change between two pages hides a mapping or repeats one.
func (a *Account) list(w http.ResponseWriter, r *http.Request, rows []fake.Row) {
	enabled := r.URL.Query().Get("enabled") != "false"
	shown := slices.DeleteFunc(a.show(rows), func(v value.Object) bool { return v["enabled"] != enabled })
	slices.Reverse(shown)
	if size := int(a.PageSize.Load()); size > 0 {
		const stem = "at+&="
		from, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Query().Get("cursor"), stem))
		to := min(from+size, len(shown))
		if to < len(shown) {
			w.Header().Set("After-Cursor", stem+strconv.Itoa(to))
		}
		w.Header().Set("Total-Count", strconv.Itoa(len(shown)))
		shown = shown[min(from, to):to]
	}
	fake.JSON(w, http.StatusOK, shown)
}

func failure(w http.ResponseWriter, status int, name, message string) {
	fake.JSON(w, status, value.Object{"name": name, "message": message, "statusCode": status})
}
