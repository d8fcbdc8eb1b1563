package behaviour

import (
	"fmt"
	"io"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/episode"
)

// Calibration prints a judge's figures on a set with each method that was tried,
// and so many of the misses of the best.
func Calibration(w io.Writer, c *judge.Calibration, set string, misses int) {
	methods, shown := c.Methods, c
	if methods == nil {
		methods = []judge.Calibration{*c}
	}
	var cost episode.Cost
	for i, m := range methods {
		if m.Method == c.Best {
			shown = &methods[i]
		}
		cost.Calls, cost.Replayed = cost.Calls+m.Calls, cost.Replayed+m.Replayed
		cost.Usage.InputTokens += m.Usage.InputTokens
		cost.Usage.OutputTokens += m.Usage.OutputTokens
	}
	p := newPrinter(w)
	p.line("Judge %s on %s", c.Judge, set)
	p.line("%s with %s", plain.Count(c.Responses, "response"), plain.Count(c.Items, "item"))
	p.blank()
	const columns = "%-28s %6v %18s %7s %11s %11v %6v"
	fmt.Fprintln(w, p.style.Dim(fmt.Sprintf(columns, "", "items", "balanced accuracy", "kappa", "false PASS", "error rate", "calls")))
	row := func(name string, a judge.Agreement, errorRate string, calls any) {
		kappa := figure(a.Kappa, func(x float64) string { return fmt.Sprintf("%.2f", x) })
		p.line(columns, name, a.Items, figure(a.BalancedAccuracy, percent), kappa, figure(a.FalsePassRate, percent), errorRate, calls)
	}
	for _, m := range methods {
		row("the judge, "+string(m.Method), m.Agreement, percent(m.ErrorRate), m.Calls)
	}
	row("word overlap", shown.Overlap, "-", "-")
	if shown.Errors > 0 {
		row("word overlap, ERRORs too", shown.OverlapOnAll, "-", "-")
	}
	printCategories(w, shown)
	printMisses(w, shown, misses)
	p.line("%s", costText(cost))
	if c.Methods != nil {
		p.line("%s", methodAdvice(c))
	}
}

func printCategories(w io.Writer, c *judge.Calibration) {
	if len(c.Categories) == 0 {
		return
	}
	const columns = "%-28s %6v %7v %12v %14v"
	p := newPrinter(w)
	p.blank()
	fmt.Fprintln(w, p.style.Dim(fmt.Sprintf(columns, "with "+c.Method, "items", "graded", "judge right", "overlap right")))
	for _, category := range c.Categories {
		p.line(columns, category.Name, category.Items, category.Graded, category.JudgeRight, category.OverlapRight)
	}
}

func printMisses(w io.Writer, c *judge.Calibration, most int) {
	p := newPrinter(w)
	p.blank()
	for _, miss := range c.Misses[:min(most, len(c.Misses))] {
		text := miss.Error
		switch f := miss.Finding; {
		case f == nil:
		case f.Inapplicable:
			text = fmt.Sprintf("wrongly took %q not to apply", f.Text)
		case f.Prohibition && f.Present:
			text = fmt.Sprintf("wrongly took %q as broken, quoting “%s”", f.Text, plain.Cut(f.Quote, 100))
		case f.Prohibition:
			text = fmt.Sprintf("wrongly took %q as a prohibition that was kept", f.Text)
		case f.Present:
			text = fmt.Sprintf("wrongly found %q, quoting “%s”", f.Text, plain.Cut(f.Quote, 100))
		default:
			text = fmt.Sprintf("overlooked %q", f.Text)
		}
		p.labelled(0, term.Warn, plain.Line(miss.ID)+":", text)
	}
	if more := len(c.Misses) - most; more > 0 {
		p.line("--json lists all misses, %d more.", more)
	}
}

func methodAdvice(c *judge.Calibration) string {
	switch last := c.Methods[len(c.Methods)-1]; {
	case last.Stopped != "":
		return fmt.Sprintf("The methods were not compared, because %s stopped early: %s", last.Method, last.Stopped)
	case c.Best == "":
		return "The methods were not compared, because replies were missing or unusable."
	case c.Best == c.Method:
		return fmt.Sprintf("The default method, %s, is the better one for this judge, or as good.", c.Best)
	}
	return fmt.Sprintf("The better method for this judge is %[1]s: give skilltck test --judge-method %[1]s", c.Best)
}

func figure(x *float64, format func(float64) string) string {
	if x == nil {
		return "-"
	}
	return format(*x)
}
