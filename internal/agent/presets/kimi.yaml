version: 1
name: kimi
install: {npm: "@moonshot-ai/kimi-code", version: 2.1.0, as_of: 2026-12-25, node: 22.19}
command: [kimi, -p, "{prompt}"]
wire: chat
env:
  KIMI_MODEL_PROVIDER_TYPE: openai
  KIMI_MODEL_BASE_URL: "{url}/v1"
  KIMI_MODEL_API_KEY: "{key}"
  KIMI_MODEL_NAME: "{model}"
  KIMI_DISABLE_TELEMETRY: "1"
skills: {project: [.agents/skills, .kimi-code/skills], user: [.agents/skills, .kimi-code/skills]}
activate: {tool: Skill, input: {skill: "{name}"}}
read: {tool: Read, input: {path: "{path}"}}
write: {tool: Write, input: {path: "{path}", content: "{content}"}}
shell: {tool: Bash, input: {command: "{command}"}}
ask: AskUserQuestion
