package steps

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/pkg/contract"
)

// transcript searches what the model was sent. Request 0 is the first, and
// request n answers the model's nth turn.
type transcript struct {
	contract.AgentResult
	turns int
	texts map[int]*textsearch.Text
	tied  map[string]bool // see agentRun.standsWithName
}

func newTranscript(result contract.AgentResult, turns int) *transcript {
	return &transcript{AgentResult: result, turns: turns, texts: map[int]*textsearch.Text{}}
}

// sent returns the text of a request that the agent has made.
func (t *transcript) sent(n int) *textsearch.Text {
	if t.texts[n] == nil {
		t.texts[n] = textOf(t.Requests[n].Body)
	}
	return t.texts[n]
}

var plainWord = lazy.Regexp(`^[A-Za-z0-9]{8,}$`)

// holds reports whether request n holds a text. No escaping changes a mark, so
// the search for one need not decode the request.
func (t *transcript) holds(n int, text string) bool {
	if plainWord().MatchString(text) {
		return strings.Contains(t.Requests[n].Body, text)
	}
	return t.sent(n).Has(text)
}

// broke is an error if the launch has nothing to check.
func (t *transcript) broke() error {
	switch {
	case t.Fault != "":
		return errors.New(t.hidePaths(t.Fault))
	case len(t.Requests) == 0:
		return errors.New("the agent never called the model")
	}
	return nil
}

// reaches is an error unless the agent made request n. No step passes or fails
// on a request that never came.
func (t *transcript) reaches(n int) error {
	if n < len(t.Requests) {
		return nil
	}
	return errors.New(cmp.Or(t.Unfinished, fmt.Sprintf("the agent answered only %d of the model's %d calls", len(t.Requests)-1, t.turns)))
}

// hidePaths writes the launch's two folders in words that are the same in each run.
func (t *transcript) hidePaths(text string) string {
	for _, folder := range [][2]string{{t.Project, "$PROJECT"}, {t.Home, "$HOME"}} {
		if folder[0] != "" {
			text = strings.ReplaceAll(text, folder[0], folder[1])
		}
	}
	return text
}

// margin is how many bytes a quote has on each side of its text.
const margin = 160

// around quotes request n where it holds a text.
func (t *transcript) around(n int, text string) string {
	// The paths go first, since the quote may start in the middle of one.
	sent := textOf(t.hidePaths(t.Requests[n].Body))
	if text == "" || !sent.Has(text) {
		return fmt.Sprintf("\nrequest %d holds no trace of it", n+1)
	}
	return fmt.Sprintf("\nrequest %d holds: %s", n+1, plain.Line(sent.Around(text, margin)))
}

// answer quotes what the agent said to the model's nth call: its start, or if
// it holds the text, that place.
func (t *transcript) answer(n int, text string) string {
	news := t.hidePaths(t.Requests[n].News)
	excerpt := plain.Cut(plain.OneLine(news), 400)
	if text != "" {
		excerpt = cmp.Or(textsearch.New(news).Around(text, margin), excerpt)
	}
	return fmt.Sprintf("\nrequest %d answers the call with: %s", n+1, plain.Line(cmp.Or(excerpt, "nothing")))
}

// mention returns the place where the first request holds a name other than as
// a folder, as a text to search for, or "". Some agents send a tree of the
// project, which names every folder.
func (t *transcript) mention(name string) string {
	for _, view := range t.sent(0).Views() {
		for _, after := range strings.Split(view, name)[1:] {
			if !strings.HasPrefix(after, "/") && !strings.HasPrefix(after, `\`) {
				next, _, _ := strings.Cut(after[:min(len(after), 8)], "\x00")
				return name + strings.ToValidUTF8(next, "")
			}
		}
	}
	return ""
}

// offer returns the text by which the first request tells the model of a skill, or "".
func (t *transcript) offer(s markedSkill) string {
	if t.holds(0, s.about) {
		return s.about
	}
	return cmp.Or(t.mention(s.name), t.mention(path.Base(s.folder)))
}

// textOf returns the text of a request, in any role or tool description.
func textOf(body string) *textsearch.Text {
	return textsearch.New(textsearch.JSONStrings([]byte(body))...)
}
