package doctor

import (
	"fmt"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
)

// The escapes of GitHub's workflow commands.
var (
	githubData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// GitHub returns the findings as workflow commands, one a line, which GitHub
// Actions shows beside the lines of a pull request. Errors come first.
func (r *Report) GitHub() string {
	var b strings.Builder
	for _, severity := range []diag.Severity{diag.Error, diag.Warning} {
		for _, f := range r.Findings {
			if f.Severity != severity {
				continue
			}
			fmt.Fprintf(&b, "::%s file=%s", severity, githubProperty.Replace(plain.Line(portablePath(f.Location))))
			if f.Line > 0 {
				fmt.Fprintf(&b, ",line=%d,col=%d", f.Line, max(f.Column, 1))
			}
			fmt.Fprintf(&b, ",title=%s::%s\n", f.Rule, githubData.Replace(withFix(f)))
		}
	}
	return b.String()
}
