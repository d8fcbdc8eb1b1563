package scenario

// Cause is what a run that failed with the skill shows about why. It decides no verdict.
type Cause struct {
	Kind    CauseKind `json:"kind"`
	Subject string    `json:"subject,omitempty"` // the program, library, call, file or value
	Item    int       `json:"item,omitempty"`    // the item that it explains, from 1

	// These are set if a call went wrong.
	Step   int    `json:"step,omitempty"` // in the transcript, from 1
	Exit   int    `json:"exit,omitempty"` // 0 if the agent showed no exit code
	Output string `json:"output,omitempty"`
}

// CauseKind is a kind of cause.
type CauseKind string

// The kinds of cause.
const (
	NotLoaded     CauseKind = "not-loaded"
	CutShort      CauseKind = "cut-short" // by a limit on turns or time
	NoFake        CauseKind = "no-fake"
	BadCall       CauseKind = "bad-call" // its input broke what a fake expects
	NoProgram     CauseKind = "no-program"
	NoLibrary     CauseKind = "no-library"
	Asked         CauseKind = "asked"    // it ended on a question that nobody answered
	NotRead       CauseKind = "not-read" // a reference has what an item asks for
	NotSent       CauseKind = "not-sent" // the same, in a run with no agent
	NotFollowed   CauseKind = "not-followed"
	CommandFailed CauseKind = "command-failed" // for a reason that is not known, so there is no advice
)
