// Package registry keeps skills and tools, and works out which tools each
// skill has.
//
// [Skills] holds skills as package skillconfig reads them. A refresh recomputes
// a skill's [ToolSet] from these parts, of which a later one wins a name over an
// earlier one:
//
//  1. the tools of its includes, in their order and to any depth
//  2. the tools of its MCP servers, each named server/tool
//  3. its skill folders, one tool for each
//  4. its inline tools
//  5. its tool references, with their overrides
//
// A reference to a tool that parts 1 to 4 have brought overrides that tool. Any
// other is looked up in the tool registry; with no tool registry it is taken on
// trust, and no warning is given.
//
// A skill ends a refresh in one of three states. It has [Failed] if a tool, an
// include, a folder or a server is missing or broken, or if its includes form a
// cycle; it then has no tools, and only the skills that include it fail with
// it. It is [Skipped] if it needs a server that nobody has connected to; it then
// has the tools that could be worked out. Otherwise it is [Refreshed].
//
// Includes may bring a million tools in one refresh, counted over all skills. A
// skill that would need more fails.
//
// A refresh resolves each skill and reads each folder once, however many skills
// share them, and it never waits for a server: package mcp fetches tools
// beforehand. All methods are safe for concurrent use.
package registry
