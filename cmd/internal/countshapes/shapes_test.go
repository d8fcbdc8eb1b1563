package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/internal/reach"
)

func TestShapesOf(t *testing.T) {
	const head = "name: sorter\ndescription: Sorts.\n"
	for frontmatter, want := range map[string]string{
		head: "",
		"name: Seed Sorter\ndescription: Sorts.\n":             "irregular-name.capitals name-unlike-folder shape-name.title",
		"name: sorter\ndescription: Sorts: beans.\n":           "quoted.double slip.colon",
		"name: sorter\ndescription: \"Say \\\"sow\\\"\"\n":     "quoted.double quoted.escaped-quotes",
		"name: sorter\ndescription: >\n  Sorts.\n\n  Sows.\n":  "block-paragraphs block.folded",
		"name: sorter\ndescription: Sorts\n  seeds.\n":         "layout.wrapped",
		head + "metadata:\n  sown: 2024-03-01\n  beds: [a]\n":  "non-string.metadata-date optional.metadata shape.metadata-flow-list shape.metadata-list",
		head + "version: 1.0.0\nallowed-tools: Read, Grep\n":   "shape.text-key shape.tools-with-commas shape.version",
		head + "argument-hint: [tray] [month]\nlicense: MIT\n": "optional.license shape.text-key two-brackets",
	} {
		found, ok := shapesOf([]byte("---\n"+frontmatter+"---\nSort.\n"), "sorter")
		assert.True(t, ok, frontmatter)
		assert.Equal(t, want, strings.ReplaceAll(reach.Key(found), "loading.", ""), frontmatter)
	}
	_, ok := shapesOf([]byte("# No frontmatter\n"), "sorter")
	assert.False(t, ok)
}
