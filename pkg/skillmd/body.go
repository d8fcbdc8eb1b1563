package skillmd

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

const maxLines = 500 // the open format's advice

// scan is the reading of a body, line by line.
type scan struct {
	*source
	*folder
	line, previous []byte
	number         int

	settled  map[string]bool // files, and missing folders, that need no second look
	clones   bool            // the text has cloned a repository, which has scripts of its own
	mayClone bool            // it does so somewhere
	lastText []byte          // the last line that was not blank or a fence
}

// reportInLine records a fault at a byte offset in the present line.
func (c *scan) reportInLine(offset int, broken rule.Rule, message, fix string) {
	if c.counts[broken.ID] >= maxPerRule {
		return
	}
	fault := broken.At(c.number, utf8.RuneCount(c.line[:offset])+1, message, fix)
	if len(c.line) <= maxSource {
		fault.Source = chomp(string(c.line))
	}
	c.report(fault)
}

// checkBody reads the body once, for its length, the files that it names, the
// downloads that it runs and a second frontmatter.
func (s *source) checkBody(beside []fs.DirEntry) {
	c := scan{source: s, folder: openFolder(s.location, beside), number: len(s.head), settled: map[string]bool{}}
	c.mayClone = bytes.Contains(s.body, []byte("git clone"))
	downloads := mayDownload(s.body)
	var prose proseScanner
	var started, second bool // started by a line that is not blank
	var firstTooMany []byte
	for rest := s.body; len(rest) > 0; {
		c.line, rest = frontmatter.CutLine(rest)
		if c.number++; c.number == maxLines+1 {
			firstTooMany = c.line
		}
		downloads = downloads && !c.checkDownload()
		if prose.next(c.line) {
			if !second && frontmatter.IsFence(c.line) && startsFrontmatter(rest, !started) {
				second = true
				c.reportInLine(0, rule.FrontmatterSecond, "a second frontmatter block starts here; loaders read it as body",
					"merge its keys into the first, and remove it")
			}
			findLinks(c.line, c.checkLink)
			c.checkMentions(false)
		} else if prose.code.mark != 0 {
			c.checkMentions(true)
		}
		started = started || len(bytes.TrimSpace(c.line)) > 0
	}
	if c.number > maxLines {
		message := fmt.Sprintf("the file has %d lines; the format advises at most %d", c.number, maxLines)
		c.line, c.number = firstTooMany, maxLines+1
		c.reportInLine(0, rule.BodyLength, message, "move reference material into files under references/")
	}
}

// startsFrontmatter tells frontmatter from the text after a horizontal rule.
// Right after the first block any key will do; further down it takes a name or
// a description.
func startsFrontmatter(text []byte, atTop bool) bool {
	line, _ := frontmatter.CutLine(text)
	if len(line) == 0 || line[0] < 'a' || line[0] > 'z' || !keyLine().Match(bytes.TrimRight(line, "\r\n")) {
		return false
	}
	size, named := readBlock(text, MaxFrontmatter)
	return named || atTop && size > 0
}

// checkLink looks for the file that a link names.
func (c *scan) checkLink(target string, offset int) {
	file, ok := relativeFile(target)
	if !ok {
		return
	}
	c.settled[file] = true
	spelled, outside := c.find(file), strings.HasPrefix(file+"/", "../")
	say := func(r rule.Rule, problem, fix string) {
		c.reportInLine(offset, r, "the link to "+show(target)+problem, fix)
	}
	switch {
	case spelled == "" && slices.Contains([]string{"url", "link", "path", "href"}, strings.ToLower(file)):
		// As in [title](url), the link stands for one that the model is to write.
	case spelled == "" && outside:
		say(rule.LinkMissing, " names no file", "correct the path, which is relative to SKILL.md, or link to a URL")
	case spelled == "":
		say(rule.LinkMissing, " names no file in the skill", "add the file, or correct the path; it is relative to SKILL.md")
	case spelled != file:
		say(rule.LinkMissing, " names no file on Linux, where letter case matters", "write "+spelled)
	case outside && !c.travelsWith(file):
		say(rule.LinkOutside, " leaves the skill's folder, and breaks when the skill is installed alone", "copy the file into the skill, or link to a URL")
	}
}

// relativeFile returns the clean path that a link's target names. It is not ok
// for a URL, an anchor, an absolute path or a template's placeholder.
func relativeFile(target string) (file string, ok bool) {
	if end := strings.IndexAny(target, "#?"); end >= 0 {
		target = target[:end]
	}
	placeholder := strings.ContainsAny(target, "{}<>$*[]") || target == "..." || target == "…"
	if target == "" || target[0] == '~' || strings.Contains(target, ":") || placeholder {
		return "", false
	}
	if decoded, err := url.PathUnescape(target); err == nil {
		target = decoded
	}
	file = path.Clean(norm.NFC.String(target))
	return file, !path.IsAbs(file)
}
