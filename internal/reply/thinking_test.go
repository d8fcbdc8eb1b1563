package reply

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestReasoningIsDropped(t *testing.T) {
	for why, text := range map[string]string{
		"both marks":                 "\n<think>no</think>\n\nyes",
		"only the closing mark":      "Maybe no.\n</think>\n\nyes",
		"the closing mark in a line": "Maybe no.</think>yes",
		"with blanks around it":      "Maybe no. </think> yes",
		"after a stray backtick":     "Maybe `no.</think>yes",
		"after an unfinished fence":  "```sh\nno\n</think>yes",
		"two blocks":                 "<think></think>\n<think>no</think>yes",
		"Mistral":                    "[THINK]no[/THINK]yes",
		"Gemini":                     "<thought>no</thought>yes",
		"gpt-oss with its tokens":    "<|channel|>analysis<|message|>no<|end|><|start|>assistant<|channel|>final<|message|>yes",
	} {
		assert.Equal(t, "yes", WithoutThinking(text), why)
	}
	assert.Empty(t, WithoutThinking("<think>never ends"))
	assert.Equal(t, "yes", WithoutThinking("no\n</think>\nyes", "What does </think> mean?"), "a prompt that names the mark does not keep real reasoning")
}

func TestAnAnswerThatSpeaksOfTheMarksStaysWhole(t *testing.T) {
	for _, tc := range []struct{ why, asked, text string }{
		{"an opening mark", "", "a <think> tag"},
		{"a pair inside the answer", "", "It writes <think>this</think> first."},
		{"in a code span", "", "Split at `text.cut(</think>)` first."},
		{"in a fence", "", "Like so:\n```\n</think>\n```\nDone."},
		{"in quotes", "", `Split at "</think>" first.`},
		{"in single quotes", "", `Split at '</think>' first.`},
		{"the prompt names it", "What does </think> mean?", "The </think> tag ends the reasoning."},
		{"the skill asks for the section", "Begin with <reasoning>.", "<reasoning>Because.</reasoning>\nyes"},
	} {
		assert.Equal(t, tc.text, WithoutThinking(tc.text, tc.asked), tc.why)
	}
}

func TestOnlyTheAnswerIsLeft(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		prose := rapid.StringMatching("([a-z .<>{}\n]|`[a-z]+`|\"[a-z]+\"){0,30}")
		m := rapid.SampledFrom(reasoning).Draw(t, "marks")
		thought, answer := prose.Draw(t, "thought"), prose.Draw(t, "answer")
		open := rapid.SampledFrom([]string{m.open, "\n" + m.open, ""}).Draw(t, "open")
		require.Equal(t, strings.TrimSpace(answer), WithoutThinking(open+thought+m.close+answer))
		require.Equal(t, answer, WithoutThinking(answer))
	})
}

func FuzzWithoutThinking(f *testing.F) {
	f.Add("a `</think>` b</think>c")
	f.Fuzz(func(t *testing.T, text string) { require.Contains(t, text, WithoutThinking(text)) })
}
