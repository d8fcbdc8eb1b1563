version: 1
name: opencode
install:
  npm: opencode-ai
  version: 1.19.5
  as_of: 2026-12-25
  program: ["node_modules/opencode-*-*/bin/opencode*"]
  needs: {rg: ripgrep}
command: [opencode, run, --title, skilltck, "{prompt}"]
wire: chat
env:
  OPENCODE_DISABLE_MODELS_FETCH: "1"
  OPENCODE_DISABLE_AUTOUPDATE: "1"
files:
  .config/opencode/opencode.json: |
    {
      "model": "skilltck/{model}",
      "provider": {"skilltck": {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": "{url}/v1", "apiKey": "{key}"},
        "models": {"{model}": {}}
      }}
    }
skills:
  project: [.agents/skills, .opencode/skills, .claude/skills]
  user: [.config/opencode/skills, .agents/skills, .claude/skills]
activate: {tool: skill, input: {name: "{name}"}}
read: {tool: read, input: {filePath: "{path}"}}
write: {tool: write, input: {filePath: "{path}", content: "{content}"}}
shell: {tool: bash, input: {command: "{command}", description: Run a command}}
# Without this it quits when the model reads a file outside the workspace.
test_args: [--auto]
ask: question
mcp:
  server: '"{server}": {"type": "remote", "url": "{server_url}", "oauth": false}'
  env: {OPENCODE_CONFIG_CONTENT: '{"mcp": { {servers} }}'}
