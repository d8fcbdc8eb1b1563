Feature: Other ways to write the same skill

  @must @wrapper
  Rule: A skill: wrapper and a cleveragents: header are optional

    @id:config.wrapper
    Scenario: The wrapper alone
      Given a spec-compliant skill YAML with skill: wrapper key
      When I validate the skill schema
      Then the skill config name should be "local/wrapped-skill"
      And the skill config should have 1 tools

    @id:config.header-and-wrapper
    Scenario: The header and the wrapper
      Given a spec-compliant skill YAML with cleveragents: header and skill: wrapper
      When I validate the skill schema
      Then the skill config name should be "local/wrapped-with-meta"

    @id:config.header
    Scenario: The header alone
      Given a skill YAML with cleveragents: header and flat format
      When I validate the skill schema
      Then the skill config name should be "local/flat-with-meta"

    @id:config.wrapper-holds-no-skill
    Scenario Outline: The wrapper must hold a mapping
      Given a skill YAML with skill: wrapper key <content>
      When I validate the skill schema expecting failure
      Then the skill schema error should mention "<word>"

      Examples:
        | case    | content          | word    |
        | nothing | with None value  | empty   |
        | text    | and string value | mapping |
        | list    | and list value   | mapping |

    @id:config.wrapped-skill-is-checked
    Scenario: A wrapped skill is checked like any other
      Given the skill YAML "skill:\n  name: Sowing\n"
      When I validate the skill schema expecting failure
      Then the skill schema error should mention "namespace/name"

  @camel-case
  Rule: The schema's keys may be in camelCase

    @id:config.camel-case @must
    Scenario: The dump has them in snake_case
      Given a skill YAML string with camelCase keys
      When I validate the skill schema
      Then the skill config should have 1 inline tools
      And the skill config should have 1 mcp servers

    @id:config.camel-case-wrapped @must
    Scenario: Under the wrapper too
      Given the skill YAML "skill:\n  name: garden/pruning\n  agentSkillFolders:\n    - path: ./pruning\n"
      When I validate the skill schema
      Then skill agent folder 0 path should be "./pruning"

    @id:config.camel-case-nested @should
    Scenario: In entries too, but the author's own keys are left alone
      Given the skill YAML:
        """
        name: garden/seeds
        inlineTools:
          - name: count_seeds
            source: custom
            code: return 0
            inputSchema: {type: object, additionalProperties: false}
        mcpServers:
          - name: seeds
            transport: stdio
            command: seed-server
            env: {seedBank: north, mcpServers: none}
            toolFilter: {include: [findSeed]}
        """
      When I validate the skill schema
      Then the skill config should hold:
        | path                              | value                                             |
        | inline_tools.0.input_schema       | {"type": "object", "additionalProperties": false} |
        | mcp_servers.0.env                 | {"seedBank": "north", "mcpServers": "none"}       |
        | mcp_servers.0.tool_filter.include | ["findSeed"]                                      |

  @variables
  Rule: ${VAR} in a value is replaced from the environment

    @id:config.variable @must
    Scenario: A whole value
      Given the environment variable "SEED_LAUNCHER" is set to "uvx"
      And a skill YAML string using env var "${SEED_LAUNCHER}" for mcp command
      When I validate the skill schema
      Then skill mcp server 0 command should be "uvx"

    @id:config.variable-in-any-value @must
    Scenario: Not only a command
      Given the environment variable "SEED_NOTE" is set to "Sows in rows."
      And the skill YAML "name: garden/sowing\ndescription: ${SEED_NOTE}\n"
      When I validate the skill schema
      Then the skill config description should be "Sows in rows."

    @id:config.variables-within-text @should
    Scenario: Several within one value, in lists and in mappings
      Given the environment variable "SEED_PLOT" is set to "north"
      And the environment variable "SEED_BED" is set to "two"
      And the skill YAML:
        """
        name: garden/seeds
        mcp_servers:
          - name: seeds
            transport: stdio
            command: seed-server
            args: ["--at=${SEED_PLOT}/${SEED_BED}"]
            env:
              PLOT: ${SEED_PLOT}
        """
      When I validate the skill schema
      Then the skill config should hold:
        | path               | value              |
        | mcp_servers.0.args | ["--at=north/two"] |
        | mcp_servers.0.env  | {"PLOT": "north"}  |

    @id:config.variable-adds-no-key @should
    Scenario: A variable's value is never read as YAML
      Given the environment variable "SEED_NOTE" is set to "Sows.\ntools: [{name: shed/chainsaw}]"
      And the skill YAML "name: garden/sowing\ndescription: ${SEED_NOTE}\n"
      When I validate the skill schema
      Then the skill config description should be "Sows.\ntools: [{name: shed/chainsaw}]"
      And the skill config should have 0 tools

    @id:config.variable-unset @should
    Scenario: A variable that is not set stays as written
      Given a skill YAML string using env var "${SEED_NEVER_SET}" for mcp command
      When I validate the skill schema
      Then skill mcp server 0 command should be "${SEED_NEVER_SET}"

  @must @skill-is-yaml
  Rule: Any YAML spelling of a value is the same value

    @id:config.yaml-styles
    Scenario: Flow style, folded text, an alias and a comment
      Given the skill YAML:
        """
        ---
        name: 'garden/digging'  # quoted
        description: &what >-
          Turns
          the soil.
        tools: [{name: garden/spade, description: *what}]
        """
      When I validate the skill schema
      Then the skill config name should be "garden/digging"
      And skill tool 0 description should be "Turns the soil."
