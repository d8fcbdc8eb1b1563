version: 1
name: qwen
install: {npm: "@qwen-code/qwen-code", version: 0.24.4, as_of: 2026-12-25, node: 22}
command: [qwen, "{prompt}", --auth-type, openai, --approval-mode, yolo]
wire: chat
env:
  OPENAI_BASE_URL: "{url}/v1"
  OPENAI_API_KEY: "{key}"
  OPENAI_MODEL: "{model}"
  QWEN_CODE_NO_RELAUNCH: "true"
files:
  .qwen/settings.json: |
    {"privacy": {"usageStatisticsEnabled": false}}
skills: {project: [.agents/skills, .qwen/skills], user: [.qwen/skills, .agents/skills]}
activate: {tool: skill, input: {skill: "{name}"}}
invoke: "/{name}"
read: {tool: read_file, input: {file_path: "{path}"}}
write: {tool: write_file, input: {file_path: "{path}", content: "{content}"}}
shell: {tool: run_shell_command, input: {command: "{command}"}}
ask: ask_user_question
