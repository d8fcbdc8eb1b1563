# Every key of the format. Files like this one must always keep loading.
cleveragents:
  version: "3.0"
skill:
  name: dev:garden/planner
  description: Plans the beds.
  tools:
    - name: builtin/read_file
    - name: builtin/shell_execute
      description: Runs the planner.
      writes: false
      checkpointable: true
  inlineTools:
    - name: count_seeds
      description: Counts seeds.
      source: custom
      code: |
        return len(seeds)
      inputSchema:
        type: object
        required: [bed]
        additionalProperties: false
        properties:
          bed: {maxLength: 20.0, multipleOf: 0.5, default: "${BED}"}
      writes: true
      checkpointable: false
  includes:
    - name: garden/weather
      description: For frost dates.
  mcp_servers:
    - name: seeds
      transport: stdio
      command: seed-server
      args: [--port, 007]
      env:
        seedToken: ${TOKEN}
        EMPTY:
      toolFilter:
        include: [find, order]
        exclude: [order]
    - name: soil
      transport: streamable-http
      url: https://soil.example.com/mcp
      headers:
        Authorization: Bearer ${TOKEN}
  agent_skill_folders:
    - path: ./pruning
      name: prune
