package skillmd

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/pkg/diag"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

const maxLines = 500 // the open format's advice

// checkBody reads the body once, for its length, its links and a second frontmatter.
func (s *source) checkBody() {
	var (
		prose   proseScanner
		links   = linkChecker{filepath.Dir(s.location), map[string]bool{}}
		number  = len(s.head)
		started bool // by a line that is not blank
		second  bool
		tooLong diag.Diagnostic
	)
	report := func(fault diag.Diagnostic, line []byte) {
		if len(line) <= maxSource {
			fault.Source = chomp(string(line))
		}
		s.report(fault)
	}
	for rest := s.body; len(rest) > 0; {
		var line []byte
		line, rest = cutLine(rest)
		if number++; number == maxLines+1 && len(line) <= maxSource {
			tooLong.Source = chomp(string(line))
		}
		if !prose.next(line) {
			started = started || len(bytes.TrimSpace(line)) > 0
			continue
		}
		if !second && isFence(line) && startsFrontmatter(rest, !started) {
			second = true
			report(rule.FrontmatterSecond.At(number, 1, "a second frontmatter block starts here; loaders read it as body", "merge its keys into the first, and remove it"), line)
		}
		started = true
		for _, l := range linksIn(line) {
			if fault, bad := links.check(l.target); bad && s.counts[fault.Rule] < maxPerRule {
				fault.Line, fault.Column = number, utf8.RuneCount(line[:l.offset])+1
				report(fault, line)
			}
		}
	}
	if number > maxLines {
		fault := rule.BodyLength.At(maxLines+1, 1, fmt.Sprintf("the file has %d lines; the format advises at most %d", number, maxLines),
			"move reference material into files under references/")
		fault.Source = tooLong.Source
		s.report(fault)
	}
}

// startsFrontmatter tells frontmatter from the text after a horizontal rule.
// Right after the first block any key will do; further down it takes a name or
// a description.
func startsFrontmatter(text []byte, atTop bool) bool {
	line, _ := cutLine(text)
	if len(line) == 0 || line[0] < 'a' || line[0] > 'z' || !keyLine().Match(bytes.TrimRight(line, "\r\n")) {
		return false
	}
	b := readBlock(text, MaxFrontmatter)
	return b.closed && (b.named || atTop)
}

// linkChecker looks for the files that a skill's links name.
type linkChecker struct {
	dir    string
	exists map[string]bool
}

func (c *linkChecker) check(target string) (fault diag.Diagnostic, bad bool) {
	file, ok := relativeFile(target)
	if !ok {
		return fault, false
	}
	// One look at the top folder settles all the links into one that is missing.
	switch top, _, _ := strings.Cut(file, "/"); {
	case top == "..":
		fault = rule.LinkOutside.At(0, 0, "the link to "+show(target)+" leaves the skill's folder, and breaks when the skill is installed alone",
			"copy the file into the skill, or link to a URL")
	case !c.has(top) || !c.has(file):
		fault = rule.LinkMissing.At(0, 0, "the link to "+show(target)+" names no file in the skill", "add the file, or correct the path; it is relative to SKILL.md")
	default:
		return fault, false
	}
	return fault, true
}

func (c *linkChecker) has(file string) bool {
	exists, known := c.exists[file]
	if !known {
		_, err := os.Stat(filepath.Join(c.dir, filepath.FromSlash(file)))
		exists = err == nil
		c.exists[file] = exists
	}
	return exists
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
	file = path.Clean(target)
	return file, !path.IsAbs(file)
}
