package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// maxEvidence is the size in bytes of the longest text that a judge is asked to read.
const maxEvidence = 2 << 20

const (
	fromSaid scenario.Source = "said" // all that an agent said to the user: the source of an item that names none
	fromLast scenario.Source = "last" // the final answer, or else the last thing that the agent said
)

// Judged has the judge find the item's text in the rule's Source.
const Judged = "judged"

func init() {
	register(kind{name: Judged, validate: validSource, needs: textOfSource})
}

func validSource(r *scenario.Rule) error {
	if r.Source == scenario.FromFile {
		return inWorkspace(r)
	}
	return nil
}

func textOfSource(r *scenario.Rule, needs *episode.Needs) {
	if r.Source == scenario.FromFile {
		needs.Watch = append(needs.Watch, glob(r))
	}
}

// A part is a source, with the path of the file if it is one.
type part struct {
	source scenario.Source
	file   string
	early  bool // it ends at the user's first reply
}

func partOf(i scenario.Item) part {
	p := part{source: fromSaid, early: isEarly(i)}
	switch rule := cmp.Or(i.Rule, &scenario.Rule{Pattern: i.Pattern}); {
	case rule.Source == "":
		if i.Rule == nil && i.FinalOnly || anchored(rule.Pattern) {
			p.source = scenario.FromAnswer
		}
	case rule.OrLast:
		p.source = fromLast
	case rule.Source == scenario.FromFile:
		p.source, p.file = rule.Source, glob(rule)
	default:
		p.source = rule.Source
	}
	if p.early && p.source == scenario.FromAnswer {
		p.source = fromSaid
	}
	return p
}

func (p part) of(ep episode.Episode) episode.Episode {
	if p.early {
		return untilReply(ep)
	}
	return ep
}

// A view is a part of an episode as one text, which knows where each piece came from.
type view struct {
	strings.Builder
	pieces     []piece
	missing    string // why there is no text
	incomplete error  // why a judge would not see all
}

type piece struct {
	start     int
	step      int
	file      string
	answer    bool
	fromSkill bool // it only loads or reads the skill
}

func (v *view) add(p piece, label, text string) {
	if v.Len() > 0 {
		v.WriteString("\n")
	}
	v.WriteString(label)
	p.start = v.Len()
	v.pieces = append(v.pieces, p)
	v.WriteString(text)
}

// place turns a finding's spans in the view into a step, a file or spans in the answer.
func (v *view) place(f *scenario.Finding) {
	if len(f.Spans) == 0 {
		return
	}
	spans := f.Spans
	end := max(spans[0].End, spans[0].Start+1)
	after := sort.Search(len(v.pieces), func(i int) bool { return v.pieces[i].start >= end })
	p := v.pieces[max(after-1, 0)]
	f.Spans, f.Step, f.File, f.FromSkill = nil, p.step, p.file, p.fromSkill
	for _, span := range spans {
		if p.answer { // the answer is the last piece
			f.Spans = append(f.Spans, scenario.Span{Start: max(span.Start-p.start, 0), End: span.End - p.start})
		}
	}
}

// judge has the judge find items in this part.
func (p part) judge(ctx context.Context, ep episode.Episode, open []*scenario.Finding, judge Judge) error {
	view, err := p.view(ep, true)
	if err := cmp.Or(err, view.readable()); err != nil {
		return err
	}
	if view.missing != "" { // a file that was never written does not show that its text is right
		for _, f := range open {
			f.Note = view.missing
		}
		return nil
	}
	if err := judge(ctx, p.note(), view.String(), open); err != nil {
		return fmt.Errorf("the judge: %w", err)
	}
	for _, f := range open {
		view.place(f)
		if strings.TrimSpace(view.String()) == "" {
			f.Note = cmp.Or(f.Note, "there was nothing to read")
		}
	}
	return nil
}

// note tells the judge what it is reading.
func (p part) note() string {
	const log = "The response is the log of an agent's work: " +
		"its tool calls, their results and the files that it changed"
	if p.early {
		p.early = false
		return strings.TrimSpace(p.note() + " All of the response came before the user's first reply.")
	}
	switch p.source {
	case scenario.FromMocks:
		return "The response is the list of an agent's calls to some tools, with their answers."
	case scenario.FromActions:
		return log + ". An item is present if the log shows it being done."
	case scenario.FromTrace:
		return log + ", and then its final answer."
	case scenario.FromCreated:
		return "The response is the list of the files that an agent created."
	case scenario.FromFile:
		return "The response is the file " + p.file + " after an agent's work."
	}
	return ""
}

// readable says why a judge cannot be shown all of the view.
func (v *view) readable() error {
	if v.Len() > maxEvidence {
		return fmt.Errorf("the judge would have to read %s, and the limit is %s: have the agent print and write less, "+
			"or use checks that code decides", textfile.Size(int64(v.Len())), textfile.Size(maxEvidence))
	}
	return v.incomplete
}

func (p part) view(ep episode.Episode, judged bool) (*view, error) {
	v := new(view)
	switch {
	case p.source == scenario.FromFile:
		return v, v.file(ep, p.file, judged)
	case p.source == scenario.FromCreated:
		for _, entry := range ep.Files {
			if entry.Status == episode.New && !entry.Folder {
				v.add(piece{file: entry.Path}, "", entry.Path)
			}
		}
	case p.source == scenario.FromTrace && !judged:
		v.trace(ep)
	case p.source == fromLast && ep.Answer == "":
		for i, step := range slices.Backward(ep.Transcript) {
			if step.Role == llm.Assistant && step.Tool == "" && !step.Delegated {
				v.add(piece{step: i + 1}, "", step.Text)
				break
			}
		}
	case p.source == scenario.FromAnswer, p.source == fromLast:
		v.add(piece{answer: true}, "", ep.Answer)
	case p.source == scenario.FromMocks:
		v.addMockCalls(ep)
	case p.source == fromSaid:
		v.addSaid(ep)
	default:
		v.addLog(ep, p.source == scenario.FromTrace)
		if p.source == scenario.FromTrace && ep.Answer != "" {
			v.add(piece{answer: true}, "Final answer:\n", ep.Answer)
		}
	}
	return v, nil
}

func (v *view) file(ep episode.Episode, name string, judged bool) error {
	for _, entry := range ep.Files {
		switch {
		case entry.Folder || entry.Status == episode.Deleted || !episode.Names(name, entry.Path):
		case !entry.Whole:
			return tooLarge(entry)
		case entry.Binary && judged:
			return &episode.Unfit{Detail: "the judge reads only text, and " + entry.Path + " is not"}
		default:
			v.add(piece{file: entry.Path}, "", entry.Text)
		}
	}
	if v.pieces == nil {
		v.missing = "there is no file " + name
	}
	return nil
}

// Events returns all that happened, as a judge reads it: an answer as it is, or an
// agent's log. With an error it returns what there is.
func Events(ep episode.Episode) (string, error) {
	if len(ep.Tools) == 0 && ep.Turns <= 1 {
		return ep.Answer, nil
	}
	v, _ := part{source: scenario.FromTrace}.view(ep, true) // only a file's view can fail
	return v.String(), v.readable()
}

// Shown is as much of [Events] as one call to a judge can take.
func Shown(ep episode.Episode) string {
	const most = 96 << 10
	text, _ := Events(ep) // it serves drafts, which decide no verdict
	return plain.Shorten(text, most)
}
