// Package skillconfig reads skill YAML: a skill as a named set of tools.
//
//	name: local/release
//	tools:
//	  - name: builtin/shell_execute
//	    writes: true
//	includes:
//	  - name: local/checks
//
// The keys are the JSON names of [Config] and its parts. They may be written in
// camelCase, and may stand under a "skill:" key; a "cleveragents:" header is
// ignored. Keys inside env, headers and input_schema are the author's, and are
// left alone.
//
// ${VAR} in a value is replaced from the environment that the caller passes,
// after the YAML is parsed, so a variable can never add a key. One that is not
// set stays as written, with a warning.
//
// Every fault is reported at once, as a [diag.Diagnostic] with its line, its
// field path and a fix. Messages never hold the value of a variable, of env or
// of headers.
//
// A file may be UTF-8, or UTF-16 with a byte order mark, of at most 4 MiB.
// Variables may add at most 16 MiB of text. Errors and warnings each stop at 100.
package skillconfig
