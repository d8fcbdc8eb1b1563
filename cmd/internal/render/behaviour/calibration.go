package behaviour

import (
	"fmt"
	"io"
	"strconv"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge"
)

const shownMisses = 8

// Calibration prints a judge's figures on a set with each method that was tried, and the first misses of the best.
func Calibration(w io.Writer, c *judge.Calibration, set string) {
	methods, shown := c.Methods, c
	if methods == nil {
		methods = []judge.Calibration{*c}
	}
	bill := judge.Bill{Prices: c.Prices}
	for i, m := range methods {
		if m.Method == c.Best {
			shown = &methods[i]
		}
		bill = bill.Plus(m.Bill)
	}
	p := newPrinter(w)
	p.line("Judge %s on %s", c.Judge, set)
	p.line("%s with %s", plain.Count(c.Responses, "response"), plain.Count(c.Items, "item"))
	p.blank()
	figures := newSheet("Agreement with the labels",
		"", "items", "balanced accuracy", "kappa", "false PASS", "error rate", "calls")
	row := func(name string, a judge.Agreement, more ...string) {
		kappa := figure(a.Kappa, func(x float64) string { return fmt.Sprintf("%.2f", x) })
		accuracy, falsePass := figure(a.BalancedAccuracy, percent), figure(a.FalsePassRate, percent)
		figures.add(append([]string{name, fmt.Sprint(a.Items), accuracy, kappa, falsePass}, more...)...)
	}
	for _, m := range methods {
		row("the judge, "+string(m.Method), m.Agreement, percent(m.ErrorRate), fmt.Sprint(m.Calls))
	}
	row("word overlap", shown.Overlap)
	if shown.Errors > 0 {
		row("word overlap, ERRORs too", shown.OverlapOnAll)
	}
	p.sheet(figures)
	categories := newSheet("With "+string(shown.Method), "", "items", "graded", "judge right", "overlap right")
	for _, c := range shown.Categories {
		counts := slice.Map([]int{c.Items, c.Graded, c.JudgeRight, c.OverlapRight}, strconv.Itoa)
		categories.add(append([]string{c.Name}, counts...)...)
	}
	p.sheet(categories)
	for _, miss := range shown.Misses[:min(shownMisses, len(shown.Misses))] {
		p.labelled(0, term.Warn, plain.Line(miss.ID)+":", missText(miss))
	}
	if more := len(shown.Misses) - shownMisses; more > 0 {
		p.line("--json lists all misses, %d more.", more)
	}
	p.line("%s", billText(bill))
	if c.Methods != nil {
		p.line("%s", methodAdvice(c))
	}
}

func missText(miss judge.Miss) string {
	switch f := miss.Finding; {
	case f == nil:
		return miss.Error
	case f.Inapplicable:
		return fmt.Sprintf("wrongly took %q not to apply", f.Text)
	case f.Prohibition && f.Present:
		return fmt.Sprintf("wrongly took %q as broken, quoting %s", f.Text, quoted(f.Quote, 100))
	case f.Prohibition:
		return fmt.Sprintf("wrongly took %q as a prohibition that was kept", f.Text)
	case f.Present:
		return fmt.Sprintf("wrongly found %q, quoting %s", f.Text, quoted(f.Quote, 100))
	}
	return fmt.Sprintf("overlooked %q", miss.Finding.Text)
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
