Feature: Skill YAML that is rejected
  A rejection is a message that says what is wrong. Its wording is free, but for
  one word, in any letter case.

  @must @required-fields
  Rule: A required field that is missing is named

    @id:config.missing
    Scenario Outline: One field is missing
      Given a skill YAML string <fault>
      When I validate the skill schema expecting failure
      Then the skill schema validation should fail
      And the skill schema error should mention "<field>"

      Examples:
        | case        | fault                              | field     |
        | name        | missing the name field             | name      |
        | source      | with an inline tool missing source | source    |
        | code        | with an inline tool missing code   | code      |
        | transport   | with MCP server missing transport  | transport |
        | folder-path | with agent folder missing path     | path      |

    @id:config.transport-is-not-guessed
    Scenario: A URL does not stand in for the transport
      Given the skill YAML:
        """
        name: garden/soil
        mcp_servers:
          - name: soil
            url: https://soil.example.com/sse
        """
      When I validate the skill schema expecting failure
      Then the skill schema error should mention "transport"

  @must @fixed-values
  Rule: A field with fixed values takes no other

    @id:config.inline-source
    Scenario: An inline tool's source is custom
      Given a skill YAML string with an inline tool source "builtin"
      When I validate the skill schema expecting failure
      Then the skill schema error should mention "custom"

    @id:config.transport
    Scenario Outline: The transport is one of MCP's
      Given a skill YAML string with MCP transport "<case>"
      When I validate the skill schema expecting failure
      Then the skill schema error should mention "transport"

      Examples:
        | case   |
        | grpc   |
        | pigeon |

  @unknown-keys
  Rule: An unknown key is rejected

    @id:config.unknown-key @must
    Scenario: At the top
      Given a skill YAML string with an unknown top-level field
      When I validate the skill schema expecting failure
      Then the skill schema error should mention "extra"

    @id:config.unknown-key-wrapped @must
    Scenario: Under the wrapper
      Given the skill YAML "skill:\n  name: garden/sowing\n  colour: green\n"
      When I validate the skill schema expecting failure
      Then the skill schema error should mention "extra"

    @id:config.unknown-key-nested @should
    Scenario: In an entry, where a slip would lose an override
      Given the skill YAML "name: garden/survey\ntools:\n  - name: garden/spade\n    wrties: false\n"
      When I validate the skill schema expecting failure
      Then the skill schema error should mention "wrties"

  @must @not-a-skill
  Rule: Text that is no skill at all is rejected

    @id:config.none-text
    Scenario: No text
      Given a None skill YAML string
      When I validate the skill schema expecting failure
      Then the skill schema error should mention "None"

    @id:config.empty-text
    Scenario: Empty text
      Given an empty skill YAML string
      When I validate the skill schema expecting failure
      Then the skill schema error should mention "empty"

    @id:config.list
    Scenario: A list
      Given a skill YAML string that is a list
      When I validate the skill schema expecting failure
      Then the skill schema error should mention "mapping"

    @id:config.malformed
    Scenario Outline: Anything else that is not a skill
      Given the skill YAML "<text>"
      When I validate the skill schema expecting failure
      Then the skill schema validation should fail

      Examples:
        | case          | text                                     |
        | blank         | \n  \n                                   |
        | comment       | # nothing yet\n                          |
        | scalar        | garden/sowing\n                          |
        | open-bracket  | name: garden/sowing\ntools: [\n          |
        | name-is-list  | name: [garden/sowing]\n                  |
        | tools-is-text | name: garden/sowing\ntools: everything\n |

  @should @helpful-rejections
  Rule: A rejection saves the author a second try

    @id:config.all-faults-at-once
    Scenario: Two faults are both reported
      Given the skill YAML:
        """
        name: garden/soil
        inline_tools:
          - {name: test_soil, source: custom}
        mcp_servers:
          - {name: soil, command: soil-server}
        """
      When I validate the skill schema expecting failure
      Then the skill schema error should mention "code"
      And the skill schema error should mention "transport"

    @id:config.unusable-server
    Scenario Outline: A server that could never be reached is rejected
      Given the skill YAML "name: garden/soil\nmcp_servers:\n  - {name: soil, transport: <case>}\n"
      When I validate the skill schema expecting failure
      Then the skill schema error should mention "<field>"

      Examples:
        | case  | field   |
        | stdio | command |
        | sse   | url     |

    @id:config.repeated-key
    Scenario: A repeated key does not silently drop a list
      Given the skill YAML "name: garden/digging\ntools: [{name: garden/spade}]\ntools: [{name: garden/fork}]\n"
      When I validate the skill schema expecting failure
      Then the skill schema validation should fail
