package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// These limits are not measured. They are those of
// https://platform.claude.com/docs/en/build-with-claude/skills-guide.
const maxUpload = 30_000_000

var (
	reservedWords = []string{"anthropic", "claude"}
	xmlTag        = lazy.Regexp(`</?[A-Za-z][^<>]*>`)
)

// checkUpload reports what Claude's API refuses beyond the open format's rules.
func (e *examined) checkUpload(doc *document) {
	const refuses = claudeAPI + " refuses "
	name := doc.at(doc.root.Get("name"))
	for _, word := range reservedWords {
		if strings.Contains(strings.ToLower(doc.Name), word) {
			e.add(name, rule.UploadRefused, fmt.Sprintf("%sa name with the reserved word %q", refuses, word), "rename the skill and its folder")
		}
	}
	if len(doc.Name) != utf8.RuneCountInString(doc.Name) {
		e.add(name, rule.UploadRefused, refuses+"a name with letters outside a-z", "use a-z, 0-9 and hyphens")
	}
	if tag := xmlTag().FindString(doc.Description); tag != "" {
		e.add(doc.at(doc.root.Get("description")), rule.UploadRefused, fmt.Sprintf("%sa description with an XML tag, such as %q", refuses, plain.Cut(tag, 60)), "write it without < and >")
	}
	var size int64
	for path := range filetree.Files(filepath.Dir(e.Location)) {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
		if size >= maxUpload {
			e.add(start, rule.UploadRefused, refuses+"a skill whose files come to 30 MB or more", "move the large files out of the skill's folder")
			return
		}
	}
}
