Feature: The other fields

  @must @description-required @id:validation.no-description
  Scenario Outline: The description is required, and is text: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\n<line>---\n\nSort by month.\n"
    When the folder "sorter" is validated
    Then it is invalid

    Examples:
      | case    | line                         |
      | missing |                              |
      | null    | description:\n               |
      | empty   | description: ""\n            |
      | list    | description:\n  - Sorts.\n   |
      | mapping | description:\n  en: Sorts.\n |

  @must @description-length @id:validation.description-length
  Scenario Outline: A description has 1 to 1024 characters, however many bytes: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: <description>\n---\n"
    When the folder "sorter" is validated
    Then it is <verdict>

    Examples:
      | case           | description              | verdict |
      | one            | s                        | valid   |
      | 1024           | {1024*s}                 | valid   |
      | 1025           | {1025*s}                 | invalid |
      | 1024-quoted    | "{1024*s}"               | valid   |
      | 1024-cjk       | {1024*種}                | valid   |
      | 1025-cjk       | {1025*種}                | invalid |
      | 1024-emoji     | {1024*🌱}                | valid   |
      | 1025-two-lines | >-\n  {512*s}\n  {512*s} | invalid |

  @must @compatibility-length @id:validation.compatibility
  Scenario Outline: compatibility has 1 to 500 characters: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seeds.\ncompatibility: <value>\n---\n"
    When the folder "sorter" is validated
    Then it is <verdict>

    Examples:
      | case    | value           | verdict |
      | 500     | {500*s}         | valid   |
      | 501     | {501*s}         | invalid |
      | 500-cjk | {500*種}        | valid   |
      | empty   | ""              | invalid |
      | mapping | \n  needs: sand | invalid |

  @must @optional-fields @id:validation.optional
  Scenario Outline: Each optional field is accepted: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seeds.\n<field>\n---\n"
    When the folder "sorter" is validated
    Then it is valid

    Examples:
      | case          | field                                          |
      | license       | license: MIT                                   |
      | license-prose | license: See TERMS.txt in this folder          |
      | compatibility | compatibility: Needs a label printer           |
      | metadata      | metadata:\n  bed: north\n  version: "1.0"      |
      | metadata-name | metadata:\n  name: Any Name\n  description: "" |
      | allowed-tools | allowed-tools: Read Bash(lpr:*)                |

  @should @field-types @id:validation.field-type
  Scenario Outline: A field of the wrong shape is refused: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\n<fields>\n---\n"
    When the folder "sorter" is validated
    Then it is invalid

    Examples:
      | case              | fields                                             |
      | blank-description | description: "   "                                 |
      | metadata-text     | description: Sorts.\nmetadata: north bed           |
      | metadata-list     | description: Sorts.\nmetadata:\n  - north          |
      | tools-mapping     | description: Sorts.\nallowed-tools:\n  Read: "all" |

  @must @either-answer @id:validation.either
  Scenario Outline: Where the format is read both ways, either answer will do: <case>
    Given the file "<name>/SKILL.md" holds exactly "---\nname: <name>\ndescription: Sorts seeds.\n<field>---\n"
    When the folder "<name>" is validated
    Then it is valid, or invalid with a reason

    Examples:
      | case            | name   | field                           |
      | unknown-key     | sorter | user-invocable: true\n          |
      | metadata-number | sorter | metadata:\n  trays: 4\n         |
      | metadata-nested | sorter | metadata:\n  beds:\n    - one\n |
      | tools-list      | sorter | allowed-tools:\n  - Read\n      |
      | non-ascii-name  | семена |                                 |
      | numeric-name    | 2048   |                                 |

  @should @errors-name-the-field @id:validation.message
  Scenario Outline: The errors say which fields are wrong: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\n<fields>\n---\n"
    When the folder "sorter" is validated
    Then it is invalid, and the errors mention "<words>"

    Examples:
      | case          | words                      | fields                                                    |
      | name          | name                       | name: sower\ndescription: Sorts.                          |
      | description   | description                | name: sorter                                              |
      | compatibility | compatibility              | name: sorter\ndescription: Sorts.\ncompatibility: {501*s} |
      | all-at-once   | description, compatibility | name: sorter\ncompatibility: {501*s}                      |
