@files
Feature: Skill YAML in a file
  A path under examples/ is one of the kit's own example files.

  @id:config.example @must
  Scenario Outline: Each example loads
    Given the skill YAML file "examples/skills/<case>.yaml"
    When I validate the skill schema from file
    Then the skill config name should be "<name>"

    Examples:
      | case            | name               |
      | single-tool     | local/file-reader  |
      | composed        | local/release      |
      | inline-tool     | local/changelog    |
      | validation-only | local/checks       |
      | mcp-backed      | local/issue-triage |

  @id:config.file-is-checked @must
  Scenario: A file is checked as text is
    Given the file "sowing.yaml":
      """
      name: Sowing
      """
    And the skill YAML file "sowing.yaml"
    When I validate the skill schema from file expecting failure
    Then the skill schema error should mention "namespace/name"

  @id:config.file-has-variables @must
  Scenario: Variables are replaced in a file too
    Given the environment variable "SEED_NOTE" is set to "Sows in rows."
    And the file "sowing.yaml":
      """
      name: garden/sowing
      description: ${SEED_NOTE}
      """
    And the skill YAML file "sowing.yaml"
    When I validate the skill schema from file
    Then the skill config description should be "Sows in rows."

  @id:config.none-path @must
  Scenario: No path
    Given a None skill YAML file path
    When I validate the skill schema from file expecting failure
    Then the skill schema error should mention "None"

  @id:config.file-not-found @must
  Scenario: A path to nothing
    Given the skill YAML file "absent.yaml"
    When I validate the skill schema from file expecting failure
    Then the skill schema error should mention "not found"

  @id:config.folder-is-no-file @must
  Scenario: A path to a folder
    Given the folder "sowing.yaml"
    And the skill YAML directory path "sowing.yaml"
    When I validate the skill schema from file expecting failure
    Then the skill schema error should mention "not a file"

  @id:config.saved-with @should
  Scenario Outline: A file reads the same however it was saved
    Given the file "sowing.yaml":
      """
      name: garden/sowing
      description: |-
        Sème
        en rangs.
      """
    And the file "sowing.yaml" is saved with <setting>
    And the skill YAML file "sowing.yaml"
    When I validate the skill schema from file
    Then the skill config description should be "Sème\nen rangs."

    Examples:
      | case             | setting          |
      | crlf             | CRLF line ends   |
      | bom              | a UTF-8 BOM      |
      | utf-16           | UTF-16LE         |
      | no-final-newline | no final newline |
