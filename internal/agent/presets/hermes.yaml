version: 1
name: hermes
install: {pypi: hermes-agent, version: 0.19.0, as_of: 2026-12-25, python: 3.11}
command: [hermes, chat, -Q, -q, "{prompt}"]
wire: chat
files:
  .hermes/config.yaml: |
    model:
      provider: custom
      default: "{model}"
      base_url: "{url}/v1"
      api_key: "{key}"
      context_length: 200000
    # These two would try to download something at each start.
    security: {allow_lazy_installs: false, tirith_enabled: false}
skills: {user: [.hermes/skills]}
activate: {tool: skill_view, input: {name: "{name}"}}
resource: {tool: skill_view, input: {name: "{name}", file_path: "{file}"}}
read: {tool: read_file, input: {path: "{path}"}}
write: {tool: write_file, input: {path: "{path}", content: "{content}"}}
shell: {tool: terminal, input: {command: "{command}"}}
ask: clarify
test_args: [--yolo]
