Feature: The name
  A name has 1 to 64 lower-case letters, digits and single hyphens, has no hyphen
  at either end, and is the name of the skill's folder.

  @must @name-format @id:validation.name-valid
  Scenario Outline: A name that follows the format: <case>
    Given a valid skill "<name>"
    When the folder "<name>" is validated
    Then it is valid

    Examples:
      | case        | name            |
      | word        | sorter          |
      | one-letter  | s               |
      | hyphens     | seed-tray-sower |
      | digits      | tray2-b12       |
      | digit-first | 3d-beds         |

  @must @name-format @id:validation.name-invalid
  Scenario Outline: A name that breaks it, in a folder of that name: <case>
    Given the file "<name>/SKILL.md" holds exactly "---\nname: '<name>'\ndescription: Sorts seeds.\n---\n"
    When the folder "<name>" is validated
    Then it is invalid

    Examples:
      | case              | name         |
      | capital           | Sorter       |
      | capital-inside    | seedSorter   |
      | capital-non-ascii | Ёлка         |
      | leading-hyphen    | -sorter      |
      | trailing-hyphen   | sorter-      |
      | double-hyphen     | seed--sorter |
      | underscore        | seed_sorter  |
      | space             | seed sorter  |
      | dot               | sorter.v2    |
      | symbol            | sorter+      |

  @must @name-length @id:validation.name-length
  Scenario Outline: The longest name has 64 characters: <case>
    Given a valid skill "<name>"
    When the folder "<name>" is validated
    Then it is <verdict>

    Examples:
      | case | verdict | name                                                              |
      | 64   | valid   | aaaaaaaaa-bbbbbbbbb-ccccccccc-ddddddddd-eeeeeeeee-fffffffff-gggg  |
      | 65   | invalid | aaaaaaaaa-bbbbbbbbb-ccccccccc-ddddddddd-eeeeeeeee-fffffffff-ggggg |

  @must @name-required @id:validation.no-name
  Scenario Outline: The name is required: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\n<line>description: Sorts seeds.\n---\n"
    When the folder "sorter" is validated
    Then it is invalid

    Examples:
      | case    | line                        |
      | missing |                             |
      | null    | name:\n                     |
      | empty   | name: ""\n                  |
      | list    | name:\n  - sorter\n         |
      | nested  | metadata:\n  name: sorter\n |

  @must @name-is-folder @id:validation.name-folder
  Scenario Outline: The name must be the folder's: <case>
    Given a valid skill "sorter" in "<folder>"
    When the folder "<folder>" is validated
    Then it is <verdict>

    Examples:
      | case         | folder        | verdict |
      | other        | sower         | invalid |
      | longer       | sorter-v2     | invalid |
      | letter-case  | Sorter        | invalid |
      | grandparent  | sorter/skill  | invalid |
      | parent-alone | Garden/sorter | valid   |
