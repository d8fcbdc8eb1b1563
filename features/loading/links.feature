@should @links
Feature: Symbolic links
  Installers and dotfile managers keep one copy of a skill and link to it.

  @id:loading.linked-root
  Scenario: The root is a link
    Given a valid skill "sorter" in "store/sorter"
    And the link "skills" to "store"
    And the roots "skills"
    When the skills are loaded
    Then the loaded skills are "sorter"

  @id:loading.linked-folder
  Scenario Outline: A skill's folder is a link: <case>
    Given a valid skill "sorter" in "store/<target>"
    And the link "skills/sorter" to "../store/<target>"
    And the roots "skills"
    When the skills are loaded
    Then the loaded skills are "sorter"
    And the skill "sorter" was read from "skills/sorter/SKILL.md"

    Examples:
      | case       | target     |
      | same-name  | sorter     |
      | other-name | sorter-1.2 |

  @id:loading.linked-file
  Scenario: SKILL.md is a link
    Given a valid skill "sorter" in "store/sorter"
    And the link "skills/sorter/SKILL.md" to "../../store/sorter/SKILL.md"
    And the roots "skills"
    When the skills are loaded
    Then the skill "sorter" has the description "Describes sorter."

  @id:loading.link-cycle
  Scenario: A link back to the root ends the search and adds nothing
    Given a valid skill "sorter"
    And the link "sorter/again" to ".."
    When the skills are loaded
    Then the loaded skills are "sorter"

  @id:loading.broken-link
  Scenario Outline: A broken link does not stop its neighbours: <case>
    Given a valid skill "apple"
    And the link "<link>" to "<target>"
    And a valid skill "zinnia"
    When the skills are loaded
    Then the loaded skills are "apple, zinnia"

    Examples:
      | case      | link          | target     |
      | folder    | gone          | nowhere    |
      | file      | gone/SKILL.md | nowhere.md |
      | to-itself | gone          | gone       |

  @id:loading.reached-twice
  Scenario: One skill reached from two roots loads once
    Given a valid skill "sorter" in "one/sorter"
    And the link "two/sorter" to "../one/sorter"
    And the roots "one, two"
    When the skills are loaded
    Then the loaded skills are "sorter"
