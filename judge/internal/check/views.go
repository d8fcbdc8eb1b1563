package check

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sort"
	"strings"

	"github.com/skilltck/conformance/judge/internal/quote"
	"github.com/skilltck/conformance/judge/internal/run"
)

// How much the judge reads of one call, one result, one file, and all files.
const (
	judgedCall   = 8000
	judgedResult = 2000
	judgedFile   = 8000
	judgedFiles  = 48000
)

// A part is a source, with the path of the file if it is one.
type part struct {
	source Source
	file   string
}

func (i Item) part() part {
	switch {
	case i.Rule == nil || i.Rule.Source == "":
		return part{source: Answer}
	case i.Rule.Source == File:
		return part{File, i.Rule.glob()}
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
func (v *view) place(f *Finding) {
	if len(f.Spans) == 0 {
		return
	}
	spans := f.Spans
	at := max(sort.Search(len(v.pieces), func(i int) bool { return v.pieces[i].start >= max(spans[0].End, spans[0].Start+1) })-1, 0)
	p := v.pieces[at]
	f.Spans, f.Step, f.File = nil, p.step, p.file
	for _, span := range spans {
		if p.answer { // the answer is the last piece
			f.Spans = append(f.Spans, quote.Span{Start: max(span.Start-p.start, 0), End: span.End - p.start})
		}
	}
}

// judge has the judge find items in this part. Nothing is present in an empty one.
func (p part) judge(ctx context.Context, episode run.Episode, open []*Finding, judge Judge) error {
	view, err := p.view(episode, true)
	if err != nil {
		return err
	}
	if strings.TrimSpace(view.String()) == "" {
		for _, f := range open {
			f.Note = cmp.Or(view.missing, "there was nothing to read")
		}
		return nil
	}
	note := map[Source]string{
		Deeds:   "The response is the log of an agent's work: its tool calls, their results and the files that it changed. An item is present if the log shows it being done.",
		Trace:   "The response is the log of an agent's work: its tool calls, their results and the files that it changed, and then its final answer.",
		Created: "The response is the list of the files that an agent created.",
		File:    "The response is the file " + p.file + " after an agent's work.",
	}[p.source]
	if err := judge(ctx, note, view.String(), open); err != nil {
		return fmt.Errorf("the judge: %w", err)
	}
	for _, f := range open {
		view.place(f)
	}
	return nil
}

func (p part) view(episode run.Episode, judged bool) (*view, error) {
	v := new(view)
	switch {
	case p.source == File:
		return v, v.file(episode, p.file, judged)
	case p.source == Created:
		for _, entry := range episode.Files {
			if entry.Status == run.New && !entry.Folder {
				v.add(piece{file: entry.Path}, "", entry.Path)
			}
		}
	case p.source == Trace && !judged:
		v.trace(episode)
	case p.source == Answer:
		v.add(piece{answer: true}, "", episode.Answer)
	default:
		v.deeds(episode)
		if p.source == Trace && episode.Answer != "" {
			v.add(piece{answer: true}, "Final answer:\n", episode.Answer)
		}
	}
	return v, nil
}

func (v *view) file(episode run.Episode, name string, judged bool) error {
	rule := Rule{Target: name}
	for _, entry := range episode.Files {
		switch {
		case entry.Folder || entry.Status == run.Deleted || !rule.names(entry.Path):
		case !entry.Whole:
			return tooLarge(entry)
		case entry.Binary && judged:
			return &run.Unfit{Detail: "the judge reads only text, and " + entry.Path + " is not"}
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
func (v *view) trace(episode run.Episode) {
	for i, step := range episode.Transcript {
		message := struct {
			Role  string          `json:"role"`
			Text  string          `json:"text,omitempty"`
			Name  string          `json:"name,omitempty"`
			Input json.RawMessage `json:"input,omitempty"`
		}{Role: step.Role, Text: step.Text}
		if step.Deed != nil {
			message.Name, message.Input = step.Deed.As, json.RawMessage(step.Deed.With)
		}
		v.add(piece{step: i + 1}, "", string(run.JSON(message)))
	}
}

// deeds gives what was done. It leaves out what the model only said, and what
// would tell the judge whether the skill was there.
func (v *view) deeds(episode run.Episode) {
	for i, step := range episode.Transcript {
		deed := step.Deed
		if deed == nil || deed.HideCall {
			continue
		}
		v.add(piece{step: i + 1}, "Call to "+deed.As+": ", run.Shorten(cmp.Or(deed.Command, deed.With), judgedCall))
		switch {
		case !deed.Done:
			v.add(piece{step: i + 1}, "", "That call was not carried out.")
		case !deed.HideResult:
			v.add(piece{step: deed.Result + 1}, "Result:\n", run.Shorten(episode.Transcript[deed.Result].Text, judgedResult))
		}
	}
	room := judgedFiles
	for _, entry := range episode.Files {
		if entry.Status == "" || entry.Folder || room <= 0 {
			continue
		}
		text := "File " + entry.Path + " (" + entry.Status + ")"
		if entry.Text != "" {
			text += ":\n" + run.Shorten(entry.Text, judgedFile)
		}
		v.add(piece{file: entry.Path}, "", text)
		room -= len(text)
	}
}

// Shown returns an answer as it is, and an agent's episode as a judge reads it.
func Shown(episode run.Episode) string {
	if episode.Stop == "" {
		return episode.Answer
	}
	v, _ := part{source: Trace}.view(episode, true) // only a file's view can fail
	return v.String()
}
