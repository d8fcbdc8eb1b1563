@fences
Feature: The frontmatter lies between two fences
  The first line is three dashes, and the next line of three dashes ends the YAML.

  @must @id:loading.dashes
  Scenario Outline: Three dashes inside the frontmatter do not close it: <case>
    Given the file "sorter/SKILL.md":
      """
      ---
      name: sorter
      description: <written>
      license: MIT
      ---

      Sort by sowing month.
      """
    When the skills are loaded
    Then the skill "sorter" has the description "<value>"

    Examples:
      | case            | written                       | value                       |
      | in-a-value      | Sorts seeds --- then bulbs.   | Sorts seeds --- then bulbs. |
      | in-quotes       | "Sorts seeds---then bulbs."   | Sorts seeds---then bulbs.   |
      | ending-a-line   | Sorts seeds ---               | Sorts seeds ---             |
      | line-of-a-block | \|\n  Seeds.\n  ---\n  Bulbs. | Seeds.\n---\nBulbs.         |
      | in-a-comment    | Sorts seeds.\n# --- terms --- | Sorts seeds.                |

  @must @id:loading.no-body
  Scenario: Frontmatter alone is a skill
    Given the file "sorter/SKILL.md":
      """
      ---
      name: sorter
      description: Sorts seed packets.
      ---
      """
    When the skills are loaded
    Then the skill "sorter" has the description "Sorts seed packets."

  @must @id:loading.fence-ends-file
  Scenario: The closing fence is the file's last three bytes
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seed packets.\n---"
    When the skills are loaded
    Then the skill "sorter" has the description "Sorts seed packets."

  @must @id:loading.body-follows-fence
  Scenario: No blank line is needed after the closing fence
    Given the file "sorter/SKILL.md":
      """
      ---
      name: sorter
      description: Sorts seed packets.
      ---
      Sort by sowing month.
      """
    When the skills are loaded
    Then the skill "sorter" has the description "Sorts seed packets."

  @must @id:loading.second-block
  Scenario: A second block of frontmatter belongs to the body
    Given the file "sorter/SKILL.md":
      """
      ---
      name: sorter
      description: Sorts seed packets.
      ---
      ---
      name: weeder
      description: Pulls weeds.
      ---
      Sort by sowing month.
      """
    When the skills are loaded
    Then the loaded skills are "sorter"
    And the skill "sorter" has the description "Sorts seed packets."

  @should @id:loading.blanks-after-fence
  Scenario Outline: Blanks after a fence are ignored: <case>
    Given the file "sorter/SKILL.md" holds exactly "<open>\nname: sorter\ndescription: Sorts seed packets.\n<close>\n\nSort.\n"
    When the skills are loaded
    Then the skill "sorter" has the description "Sorts seed packets."

    Examples:
      | case    | open        | close       |
      | opening | ---\x20\x20 | ---         |
      | closing | ---         | ---\x20\x20 |
      | tabs    | ---\t       | ---\t       |
