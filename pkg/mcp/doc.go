// Package mcp keeps skills' tool sets in step with live MCP servers.
//
// An [Adapter] connects to the servers that skills name, over stdio, SSE or
// streamable HTTP, and serves their tools to package registry. A [Hook] listens
// to the adapter: after notifications/tools/list_changed it has the tools
// fetched again and refreshes every skill, once for a whole burst.
//
// Connecting runs whatever command a skill names, so connect only skills that
// you trust. A command starts in its skill's folder, with this process's
// environment and the skill's env. [Adapter.Close] ends it and all that it
// started. Headers are sent to the URL's own scheme, host and port only. Errors
// never hold the values of env or headers, nor more of a URL than its host.
//
// A server that dies or stays silent on server/discover is dialled a second time,
// with the handshake of the earlier protocol. One that dies later is not started
// again: its skills fail until [Adapter.Connect] is called for them anew. A server
// may list at most 10,000 tools, on at most 10,000 pages.
package mcp
