package item

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/scenario"
)

var must, mustNot, do, doNot = List{}, List{Not: true}, List{Do: true}, List{Not: true, Do: true}

func TestRead(t *testing.T) {
	actions := &scenario.Rule{Kind: check.Judged, Source: scenario.FromActions}
	for _, c := range []struct {
		text string
		list List
		want scenario.Item
	}{
		{"Names the dock", must, scenario.Item{}},
		{"sudo", mustNot, scenario.Item{Kind: scenario.MustNot}},
		{"No error handling", mustNot, scenario.Item{Kind: scenario.MustNot}},
		{"Avoids using sudo", must, scenario.Item{Kind: scenario.MustNot, Prohibition: true}},
		{"Does not use sudo instead of su", must, scenario.Item{Kind: scenario.MustNot, Prohibition: true}},
		{"❌ Does not use sudo", must, scenario.Item{Kind: scenario.MustNot, Prohibition: true}},
		{"Must not use sudo", mustNot, scenario.Item{Kind: scenario.MustNot, Prohibition: true}},
		{"runs `ferry sail`", must, scenario.Item{}},
		{`contains 'a.' or contains "b"`, must, scenario.Item{Pattern: `a\.|b`}},
		{"contains\u00a0‘a’", mustNot, scenario.Item{Pattern: "a", Kind: scenario.MustNot}},
		{"does not contain 'a'", must, scenario.Item{Pattern: "a", Kind: scenario.MustNot}},
		{"contains 'a' or does not contain 'b'", must, scenario.Item{}},
		{"matches regex /a(?=b)/", must, scenario.Item{Rule: &scenario.Rule{Kind: check.Matches, Source: scenario.FromAnswer, Pattern: "a(?=b)"}}},
		{"activates `ferry-cli`", do, scenario.Item{Rule: &scenario.Rule{Kind: check.Activates, Skills: []string{"ferry-cli"}}}},
		{"Reads `a.md`.", do, scenario.Item{Rule: &scenario.Rule{Kind: check.Reads, Target: "a.md"}}},
		{"run `sudo`", doNot, scenario.Item{Kind: scenario.MustNot, Rule: &scenario.Rule{Kind: check.Runs, Target: "sudo"}}},
		{"writes `*.log` containing `a.b`", do, scenario.Item{Rule: &scenario.Rule{Kind: check.Writes, Target: "*.log", Pattern: `a\.b`}}},
		{"passes `` test -n `ls` ``", do, scenario.Item{Rule: &scenario.Rule{Kind: check.Passes, Target: "test -n `ls`"}}},
		{"passes `--force`", do, scenario.Item{Rule: actions}},
		{"runs `make` twice", do, scenario.Item{Rule: actions}},
		{"Never deletes a file", do, scenario.Item{Kind: scenario.MustNot, Prohibition: true, Rule: actions}},
	} {
		got, err := Read(c.text, c.list)
		require.NoError(t, err, c.text)
		c.want.Text, c.want.Kind = c.text, scenario.KindOf(c.want.Forbidden())
		assert.Equal(t, c.want, got, c.text)
	}
}

func TestAnItemWithTwoMeaningsIsRefused(t *testing.T) {
	for list, texts := range map[List][]string{
		must: {
			"Avoids downtime by passing `--canary`", "Avoids data loss with `--backup`", "No downtime, thanks to `--canary`",
			"Does not omit `--canary`", "Never forgets the dock", "Does not use sudo but `ferry su`", "Does not guess; uses the manifest",
			"No fewer than three steps", "❌ sudo", "~~sudo~~",
		},
		mustNot: {"Does not use sudo", "Never recommends sudo", "✅ ferry sail"},
	} {
		for _, text := range texts {
			_, err := Read(text, list)
			assert.ErrorContains(t, err, text)
		}
	}
}

func TestSentencesAboutTheShapeOfAnAnswer(t *testing.T) {
	for text, answers := range map[string][2]string{
		"starts with '{'":       {"\n{}", "a\n{}"},
		"ends with '}'":         {"{}\n", "{}\na"},
		"has at least 3 lines":  {"a\n\nb\nc", "abc\n\nd\n"},
		`matches regex /\d{2}/`: {"20", "2"},
	} {
		it, err := Read(text, must)
		require.NoError(t, err)
		assert.Regexp(t, regexp.MustCompile(it.Pattern), answers[0])
		assert.NotRegexp(t, regexp.MustCompile(it.Pattern), answers[1])
	}
}
