// Package rule is the catalogue of what can be wrong with a SKILL.md file, the
// folders around it, skill YAML or a package. An id never changes its meaning.
package rule

import (
	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/yamldoc"
)

// Rule is one kind of fault.
type Rule = diag.Rule

// All holds every rule below, in their order.
var All []Rule

func add(id string, severity diag.Severity, summary string) Rule {
	All = append(All, Rule{ID: id, Severity: severity, Summary: summary})
	return All[len(All)-1]
}

// The rules. docs/doctor.md explains each.
var (
	RootMissing      = add("root-missing", diag.Error, "A path to search does not exist")
	FolderUnreadable = add("folder-unreadable", diag.Error, "A folder cannot be read, or is nested too deep")
	SymlinkBroken    = add("symlink-broken", diag.Warning, "A symlink that could lead to skills leads nowhere")
	SkillMisplaced   = add("skill-misplaced", diag.Warning, "A skill lies where agents do not look for it")
	SkillNested      = add("skill-nested", diag.Warning, "A skill lies inside another skill")
	PluginManifest   = add("plugin-manifest", diag.Error, "A plugin's manifest names a missing skill, or does not parse")
	PluginField      = add("plugin-field", diag.Error, "A field of plugin.json breaks Agent Plugins 1.0")
	PluginLayout     = add("plugin-layout", diag.Error, "A plugin's skill is not where Agent Plugins 1.0 looks")

	FileUnreadable = add("file-unreadable", diag.Error, "The file cannot be read")
	FileNameCase   = add("file-name-case", diag.Error, "The file's name is SKILL.md in another letter case")
	FileEncoding   = add("file-encoding", diag.Error, "The file is not valid UTF-8")
	FileUTF16      = add("file-utf16", diag.Warning, "The file is saved as UTF-16")
	FileBOM        = add("file-bom", diag.Warning, "The file starts with a byte order mark")
	FileLineEnds   = add("file-line-ends", diag.Warning, "Lines end in a lone carriage return")

	FrontmatterMissing  = add("frontmatter-missing", diag.Error, "The file has no frontmatter")
	FrontmatterLate     = add("frontmatter-late", diag.Error, "Something stands before the opening ---")
	FrontmatterUnclosed = add("frontmatter-unclosed", diag.Error, "The frontmatter has no closing ---")
	FrontmatterYAML     = add("frontmatter-yaml", diag.Error, "The frontmatter is not valid YAML")
	FrontmatterJoined   = add("frontmatter-lost-line-break", diag.Error, "A key is glued to the end of the value before it")
	FrontmatterRepeat   = add("frontmatter-duplicate-key", diag.Error, "A key is repeated")
	FrontmatterType     = add("frontmatter-type", diag.Error, "The frontmatter is not a mapping")
	FrontmatterLimit    = add("frontmatter-limit", diag.Error, "The frontmatter is past a limit on size, depth or aliases")
	FrontmatterSecond   = add("frontmatter-second", diag.Warning, "The body holds a second frontmatter block")
	FenceWhitespace     = add("fence-whitespace", diag.Warning, "Blanks follow a ---")
	FenceInValue        = add("fence-in-value", diag.Warning, "The closing --- is read as part of a value")

	NameMissing   = add("name-missing", diag.Error, "There is no name")
	NameLength    = add("name-length", diag.Error, "The name is longer than 64 characters")
	NameFormat    = add("name-format", diag.Error, "The name is not lower-case words joined by single hyphens")
	NameFolder    = add("name-folder", diag.Error, "The name differs from the folder's")
	NameDuplicate = add("name-duplicate", diag.Error, "An earlier skill has the same name")
	NameNonASCII  = add("name-non-ascii", diag.Warning, "The name has letters outside a-z")

	DescriptionMissing     = add("description-missing", diag.Error, "There is no description")
	DescriptionLength      = add("description-length", diag.Error, "The description is longer than 1024 characters")
	DescriptionPlaceholder = add("description-placeholder", diag.Warning, "The description is a placeholder")
	DescriptionDuplicate   = add("description-duplicate", diag.Warning, "Another skill has the same description")
	CompatibilityLength    = add("compatibility-length", diag.Error, "compatibility is empty or longer than 500 characters")
	FieldType              = add("field-type", diag.Error, "A field has a value of the wrong shape")
	ValueUnquoted          = add("value-unquoted", diag.Warning, "YAML reads a text field as a number, boolean or date")
	ValueCut               = add("value-cut", diag.Warning, "YAML drops a part of an unquoted value")
	MetadataValue          = add("metadata-value", diag.Warning, "A metadata value is not a string")
	AllowedToolsFormat     = add("allowed-tools-format", diag.Warning, "allowed-tools is not separated by spaces")
	UnknownKey             = add("unknown-key", diag.Warning, "A key is not part of the open format")

	BodyLength      = add("body-length", diag.Warning, "The file is longer than 500 lines")
	LinkMissing     = add("link-missing", diag.Warning, "A relative link names a file that does not exist")
	LinkOutside     = add("link-outside", diag.Warning, "A relative link leaves the skill's folder")
	PathMissing     = add("path-missing", diag.Warning, "The text names a file of the skill that does not exist")
	HiddenCharacter = add("hidden-character", diag.Warning, "The text holds characters that a reader does not see")
	DownloadToShell = add("download-to-shell", diag.Warning, "A download is run unread")

	AgentDrops           = add("agent-drops", diag.Error, "A target drops the skill or its description, though no other rule is broken")
	AgentFolder          = add("agent-folder", diag.Warning, "A target does not look where the skill lies")
	AgentCutsBody        = add("agent-cuts-body", diag.Warning, "A target sends only a part of the body")
	AgentCutsDescription = add("agent-cuts-description", diag.Warning, "A target lists only a part of the description")
	AgentListingFull     = add("agent-listing-full", diag.Warning, "A target has no room to list all the skills")
	AgentListingMarkup   = add("agent-listing-markup", diag.Warning, "A tag in the description breaks a target's list of skills")
	AgentIgnoresKey      = add("agent-ignores-key", diag.Warning, "A target ignores disable-model-invocation")
	AgentReplacesText    = add("agent-replaces-text", diag.Warning, "A target replaces a $1 that is not meant as an argument")
	AgentKeepsVariable   = add("agent-keeps-variable", diag.Warning, "A target does not fill in a variable")
	AgentRunsCommand     = add("agent-runs-command", diag.Warning, "A target runs a code span as a command")
	UploadRefused        = add("upload-refused", diag.Error, "Claude's API documents that it refuses the skill")

	KnownStale = add("known-stale", diag.Warning, "A known finding is gone")

	_ = add(yamldoc.RuleSyntax, diag.Error, "A YAML file does not parse")
	_ = add(yamldoc.RuleDuplicateKey, diag.Error, "A YAML file repeats a key")
	_ = add(yamldoc.RuleLimit, diag.Error, "A YAML file is past a limit on depth, keys or aliases")

	ConfigFile       = add("config-file", diag.Error, "The skill YAML file cannot be read")
	ConfigEncoding   = add("config-encoding", diag.Error, "The skill YAML file is not valid UTF-8")
	ConfigLimit      = add("config-limit", diag.Error, "Skill YAML is past a limit on size")
	ConfigEmpty      = add("config-empty", diag.Error, "The skill YAML file is empty")
	ConfigType       = add("config-type", diag.Error, "A field has a value of the wrong type")
	ConfigRequired   = add("config-required", diag.Error, "A required field is missing")
	ConfigUnknownKey = add("config-unknown-key", diag.Error, "A key is not part of the schema")
	ConfigName       = add("config-name", diag.Error, "A name is not of the form that the field needs")
	ConfigValue      = add("config-value", diag.Error, "A value is not one that the field allows")
	ConfigDuplicate  = add("config-duplicate", diag.Error,
		"A key or a server is given twice; for a tool or an include, only a warning")
	ConfigUnusedKey     = add("config-unused-key", diag.Warning, "A key has no effect where it stands")
	ConfigUnsetVariable = add("config-unset-variable", diag.Warning, "A ${VAR} is not set")

	PackageDocument = add("package-document", diag.Error, "A package document is not text, or not a mapping")
	PackageField    = add("package-field", diag.Error, "A package's key is missing, blank or of the wrong type")
	PackageSafeMode = add("package-safe-mode", diag.Error,
		"A package's safe_mode is no boolean; for a misspelt key, only a warning")
	PackagePath = add("package-resource-path", diag.Error,
		"A resource's path is unsafe or given twice; for letter case, only a warning")
	PackageResource = add("package-resource", diag.Error, "A resource's content is not text or valid base64")
	PackageLimit    = add("package-limit", diag.Error, "A package is past a limit on size")
)

// Doctor never reports these, so they are not in All.
var (
	FilterUnknown = Rule{ID: "filter-unknown", Severity: diag.Warning} // a Go caller's filter names no skill
	PackageLink   = Rule{ID: "package-link", Severity: diag.Error}     // a link in a folder cannot be packed
)
