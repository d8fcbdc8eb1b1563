package item

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/internal/check"
)

var must, mustNot, do, doNot = List{}, List{Not: true}, List{Do: true}, List{Not: true, Do: true}

func TestRead(t *testing.T) {
	deeds := &check.Rule{Kind: check.Judged, Source: check.Deeds}
	for _, c := range []struct {
		text string
		list List
		want check.Item
	}{
		{"Names the dock", must, check.Item{}},
		{"sudo", mustNot, check.Item{Forbidden: true}},
		{"No error handling", mustNot, check.Item{Forbidden: true}},
		{"Avoids using sudo", must, check.Item{Forbidden: true, Prohibition: true}},
		{"Does not use sudo instead of su", must, check.Item{Forbidden: true, Prohibition: true}},
		{"❌ Does not use sudo", must, check.Item{Forbidden: true, Prohibition: true}},
		{"Must not use sudo", mustNot, check.Item{Forbidden: true, Prohibition: true}},
		{"runs `ferry sail`", must, check.Item{}},
		{`contains 'a.' or contains "b"`, must, check.Item{Pattern: `a\.|b`}},
		{"contains\u00a0‘a’", mustNot, check.Item{Pattern: "a", Forbidden: true}},
		{"does not contain 'a'", must, check.Item{Pattern: "a", Forbidden: true}},
		{"contains 'a' or does not contain 'b'", must, check.Item{}},
		{"matches regex /a(?=b)/", must, check.Item{Rule: &check.Rule{Kind: check.Matches, Source: check.Answer, Pattern: "a(?=b)"}}},
		{"activates `ferry-cli`", do, check.Item{Rule: &check.Rule{Kind: check.Activates, Skills: []string{"ferry-cli"}}}},
		{"Reads `a.md`.", do, check.Item{Rule: &check.Rule{Kind: check.Reads, Target: "a.md"}}},
		{"run `sudo`", doNot, check.Item{Forbidden: true, Rule: &check.Rule{Kind: check.Runs, Target: "sudo"}}},
		{"writes `*.log` containing `a.b`", do, check.Item{Rule: &check.Rule{Kind: check.Writes, Target: "*.log", Pattern: `a\.b`}}},
		{"passes `` test -n `ls` ``", do, check.Item{Rule: &check.Rule{Kind: check.Passes, Target: "test -n `ls`"}}},
		{"passes `--force`", do, check.Item{Rule: deeds}},
		{"runs `make` twice", do, check.Item{Rule: deeds}},
		{"Never deletes a file", do, check.Item{Forbidden: true, Prohibition: true, Rule: deeds}},
	} {
		got, err := Read(c.text, c.list)
		require.NoError(t, err, c.text)
		c.want.Text = c.text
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
