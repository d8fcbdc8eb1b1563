package behaviour

import (
	"fmt"
	"io"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/render/term"
	"github.com/skilltck/conformance/judge"
)

// Calibration prints a judge's figures on a set, and so many of its misses.
func Calibration(w io.Writer, c *judge.Calibration, set string, misses int) {
	p := newPrinter(w)
	p.line("Judge %s on %s", c.Judge, set)
	p.line("%s with %s; %d ended in ERROR (error rate %s)", plain.Count(c.Responses, "response"), plain.Count(c.Items, "item"), c.Errors, percent(c.ErrorRate))
	p.blank()
	const columns = "%-28s %6v %18s %7s %11s"
	fmt.Fprintln(w, p.style.Dim(fmt.Sprintf(columns, "", "items", "balanced accuracy", "kappa", "false PASS")))
	row := func(name string, a judge.Agreement) {
		kappa := figure(a.Kappa, func(x float64) string { return fmt.Sprintf("%.2f", x) })
		p.line(columns, name, a.Items, figure(a.BalancedAccuracy, percent), kappa, figure(a.FalsePassRate, percent))
	}
	row("the judge", c.Agreement)
	row("word overlap", c.Overlap)
	if c.Errors > 0 {
		row("word overlap, ERRORs too", c.OverlapOnAll)
	}
	if len(c.Categories) > 0 {
		const columns = "%-28s %6v %7v %12v %14v"
		p.blank()
		fmt.Fprintln(w, p.style.Dim(fmt.Sprintf(columns, "", "items", "graded", "judge right", "overlap right")))
		for _, category := range c.Categories {
			p.line(columns, category.Name, category.Items, category.Graded, category.JudgeRight, category.OverlapRight)
		}
	}
	p.blank()
	for _, miss := range c.Misses[:min(misses, len(c.Misses))] {
		text := miss.Error
		if f := miss.Finding; f != nil && f.Present {
			text = fmt.Sprintf("wrongly found %q, quoting “%s”", f.Text, plain.Cut(f.Quote, 100))
		} else if f != nil {
			text = fmt.Sprintf("overlooked %q", f.Text)
		}
		p.labelled(0, term.Warn, plain.Line(miss.ID)+":", text)
	}
	if more := len(c.Misses) - misses; more > 0 {
		p.line("--json lists all misses, %d more.", more)
	}
	p.line("%s", costText(c.Cost))
}

func figure(x *float64, format func(float64) string) string {
	if x == nil {
		return "-"
	}
	return format(*x)
}
