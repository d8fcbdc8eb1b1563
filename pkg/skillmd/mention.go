package skillmd

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// A text names files of the skill, and files of the project that the agent works
// in, in the same way. These tell which a path is likely to be.
var (
	// ownFolders are the format's own. A path into one is the skill's even if the folder is missing.
	ownFolders = []string{"references", "scripts", "assets"}
	// projectNames are common in any project, even if the skill has one too.
	projectNames = []string{
		"src", "lib", "app", "bin", "docs", "doc", "test", "tests", "config", "data", "dist", "build", "output", "outputs", "packages", "public",
		"readme.md", "agents.md", "claude.md", "skill.md", "changelog.md", "contributing.md",
	}
	// skillVariable matches the end of a name for the skill's folder, such as ${CLAUDE_SKILL_DIR}.
	skillVariable = lazy.Regexp(`(?i)(?:(?:^|[^\w]|CLAUDE_)skill[_ -]?(?:dir|directory|path|root|folder)|\{base_?dir)[}>"]*/?$`)
	// hypotheticalCues stand before a file that is yet to be made, an example, or the user's own.
	hypotheticalCues = strings.Fields("write writes create creates created save saves saved generate generates generated output outputs add put " +
		"import pending planned todo move place produce produces store stored emit emits " +
		"such like instance your their project repo repository if no not")
	// pointingCues send the reader to a file.
	pointingCues = strings.Fields("see read consult load follow run execute use uses open copy python bash node")
	// excuse matches words after a path which say that it may be absent, or is another skill's.
	excuse = lazy.Regexp(`(?i)^[^.|]{0,30}(?:\bif (?:it is )?(?:available|present|it exists)|(?:(?:in|of|from) the |\()\S+ skill)\b`)
	// madeUp matches the name of a file that stands for any file.
	madeUp = lazy.Regexp(`(?i)(?:^|/)(?:foo|bar|x+|xyz|(?:\w+[_-])?name|file|filename|script|topic|example|(?:my|your|some)[_-][^/]*|path/to/.*)\.\w+$`)
)

// isPathByte reports whether a byte may be in a path that a text writes without quotes.
func isPathByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("_-./", c) >= 0
}

// mention is a word that looks like a file's path.
type mention struct {
	file          string // clean, and from the skill's folder
	before, after []byte // the rest of its line
	certain       bool   // a variable for the skill's folder leads it
}

// checkMentions reports the paths in a line that should be the skill's files, and are not.
// In a code block, most paths are examples, so fewer count.
func (c *scan) checkMentions(inCode bool) {
	line := c.line
	c.clones = c.clones || c.mayClone && bytes.Contains(line, []byte("git clone"))
	mayName := bytes.IndexByte(line, '/') >= 0 || !inCode && bytes.Contains(line, []byte(".md"))
	for at := 0; mayName && len(line) <= maxSource; {
		dot := bytes.IndexByte(line[at:], '.')
		if dot < 0 {
			break
		}
		start, end := at+dot, at+dot
		for start > at && isPathByte(line[start-1]) {
			start--
		}
		for end < len(line) && isPathByte(line[end]) {
			end++
		}
		at = end
		m, ok := mentionAt(line, start, end)
		// A comment in code is most often the name of the file that the code is for.
		inComment := inCode && ok && bytes.ContainsAny(bytes.TrimSpace(line)[:1], "#/")
		if !ok || c.settled[m.file] || inComment || inCode && !m.certain && !m.isRun() {
			continue
		}
		if c.counts[rule.PathMissing.ID] >= maxPerRule {
			break // each missing file costs a search for every word near it
		}
		c.settled[m.file] = true
		if problem, fix := c.judge(m, inCode); problem != "" {
			c.reportInLine(len(m.before), rule.PathMissing, "the text names "+show(m.file)+problem, fix)
		}
	}
	c.previous = line
}

// mentionAt reads line[start:end], a run of path bytes with a dot in it.
func mentionAt(line []byte, start, end int) (m mention, ok bool) {
	word := bytes.TrimRight(line[start:end], ".")
	slash, dot := bytes.IndexByte(word, '/'), bytes.LastIndexByte(word, '.')
	hasExtension := dot > bytes.LastIndexByte(word, '/')+1 && len(word)-dot <= 9 && word[dot+1] > '9'
	if !hasExtension || slash < 0 && !bytes.HasSuffix(word, []byte(".md")) {
		return m, false
	}
	if end < len(line) && (bytes.IndexByte([]byte("{<$["), line[end]) >= 0 || bytes.Contains(word, []byte(".."))) {
		return m, false
	}
	lead := byte(' ')
	if start > 0 {
		lead = line[start-1]
	}
	if lead == ':' {
		return m, false // most often a URL
	}
	if slash == 0 || lead == '$' {
		m.certain = slash >= 0 && skillVariable().Match(line[max(start-24, 0):start+slash])
		start, word = start+slash+1, word[slash+1:]
	}
	startsWord := slash != 0 && (lead >= 0x80 || bytes.IndexByte([]byte(" \t`(\"'*|@"), lead) >= 0)
	m.before, m.after = line[:start], line[end:]
	if !m.certain && !startsWord || bytes.HasPrefix(bytes.TrimLeft(m.after, "`*"), []byte("](")) {
		return m, false
	}
	m.file = path.Clean(string(word))
	return m, !strings.HasPrefix(m.file, "..")
}

