package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/judge/world"
)

// These ask whether a fake at the rule's Target was called, with its Pattern in the input.
const (
	Requests = "requests"
	MCP      = "mcp"
)

func init() {
	register(kind{
		name: Requests, verb: "request", containing: true, decide: findFakeCall,
		takes: func(span string) bool {
			_, err := world.ParseRequest(span)
			return err == nil
		},
		needs: func(_ *scenario.Rule, needs *episode.Needs) { needs.Requests = true },
	})
	register(kind{name: MCP, verb: "call", containing: true, takes: world.IsTool, decide: findFakeCall})
}

func findFakeCall(f *scenario.Finding, ep episode.Episode) error {
	kind, fits := world.MCPCall, func(asked string) bool { return asked == f.Rule.Target }
	if f.Rule.Kind == Requests {
		pattern, err := world.ParseRequest(f.Rule.Target)
		if err != nil {
			return err
		}
		kind, fits = world.HTTPCall, func(asked string) bool {
			method, address, _ := strings.Cut(asked, " ")
			u, err := url.Parse(address)
			return err == nil && pattern.Matches(method, u)
		}
	}
	var others []string
	for _, call := range fakeCalls(ep, kind) {
		found, err := find(f.Rule, call.Input+"\n"+decoded(call.Input), 1)
		if err != nil {
			return err
		}
		line := strings.TrimSpace(call.Asked + " " + call.Input)
		if fits(call.Asked) && found != nil {
			foundAt(f, call.Step+1, line)
			return nil
		}
		others = append(others, line)
	}
	f.Note = "called: " + listed(others)
	return nil
}

func fakeCalls(ep episode.Episode, kind world.Kind) []world.Call {
	return slice.Filter(ep.Fakes, func(call world.Call) bool { return call.Kind == kind })
}

// decoded takes the escapes out of JSON or of a form.
func decoded(input string) string {
	if json.Valid([]byte(input)) {
		return strings.Join(textsearch.JSONStrings([]byte(input)), "\n")
	}
	text, _ := url.QueryUnescape(input) // any other text is searched as it is
	return text
}

// InWorld gives a checklist as it can be checked in a world. "calls `a/b`" is English,
// for the judge, unless the world has such a server. So is a request to the real web.
func InWorld(items []scenario.Item, w world.World, online bool) ([]scenario.Item, error) {
	items = slices.Clone(items)
	for i, item := range items {
		if item.Rule == nil {
			continue
		}
		server, _ := world.Tool{When: item.Rule.Target}.Names()
		served := slices.ContainsFunc(w.MCP, func(t world.Tool) bool { return strings.HasPrefix(t.When, server+"/") })
		faked := slices.ContainsFunc(w.MCP, func(t world.Tool) bool { return t.When == item.Rule.Target })
		switch kind := item.Rule.Kind; {
		case kind == MCP && !served, kind == Requests && online && len(w.HTTP) == 0:
			items[i].Rule = &scenario.Rule{Kind: Judged, Source: scenario.FromActions}
		case kind == MCP && !faked:
			return items, fmt.Errorf("the item %q names a tool that the world lacks: add it under mcp", item.Text)
		}
	}
	return items, nil
}

// addMockCalls gives the calls to fake tools as "claude plugin eval" does.
func (v *view) addMockCalls(ep episode.Episode) {
	for _, call := range fakeCalls(ep, world.MCPCall) {
		var input any = call.Input
		if json.Valid([]byte(call.Input)) {
			input = json.RawMessage(call.Input)
		}
		verdict := "ok"
		if call.Code != 0 {
			verdict = "tool_error"
		}
		line := fmt.Sprintf(`{"tool":%q,"input":%s,"output":%s,"verdict":%q}`,
			world.ToolName(call.Asked), rawjson.Of(input), rawjson.Of(call.Answer), verdict)
		v.add(piece{step: call.Step + 1}, "", line)
	}
}

var beforeReply = lazy.Regexp(`(?i),? before the (?:user's )?first reply[*_]*\.?$`)

func isEarly(item scenario.Item) bool { return beforeReply().MatchString(item.Text) }

// untilReply returns an episode as it stood when the user first replied.
func untilReply(ep episode.Episode) episode.Episode {
	end := slices.IndexFunc(ep.Transcript, func(step episode.Step) bool { return step.FromUser })
	if end < 0 {
		return ep
	}
	then := cmp.Or(ep.Early, new(episode.Episode))
	ep.Files, ep.Aside, ep.Checked = then.Files, then.Aside, then.Checked
	ep.Events = slice.Filter(ep.Events, func(e episode.Event) bool { return e.Step < end })
	ep.Fakes = slice.Filter(ep.Fakes, func(c world.Call) bool { return c.Step < end })
	ep.Transcript, ep.Answer, ep.Activated = slices.Clone(ep.Transcript[:end]), "", nil
	for i, step := range ep.Transcript {
		ep.Activated = append(ep.Activated, step.Activated...)
		if step.Action != nil && step.Action.Result >= end {
			action := *step.Action
			action.Result, ep.Transcript[i].Action = 0, &action
		}
	}
	return ep
}
