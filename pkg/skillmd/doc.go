// Package skillmd reads, validates and repairs one SKILL.md file: YAML
// frontmatter between two lines of ---, then a Markdown body.
//
// "Loads" and "is valid" are two questions. [Read] and [Parse] answer the
// first: a name is enough to load, whatever else the frontmatter holds.
// [Validate] answers the second, by the open Agent Skills format, and gives
// every fault with its place and its fix. [Repair] makes those fixes that have
// one right answer.
//
// A file loads as people save it: with a byte order mark, as UTF-16 with its
// mark, with CRLF, with blanks after a fence, without a final newline. The
// frontmatter may be any valid YAML whose keys are scalars. A name or
// description is the text as typed, so 007 and yes do not become 7 and true.
//
// A file may have [MaxSize] bytes, and its frontmatter must end within the
// first [MaxFrontmatter]. Past either, it is refused.
package skillmd

// FileName is the name of a skill's file. Its letter case matters.
const FileName = "SKILL.md"

// The limits, in bytes.
const (
	MaxSize        = 8 << 20
	MaxFrontmatter = 256 << 10
)
