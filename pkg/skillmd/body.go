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

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

const maxLines = 500 // the open format's advice

// checkBody reads the body once, for its length, the files that it names, the
// downloads that it runs and a second frontmatter.
func (s *source) checkBody(beside []fs.DirEntry) {
	var (
		prose     proseScanner
		files     = &folder{location: s.location, beside: beside}
		mentions  = mentionChecker{folder: files, settled: map[string]bool{}, aboutSkills: strings.Contains(s.name(), "skill")}
		downloads = downloadChecker{done: !mayDownload(s.body)}
		line      []byte
		number    = len(s.head)
		started   bool // by a line that is not blank
		second    bool
		tooLong   diag.Diagnostic
	)
	report := func(fault diag.Diagnostic, offset int) {
		if s.counts[fault.Rule] < maxPerRule {
			fault.Line, fault.Column, fault.Source = number, utf8.RuneCount(line[:offset])+1, sourceOf(line)
			s.report(fault)
		}
	}
	for rest := s.body; len(rest) > 0; {
		line, rest = frontmatter.CutLine(rest)
		if number++; number == maxLines+1 {
			tooLong.Source = sourceOf(line)
		}
		downloads.check(line, report)
		if !prose.next(line) {
			started = started || len(bytes.TrimSpace(line)) > 0
			if prose.code.mark != 0 {
				mentions.check(line, true, report)
			}
			continue
		}
		if !second && frontmatter.IsFence(line) && startsFrontmatter(rest, !started) {
			second = true
			report(rule.FrontmatterSecond.At(0, 0, "a second frontmatter block starts here; loaders read it as body", "merge its keys into the first, and remove it"), 0)
		}
		started = true
		for _, l := range linksIn(line) {
			file, ok := relativeFile(l.target)
			if ok {
				mentions.settled[file] = true
				files.checkLink(l, file, report)
			}
		}
		mentions.check(line, false, report)
	}
	if number > maxLines {
		fault := rule.BodyLength.At(maxLines+1, 1, fmt.Sprintf("the file has %d lines; the format advises at most %d", number, maxLines),
			"move reference material into files under references/")
		fault.Source = tooLong.Source
		s.report(fault)
	}
}

// sourceOf returns the copy of a body's line that a finding keeps.
func sourceOf(line []byte) string {
	if len(line) > maxSource {
		return ""
	}
	return chomp(string(line))
}

// startsFrontmatter tells frontmatter from the text after a horizontal rule.
// Right after the first block any key will do; further down it takes a name or
// a description.
func startsFrontmatter(text []byte, atTop bool) bool {
	line, _ := frontmatter.CutLine(text)
	if len(line) == 0 || line[0] < 'a' || line[0] > 'z' || !keyLine().Match(bytes.TrimRight(line, "\r\n")) {
		return false
	}
	b := readBlock(text, MaxFrontmatter)
	return b.closed && (b.named || atTop)
}

// checkLink looks for the file that a link names.
func (f *folder) checkLink(l link, file string, report func(diag.Diagnostic, int)) {
	spelled, outside := f.find(file), strings.HasPrefix(file+"/", "../")
	say := func(r rule.Rule, problem, fix string) {
		report(r.At(0, 0, "the link to "+show(l.target)+problem, fix), l.offset)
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
	case outside && !f.travelsWith(file):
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
