package fake

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
)

func TestAPersonaFollowsTheRepliesAndSeesOnlyWhatAUserWould(t *testing.T) {
	for says, want := range map[string][]string{
		"More.":    {"Staging.", "More.", "More.", "More."},
		"**DONE**": {"Staging."},
	} {
		var sent string
		model := llm.ProviderFunc(func(_ context.Context, c llm.Conversation, _ llm.Options) (llm.Reply, error) {
			_, sent = ask.Prompts(c)
			return llm.Reply{Text: says}, nil
		})
		user := User{User: world.User{Replies: []string{"Staging."}, Persona: "You run the shop."}, Prompt: "Ship it."}
		user.Model = ask.Model{Provider: model, Timeout: time.Minute}
		c := llm.Conversation{Messages: []llm.Message{
			{Role: llm.System, Text: "SECRET"}, {Role: llm.User, Text: "SECRET Ship it."},
			{Role: llm.Assistant, Calls: []llm.Call{{Arguments: "SECRET"}}}, {Role: llm.Result, Text: "SECRET"},
		}}
		var got []string
		for {
			c.Messages = append(c.Messages, llm.Message{Role: llm.Assistant, Text: "Ready.", Calls: []llm.Call{{Arguments: "Where?"}}})
			text, err := user.Reply(t.Context(), c)
			require.NoError(t, err)
			if text == "" {
				break
			}
			got, c.Messages = append(got, text), append(c.Messages, llm.Message{Role: llm.User, Text: text, FromUser: true})
		}
		assert.Equal(t, want, got)
		assert.NotContains(t, sent, "SECRET")
		assert.Contains(t, sent, `{"user":"Ship it."}
{"assistant":"Ready."}
{"assistant":"Where?"}
{"user":"Staging."}`)
	}
}
