Feature: The file
  A skill is a folder with a SKILL.md: YAML frontmatter, then any Markdown.

  @must @file-required @id:validation.no-file
  Scenario Outline: A folder without a SKILL.md is no skill: <case>
    Given the file "<file>" holds exactly "---\nname: sorter\ndescription: Sorts seeds.\n---\n"
    When the folder "sorter" is validated
    Then it is invalid

    Examples:
      | case       | file                   |
      | readme     | sorter/README.md       |
      | one-deeper | sorter/sorter/SKILL.md |
      | no-folder  | sower/SKILL.md         |

  @should @file-required @id:validation.file-name-case
  Scenario: skill.md is not SKILL.md
    Given the file "sorter/skill.md" holds exactly "---\nname: sorter\ndescription: Sorts seeds.\n---\n"
    When the folder "sorter" is validated
    Then it is invalid

  @must @frontmatter-required @id:validation.frontmatter
  Scenario Outline: The file must start with frontmatter that parses: <case>
    Given the file "sorter/SKILL.md" holds exactly "<text>"
    When the folder "sorter" is validated
    Then it is invalid

    Examples:
      | case           | text                                                              |
      | empty-file     |                                                                   |
      | body-only      | # Sorter\n\nSort by month.\n                                      |
      | no-fences      | name: sorter\ndescription: Sorts seeds.\n                         |
      | late           | # Sorter\n---\nname: sorter\ndescription: Sorts seeds.\n---\n     |
      | unclosed       | ---\nname: sorter\ndescription: Sorts seeds.\n                    |
      | list           | ---\n- name: sorter\n  description: Sorts seeds.\n---\n           |
      | open-quote     | ---\nname: sorter\ndescription: "Sorts seeds.\n---\n              |
      | unquoted-colon | ---\nname: sorter\ndescription: Sorts seeds: beans first.\n---\n  |
      | repeated-key   | ---\nname: sorter\ndescription: Sorts.\ndescription: Sows.\n---\n |

  @must @frontmatter-is-yaml @id:validation.yaml
  Scenario Outline: Any valid YAML will do: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\n<frontmatter>\n---\n"
    When the folder "sorter" is validated
    Then it is valid

    Examples:
      | case             | frontmatter                                                  |
      | quoted           | name: "sorter"\ndescription: 'Sorts seeds: beans first.'     |
      | literal          | name: sorter\ndescription: \|\n  Sorts seeds.\n  Use: March. |
      | folded           | name: sorter\ndescription: >\n  Sorts\n  seeds.              |
      | wrapped          | name: sorter\ndescription: Sorts\n  seeds.                   |
      | comments         | # A note.\nname: sorter # The folder.\ndescription: Sorts.   |
      | flow-mapping     | name: sorter\ndescription: Sorts.\nmetadata: {bed: north}    |
      | dashes-in-quotes | name: sorter\ndescription: "Sorts seeds --- then bulbs."     |
      | dashes-first     | description: Sorts seeds --- then bulbs.\nname: sorter       |

  @should @frontmatter-is-yaml @id:validation.yaml.alias
  Scenario: An alias is valid YAML too, though cautious parsers switch aliases off
    Given the file "sorter/SKILL.md" holds exactly "---\nname: &n sorter\ndescription: Sorts.\nmetadata:\n  title: *n\n---\n"
    When the folder "sorter" is validated
    Then it is valid

  @must @frontmatter-is-yaml @id:validation.fault-after-dashes
  Scenario: Three dashes inside a value do not hide what follows them
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts --- {1024*s}\n---\n"
    When the folder "sorter" is validated
    Then it is invalid

  @must @body-is-free @id:validation.body
  Scenario Outline: The format sets no rule for the body: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seeds.\n---\n<body>"
    When the folder "sorter" is validated
    Then it is valid

    Examples:
      | case      | body                            |
      | empty     |                                 |
      | rules     | Beans.\n\n---\n\nPeas.\n\n---\n |
      | not-yaml  | name: "Not: [YAML\n             |
      | 600-lines | {600*Sow.\n}                    |

  @must @other-files-allowed @id:validation.other-files
  Scenario: A skill may hold any other files
    Given a valid skill "sorter"
    And the file "sorter/scripts/sow.sh" holds exactly "echo sown\n"
    And the file "sorter/Notes/March.txt" holds exactly "Beans.\n"
    And the file "sorter/TERMS.txt" holds exactly "Share freely.\n"
    When the folder "sorter" is validated
    Then it is valid

  @must @line-ends @id:validation.saved-with
  Scenario Outline: Line ends do not matter: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seeds.\n---\n"
    And the file "sorter/SKILL.md" is saved with <how>
    When the folder "sorter" is validated
    Then it is valid

    Examples:
      | case             | how              |
      | crlf             | CRLF line ends   |
      | no-final-newline | no final newline |

  @should @encoding @id:validation.bom
  Scenario: A byte order mark, which YAML allows, does not hide the frontmatter
    Given a valid skill "sorter"
    And the file "sorter/SKILL.md" is saved with a UTF-8 BOM
    When the folder "sorter" is validated
    Then it is valid

  @should @encoding @id:validation.not-utf-8
  Scenario: A file that is not text is invalid
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Caf\xe9 seeds.\n---\n"
    When the folder "sorter" is validated
    Then it is invalid
