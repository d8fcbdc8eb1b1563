version: 1
name: copilot
install:
  npm: "@github/copilot"
  version: 1.0.102
  as_of: 2026-12-25
  program: ["node_modules/@github/copilot-*/copilot*"]
  unpacks: .cache/copilot/pkg
command: [copilot, -p, "{prompt}"]
wire: chat
env:
  COPILOT_PROVIDER_BASE_URL: "{url}/v1"
  COPILOT_PROVIDER_API_KEY: "{key}"
  COPILOT_MODEL: "{model}"
  COPILOT_OFFLINE: "true"
skills: {project: [.agents/skills, .github/skills, .claude/skills], user: [.copilot/skills, .agents/skills]}
activate: {tool: skill, input: {skill: "{name}"}}
read: {tool: view, input: {path: "{path}"}}
write: {tool: create, input: {path: "{path}", file_text: "{content}"}}
shell: {tool: bash, input: {command: "{command}", description: Run a command}}
test_args: [--allow-all]
ask: ask_user
