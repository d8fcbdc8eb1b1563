version: 1
name: pi
install: {npm: "@mariozechner/pi-coding-agent", version: 0.73.1, node: 20.6}
command: [pi, --provider, skilltck, --model, "{model}", --no-session, -p, "{prompt}"]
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
read: {tool: read, input: {path: "{path}"}}
write: {tool: write, input: {path: "{path}", content: "{content}"}}
shell: {tool: bash, input: {command: "{command}"}}
