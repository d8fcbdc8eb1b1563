package steps

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/pkg/contract"
)

// launch is what the model was sent when the agent ran once. Request 0 is the
// first, and request n answers the model's nth turn.
type launch struct {
	contract.AgentResult
	*agentRun
	w     *World
	texts map[int]*textsearch.Text
	tied  map[string]bool // see standsWithName
}

// started stops the step if the launch has nothing to check.
func (l *launch) started() {
	switch {
	case l.Fault != "":
		errorf("%s", l.hidePaths(l.Fault))
	case len(l.Requests) == 0:
		errorf("the agent never called the model")
	}
}

// last is the number of the request that answers the model's last turn.
func (l *launch) last() int { return len(l.turns) }

// request stops the step unless the agent made request n. No step passes or fails
// on a request that never came.
func (l *launch) request(n int) contract.ModelRequest {
	if n >= len(l.Requests) {
		few := fmt.Sprintf("the agent answered only %d of the model's %d calls", len(l.Requests)-1, l.last())
		errorf("%s", cmp.Or(l.Unfinished, few))
	}
	return l.Requests[n]
}

// sent returns the text of request n.
func (l *launch) sent(n int) *textsearch.Text {
	if l.texts[n] == nil {
		l.texts[n] = textOf(l.request(n).Body)
	}
	return l.texts[n]
}

var plainWord = lazy.Regexp(`^[A-Za-z0-9]{8,}$`)

// holds reports whether request n holds a text. No escaping changes a mark, so
// the search for one need not decode the request.
func (l *launch) holds(n int, text string) bool {
	if plainWord().MatchString(text) {
		return strings.Contains(l.request(n).Body, text)
	}
	return l.sent(n).Has(text)
}

// hidePaths writes the launch's two folders in words that are the same in each run.
func (l *launch) hidePaths(text string) string {
	for _, folder := range [][2]string{{l.Project, "$PROJECT"}, {l.Home, "$HOME"}} {
		if folder[0] != "" {
			text = strings.ReplaceAll(text, folder[0], folder[1])
		}
	}
	return text
}

// margin is how many bytes a quote has on each side of its text.
const margin = 160

// around quotes request n where it holds a text.
func (l *launch) around(n int, text string) string {
	// The paths go first, since the quote may start in the middle of one.
	sent := textOf(l.hidePaths(l.request(n).Body))
	if text == "" || !sent.Has(text) {
		return fmt.Sprintf("\nrequest %d holds no trace of it", n+1)
	}
	return fmt.Sprintf("\nrequest %d holds: %s", n+1, plain.Line(sent.Around(text, margin)))
}

// answer quotes what the agent said to the model's nth call: its start, or if
// it holds the text, that place.
func (l *launch) answer(n int, text string) string {
	news := l.hidePaths(l.request(n).News)
	excerpt := plain.Cut(plain.OneLine(news), 400)
	if text != "" {
		excerpt = cmp.Or(textsearch.New(news).Around(text, margin), excerpt)
	}
	return fmt.Sprintf("\nrequest %d answers the call with: %s", n+1, plain.Line(cmp.Or(excerpt, "nothing")))
}

// mention returns the place where the first request holds a name other than as
// a folder, as a text to search for, or "". Some agents send a tree of the
// project, which names every folder.
func (l *launch) mention(name string) string {
	for _, view := range l.sent(0).Views() {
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
func (l *launch) offer(s markedSkill) string {
	if l.holds(0, s.about) {
		return s.about
	}
	return cmp.Or(l.mention(s.name), l.mention(path.Base(s.folder)))
}

// textOf returns the text of a request, in any role or tool description.
func textOf(body string) *textsearch.Text {
	return textsearch.New(textsearch.JSONStrings([]byte(body))...)
}
