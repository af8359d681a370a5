package diag_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
)

func TestOnlyNamesOfInputsAreSpelled(t *testing.T) {
	inner := diag.At("nameField", "%q is not in [[items[0]]] or %s: %w", "[[sortBy]]", diag.Input("idField"), io.EOF)
	err := errors.Join(fmt.Errorf("nameField of the user: %w", diag.Under("target.rest", inner)), diag.New(diag.Refused, "set [[adopt]]"))

	require.Equal(t, "nameField of the user: TARGET.REST.NAMEFIELD: \"[[sortBy]]\" is not in ITEMS[0] or IDFIELD: EOF\nset ADOPT", diag.Spell(err, strings.ToUpper))
	require.EqualError(t, err, "nameField of the user: target.rest.nameField: \"[[sortBy]]\" is not in items[0] or idField: EOF\nset adopt")
	require.ErrorIs(t, err, io.EOF)
	require.Equal(t, diag.Invalid, diag.KindOf(err))
	require.Equal(t, diag.Failed, diag.KindOf(io.EOF))
}
