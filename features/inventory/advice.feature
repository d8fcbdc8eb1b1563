@should
Feature: What the specification leaves open, decided in the author's favour

  @helpful-reason @id:inventory.reason
  Scenario Outline: The reason points at the real fault: <case>
    Given the file "broken/SKILL.md" holds exactly "<text>"
    And a valid skill "sorter"
    When the skills are listed
    Then the loaded skills are "sorter"
    And only "broken/SKILL.md" is skipped, as "<reason>"

    Examples:
      | case           | reason                | text                                           |
      | unclosed-fence | malformed-frontmatter | ---\nname: broken\ndescription: Sorts.\n       |
      | repeated-key   | malformed-frontmatter | ---\nname: broken\nname: again\n---\n          |
      | empty-header   | missing-name          | ---\n---\n\nBody.\n                            |
      | null-name      | missing-name          | ---\nname:\ndescription: Sorts.\n---\n         |
      | blank-name     | missing-name          | ---\nname: "  "\ndescription: Sorts.\n---\n    |
      | not-utf-8      | unreadable            | ---\nname: broken\ndescription: Caf\xe9\n---\n |

  @as-people-save-it @id:inventory.saved-with
  Scenario Outline: A file is not skipped for how it was saved: <case>
    Given a valid skill "sorter"
    And the file "sorter/SKILL.md" is saved with <how>
    When the skills are listed
    Then the loaded skills are "sorter"
    And nothing is skipped

    Examples:
      | case   | how            |
      | crlf   | CRLF line ends |
      | bom    | a UTF-8 BOM    |
      | utf-16 | UTF-16LE       |

  @name-as-typed @id:inventory.letter-case
  Scenario: Names that differ in letter case do not clash
    Given a valid skill "sorter" in "a"
    And a valid skill "Sorter" in "b"
    When the skills are listed
    Then the loaded skills are "sorter, Sorter"
    And nothing is skipped

  @name-as-typed @id:inventory.numeric-name
  Scenario: Names that are equal only as numbers do not clash
    Given a valid skill "007"
    And a valid skill "7"
    When the skills are listed
    Then the loaded skills are "007, 7"
    And nothing is skipped

  @stable-winner @id:inventory.path-order
  Scenario: Within a root, paths are compared segment by segment
    Given a valid skill "sorter" in "seeds-old/sorter"
    And a valid skill "sorter" in "seeds/sorter"
    When the skills are listed
    Then only "seeds-old/sorter/SKILL.md" is skipped, as "duplicate-name"

  @one-file-once @id:inventory.same-file
  Scenario Outline: A file that is reached twice does not clash with itself: <case>
    Given a valid skill "sorter" in "a/sorter"
    And the link "b/sorter" to "../a/sorter"
    And the roots "<roots>"
    When the skills are listed
    Then the loaded skills are "sorter"
    And nothing is skipped

    Examples:
      | case        | roots       |
      | link        | a, b        |
      | same-root   | a, a        |
      | nested-root | a, a/sorter |

  @one-file-once @id:inventory.link-cycle
  Scenario: A cycle of links ends
    Given a valid skill "sorter"
    And the link "sorter/again" to ".."
    When the skills are listed
    Then the loaded skills are "sorter"
    And nothing is skipped

  @no-vendored-files @id:inventory.vendored
  Scenario Outline: Other people's files are not candidates: <case>
    Given a valid skill "sorter"
    And the file "<folder>/dep/SKILL.md" holds exactly "No frontmatter.\n"
    When the skills are listed
    Then the loaded skills are "sorter"
    And nothing is skipped

    Examples:
      | case         | folder       |
      | node-modules | node_modules |
      | git          | .git         |
