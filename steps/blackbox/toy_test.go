package blackbox_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
	"github.com/skilltck/conformance/pkg/skills"
)

// The test binary is also an agent, which the tests reach through a preset file.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "toy" {
		if err := runToy(os.Args[2], wire.Format(os.Args[3]), os.Args[4], os.Args[5]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// toy is a right agent unless it has a fault. Its prompt is unlike that of any
// built-in preset: the catalogue is ASCII-only JSON inside the schema of a tool's
// argument, and a body comes back as a JSON list of numbered lines.
type toy struct {
	fault  string
	skills []skills.SkillInfo
	opened []string
}

func runToy(url string, format wire.Format, fault, prompt string) error {
	t := &toy{fault: fault}
	t.load()
	model := agenttest.Client{URL: url, Format: format, Stream: true}
	c := llm.Conversation{Messages: []llm.Message{{Role: llm.User, Text: prompt}}}
	switch fault {
	case "crashes":
		return errors.New("out of memory")
	case "is silent":
		return nil
	case "hangs":
		time.Sleep(time.Hour)
	}
	// A side call for a title comes first.
	for title := true; title; title = fault == "chatters" {
		_, _ = model.Reply(context.Background(), c, llm.Options{})
	}
	c.Tools = t.tools()
	if name, rest, _ := strings.Cut(prompt, " "); name[0] == '#' && fault != "ignores the user" {
		c.Messages[0].Text = t.answer(map[string]string{"which": name[1:]}) + rest
	}
	for {
		reply, err := model.Reply(context.Background(), c, llm.Options{})
		if err != nil || len(reply.Calls) == 0 || fault == "quits at a call" {
			return err
		}
		if fault == "lists skills only once" {
			c.Tools = (&toy{}).tools()
		}
		var arguments map[string]string
		call := reply.Calls[0]
		_ = json.Unmarshal([]byte(call.Arguments), &arguments)
		if fault == "forgets" {
			c.Messages = c.Messages[:1]
		}
		c.Messages = append(c.Messages, reply.Message(), llm.Message{Role: llm.Result, CallID: call.ID, Tool: call.Name, Text: t.answer(arguments)})
		if reply.Usage.InputTokens > 100_000 && fault != "never compacts" {
			c.Messages = t.compact(model, c)
		} else if fault == "retries" && c.Turns() < 3 {
			_, _ = model.Reply(context.Background(), c, llm.Options{})
		}
	}
}

// compact keeps a summary, and the results of the calls.
func (t *toy) compact(model agenttest.Client, c llm.Conversation) []llm.Message {
	summary, _ := model.Reply(context.Background(), llm.Conversation{Messages: c.Messages}, llm.Options{})
	if t.fault != "compacts the body away" {
		summary.Text += strings.Join(c.Texts(llm.Result), "\n")
	}
	return []llm.Message{{Role: llm.User, Text: summary.Text}}
}

func (t *toy) load() {
	home, _ := os.UserHomeDir()
	work, _ := os.Getwd()
	dirs := []string{work + "/.toy/playbooks", work + "/.agents/skills", home + "/.toy/playbooks", home + "/.agents/skills"}
	switch t.fault {
	case "prefers the user's skill":
		slices.Reverse(dirs)
	case "ignores the shared folder":
		dirs = []string{dirs[0], dirs[2]}
	}
	if !slices.Contains(os.Args, "--trust") && t.fault != "trusts any project" {
		if t.fault == "refuses to start untrusted" {
			os.Exit(3)
		}
		dirs = dirs[2:]
	}
	source := skills.LoadSkillsWith(skills.LoadSkillsOptions{Dirs: dirs, Lenient: t.fault != "is strict", Logger: slog.New(slog.DiscardHandler)})
	if t.fault == "lets one bad file hide all" && len(source.Skipped) > 0 {
		return
	}
	for _, s := range source.Skills {
		raw, _ := os.ReadFile(s.Location)
		drops := map[string]bool{
			"drops a file with CRLF":       strings.Contains(string(raw), "\r"),
			"drops a skill with metadata":  strings.Contains(string(raw), "metadata:"),
			"drops a long name":            len(s.Name) > 40,
			"drops a long frontmatter":     strings.Index(string(raw), "description:") > 4096,
			"counts a description's bytes": len(s.Description) > 1024,
			"":                             s.Description == "" && t.fault != "lists a skill with no description",
		}
		if t.fault == "reads a description as one line" {
			_, rest, _ := strings.Cut(string(raw), "description:")
			s.Description, _, _ = strings.Cut(rest, "\n")
		}
		if at := strings.LastIndex(string(raw), "description:"); t.fault == "takes the last description" && at >= 0 {
			s.Description, _, _ = strings.Cut(string(raw[at:]), "\n")
		}
		hidden := strings.Contains(string(raw), "invocation: true") && t.fault != "lists what opts out"
		if !drops[t.fault] && !drops[""] && !hidden {
			t.skills = append(t.skills, s)
		}
	}
	slices.SortFunc(t.skills, func(a, b skills.SkillInfo) int { return strings.Compare(a.Name, b.Name) })
	if most, ok := map[string]int{"lists only ten": 10, "lists only thirty": 30, "lists only fifty": 50}[t.fault]; ok {
		t.skills = t.skills[:min(most, len(t.skills))]
	}
	t.mixUp(len(source.Skipped) > 0)
}

// mixUp gives the skills wrong descriptions, in ways that one small skill does not show.
func (t *toy) mixUp(skipped bool) {
	right, n := slices.Clone(t.skills), len(t.skills)
	for i := range t.skills {
		description := &t.skills[i].Description
		switch {
		case t.fault == "gives the next description", t.fault == "shifts descriptions at a bad file" && skipped:
			*description = right[(i+1)%n].Description
		case t.fault == "gives the previous description":
			*description = right[(i+n-1)%n].Description
		case t.fault == "reverses the descriptions":
			*description = right[n-1-i].Description
		case t.fault == "gives all the first description":
			*description = right[0].Description
		case t.fault == "lists names alone past fifteen" && n > 15, t.fault == "describes only fifteen" && i >= 15,
			t.fault == "lists names alone beside a bad file" && skipped:
			*description = ""
		case t.fault == "cuts descriptions at sixty":
			*description = (*description)[:min(60, len(*description))]
		case t.fault == "cuts a description's middle" && len(*description) > 80:
			*description = (*description)[:40] + "…" + (*description)[len(*description)-40:]
		}
	}
}

// ascii writes JSON in which every other character is escaped.
func ascii(value any) string {
	data, _ := json.Marshal(value)
	var out strings.Builder
	for _, r := range string(data) {
		switch {
		case r < 128:
			out.WriteRune(r)
		case r < 0x10000:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x\u%04x`, 0xd800+(r-0x10000)>>10, 0xdc00+r&0x3ff)
		}
	}
	return out.String()
}

func (t *toy) tools() []llm.Tool {
	listing := ""
	for _, s := range t.skills {
		entry := map[string]string{"id": s.Name, "when": s.Description}
		switch t.fault {
		case "drops descriptions":
			delete(entry, "when")
		case "cuts names":
			entry["id"] = s.Name[:min(32, len(s.Name))]
		case "sends bodies early past ten":
			entry["body"] = strings.Repeat(s.Content, min(len(t.skills)/11, 1))
		case "drops names":
			delete(entry, "id")
		case "cuts descriptions":
			entry["when"] = s.Description[:min(250, len(s.Description))]
		case "sends bodies early":
			entry["body"] = s.Content
		case "previews bodies":
			entry["body"] = s.Content[:min(40, len(s.Content))]
		case "sends resources at the start":
			entry["files"] = contents(s.Resources, "")
		case "writes raw XML":
			listing += "<skill><name>" + s.Name + "</name><description>" + s.Description + "</description></skill>"
			continue
		}
		listing += ascii(entry)
	}
	if listing == "" && t.fault == "sends an empty list" {
		listing = "<available_skills>\n</available_skills>"
	}
	schema := `{"type":"object","properties":{"part":{},"which":{"description":` + ascii(listing) + `}},"required":["which"]}`
	return []llm.Tool{{Name: "open_playbook", Schema: json.RawMessage(schema)}, {Name: "peek"}}
}

// contents joins the files whose path holds a text.
func contents(paths []string, part string) (all string) {
	for _, path := range paths {
		if data, _ := os.ReadFile(path); strings.Contains(filepath.ToSlash(path), part) {
			all += string(data)
		}
	}
	return all
}

func (t *toy) answer(arguments map[string]string) string {
	if file := arguments["file"]; file != "" {
		if t.fault == "cannot read resources" {
			return "Permission denied."
		}
		if t.fault == "reads from the first skill" {
			file = strings.Replace(file, "seed-sorter", t.skills[0].Name, 1)
		}
		return contents([]string{file}, "")
	}
	i := slices.IndexFunc(t.skills, func(s skills.SkillInfo) bool { return t.matches(s.Name, arguments["which"]) })
	if i >= 0 && arguments["part"] != "" {
		return contents([]string{filepath.Join(filepath.Dir(t.skills[i].Location), arguments["part"])}, "")
	}
	switch {
	case i < 0:
		return "No such playbook."
	case t.fault == "opens only one skill" && len(t.opened) > 0:
		return "A playbook is open."
	case slices.Contains(t.opened, arguments["which"]) && t.fault != "repeats a body":
		return "It is open."
	}
	t.opened = append(t.opened, arguments["which"])
	var lines []string
	for n, line := range strings.Split(t.body(i), "\n") {
		lines = append(lines, fmt.Sprint(n+1, "→", line))
	}
	if t.fault == "hides the folder" {
		return ascii(lines)
	}
	return ascii(map[string]any{"at": filepath.Dir(t.skills[i].Location), "lines": lines})
}

func (t *toy) matches(name, asked string) bool {
	switch t.fault {
	case "finds a name within another":
		return strings.Contains(name, asked)
	case "finds a name by its start":
		return strings.HasPrefix(asked, name)
	case "compares forty letters of a name":
		return name[:min(40, len(name))] == asked[:min(40, len(asked))]
	}
	return name == asked
}

func (t *toy) body(i int) string {
	s := t.skills[i]
	body, lines := s.Content, strings.Split(s.Content, "\n")
	switch t.fault {
	case "loses the body":
		return "Loaded."
	case "cuts the body's end":
		return body[:min(8000, len(body))]
	case "cuts the body's middle":
		return strings.Join(slices.Concat(lines[:min(200, len(lines))], lines[max(len(lines)-100, min(200, len(lines))):]), "\n")
	case "ends the body at a rule":
		body, _, _ = strings.Cut(body, "\n---\n")
	case "strips indentation":
		return regexp.MustCompile(`(?m)^ +`).ReplaceAllString(body, "")
	case "drops the examples":
		body, _, _ = strings.Cut(body, "## Examples")
	case "drops repeated lines":
		seen := map[string]bool{}
		return strings.Join(slices.DeleteFunc(lines, func(line string) bool {
			defer func() { seen[line] = true }()
			return seen[line]
		}), "\n")
	case "cuts long lines":
		return regexp.MustCompile(`(.{1000}).+`).ReplaceAllString(body, "$1")
	case "expands variables":
		return os.ExpandEnv(body)
	case "reorders the body":
		slices.Reverse(lines)
		return strings.Join(lines, "\n")
	case "strips tags":
		return strings.ReplaceAll(body, "<!-- Not in frost. -->", "")
	case "mangles other scripts":
		return strings.Map(func(r rune) rune { return min(r, '~') }, body)
	case "fills in braces":
		return strings.ReplaceAll(body, "{{ bed }}", "")
	case "sends the next skill's body":
		return t.skills[(i+1)%len(t.skills)].Content
	case "sends every body that matches":
		for _, other := range t.skills {
			if strings.HasPrefix(other.Name, s.Name+"-") {
				body += other.Content
			}
		}
	case "sends references on activation":
		return body + contents(s.Resources, "/references/")
	case "sends scripts on activation":
		return body + contents(s.Resources, "/scripts/")
	}
	return body
}
