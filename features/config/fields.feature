Feature: What skill YAML can say
  A skill is a name and five lists: tools, inline tools, includes, MCP servers
  and agent skill folders. The kit reads the result from its snake_case dump, in
  which "tools.0.name" is the name of the first tool.

  @must @defaults
  Rule: Only the name is required

    @id:config.name-only
    Scenario: The lists are empty by default
      Given a skill YAML string with only the name field
      When I validate the skill schema
      Then the skill schema validation should succeed
      And the skill config name should be "local/empty-skill"
      And the skill config tools list should be empty
      And the skill config inline_tools list should be empty
      And the skill config includes list should be empty
      And the skill config mcp_servers list should be empty
      And the skill config agent_skill_folders list should be empty

    @id:config.empty-lists
    Scenario: Empty lists may be written out
      Given the skill YAML:
        """
        name: garden/fallow
        tools: []
        includes: []
        """
      When I validate the skill schema
      Then the skill config should have 0 tools
      And the skill config should have 0 includes

    @id:config.all-sections
    Scenario: All sections stand together
      Given a skill YAML string with all sections populated
      When I validate the skill schema
      Then the skill config description should be "A fully populated skill"
      And the skill config should have 2 tools
      And the skill config should have 1 inline tools
      And the skill config should have 1 includes
      And the skill config should have 1 mcp servers
      And the skill config should have 1 agent skill folders

  @tool-references
  Rule: A tool reference may override the tool's fields

    @id:config.tool-order @must
    Scenario: References keep their order
      Given a skill YAML string with tool references
      When I validate the skill schema
      Then the skill config should have 3 tools
      And skill tool 0 name should be "builtin/read_file"
      And skill tool 1 name should be "builtin/list_directory"
      And skill tool 2 name should be "builtin/search_files"

    @id:config.tool-overrides @must
    Scenario: Each override is kept
      Given a skill YAML string with tool overrides
      When I validate the skill schema
      Then skill tool 0 description should be "Execute commands in sandbox"
      And skill tool 0 writes should be true
      And skill tool 0 checkpointable should be false

    @id:config.tool-override-false @must
    Scenario: An override of false is not lost
      Given the skill YAML:
        """
        name: garden/survey
        tools:
          - name: garden/spade
            writes: false
            checkpointable: true
        """
      When I validate the skill schema
      Then skill tool 0 writes should be false
      And skill tool 0 checkpointable should be true

    @id:config.tool-no-override @should
    Scenario: No override is not an override of false
      Given the skill YAML "name: garden/survey\ntools:\n  - name: garden/spade\n"
      When I validate the skill schema
      Then the skill config should hold:
        | path                   | value          |
        | tools.0.name           | "garden/spade" |
        | tools.0.writes         | null           |
        | tools.0.checkpointable | null           |

  @must @inline-tools
  Rule: An inline tool carries its own code

    @id:config.inline-tool
    Scenario: Its name needs no namespace, and its flags are kept
      Given a skill YAML string with a full inline tool
      When I validate the skill schema
      Then skill inline tool 0 name should be "run_migrations"
      And skill inline tool 0 source should be "custom"
      And skill inline tool 0 writes should be true
      And skill inline tool 0 checkpointable should be true

    @id:config.inline-code
    Scenario: Its code keeps its lines
      Given the skill YAML:
        """
        name: garden/counting
        inline_tools:
          - name: count_seeds
            source: custom
            writes: false
            code: |-
              if seeds:  # not a YAML comment
                  return len(seeds)
        """
      When I validate the skill schema
      Then skill inline tool 0 code should be "if seeds:  # not a YAML comment\n    return len(seeds)"
      And skill inline tool 0 writes should be false

    @id:config.inline-tools
    Scenario: Each of several is kept, with its own flags
      Given the skill YAML:
        """
        name: garden/counting
        inline_tools:
          - {name: count_seeds, source: custom, code: return 1, writes: true, checkpointable: false}
          - {name: count_bulbs, source: custom, code: return 2, writes: false, checkpointable: true}
        """
      When I validate the skill schema
      Then the skill config should have 2 inline tools
      And skill inline tool 0 name should be "count_seeds"
      And skill inline tool 0 writes should be true
      And skill inline tool 0 checkpointable should be false
      And skill inline tool 1 name should be "count_bulbs"
      And skill inline tool 1 writes should be false
      And skill inline tool 1 checkpointable should be true

  @must @includes
  Rule: An include is a name, which need not be known yet

    @id:config.includes
    Scenario: Includes keep their names and order
      Given the skill YAML "name: garden/spring\nincludes:\n  - name: garden/sowing\n  - name: garden/digging\n"
      When I validate the skill schema
      Then the skill config should hold:
        | path            | value            |
        | includes.0.name | "garden/sowing"  |
        | includes.1.name | "garden/digging" |

  @mcp-servers
  Rule: An MCP server has a transport, and may have a tool filter

    @id:config.stdio @must
    Scenario: A stdio server has a command
      Given a skill YAML string with a stdio MCP server
      When I validate the skill schema
      Then skill mcp server 0 name should be "github"
      And skill mcp server 0 transport should be "stdio"
      And skill mcp server 0 command should be "npx"

    @id:config.sse @must
    Scenario: An SSE server has a URL
      Given a skill YAML string with an SSE MCP server
      When I validate the skill schema
      Then skill mcp server 0 transport should be "sse"
      And skill mcp server 0 url should be "https://mcp.example.com/sse"

    @id:config.servers @must
    Scenario: Each of several servers is kept, with its own transport
      Given the skill YAML:
        """
        name: garden/planning
        mcp_servers:
          - {name: seeds, transport: stdio, command: seed-server}
          - {name: soil, transport: sse, url: "https://soil.example.com/sse"}
        """
      When I validate the skill schema
      Then the skill config should have 2 mcp servers
      And skill mcp server 0 command should be "seed-server"
      And skill mcp server 1 transport should be "sse"
      And skill mcp server 1 url should be "https://soil.example.com/sse"

    @id:config.streamable-http @should
    Scenario: A streamable HTTP server has a URL and headers
      Given the skill YAML:
        """
        name: garden/soil
        mcp_servers:
          - name: soil
            transport: streamable-http
            url: https://soil.example.com/mcp
            headers:
              X-Plot: north
        """
      When I validate the skill schema
      Then the skill config should hold:
        | path                    | value               |
        | mcp_servers.0.transport | "streamable-http"   |
        | mcp_servers.0.headers   | {"X-Plot": "north"} |

    @id:config.tool-filter @must
    Scenario: A filter's two lists are kept apart
      Given a skill YAML string with MCP tool filter
      When I validate the skill schema
      Then skill mcp server 0 tool filter include should have 2 items
      And skill mcp server 0 tool filter exclude should have 1 items
      And the skill config should hold:
        | path                              | value            |
        | mcp_servers.0.tool_filter.exclude | ["delete_issue"] |

  @must @skill-folders
  Rule: An agent skill folder is a path, which need not exist yet

    @id:config.folders
    Scenario: The path stays as written, and a name is optional
      Given a skill YAML string with agent skill folders
      When I validate the skill schema
      Then the skill config should have 2 agent skill folders
      And skill agent folder 0 path should be "./skills/deploy"
      And skill agent folder 1 name should be "code-review"

  @dump
  Rule: The dump is the whole skill

    @id:config.dump-keys @must
    Scenario: It has a key for the name and for each list
      Given a skill YAML string with all sections populated
      When I validate the skill schema
      Then the skill config model_dump should contain key "name"
      And the skill config model_dump should contain key "tools"
      And the skill config model_dump should contain key "inline_tools"
      And the skill config model_dump should contain key "includes"
      And the skill config model_dump should contain key "mcp_servers"
      And the skill config model_dump should contain key "agent_skill_folders"

    @id:config.dump-parses-back @should
    Scenario: It is itself valid skill YAML
      Given a skill YAML string with all sections populated
      When I validate the skill schema
      Then the dump validates to the same skill config