// isRun reports whether a line of code runs the file as a script.
func (m mention) isRun() bool {
	command := string(bytes.TrimSpace(bytes.TrimPrefix(bytes.TrimSpace(m.before), []byte("$"))))
	if command == "" {
		return path.Ext(m.file) == ".sh"
	}
	return slices.Contains([]string{"python", "python3", "uv run", "uv run python", "node", "bun", "bash", "sh", "ruby", "npx tsx"}, command)
}

// judge returns what is wrong with a mention, or nothing.
func (c *scan) judge(m mention, inCode bool) (problem, fix string) {
	top, _, inFolder := strings.Cut(m.file, "/")
	isProjects := slices.Contains(projectNames, strings.ToLower(top)) ||
		slices.Contains(projectNames, strings.ToLower(path.Base(m.file))) || top == "scripts" && c.clones
	if c.settled[top+"/"] || !m.certain && isProjects {
		return "", ""
	}
	if spelled := c.find(m.file); spelled == m.file {
		return "", ""
	} else if spelled != "" {
		return ", but the file is " + show(spelled) + ", so Linux does not find it", "write " + spelled
	}
	hasTop := inFolder && c.find(top) != ""
	likely := hasTop && top[0] != '.' || inFolder && !inCode && slices.Contains(ownFolders, top)
	if !m.certain && !likely {
		return "", ""
	}
	// Projects have scripts and assets too, and a skill about skills is full of
	// made-up paths, so there it takes a word such as "see" or "run".
	hypothetical, pointedTo := m.lastCue(c.previous)
	doubtful := !m.certain && (strings.Contains(c.name(), "skill") || !hasTop && top != "references")
	if hypothetical || doubtful && !pointedTo || excuse().Match(m.after) || madeUp().MatchString(m.file) || c.liesElsewhere(m) {
		return "", ""
	}
	if inFolder && !hasTop {
		c.settled[top+"/"] = true
		return ", but the skill has no folder " + top,
			"add the folder with every file that the text names in it, or remove those paths"
	}
	return ", which is not in the skill", "add the file, or correct the path; it is relative to SKILL.md"
}

// lastCue reads the sentence before a mention. Its last cue says that the file
// need not be there, or sends the reader to it.
func (m mention) lastCue(previousLine []byte) (hypothetical, pointedTo bool) {
	const reach = 300
	sentence := m.before
	if string(bytes.TrimSpace(sentence)) == "`" { // the sentence was wrapped
		sentence = slices.Concat(previousLine, sentence)
	}
	sentence = sentence[max(len(sentence)-reach, 0):]
	if stop := bytes.LastIndex(sentence, []byte(". ")); stop >= 0 && !bytes.HasSuffix(sentence[:stop], []byte("e.g")) {
		sentence = sentence[stop:]
	}
	text := strings.ToLower(string(sentence))
	isLetter := func(r rune) bool { return r >= 'a' && r <= 'z' }
	for {
		end := strings.LastIndexFunc(text, isLetter) + 1
		if end == 0 {
			return false, false
		}
		before, after := strings.TrimRightFunc(text[:end], isLetter), strings.TrimLeft(text[end:], "*")
		switch word := text[len(before):end]; {
		case slices.Contains(pointingCues, word) && !strings.HasSuffix(before, "not "):
			return false, true
		case slices.Contains(hypotheticalCues, word), word == "g" && strings.HasSuffix(before, "e."),
			strings.HasPrefix(word, "example") && (strings.HasPrefix(after, ":") || strings.HasSuffix(before, "for ")),
			word == "s" && strings.HasSuffix(before, "'") && !strings.HasSuffix(before, "skill'") && len(after) < 6,
			word == "skill" && (strings.HasSuffix(before, "` ") || strings.HasSuffix(before, "* ")): // the file is another skill's
			return true, false
		}
		text = before
	}
}

// liesElsewhere reports whether the file is in the repository around the skill,
// or in a neighbouring skill that the text has just named.
func (c *scan) liesElsewhere(m mention) bool {
	const highest = 4 // from plugins/a/skills/b to the root
	for up := 1; up <= highest; up++ {
		if c.exists(strings.Repeat("../", up) + m.file) {
			return true
		}
	}
	near := string(c.previous) + string(m.before) + " " + string(m.after)
	if len(near) > 2*maxSource {
		return false
	}
	for word := range strings.FieldsFuncSeq(near, func(r rune) bool { return r != '`' && r != '-' && !isNameRune(r) }) {
		if strings.ContainsAny(word[1:], "`-") && c.exists("../"+strings.Trim(word, "`")+"/"+m.file) {
			return true
		}
	}
	return false
}
