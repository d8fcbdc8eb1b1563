// Package evals reads evals.json files in the shapes that published skills use.
package evals

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// File is one evals.json.
type File struct {
	Skill string // the name that it gives, if any
	Cases []Case
}

// Case is one eval.
type Case struct {
	ID, Name string
	Line     int
	Prompt   string
	Files    []string
	Checks   []Check
	Expected string // a description of a good answer

	Skill   string // the skill that it expects to be used, if it names one
	NoSkill bool   // it expects none to be
	Script  string // a script that it expects to be run
	Changes bool   // it expects files to be changed
	Fault   string // why it cannot be read
}

// SyntaxError is a fault at a line of the file.
type SyntaxError struct {
	Line int
	Err  error
}

func (e *SyntaxError) Error() string { return e.Err.Error() }

// Parse reads one case, a list of cases, or an object with a list under "evals"
// or "cases". The error is a [*SyntaxError].
func Parse(data []byte) (*File, error) {
	var list []json.RawMessage
	var top object
	f := &File{}
	err := json.Unmarshal(data, &list)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, &SyntaxError{1 + bytes.Count(data[:max(syntax.Offset-1, 0)], newline), fmt.Errorf("not valid JSON: %w", err)}
	}
	if err != nil && json.Unmarshal(data, &top) == nil {
		f.Skill = top.text("skill_name", "skill")
		if cases := top.first("evals", "cases"); cases != nil {
			err = json.Unmarshal(cases, &list)
		} else if top.first("prompt", "question", "task") != nil {
			list, err = []json.RawMessage{bytes.TrimSpace(data)}, nil
		}
	}
	if err != nil {
		return nil, &SyntaxError{1, errors.New(`it holds no case, no list of cases, and no list under "evals" or "cases"`)}
	}
	at, line := 0, 1
	for _, raw := range list {
		skipped := max(bytes.Index(data[at:], raw), 0)
		line += bytes.Count(data[at:at+skipped], newline)
		c := parseCase(raw)
		c.Line = line
		f.Cases = append(f.Cases, c)
		at, line = at+skipped+len(raw), line+bytes.Count(raw, newline)
	}
	return f, nil
}

var newline = []byte("\n")

func parseCase(raw json.RawMessage) Case {
	var o object
	if json.Unmarshal(raw, &o) != nil {
		return Case{Fault: "the case is not a JSON object"}
	}
	c := Case{
		ID: o.text("id"), Name: o.text("name", "eval_name", "title"),
		Prompt: o.text("prompt", "question", "task"), Expected: o.text("expected_output", "ground_truth"),
		Skill: o.text("expected_skill"), Script: o.text("expected_script"), Changes: len(o.list("expected_repo_state")) > 0,
		NoSkill: string(o["expected_skill"]) == "null" || string(o["should_trigger"]) == "false",
	}
	for _, entry := range o.list("files") {
		var file object
		_ = json.Unmarshal(entry, &file) // a string leaves it empty
		c.Files = append(c.Files, cmp.Or(text(entry), file.text("path"), string(entry)))
	}
	for _, key := range []string{"assertions", "expectations", "expected_behavior", "expected_behaviour", "expected_chat_output"} {
		for _, entry := range o.list(key) {
			c.Checks = append(c.Checks, parseCheck(entry))
		}
	}
	if c.Prompt == "" {
		c.Fault = `it has no "prompt", "question" or "task" with a text`
	}
	return c
}

type object map[string]json.RawMessage

// first returns the value of the first of the keys that has one.
func (o object) first(keys ...string) json.RawMessage {
	for _, key := range keys {
		if value := o[key]; value != nil && string(value) != "null" && string(value) != `""` {
			return value
		}
	}
	return nil
}

func (o object) text(keys ...string) string { return strings.TrimSpace(text(o.first(keys...))) }

// list takes a lone value for a list of one.
func (o object) list(key string) []json.RawMessage {
	var list []json.RawMessage
	if value := o.first(key); value != nil && json.Unmarshal(value, &list) != nil {
		return []json.RawMessage{value}
	}
	return list
}

// text returns a string, or a number as it is written, and "" for anything else.
func text(raw json.RawMessage) string {
	var s string
	var n json.Number
	if json.Unmarshal(raw, &s) != nil && json.Unmarshal(raw, &n) == nil {
		return n.String()
	}
	return s
}
