package gateway

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
)

// fields is a JSON object whose values stay as the agent wrote them.
type fields map[string]json.RawMessage

func (f fields) text(key string) string {
	var text string
	_ = json.Unmarshal(f[key], &text)
	return text
}

// list returns the objects of a list, or none if the value is no list of objects.
func (f fields) list(key string) []fields {
	var list []fields
	if json.Unmarshal(f[key], &list) != nil {
		return nil
	}
	return list
}

func (f fields) object(key string) fields {
	var object fields
	_ = json.Unmarshal(f[key], &object)
	return object
}

func (f fields) set(key string, value any) { f[key], _ = json.Marshal(value) }

var (
	// costly are the keys that pick other models, multiply the answers, or let
	// the work go on after the call.
	costly = []string{"models", "fallbacks", "n", "background"}
	// hosted are the keys, other than tools, that have a provider act for the model.
	hosted = []string{"mcp_servers", "container", "web_search_options", "plugins", "prompt"}

	errRemoteFile = errors.New("the request names a file by URL, which the provider would fetch; that needs --allow-network")
)

// restrict returns a request as the provider may get it.
func (r Route) restrict(body []byte) ([]byte, error) {
	var request fields
	if err := json.Unmarshal(body, &request); err != nil || request == nil {
		return nil, errors.New("the request is not a JSON object")
	}
	// Some servers read keys in any letter case, and would see a second model.
	maps.DeleteFunc(request, func(key string, _ json.RawMessage) bool {
		return key != strings.ToLower(key) || slices.Contains(costly, key) || !r.AllowNetwork && slices.Contains(hosted, key)
	})
	request.set("model", r.Model)
	if r.Upstream.MarkCache != nil && r.Upstream.MarkCache(r.Model) && !bytes.Contains(body, []byte(`"cache_control"`)) {
		request.set("cache_control", map[string]string{"type": "ephemeral"})
	}
	input := request.list("input")
	if !r.AllowNetwork && slices.ContainsFunc(slices.Concat(input, request.list("messages")), namesRemoteFile) {
		return nil, errRemoteFile
	}
	removed := r.removeTools(request)
	for _, item := range input {
		if r.removeTools(item) {
			removed = true
			request.set("input", input)
		}
	}
	if removed {
		// The choice may name a tool that is gone, or demand one when none is left.
		delete(request, "tool_choice")
	}
	return json.Marshal(request)
}

// removeTools leaves only the tools that the model is offered, and reports whether it removed any.
func (r Route) removeTools(holder fields) bool {
	removed := false
	kept := []fields{}
	for _, tool := range holder.list("tools") {
		inner := r.removeTools(tool)
		offered := r.offers(tool)
		if tool.text("type") == "namespace" {
			offered = len(tool.list("tools")) > 0
		}
		if offered {
			kept = append(kept, tool)
		}
		removed = removed || inner || !offered
	}
	if removed {
		holder.set("tools", kept)
	}
	return removed
}

func (r Route) offers(tool fields) bool { return r.AllowNetwork || runsInAgent(tool) }

// runsInAgent knows the kinds of tool that a provider only describes to the
// model. Any other kind counts as hosted, so that a new one is not let through.
func runsInAgent(tool fields) bool {
	kind := tool.text("type")
	switch kind {
	case "", "function", "custom", "namespace", "local_shell", "apply_patch", "tool_search":
		return true
	case "shell":
		return !strings.HasPrefix(tool.object("environment").text("type"), "container")
	}
	return slices.ContainsFunc([]string{"bash_", "text_editor_", "memory_", "computer_", "tool_search_tool_"}, func(family string) bool {
		return strings.HasPrefix(kind, family)
	})
}

// namesRemoteFile reports whether a message, or any part of it, gives an image
// or a document by its address.
func namesRemoteFile(part fields) bool {
	source := part.object("source")
	addresses := []string{source.text("url"), part.text("file_url"), part.text("image_url"), part.object("image_url").text("url")}
	if slices.ContainsFunc(addresses, func(address string) bool { return address != "" && !strings.HasPrefix(address, "data:") }) {
		return true
	}
	return slices.ContainsFunc(slices.Concat(part.list("content"), part.list("output"), source.list("content")), namesRemoteFile)
}
