package facts

// Shape names a way to write a SKILL.md on which agents differ. Package probe
// has a sample of each, and doctor recognises each in a real file.
type Shape string

// The shapes of the file and of its YAML.
const (
	BOM             Shape = "byte-order-mark"
	UTF16           Shape = "utf-16"
	NotUTF8         Shape = "not-utf-8"
	CRLF            Shape = "crlf"
	LoneCR          Shape = "lone-cr"
	BlankAfterOpen  Shape = "blank-after-opening-fence"
	BlankAfterClose Shape = "blank-after-closing-fence"
	NoFrontmatter   Shape = "no-frontmatter"
	BlankFirst      Shape = "blank-line-first"
	TextFirst       Shape = "text-first"
	Unclosed        Shape = "unclosed"
	NoBody          Shape = "no-body"
	LowerCaseFile   Shape = "lower-case-file"

	Colon          Shape = "colon-in-description"
	ColonFolded    Shape = "colon-in-folded-description"
	ColonElsewhere Shape = "colon-in-other-value"
	Backtick       Shape = "description-starts-with-backtick"
	AfterQuote     Shape = "text-after-quote"
	TwoBrackets    Shape = "two-brackets"
	BrokenYAML     Shape = "broken-yaml"
	RepeatedKey    Shape = "repeated-key"
	DashesInValue  Shape = "dashes-in-value"
)

// The shapes of the fields.
const (
	NoName            Shape = "no-name"
	NameCapital       Shape = "name-with-capital"
	NameSpace         Shape = "name-with-space"
	NameUnderscore    Shape = "name-with-underscore"
	NameDot           Shape = "name-with-dot"
	NameColon         Shape = "name-with-colon"
	NameSymbol        Shape = "name-with-symbol"
	NameHyphens       Shape = "name-with-stray-hyphen"
	NameNonASCII      Shape = "name-beyond-ascii"
	NameLong          Shape = "name-too-long"
	NameNotFolder     Shape = "name-not-folder"
	NoDescription     Shape = "no-description"
	DescriptionLong   Shape = "description-too-long"
	DescriptionBytes  Shape = "description-too-many-bytes"
	CompatibilityLong Shape = "compatibility-too-long"
)

// Type is what YAML makes of a value, in the words of a message.
type Type string

// The types.
const (
	Text    Type = "text"
	Number  Type = "a number"
	Boolean Type = "a boolean"
	Date    Type = "a date"
	List    Type = "a list"
	Mapping Type = "a mapping"
	Empty   Type = "empty"
)

// The keys of [Typed] that stand for many.
const (
	OtherKey    = "*"          // any key that is not among TypedKeys
	MetadataKey = "metadata.*" // any key under metadata
)

// TypedKeys are the keys whose values are probed with each type.
var TypedKeys = []string{
	"description", "license", "compatibility", "metadata", "allowed-tools",
	"argument-hint", "user-invocable", "disable-model-invocation", "model", "version", "tags", MetadataKey, OtherKey,
}

// Typed is the shape of a file in which a key's value has a type.
func Typed(key string, t Type) Shape { return Shape(key + " is " + string(t)) }
