package skillmd

import (
	"bytes"
	"slices"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

var (
	// runsDownload matches a command that gives a download to an interpreter as its program.
	runsDownload = lazy.Regexp(`\b(?:curl|wget)\s[^|;` + "`" + `]*\|\s*(?:sudo\s+(?:-\w+\s+)*)?(?:env\s+(?:\w+=\S+\s+)*)?(?:/\S*/)?` +
		`(?:(?:ba|z|da)?sh\b(?:[^.\w-]|\.\s|\.?$)|(?:python3?|node|perl|ruby)(?:\s+-\s|\s*(?:$|` + "`" + `)))` +
		`|\b(?:(?:ba|z)?sh|source|eval)\s+(?:-\w+\s+)*["']?[<$]\(\s*(?:curl|wget)\s[^)]*` +
		`|(?i:\b(?:irm|iwr|Invoke-RestMethod|Invoke-WebRequest)\s[^|]*\|\s*(?:iex|Invoke-Expression)\b|\biex\s*\(.*(?:DownloadString|irm|iwr)[^)]*)`)
	// address matches what a download is of. A command without one only illustrates.
	address = lazy.Regexp(`https?://[\w.-]+|\b[a-z][\w-]*(?:\.[\w-]+)+/|\$\{?\w+`)
	// warnsAgainst matches the words with which a text forbids a command.
	warnsAgainst = lazy.Regexp(`(?i)\b(?:never|avoid|do not|don't|dangerous|malicious|unsafe|blocked|forbidden|attacker|evil|bad)\b|❌`)
)

// mayDownload spares most texts the patterns. It looks at what follows each pipe
// and each parenthesis, which is far quicker than a search for words.
func mayDownload(text []byte) bool {
	for _, mark := range []byte("|(") {
		for rest := text; ; {
			at := bytes.IndexByte(rest, mark)
			if at < 0 {
				break
			}
			rest = bytes.TrimLeft(rest[at+1:], " ")
			if mayFollow(mark, rest[:min(len(rest), 3)]) {
				return true
			}
		}
	}
	return false
}

// mayFollow takes the first three bytes of what follows a mark.
func mayFollow(mark byte, start []byte) bool {
	switch string(start) {
	case "bas", "zsh", "das", "sud", "env", "pyt", "nod", "per", "rub", "iex", "IEX", "Inv", "/bi", "/us":
		return mark == '|'
	case "cur", "wge", "irm", "iwr", "New":
		return mark == '('
	}
	return mark == '|' && bytes.HasPrefix(start, []byte("sh"))
}

// checkDownload reports a line that runs a download, and whether it did.
func (c *scan) checkDownload() bool {
	line, previous := c.line, c.lastText
	if len(line) > maxSource {
		return false
	}
	if text := bytes.TrimSpace(line); len(text) > 0 && !bytes.HasPrefix(text, []byte("```")) {
		c.lastText = line
	}
	command := line
	if text := bytes.TrimSpace(previous); bytes.HasSuffix(text, []byte(`\`)) {
		command = slices.Concat(text, line)
	}
	if !mayDownload(command) {
		return false
	}
	at := runsDownload().FindIndex(command)
	if at == nil || warnsAgainst().Match(line) || warnsAgainst().Match(previous) {
		return false
	}
	from := address().Find(command[at[0]:at[1]])
	if from != nil {
		c.reportInLine(max(at[0]-len(command)+len(line), 0), rule.DownloadToShell,
			"an agent that follows this runs whatever "+show(string(from))+" sends, unread",
			"install a pinned version with a package manager, check a checksum first, or leave the step to the user")
	}
	return from != nil
}
