package report

import (
	"bytes"
	"fmt"
	"html"
	"strings"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
)

// Badge is an SVG with each profile's verdict, the loader's reach and the score.
func Badge(r *conformance.Report) []byte {
	colours := map[term.Tone]string{
		"": "#3d444b", term.Good: "#17753a", term.Warn: "#8a5a00", term.Bad: "#c0262d", term.Dim: "#6b747c",
	}
	version := "skilltck " + r.Kit.Version
	var boxes, texts bytes.Buffer
	var words []string
	x := 0
	for _, part := range append([]label{{Text: version}}, badgeParts(r)...) {
		width := len(part.Text)*13/2 + 14
		fmt.Fprintf(&boxes, "<rect x=\"%d\" width=\"%d\" height=\"20\" fill=\"%s\"/>\n", x, width, colours[part.Tone])
		fmt.Fprintf(&texts, "<text x=\"%d\" y=\"14\">%s</text>\n", x+width/2, part.Text)
		words, x = append(words, part.Text), x+width+1
	}
	title := fmt.Sprintf("%s: %s (%s, features %s)",
		implementation(r), strings.Join(words[1:], "; "), version, r.Kit.Digest)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="20" role="img">
<title>%s</title>
<clipPath id="round"><rect width="%[1]d" height="20" rx="3"/></clipPath>
<g clip-path="url(#round)">
%[3]s</g>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">
%s</g>
</svg>
`, x-1, html.EscapeString(plain.Line(title)), &boxes, &texts)
}

// badgeParts are the badge's boxes after the kit's name, the most important first.
func badgeParts(r *conformance.Report) (parts []label) {
	if !r.Certifies {
		return []label{{"filtered or custom run: certifies nothing", term.Dim}}
	}
	verdicts := verdictParts(r)
	if len(verdicts) == 0 {
		return []label{noResult}
	}
	switch reach := reachOf(r); {
	case reach == nil:
	case reach.Contagious:
		parts = []label{{contagion, term.Bad}, {"reach " + percent(reach.Share) + " alone", term.Dim}}
	case reach.Share >= 0.9:
		parts = cells(term.Good, "reach "+percent(reach.Share))
	case reach.Share >= 0.7:
		parts = cells(term.Warn, "reach "+percent(reach.Share))
	default:
		parts = cells(term.Bad, "reach "+percent(reach.Share))
	}
	var must, should conformance.Count
	for _, p := range r.Profiles {
		if p.Claimed {
			must.Passed, must.Total = must.Passed+p.Must.Passed, must.Total+p.Must.Total
			should.Passed, should.Total = should.Passed+p.Should.Passed, should.Total+p.Should.Total
		}
	}
	score := fmt.Sprintf("must %d/%d, should %d/%d", must.Passed, must.Total, should.Passed, should.Total)
	return append(append(parts, verdicts...), label{score, term.Dim})
}

// verdictParts name the profiles of each verdict. A run with problems shows none as conformant.
func verdictParts(r *conformance.Report) (parts []label) {
	names := map[label][]string{}
	for _, p := range r.Profiles {
		verdict := profileLabel(r, p)
		names[verdict] = append(names[verdict], profileName(p.Name))
	}
	for _, verdict := range []label{conformant, noBodies, partlyChecked, notConformant, noResult} {
		if len(names[verdict]) > 0 && (verdict.Tone != term.Good || len(r.Problems) == 0) {
			parts = append(parts, label{verdict.Text + ": " + strings.Join(names[verdict], ", "), verdict.Tone})
		}
	}
	return parts
}
