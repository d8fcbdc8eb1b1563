// Package rule is the catalogue of what can be wrong with a SKILL.md file, the
// folders around it, skill YAML or a package. An id never changes its meaning.
package rule

import (
	"fmt"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/yamldoc"
)

// Rule is one kind of fault.
type Rule = diag.Rule

// All holds every rule below, in their order.
var All []Rule

// ByID holds the rules of All.
var ByID = map[string]Rule{}

func add(id string, severity diag.Severity, summary string) Rule {
	ByID[id] = Rule{ID: id, Severity: severity, Summary: summary}
	All = append(All, ByID[id])
	return ByID[id]
}

func fails(id, summary string) Rule { return add(id, diag.Error, summary) }
func warns(id, summary string) Rule { return add(id, diag.Warning, summary) }

// The rules. docs/doctor.md explains each.
var (
	RootMissing      = fails("root-missing", "A path to search does not exist")
	FolderUnreadable = fails("folder-unreadable", "A folder cannot be read, or is nested too deep")
	SymlinkBroken    = warns("symlink-broken", "A symlink that could lead to skills leads nowhere")
	SkillMisplaced   = warns("skill-misplaced", "A skill lies where agents do not look for it")
	SkillNested      = warns("skill-nested", "A skill lies inside another skill")
	PluginManifest   = fails("plugin-manifest", "A plugin's manifest names a missing skill, or does not parse")
	PluginField      = fails("plugin-field", "A field of plugin.json breaks Agent Plugins 1.0")
	PluginLayout     = fails("plugin-layout", "A plugin's skill is not where Agent Plugins 1.0 looks")

	FileUnreadable = fails("file-unreadable", "The file cannot be read")
	FileNameCase   = fails("file-name-case", "The file's name is SKILL.md in another letter case")
	FileEncoding   = fails("file-encoding", "The file is not valid UTF-8")
	FileUTF16      = warns("file-utf16", "The file is saved as UTF-16")
	FileBOM        = warns("file-bom", "The file starts with a byte order mark")
	FileLineEnds   = warns("file-line-ends", "Lines end in a lone carriage return")

	FrontmatterMissing  = fails("frontmatter-missing", "The file has no frontmatter")
	FrontmatterLate     = fails("frontmatter-late", "Something stands before the opening ---")
	FrontmatterUnclosed = fails("frontmatter-unclosed", "The frontmatter has no closing ---")
	FrontmatterYAML     = fails("frontmatter-yaml", "The frontmatter is not valid YAML")
	FrontmatterJoined   = fails("frontmatter-lost-line-break", "A key is glued to the end of the value before it")
	FrontmatterRepeat   = fails("frontmatter-duplicate-key", "A key is repeated")
	FrontmatterType     = fails("frontmatter-type", "The frontmatter is not a mapping")
	FrontmatterLimit    = fails("frontmatter-limit", "The frontmatter is past a limit on size, depth or aliases")
	FrontmatterSecond   = warns("frontmatter-second", "The body holds a second frontmatter block")
	FenceWhitespace     = warns("fence-whitespace", "Blanks follow a ---")
	FenceInValue        = warns("fence-in-value", "The closing --- is read as part of a value")

	NameMissing   = fails("name-missing", "There is no name")
	NameLength    = fails("name-length", "The name is longer than 64 characters")
	NameFormat    = fails("name-format", "The name is not lower-case words joined by single hyphens")
	NameFolder    = fails("name-folder", "The name differs from the folder's")
	NameDuplicate = fails("name-duplicate", "An earlier skill has the same name")
	NameNonASCII  = warns("name-non-ascii", "The name has letters outside a-z")

	DescriptionMissing     = fails("description-missing", "There is no description")
	DescriptionLength      = fails("description-length", "The description is longer than 1024 characters")
	DescriptionPlaceholder = warns("description-placeholder", "The description is a placeholder")
	DescriptionDuplicate   = warns("description-duplicate", "Another skill has the same description")
	CompatibilityLength    = fails("compatibility-length", "compatibility is empty or longer than 500 characters")
	FieldType              = fails("field-type", "A field has a value of the wrong shape")
	ValueUnquoted          = warns("value-unquoted", "YAML reads a text field as a number, boolean or date")
	ValueCut               = warns("value-cut", "YAML drops a part of an unquoted value")
	MetadataValue          = warns("metadata-value", "A metadata value is not a string")
	AllowedToolsFormat     = warns("allowed-tools-format", "allowed-tools is not separated by spaces")
	UnknownKey             = warns("unknown-key", "A key is not part of the open format")

	BodyLength      = warns("body-length", "The file is longer than 500 lines")
	LinkMissing     = warns("link-missing", "A relative link names a file that does not exist")
	LinkOutside     = warns("link-outside", "A relative link leaves the skill's folder")
	PathMissing     = warns("path-missing", "The text names a file of the skill that does not exist")
	HiddenCharacter = warns("hidden-character", "The text holds characters that a reader does not see")
	DownloadToShell = warns("download-to-shell", "A download is run unread")

	AgentDrops = fails("agent-drops",
		"A target drops the skill or its description, though no other rule is broken")
	AgentFolder          = warns("agent-folder", "A target does not look where the skill lies")
	AgentCutsBody        = warns("agent-cuts-body", "A target sends only a part of the body")
	AgentCutsDescription = warns("agent-cuts-description", "A target lists only a part of the description")
	AgentListingFull     = warns("agent-listing-full", "A target has no room to list all the skills")
	AgentListingMarkup   = warns("agent-listing-markup", "A tag in the description breaks a target's list of skills")
	AgentIgnoresKey      = warns("agent-ignores-key", "A target ignores disable-model-invocation")
	AgentReplacesText    = warns("agent-replaces-text", "A target replaces a $1 that is not meant as an argument")
	AgentKeepsVariable   = warns("agent-keeps-variable", "A target does not fill in a variable")
	AgentRunsCommand     = warns("agent-runs-command", "A target runs a code span as a command")
	UploadRefused        = fails("upload-refused", "Claude's API documents that it refuses the skill")

	KnownStale = warns("known-stale", "A known finding is gone")

	_ = fails(yamldoc.RuleSyntax, "A YAML file does not parse")
	_ = fails(yamldoc.RuleDuplicateKey, "A YAML file repeats a key")
	_ = fails(yamldoc.RuleLimit, "A YAML file is past a limit on depth, keys or aliases")

	ConfigFile       = fails("config-file", "The skill YAML file cannot be read")
	ConfigEncoding   = fails("config-encoding", "The skill YAML file is not valid UTF-8")
	ConfigLimit      = fails("config-limit", "Skill YAML is past a limit on size")
	ConfigEmpty      = fails("config-empty", "The skill YAML file is empty")
	ConfigType       = fails("config-type", "A field has a value of the wrong type")
	ConfigRequired   = fails("config-required", "A required field is missing")
	ConfigUnknownKey = fails("config-unknown-key", "A key is not part of the schema")
	ConfigName       = fails("config-name", "A name is not of the form that the field needs")
	ConfigValue      = fails("config-value", "A value is not one that the field allows")
	ConfigDuplicate  = fails("config-duplicate",
		"A key or a server is given twice; for a tool or an include, only a warning")
	ConfigUnusedKey     = warns("config-unused-key", "A key has no effect where it stands")
	ConfigUnsetVariable = warns("config-unset-variable", "A ${VAR} is not set")

	PackageDocument = fails("package-document", "A package document is not text, or not a mapping")
	PackageField    = fails("package-field", "A package's key is missing, blank or of the wrong type")
	PackageSafeMode = fails("package-safe-mode", "A package's safe_mode is no boolean; for a misspelt key, only a warning")
	PackagePath     = fails("package-resource-path",
		"A resource's path is unsafe or given twice; for letter case, only a warning")
	PackageResource = fails("package-resource", "A resource's content is not text or valid base64")
	PackageLimit    = fails("package-limit", "A package is past a limit on size")
)

// Doctor never reports these, so they are not in All.
var (
	FilterUnknown = Rule{ID: "filter-unknown", Severity: diag.Warning} // a Go caller's filter names no skill
	PackageLink   = Rule{ID: "package-link", Severity: diag.Error}     // a link in a folder cannot be packed
)

// MaxLink is the longest target of a symlink, in bytes.
const MaxLink = 4096

// TextLink explains a file whose text is only a path, and returns "" for any other. Where git
// cannot make symlinks, as by default on Windows, it writes each one's target as text.
func TextLink(text []byte) (message, fix string) {
	target := strings.TrimRight(string(text[:min(len(text), MaxLink)]), "\r\n")
	hasWords := strings.Contains(target, " ") && !strings.HasPrefix(target, "../") && !strings.HasPrefix(target, "./")
	isPath := strings.Contains(target, "/") || strings.HasSuffix(target, ".md")
	if len(text) > MaxLink || !isPath || hasWords || strings.ContainsAny(target, "\r\n:<") {
		return "", ""
	}
	return fmt.Sprintf("the file holds only the path %q, as when git saves a symlink as text", plain.Cut(target, 200)),
		"run git config core.symlinks true, and check the file out again; " +
			"if it was committed as text, replace it with a symlink or a copy"
}
