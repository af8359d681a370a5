package report_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/report"
)

func TestASecretIsMaskedHoweverAServerEscapesIt(t *testing.T) {
	secrets := report.Secrets{"hunter-é/😀"}
	for _, echo := range []string{"hunter-é/😀", `hunter-é\/😀`, `hunter-\u00e9/\ud83d\ude00`, `hunter-\u00E9/\uD83D\uDE00`, "hunter-%C3%A9%2F%F0%9F%98%80"} {
		require.Equal(t, `bad password "[secret]"`, secrets.Mask(`bad password "`+echo+`"`))
	}
}
