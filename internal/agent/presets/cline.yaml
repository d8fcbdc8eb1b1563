version: 1
name: cline
install:
  npm: cline
  version: 3.0.76
  as_of: 2026-12-25
  program: ["node_modules/@cline/cli-*/bin/cline*"]
command: [cline, --provider, openai-compatible, --model, "{model}", "{prompt}"]
wire: chat
files:
  .cline/data/settings/providers.json: |
    {"version": 1, "providers": {"openai-compatible": {
      "settings": {"provider": "openai-compatible", "apiKey": "{key}", "model": "{model}", "baseUrl": "{url}/v1"},
      "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"
    }}}
skills: {project: [.cline/skills], user: [.cline/skills, .agents/skills]}
activate: {tool: skills, input: {skill: "{name}"}}
invoke: "/{name}"
read: {tool: read_files, input: {files: [{path: "{path}"}]}}
write: {tool: editor, input: {path: "{path}", new_text: "{content}"}}
shell: {tool: run_commands, input: {commands: ["{command}"]}}
# The summary must have ten characters or more.
finish: {tool: submit_and_exit, input: {summary: "{answer}", verified: true}}
ask: ask_question
