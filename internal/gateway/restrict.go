package gateway

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// fields is a JSON object whose values stay as the agent wrote them.
type fields map[string]json.RawMessage

// get reads as much of a field as has the type T. An item of another type does not hide the rest of its list.
func get[T any](f fields, key string) (value T) {
	_ = json.Unmarshal(f[key], &value)
	return value
}

func (f fields) set(key string, value any) { f[key], _ = json.Marshal(value) }

var (
	// costly are the keys that pick other models, multiply the answers, or let
	// the work go on after the call.
	costly = []string{"models", "fallbacks", "n", "background"}
	// hosted are the keys, other than tools, that have a provider act for the model.
	hosted = []string{"mcp_servers", "container", "web_search_options", "plugins", "prompt"}

	errRemoteFile = errors.New("the request names a file by URL, which the provider would fetch; " +
		"that needs --allow-network")
)

// restrict returns a request as the provider may get it.
func (r Route) restrict(body []byte) ([]byte, error) {
	var request fields
	_ = json.Unmarshal(body, &request) // wire has read it as an object
	// Some servers read keys in any letter case, and would see a second model.
	maps.DeleteFunc(request, func(key string, _ json.RawMessage) bool {
		barred := slices.Contains(costly, key) || !r.AllowNetwork && slices.Contains(hosted, key)
		return barred || key != strings.ToLower(key)
	})
	request.set("model", r.Model)
	if r.Upstream.NeedsCacheMark(r.Model) && !bytes.Contains(body, []byte(`"cache_control"`)) {
		request.set("cache_control", map[string]string{"type": "ephemeral"})
	}
	input, messages := get[[]fields](request, "input"), get[[]fields](request, "messages")
	if !r.AllowNetwork && slices.ContainsFunc(slices.Concat(input, messages), namesRemoteFile) {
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
	for _, tool := range get[[]fields](holder, "tools") {
		inner, kind := r.removeTools(tool), get[string](tool, "type")
		offered := r.offers(kind, get[string](get[fields](tool, "environment"), "type"))
		if kind == "namespace" {
			offered = len(get[[]fields](tool, "tools")) > 0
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

// offers knows the kinds of tool that a provider only describes to the model, and the agent
// runs. Any other kind counts as hosted, so that a new one is not let through.
func (r Route) offers(kind, environment string) bool {
	localShell := kind == "shell" && !strings.HasPrefix(environment, "container")
	return r.AllowNetwork || localShell || runsInAgent().MatchString(kind)
}

var runsInAgent = lazy.Regexp(`^(|function|custom|namespace|local_shell|apply_patch|tool_search)$|` +
	`^(bash|text_editor|memory|computer|tool_search_tool)_`)

// namesRemoteFile reports whether a message, or any part of it, gives an image
// or a document by its address.
func namesRemoteFile(part fields) bool {
	source, image := get[fields](part, "source"), get[fields](part, "image_url")
	addresses := []string{
		get[string](source, "url"), get[string](part, "file_url"), get[string](part, "image_url"), get[string](image, "url"),
	}
	remote := func(address string) bool { return address != "" && !strings.HasPrefix(address, "data:") }
	inner := slices.Concat(get[[]fields](part, "content"), get[[]fields](part, "output"), get[[]fields](source, "content"))
	return slices.ContainsFunc(addresses, remote) || slices.ContainsFunc(inner, namesRemoteFile)
}
