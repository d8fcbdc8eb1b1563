package mutants

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/pkg/contract"
)

func configMutants() []mutant {
	type (
		request = contract.ConfigRequest
		result  = contract.ConfigResult
		object  = map[string]any
	)
	results := func(change func(request, *result)) changed { return changed{config: after(change)} }
	requests := func(change func(*request)) changed { return changed{config: before[result](change)} }
	reads := func(change edit) changed {
		return requests(func(r *request) {
			if r.Input != nil && !r.IsPath {
				r.Input = new(change(*r.Input))
			}
		})
	}
	dumps := func(change func(object)) changed {
		return results(func(_ request, r *result) {
			if r.Config != nil {
				change(r.Config)
			}
		})
	}
	entries := func(list string, change func(object)) changed {
		return dumps(func(config object) {
			for _, entry := range config[list].([]any) {
				change(entry.(object))
			}
		})
	}
	errs := func(change edit) changed {
		return results(func(_ request, r *result) {
			if r.Error != "" {
				r.Error = change(r.Error)
			}
		})
	}
	// accepts lets through the input whose error matches.
	accepts := func(pattern string) changed {
		match := matches(pattern)
		return results(func(_ request, r *result) {
			if r.Error != "" && match(r.Error) {
				*r = result{Config: object{"name": "local/any"}}
			}
		})
	}
	names := regexp.MustCompile(`(?m)name: .*$`)

	return []mutant{
		{must, "writes false is lost", entries("tools", func(tool object) {
			maps.DeleteFunc(tool, func(k string, v any) bool { return k == "writes" && v == false })
		})},
		{must, "an override's description is lost", entries("tools", func(tool object) { delete(tool, "description") })},
		{must, "writes and checkpointable are swapped", entries("tools", func(tool object) {
			tool["writes"], tool["checkpointable"] = tool["checkpointable"], tool["writes"]
		})},
		{must, "an inline tool is always checkpointable", entries("inline_tools", func(tool object) { tool["checkpointable"] = true })},
		{must, "an inline tool's code is joined into one line", entries("inline_tools", func(tool object) {
			tool["code"] = strings.Join(strings.Fields(tool["code"].(string)), " ")
		})},
		{must, "include and exclude are swapped", entries("mcp_servers", func(server object) {
			if filter, ok := server["tool_filter"].(object); ok {
				filter["include"], filter["exclude"] = filter["exclude"], filter["include"]
			}
		})},
		{must, "a folder's path is cleaned", entries("agent_skill_folders", func(folder object) {
			folder["path"] = strings.TrimPrefix(folder["path"].(string), "./")
		})},
		{must, "tools are put in another order", dumps(func(config object) { slices.Reverse(config["tools"].([]any)) })},
		{must, "only the first server is kept", dumps(func(config object) { config["mcp_servers"] = first(config["mcp_servers"].([]any), 1) })},
		{must, "only the first inline tool is kept", dumps(func(config object) { config["inline_tools"] = first(config["inline_tools"].([]any), 1) })},
		{must, "absent lists are null", dumps(func(config object) {
			if len(config["includes"].([]any)) == 0 {
				config["includes"] = nil
			}
		})},
		{must, "the dump is in camelCase", dumps(func(config object) {
			config["mcpServers"] = config["mcp_servers"]
			delete(config, "mcp_servers")
		})},
		{must, "the server is cut from the name", dumps(func(config object) { config["name"] = replace(`.*:`, "")(config["name"].(string)) })},
		{must, "names are put in lower case", reads(func(s string) string { return names.ReplaceAllStringFunc(s, strings.ToLower) })},
		{must, "a name may have two slashes", reads(replace(`(?m)^(name: .*/.*)/`, "$1-"))},
		{must, "a name needs no namespace", reads(replace(`(?m)^name: ("?)(\w+"?)$`, "name: ${1}local/$2"))},
		{must, "tool names are not checked", accepts(`tools\W+\d\W+name`)},
		{must, "include names are not checked", accepts(`includes\W+\d\W+name`)},
		{must, "any source is allowed", reads(replace(`source: .*`, "source: custom"))},
		{must, "code is optional", accepts(`\bcode\b`)},
		{must, "the transport defaults to stdio", accepts(`transport.*(required|missing)|(required|missing).*transport`)},
		{must, "unknown keys are ignored", accepts(`(?i)extra`)},
		{must, "camelCase is not read", reads(replace(`inlineTools`, "inlineToolz"))},
		{must, "the wrapper is not read", reads(replace(`(?m)^skill:`, "skil:"))},
		{must, "the header needs the wrapper", reads(replace(`(?s)^cleveragents:(.*\nname:)`, "header:$1"))},
		{must, "variables are not replaced", requests(func(r *request) { r.Env = nil })},
		{must, "variables are not replaced in files", requests(func(r *request) {
			if r.IsPath {
				r.Env = nil
			}
		})},
		{must, "None is taken for empty text", requests(func(r *request) {
			if r.Input == nil {
				r.Input = new("")
			}
		})},
		{must, "a folder is not found", errs(replace(`not a file`, "not found"))},
		{must, "errors do not say what is wrong", errs(replace(`(?s).+`, "invalid skill"))},
		{should, "variables are replaced before parsing", requests(func(r *request) {
			for name, value := range r.Env {
				r.Input = new(strings.ReplaceAll(*r.Input, "${"+name+"}", value))
			}
		})},
		{should, "an unset variable becomes empty", requests(func(r *request) {
			if len(r.Env) == 0 {
				r.Env = map[string]string{"SEED_NEVER_SET": "x"}
			}
		})},
		{should, "camelCase is normalised in env too", reads(replace(`seedBank`, "seed_bank"))},
		{should, "only the first error is given", errs(replace(`(?s)\n.*`, ""))},

		{free, "other wording", errs(func(s string) string { return "ValueError: " + strings.ToUpper(s) })},
		{free, "more keys in the dump", dumps(func(config object) { config["schema_version"] = 3.0 })},
	}
}
