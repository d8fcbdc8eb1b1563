package skillmd

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

const maxName = 64

func (s *source) checkName(node *yamldoc.Node) {
	name := norm.NFC.String(textOf(node))
	if name == "" {
		return
	}
	if n := utf8.RuneCountInString(name); n > maxName {
		s.reportAt(node, rule.NameLength, fmt.Sprintf("the name has %d characters; the most is %d", n, maxName), "shorten it, and rename the folder to match")
	}
	if problem := nameProblem(name); problem != "" {
		fix := "use lower-case letters, digits and single hyphens"
		if better := slug(name); better != "" {
			fix += ", as in " + show(better)
		}
		s.reportAt(node, rule.NameFormat, "the name "+show(name)+" "+problem, fix)
	} else if len(name) != utf8.RuneCountInString(name) {
		s.reportAt(node, rule.NameNonASCII, "the name "+show(name)+" has letters outside a-z, which some loaders refuse", "use a-z, 0-9 and hyphens")
	}
}

// nameProblem says how a name breaks the format, or returns "".
func nameProblem(name string) string {
	for _, r := range name {
		switch {
		case unicode.IsUpper(r) || unicode.IsTitle(r):
			return "has capital letters"
		case r != '-' && !isNameRune(r):
			return fmt.Sprintf("has the character %q", r)
		}
	}
	switch {
	case strings.HasPrefix(name, "-"):
		return "starts with a hyphen"
	case strings.HasSuffix(name, "-"):
		return "ends with a hyphen"
	case strings.Contains(name, "--"):
		return "has two hyphens in a row"
	}
	return ""
}

// isNameRune counts marks as letters, since scripts such as Devanagari cannot
// spell without them.
func isNameRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

func slug(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !isNameRune(r) }), "-")
}

// checkFolder compares the name with the folder's. A skill reached through a
// symlink may match either the link or the real folder.
func (s *source) checkFolder() {
	name := norm.NFC.String(s.name())
	folderOf := func(path string) string {
		return norm.NFC.String(filepath.Base(filepath.Dir(path))) // macOS may store a name decomposed
	}
	if folderOf(s.location) == name {
		return
	}
	abs, _ := filepath.Abs(s.location)
	folder := folderOf(abs)
	if folder == name || folderOf(filetree.Real(abs)) == name {
		return
	}
	fix := "give the skill and its folder one name"
	switch nameOK, folderOK := nameProblem(name) == "", nameProblem(folder) == ""; {
	case nameOK && folderOK:
		fix = "change the name to " + show(folder) + ", or rename the folder"
	case folderOK:
		fix = "change the name to " + show(folder)
	case nameOK:
		fix = "rename the folder to " + show(name)
	}
	s.reportAt(s.root.Get("name"), rule.NameFolder, "the name "+show(name)+" differs from the folder's, "+show(folder), fix)
}

// show quotes a user's text for a message.
func show(text string) string { return fmt.Sprintf("%q", plain.Cut(text, 80)) }
