# A skill whose tools come from MCP servers, one on each transport.
# `skilltck tools` starts or contacts them only with --connect.
name: local/issue-triage
description: Reads the issue tracker and the handbook, and keeps notes on disk.

mcp_servers:
  - name: notes
    transport: stdio
    command: npx
    args: [-y, "@modelcontextprotocol/server-filesystem", ./notes]
    tool_filter:
      include: [list_directory, read_text_file, write_file]

  - name: tracker
    transport: streamable-http
    url: https://tracker.example.com/mcp
    # Keep a token out of the file by naming a variable:
    #   Authorization: Bearer ${TRACKER_TOKEN}
    headers:
      X-Team: triage
    tool_filter:
      exclude: [delete_issue]

  - name: handbook
    transport: sse
    url: https://handbook.example.com/sse
