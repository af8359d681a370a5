//go:build servers && unix

package pghba_test

import (
	"encoding/json"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/file/pghba"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// fileRule is a row of pg_hba_file_rules. One that stops the file from loading has no type.
type fileRule struct {
	Line             int `json:"line_number"`
	Type             string
	Database         []string
	User             []string `json:"user_name"`
	Address, Netmask string
	Method           string `json:"auth_method"`
	Options          []string
	Error            string
}

// fileRules has the server read a file, without putting it in force.
func (c *cluster) fileRules(content string) map[int]fileRule {
	c.write("pg_hba.conf", content)
	var rows []fileRule
	require.NoError(c.t, json.Unmarshal(c.query("SELECT json_agg(r) FROM pg_hba_file_rules r"), &rows))
	byLine := map[int]fileRule{}
	for _, row := range rows {
		byLine[row.Line] = row
	}
	return byLine
}

// bareNames returns names as the view shows them, which is without their quotes.
func bareNames(names ...any) []string {
	var bare []string
	for _, name := range names {
		switch name := name.(type) {
		case []any:
			bare = append(bare, bareNames(name...)...)
		case []string:
			bare = append(bare, name...)
		case string:
			if len(name) > 1 && name[0] == '"' {
				name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
			}
			bare = append(bare, name)
		}
	}
	for i := range bare {
		bare[i] = strings.Replace(bare[i], "samegroup", "samerole", 1)
	}
	return slices.Compact(slices.Sorted(slices.Values(bare)))
}

// network returns an address without its host bits, and its mask.
func network(address, mask string) string {
	if prefix, err := netip.ParsePrefix(address); err == nil {
		ones := make([]byte, prefix.Addr().BitLen()/8)
		for bit := range prefix.Bits() {
			ones[bit/8] |= 0x80 >> (bit % 8)
		}
		m, _ := netip.AddrFromSlice(ones)
		return prefix.Addr().String() + " " + m.String()
	}
	if mask == "" {
		return strings.ToLower(address)
	}
	bytes := netip.MustParseAddr(address).AsSlice()
	for i, b := range netip.MustParseAddr(mask).AsSlice() {
		bytes[i] &= b
	}
	ip, _ := netip.AddrFromSlice(bytes)
	return ip.String() + " " + netip.MustParseAddr(mask).String()
}

func assertHolds(t *testing.T, row fileRule, v value.Object, line string) {
	assert.Equal(t, row.Type, v["type"], line)
	assert.Equal(t, row.Method, v["method"], line)
	assert.Equal(t, bareNames(row.Database), bareNames(v["database"]), line)
	assert.Equal(t, bareNames(row.User), bareNames(v["user"]), line)
	assert.Equal(t, network(row.Address, row.Netmask), network(bareNames(value.Text(v["address"]))[0], ""), line)
	// The view respells or leaves out the other options, and adds defaults.
	options, _ := v["options"].(value.Object)
	for _, name := range []string{"map", "pamservice", "krb_realm", "ldapprefix", "ldapsuffix", "ldapbindpasswd", "radiusservers", "radiussecrets"} {
		shown := slices.IndexFunc(row.Options, func(option string) bool { return strings.HasPrefix(option, name+"=") })
		if assert.Equal(t, shown >= 0, options[name] != nil, "%s in %s", name, line) && shown >= 0 {
			assert.Equal(t, row.Options[shown], name+"="+value.Text(options[name]), line)
		}
	}
}

func TestRealServerAgreesOnWhatEachLineHolds(t *testing.T) {
	c, g := startCluster(t), newGenerator(1)
	var file strings.Builder
	for range 10_000 {
		file.WriteString(g.line() + g.pick("\n", "\r\n"))
	}
	rows, doc := c.fileRules(file.String()), pghba.Parse([]byte(file.String()))
	var declarable []target.Row
	valid, invalid := 0, 0
	for i, item := range doc.Items() {
		line := strconv.Quote(string(item.Raw))
		row, listed := rows[item.Line]
		_, err := doc.With([]target.Row{{From: i}})
		assert.Equal(t, !listed, item.Kept, line)
		assert.Equal(t, listed && row.Type == "", err != nil, "%s: the server says %q, and we say %v", line, row.Error, err)
		if err != nil {
			invalid++
		} else if row.Type != "" {
			assertHolds(t, row, item.Value, line)
			if valid++; !item.Opaque {
				declarable = append(declarable, target.Row{From: -1, Value: item.Value})
			}
		}
	}
	t.Logf("%d valid lines, %d invalid ones, %d that a program can declare", valid, invalid, len(declarable))
	require.Len(t, rows, valid+invalid)
	require.Greater(t, min(invalid, len(declarable)), 3000)

	// The server also reads each rule that we write as the value that it was written from.
	written, err := doc.With(declarable)
	require.NoError(t, err)
	rows = c.fileRules(string(written))
	for i, row := range declarable {
		assertHolds(t, rows[i+1], row.Value, value.Canonical(row.Value))
	}
}
