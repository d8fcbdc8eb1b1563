package check

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sort"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// How much the judge reads of one call, one result, one file, and all files.
const (
	judgedCall   = 8000
	judgedResult = 2000
	judgedFile   = 8000
	judgedFiles  = 48000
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
}

func partOf(i scenario.Item) part {
	switch {
	case i.Rule == nil || i.Rule.Source == "":
		return part{source: scenario.FromAnswer}
	case i.Rule.Source == scenario.FromFile:
		return part{scenario.FromFile, glob(i.Rule)}
	}
	return part{source: i.Rule.Source}
}

// A view is a part of an episode as one text, which knows where each piece came from.
type view struct {
	strings.Builder
	pieces  []piece
	missing string // why there is no text
}

type piece struct {
	start  int
	step   int
	file   string
	answer bool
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
	at := max(sort.Search(len(v.pieces), func(i int) bool { return v.pieces[i].start >= max(spans[0].End, spans[0].Start+1) })-1, 0)
	p := v.pieces[at]
	f.Spans, f.Step, f.File = nil, p.step, p.file
	for _, span := range spans {
		if p.answer { // the answer is the last piece
			f.Spans = append(f.Spans, scenario.Span{Start: max(span.Start-p.start, 0), End: span.End - p.start})
		}
	}
}

// judge has the judge find items in this part. Nothing is present in an empty one.
func (p part) judge(ctx context.Context, ep episode.Episode, open []*scenario.Finding, judge Judge) error {
	view, err := p.view(ep, true)
	if err != nil {
		return err
	}
	if strings.TrimSpace(view.String()) == "" {
		for _, f := range open {
			f.Note = cmp.Or(view.missing, "there was nothing to read")
		}
		return nil
	}
	note := map[scenario.Source]string{
		scenario.FromActions: "The response is the log of an agent's work: its tool calls, their results and the files that it changed. An item is present if the log shows it being done.",
		scenario.FromTrace:   "The response is the log of an agent's work: its tool calls, their results and the files that it changed, and then its final answer.",
		scenario.FromCreated: "The response is the list of the files that an agent created.",
		scenario.FromFile:    "The response is the file " + p.file + " after an agent's work.",
	}[p.source]
	if err := judge(ctx, note, view.String(), open); err != nil {
		return fmt.Errorf("the judge: %w", err)
	}
	for _, f := range open {
		view.place(f)
	}
	return nil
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
	case p.source == scenario.FromAnswer:
		v.add(piece{answer: true}, "", ep.Answer)
	default:
		v.actions(ep)
		if p.source == scenario.FromTrace && ep.Answer != "" {
			v.add(piece{answer: true}, "Final answer:\n", ep.Answer)
		}
	}
	return v, nil
}

func (v *view) file(ep episode.Episode, name string, judged bool) error {
	rule := &scenario.Rule{Target: name}
	for _, entry := range ep.Files {
		switch {
		case entry.Folder || entry.Status == episode.Deleted || !names(rule, entry.Path):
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

// trace gives the conversation as JSON, one message a line, with the tools named
// as in Claude Code.
func (v *view) trace(ep episode.Episode) {
	for i, step := range ep.Transcript {
		message := struct {
			Role  llm.Role        `json:"role"`
			Text  string          `json:"text,omitempty"`
			Name  string          `json:"name,omitempty"`
			Input json.RawMessage `json:"input,omitempty"`
		}{Role: step.Role, Text: step.Text}
		if step.Action != nil {
			message.Name, message.Input = step.Action.As, json.RawMessage(step.Action.With)
		}
		v.add(piece{step: i + 1}, "", string(rawjson.Of(message)))
	}
}

// actions gives what was done. It leaves out what the model only said, and what
// would tell the judge whether the skill was there.
func (v *view) actions(ep episode.Episode) {
	for i, step := range ep.Transcript {
		action := step.Action
		if action == nil || action.HideCall {
			continue
		}
		v.add(piece{step: i + 1}, "Call to "+action.As+": ", plain.Shorten(cmp.Or(action.Command, action.With), judgedCall))
		switch {
		case step.Failed:
			v.add(piece{step: i + 1}, "", "That call was not carried out.")
		case !action.HideResult:
			v.add(piece{step: action.Result + 1}, "Result:\n", plain.Shorten(ep.Transcript[action.Result].Text, judgedResult))
		}
	}
	room := judgedFiles
	for _, entry := range ep.Files {
		if entry.Status == "" || entry.Folder || room <= 0 {
			continue
		}
		text := "File " + entry.Path + " (" + entry.Status + ")"
		if entry.Text != "" {
			text += ":\n" + plain.Shorten(entry.Text, judgedFile)
		}
		v.add(piece{file: entry.Path}, "", text)
		room -= len(text)
	}
}

// Shown returns an answer as it is, and an agent's episode as a judge reads it.
func Shown(ep episode.Episode) string {
	if len(ep.Tools) == 0 {
		return ep.Answer
	}
	v, _ := part{source: scenario.FromTrace}.view(ep, true) // only a file's view can fail
	return v.String()
}

// Events returns all that happened, as a judge reads it.
func Events(ep episode.Episode) (string, error) { return Shown(ep), nil }
