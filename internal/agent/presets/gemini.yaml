version: 1
name: gemini
install: {npm: "@google/gemini-cli", version: 0.72.0, as_of: 2026-12-25, node: 20}
command: [gemini, -p, "{prompt}", -m, "{model}", --skip-trust, --allowed-tools, activate_skill]
trust: [--skip-trust]
wire: gemini
model: gemini-2.5-pro
env:
  GOOGLE_GEMINI_BASE_URL: "{url}"
  GEMINI_API_KEY: "{key}"
  GEMINI_CLI_NO_RELAUNCH: "true"
files:
  .gemini/settings.json: |
    {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}}
skills: {project: [.agents/skills, .gemini/skills], user: [.agents/skills, .gemini/skills]}
activate: {tool: activate_skill, input: {name: "{name}"}}
read: {tool: read_file, input: {file_path: "{path}"}}
write: {tool: write_file, input: {file_path: "{path}", content: "{content}"}}
shell: {tool: run_shell_command, input: {command: "{command}"}}
test_args: [--approval-mode, yolo]
ask: ask_user
