@names
Feature: Names
  Skills and registered tools are named namespace/name, in lower case, perhaps
  with server: in front.

  @id:config.name-accepted @must
  Scenario Outline: A valid name is kept whole
    Given a skill YAML string with name "<name>"
    When I validate the skill schema
    Then the skill config name should be "<name>"

    Examples:
      | case         | name                     |
      | plain        | garden/sowing            |
      | hyphen       | garden/seed-sowing       |
      | server       | dev:garden/sowing        |
      | other-server | allotment:local/watering |

  @id:config.name-rejected @must
  Scenario Outline: An invalid name is rejected, with the form that is wanted
    Given a skill YAML string with name "<name>"
    When I validate the skill schema expecting failure
    Then the skill schema validation should fail
    And the skill schema error should mention "namespace/name"

    Examples:
      | case               | name                   |
      | no-slash           | sowing                 |
      | two-slashes        | garden/beds/sowing     |
      | server-two-slashes | dev:garden/beds/sowing |
      | server-no-slash    | dev:sowing             |
      | no-namespace       | /sowing                |
      | no-name            | garden/                |
      | space              | garden/seed sowing     |
      | punctuation        | garden/sowing!         |
      | upper-namespace    | Garden/sowing          |
      | upper-name         | garden/Sowing          |
      | upper-inside       | garden/seedSowing      |
      | upper-both         | GARDEN/SOWING          |

  @id:config.tool-name-rejected @must
  Scenario Outline: A tool reference follows the same rule
    Given a skill YAML string with an invalid tool ref name "<name>"
    When I validate the skill schema expecting failure
    Then the skill schema error should mention "namespace/name"

    Examples:
      | case     | name         |
      | no-slash | spade        |
      | upper    | Garden/Spade |

  @id:config.include-name-rejected @must
  Scenario Outline: So does an include
    Given a skill YAML string with an invalid include name "<name>"
    When I validate the skill schema expecting failure
    Then the skill schema error should mention "namespace/name"

    Examples:
      | case     | name           |
      | no-slash | digging        |
      | upper    | Garden/Digging |

  @id:config.later-name-rejected @must
  Scenario: Every entry is checked, not only the first
    Given the skill YAML:
      """
      name: garden/digging
      tools:
        - name: garden/spade
        - name: fork
      """
    When I validate the skill schema expecting failure
    Then the skill schema error should mention "namespace/name"

  @id:config.name-with-digits @should
  Scenario: A name may hold digits
    Given a skill YAML string with name "plot9/bed-2"
    When I validate the skill schema
    Then the skill config name should be "plot9/bed-2"

  @id:config.server-qualified-references @should
  Scenario: References and includes may name a server too
    Given the skill YAML "name: garden/spring\ntools:\n  - name: dev:garden/spade\nincludes:\n  - name: dev:garden/sowing\n"
    When I validate the skill schema
    Then skill tool 0 name should be "dev:garden/spade"
