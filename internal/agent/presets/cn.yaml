version: 1
name: cn
install: {npm: "@continuedev/cli", version: 1.5.47, as_of: 2026-12-25, node: 18}
command: [cn, -p, "{prompt}"]
wire: chat
files:
  .continue/config.yaml: |
    name: skilltck
    version: 1.0.0
    schema: v1
    models:
      - name: skilltck
        provider: openai
        model: "{model}"
        apiBase: "{url}/v1"
        apiKey: "{key}"
        capabilities: [tool_use]
skills: {project: [.continue/skills, .claude/skills], user: [.continue/skills]}
activate: {tool: Skills, input: {skill_name: "{name}"}}
read: {tool: Read, input: {filepath: "{path}"}}
write: {tool: Write, input: {filepath: "{path}", content: "{content}"}}
shell: {tool: Bash, input: {command: "{command}"}}
ask: AskQuestion
test_args: [--auto]
