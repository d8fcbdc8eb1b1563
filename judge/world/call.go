package world

// Call is one use of a fake, with its answer. Its JSON form is that of a report.
type Call struct {
	Kind Kind `json:"kind"`
	// Asked is the command line, the method and the URL, or server/tool.
	Asked  string `json:"asked"`
	Input  string `json:"input,omitempty"` // the body of a request, or the input of a tool
	Answer string `json:"answer"`
	Code   int    `json:"code,omitempty"` // the exit code or the status; 1 for a tool's error
	// Unmatched is set if no fake fitted. Answer is then the message that says so.
	Unmatched bool `json:"unmatched,omitempty"`
	// Violation says how the input broke the tool's Expect.
	Violation string `json:"violation,omitempty"`
	// Step is the index in the transcript of the tool call that led to it.
	Step int `json:"step"`
}

// Kind is a kind of fake, named by its key.
type Kind string

// The kinds.
const (
	CommandCall Kind = "commands"
	HTTPCall    Kind = "http"
	MCPCall     Kind = "mcp"
)
