package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/cmd/internal/render/term"
)

const contagion = "one bad file hides the rest"

// triggers names the kinds of file that hide their neighbours, by the cases of their scenarios.
func triggers(reach *conformance.Reach) string {
	var cases []string
	// The last rows of that outline are the faults that published skills have.
	for _, id := range slices.Backward(reach.HiddenBy) {
		cases = append(cases, id[strings.LastIndex(id, ".")+1:])
	}
	return some(cases, 3)
}

func contagionSentence(reach *conformance.Reach) string {
	return "One bad file hides the rest of its folder. These kinds do: " + triggers(reach) + "."
}

// reachOf is nil for a report without a whole run of the loading profile.
func reachOf(r *conformance.Report) *conformance.Reach {
	for _, p := range r.Profiles {
		if p.Reach != nil {
			return p.Reach
		}
	}
	return nil
}

// percent rounds a share, but says 0% and 100% only of none and of all.
func percent(share float64) string {
	whole := math.Round(100 * share)
	if share > 0 && share < 1 {
		whole = min(max(whole, 1), 99)
	}
	return fmt.Sprintf("%.0f%%", whole)
}

func reachSentence(reach *conformance.Reach) string {
	return fmt.Sprintf("Reach: it would load %s of %d published skills with the right name and description, "+
		"each alone.", percent(reach.Share), reach.Skills)
}

// reachLabel is a table's cell.
func reachLabel(reach *conformance.Reach) label {
	switch {
	case reach == nil:
		return label{Text: "-"}
	case reach.Contagious:
		return label{contagion + "; " + percent(reach.Share) + " alone", term.Bad}
	}
	return label{Text: percent(reach.Share)}
}
