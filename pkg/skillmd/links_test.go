package skillmd

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"pgregory.net/rapid"
)

func scannedLinks(markdown string) (targets []string) {
	var scanner proseScanner
	for _, line := range splitLines(markdown) {
		if scanner.next([]byte(line)) {
			findLinks([]byte(line), func(target string, _ int) { targets = append(targets, target) })
		}
	}
	return targets
}

func parsedLinks(markdown string) (targets []string) {
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader([]byte(markdown))), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if link, ok := n.(*ast.Link); ok && entering {
			targets = append(targets, string(util.UnescapePunctuations(link.Destination)))
		} else if image, ok := n.(*ast.Image); ok && entering {
			targets = append(targets, string(image.Destination))
		}
		return ast.WalkContinue, nil
	})
	return targets
}

func TestTheScannerAgreesWithAMarkdownParser(t *testing.T) {
	for _, markdown := range []string{
		"[a](one.md), ![b](two.png \"title\") and [c]( <three four.md> 'title' )",
		"[![badge](one.svg)](two.md) [`code`](three.md) [a](four(1).md) [a](five\\_6.md)",
		"`[a](no.md)` ``a ` [b](no.md)`` ` [c](one.md)",
		"\\[a](no.md) a](no.md) [b] (no.md) [c](no such.md) [d](<no.md) [e](no.md [f]",
		"```\n[a](no.md)\n~~~\n```go\n[a](no.md)\n```\n[a](one.md)",
		"````\n```\n[a](no.md)\n```\n````\n[a](one.md)",
		"```[a](no.md)``` [a](one.md)",
		"1. Step\n\n   ```\n   [a](no.md)\n   ```\n\n    [a](one.md)\n- ```\n  [a](no.md)\n  ```",
		"> ~~~\n> [a](no.md)\n> ~~~\n> [a](one.md)",
		"Text.\n\n    [a](no.md)\n\nText\n    [a](one.md)\n# Heading\n\t[a](no.md)",
		"- item\n\n    [a](one.md)\n\nText.\n\n    [a](no.md)",
		"<!-- [a](no.md)\n[a](no.md) -->\n\nText <!-- [a](no.md) --> [a](one.md) <!-- [a](no.md)\n-->",
		"[label]\n\n[label]: one.md \"title\"\n[note]: is not a link\n\na [b]: no.md",
	} {
		want := parsedLinks(markdown)
		assert.ElementsMatch(t, want, scannedLinks(markdown), markdown)
		assert.NotContains(t, strings.Join(want, " "), "no.md", "the sample itself is wrong: %s", markdown)
	}
}

func TestALinkIsWhereItsOffsetSays(t *testing.T) {
	parts := []string{"[a](b.md)", "[b.md](b.md)", "![", "[", "]", "](", "]: ", ")", "<", ">", "`", "<!--", "-->", " ", "\t", "é", "c", strings.Repeat("x", maxSource-9)}
	rapid.Check(t, func(t *rapid.T) {
		line := strings.Join(rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, "parts"), "") + rapid.SampledFrom([]string{"", "\n", "\r\n"}).Draw(t, "end")
		findLinks([]byte(line), func(target string, offset int) {
			assert.True(t, strings.HasPrefix(line[offset:], target), "%q at %d", target, offset)
		})
	})
}
