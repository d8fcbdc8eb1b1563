version: 1
name: pi
install: {npm: "@earendil-works/pi-coding-agent", version: 1.11.0, as_of: 2026-12-25, node: 22.19}
command: [pi, --provider, skilltck, --model, "{model}", --no-session, --approve, -p, "{prompt}"]
trust: [--approve]
wire: chat
env: {PI_OFFLINE: "1"}
files:
  .pi/agent/models.json: |
    {"providers": {"skilltck": {
      "baseUrl": "{url}/v1", "apiKey": "{key}", "api": "openai-completions",
      "compat": {"supportsDeveloperRole": false},
      "models": [{"id": "{model}"}]
    }}}
skills: {project: [.agents/skills, .pi/skills], user: [.pi/agent/skills, .agents/skills]}
activate: {tool: read, input: {path: "{location}"}}
invoke: "/skill:{name}"
read: {tool: read, input: {path: "{path}"}}
write: {tool: write, input: {path: "{path}", content: "{content}"}}
shell: {tool: bash, input: {command: "{command}"}}
