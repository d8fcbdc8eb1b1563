version: 1
name: claude
install:
  npm: "@anthropic-ai/claude-code"
  version: 2.1.358
  as_of: 2026-12-25
  program: ["node_modules/@anthropic-ai/claude-code-*/claude*"]
# A skill with allowed-tools needs the user's approval, which --allowedTools gives.
command: [claude, -p, "{prompt}", --model, "{model}", --no-session-persistence, --allowedTools, Skill]
wire: messages
model: sonnet
env:
  ANTHROPIC_BASE_URL: "{url}"
  ANTHROPIC_API_KEY: "{key}"
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
skills: {project: [.claude/skills], user: [.claude/skills]}
activate: {tool: Skill, input: {skill: "{name}"}}
invoke: "/{name}"
read: {tool: Read, input: {file_path: "{path}"}}
write: {tool: Write, input: {file_path: "{path}", content: "{content}"}}
shell: {tool: Bash, input: {command: "{command}"}}
# The flag that skips all permissions is refused to root, so the tools are named.
test_args: [--allowedTools, "Bash,Read,Write,Edit,NotebookEdit,WebFetch,WebSearch"]
# The second flag keeps a plugin's MCP servers from being started.
plugin_args: [--plugin-dir, "{plugin}", --strict-mcp-config]
case_args: [--tools, "{tools}", --append-system-prompt, "{instructions}"]
ask: AskUserQuestion
mcp:
  server: '"{server}": {"type": "http", "url": "{server_url}"}'
  args: ['--mcp-config={"mcpServers": { {servers} }}', "--allowedTools=mcp__{server}"]
  # Its search for tools works only with some providers.
  env: {ENABLE_TOOL_SEARCH: "false"}
