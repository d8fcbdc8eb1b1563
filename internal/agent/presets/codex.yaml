version: 1
name: codex
install:
  npm: "@openai/codex"
  version: 0.177.3
  as_of: 2026-12-25
  program: ["node_modules/@openai/codex-*/vendor/*/bin/codex", "node_modules/@openai/codex-*/vendor/*/bin/codex.exe"]
# Its own sandbox is off, because ours confines it.
command: [codex, exec, --skip-git-repo-check, --ephemeral, --sandbox, danger-full-access, "{prompt}"]
wire: responses
env: {SKILLTCK_KEY: "{key}"}
# For a model that it knows, Codex sends its own guidance on skills, and offers only a JavaScript
# tool. The alias gets exec_command back, for --activate and where no witness sees the commands.
model_alias: "skilltck-{model}"
# The two limits are those of its default model, which `codex debug models` prints.
files:
  .codex/config.toml: |
    model = "{model}"
    model_provider = "skilltck"
    model_context_window = 272000
    tool_output_token_limit = 10000
    approval_policy = "never"
    analytics.enabled = false
    features.plugins = false

    [model_providers.skilltck]
    name = "skilltck"
    base_url = "{url}/v1"
    env_key = "SKILLTCK_KEY"
    wire_api = "responses"
skills: {project: [.agents/skills, .codex/skills], user: [.agents/skills, .codex/skills]}
activate: {tool: exec_command, input: {cmd: "cat {location}"}}
invoke: "${name}"
read: {tool: exec_command, input: {cmd: "cat {path}"}}
write: {tool: exec_command, input: {cmd: "printf %s {content} > {path}"}}
shell: {tool: exec_command, input: {cmd: "{command}"}}
ask: request_user_input
mcp:
  args: ['--config=mcp_servers.{server}.url="{server_url}"', "--config=mcp_servers.{server}.required=true"]
