package anthropic

import (
	"encoding/json"
	"errors"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge/internal/service"
)

func request(q service.Question) sdk.MessageNewParams {
	params := sdk.MessageNewParams{Model: q.Model, MaxTokens: int64(q.MaxTokens)}
	for i, m := range q.Messages {
		switch m.Role {
		case wire.System:
			params.System = append(params.System, sdk.TextBlockParam{Text: m.Text})
		case wire.Assistant:
			params.Messages = append(params.Messages, sdk.NewAssistantMessage(turn(m)...))
		case wire.Result:
			// The results of one turn have to come in one message.
			if i == 0 || q.Messages[i-1].Role != wire.Result {
				params.Messages = append(params.Messages, sdk.NewUserMessage())
			}
			last := params.Messages[len(params.Messages)-1].OfUser
			last.Content = append(last.Content, result(m, i == len(q.Messages)-1))
		default:
			params.Messages = append(params.Messages, sdk.NewUserMessage(sdk.NewTextBlock(m.Text)))
		}
	}
	for _, tool := range q.Tools {
		params.Tools = append(params.Tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description),
			InputSchema: param.Override[sdk.ToolInputSchemaParam](service.Schema(tool)),
		}})
	}
	return params
}

// result marks the newest result for the prompt cache, since each turn sends all
// the earlier ones again.
func result(m wire.Message, newest bool) sdk.ContentBlockParamUnion {
	block := sdk.NewToolResultBlock(m.CallID, m.Text, m.Failed)
	if strings.TrimSpace(m.Text) == "" {
		block.OfToolResult.Content = nil // the API refuses a blank text
	}
	if newest {
		block.OfToolResult.CacheControl = sdk.NewCacheControlEphemeralParam()
	}
	return block
}

// turn gives a turn of the model back. Its signed reasoning has to stand
// unchanged, and in its place among the text and the calls.
func turn(m wire.Message) []sdk.ContentBlockParamUnion {
	var original sdk.Message
	if json.Unmarshal(m.Opaque, &original) != nil {
		original.Content = []sdk.ContentBlockUnion{{Type: "text", Text: m.Text}}
	}
	var blocks []sdk.ContentBlockParamUnion
	calls := m.Calls
	addCall := func() {
		call := service.Sendable(calls[0])
		blocks, calls = append(blocks, sdk.NewToolUseBlock(call.ID, json.RawMessage(call.Arguments), call.Name)), calls[1:]
	}
	for _, block := range original.Content {
		switch {
		case block.Type == "thinking":
			blocks = append(blocks, sdk.NewThinkingBlock(block.Signature, block.Thinking))
		case block.Type == "redacted_thinking":
			blocks = append(blocks, sdk.NewRedactedThinkingBlock(block.Data))
		case block.Type == "text" && strings.TrimSpace(block.Text) != "":
			blocks = append(blocks, sdk.NewTextBlock(block.Text))
		case block.Type == "tool_use" && len(calls) > 0:
			addCall()
		}
	}
	for len(calls) > 0 {
		addCall()
	}
	return blocks
}

func readReply(message *sdk.Message) (service.Answer, error) {
	if message == nil || message.StopReason == "" {
		return service.Answer{}, errors.New("the server's reply holds no finished message")
	}
	answer := service.Answer{Reason: string(message.StopReason), Body: []byte(message.RawJSON())}
	var text strings.Builder
	for _, block := range message.Content {
		switch block.Type {
		case "text":
			text.WriteString(block.Text)
		case "tool_use":
			answer.Calls = append(answer.Calls, wire.Call{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		}
	}
	usage := message.Usage
	answer.Text, answer.Opaque = text.String(), answer.Body
	answer.Usage = wire.Usage{
		Input:  int(usage.InputTokens + usage.CacheCreationInputTokens + usage.CacheReadInputTokens),
		Output: int(usage.OutputTokens),
	}
	return answer, nil
}
