version: 1
name: crush
install: {conda: crush, version: 0.46.1}
command: [crush, run, --quiet, "{prompt}"]
wire: chat
env:
  CRUSH_DISABLE_METRICS: "1"
  CRUSH_DISABLE_PROVIDER_AUTO_UPDATE: "1"
files:
  .config/crush/crush.json: |
    {
      "providers": {"skilltck": {
        "type": "openai-compat", "base_url": "{url}/v1", "api_key": "{key}",
        "models": [{"id": "{model}", "name": "{model}", "context_window": 200000, "default_max_tokens": 8192}]
      }},
      "models": {
        "large": {"provider": "skilltck", "model": "{model}"},
        "small": {"provider": "skilltck", "model": "{model}"}
      },
      "options": {"data_directory": "{home}/.crush"}
    }
skills: {user: [.config/crush/skills, .config/agents/skills]}
activate: {tool: view, input: {file_path: "{location}"}}
read: {tool: view, input: {file_path: "{path}"}}
write: {tool: write, input: {file_path: "{path}", content: "{content}"}}
shell: {tool: bash, input: {command: "{command}", description: Run a command}}
