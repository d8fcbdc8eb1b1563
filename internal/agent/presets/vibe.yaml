version: 1
name: vibe
install: {pypi: mistral-vibe, version: 3.0.2, as_of: 2026-12-25, python: 3.12}
command: [vibe, --trust, -p, "{prompt}"]
trust: [--trust]
wire: chat
env:
  SKILLTCK_KEY: "{key}"
  PYTHON_KEYRING_BACKEND: keyring.backends.null.Keyring
files:
  .vibe/config.toml: |
    active_model = "skilltck"
    enable_telemetry = false
    enable_update_checks = false

    [[providers]]
    name = "skilltck"
    api_base = "{url}/v1"
    api_key_env_var = "SKILLTCK_KEY"

    [[models]]
    name = "{model}"
    provider = "skilltck"
    alias = "skilltck"
skills: {project: [.vibe/skills], user: [.vibe/skills, .agents/skills]}
activate: {tool: skill, input: {name: "{name}"}}
invoke: "/{name}"
read: {tool: read_file, input: {path: "{path}"}}
write: {tool: write_file, input: {path: "{path}", content: "{content}"}}
shell: {tool: bash, input: {command: "{command}"}}
test_args: [--auto-approve]
ask: ask_user_question
