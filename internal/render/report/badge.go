package report

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/internal/render/term"
)

// Badge is an SVG that names the conformant profiles, if all that were claimed
// are so.
func Badge(r *conformance.Report) []byte {
	left, right := "skilltck "+r.Kit.Version, badgeLabel(r)
	colour := map[term.Tone]string{term.Good: "#17753a", term.Bad: "#c0262d", term.Dim: "#6b747c"}[right.Tone]
	var title bytes.Buffer
	_ = xml.EscapeText(&title, fmt.Appendf(nil, "%s: %s (%s, features %s)", implementation(r), right.Text, left, r.Kit.Digest))
	width := func(text string) int { return len(text)*13/2 + 14 }
	a, b := width(left), width(right.Text)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="20" role="img">
<title>%s</title>
<rect width="%[1]d" height="20" rx="3" fill="%[3]s"/>
<path d="M3 0h%dv20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#3d444b"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">
<text x="%d" y="14">%s</text>
<text x="%d" y="14">%s</text>
</g>
</svg>
`, a+b, &title, colour, a-3, a/2, left, a+b/2, right.Text)
}

func badgeLabel(r *conformance.Report) label {
	if !r.Certifies {
		return label{"filtered or custom run: certifies nothing", term.Dim}
	}
	names := map[string][]string{}
	for _, p := range r.Profiles {
		verdict := profileLabel(r, p).Text
		names[verdict] = append(names[verdict], string(p.Name))
	}
	for _, worst := range []label{notConformant, noResult, conformant} {
		if len(names[worst.Text]) > 0 && (worst != conformant || len(r.Problems) == 0) {
			return label{worst.Text + ": " + strings.Join(names[worst.Text], ", "), worst.Tone}
		}
	}
	return noResult
}
