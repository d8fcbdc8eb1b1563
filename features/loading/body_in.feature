@body-intact
Feature: The body is whole in the files of the other scenarios
  Those scenarios check the name and the description, which every loader shows.
  Each one here checks the body of the same file, and has that scenario's id for
  its case. A known failure of that scenario excuses this one too.

  @must @id:loading.body-in
  Scenario Outline: The body follows the fields: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: <rest>\n---\n\nSort by sowing month.\n"
    When the skills are loaded
    Then the skill "sorter" has the body "Sort by sowing month."

    Examples:
      | case                                  | rest                                                                 |
      | minimal                               | Sorts seed packets. Use when the user mentions sowing.               |
      | dashes-in-a-value                     | Sorts seeds --- then bulbs.\nlicense: MIT                            |
      | dashes-in-quotes                      | "Sorts seeds---then bulbs."\nlicense: MIT                            |
      | dashes-ending-a-line                  | Sorts seeds ---\nlicense: MIT                                        |
      | dashes-line-of-a-block                | \|\n  Seeds.\n  ---\n  Bulbs.\nlicense: MIT                          |
      | dashes-in-a-comment                   | Sorts seeds.\n# --- terms ---\nlicense: MIT                          |
      | optional-license                      | Sorts seed packets.\nlicense: Apache-2.0                             |
      | optional-license-file                 | Sorts seed packets.\nlicense: See LICENSE.txt for the terms          |
      | optional-compatibility                | Sorts seed packets.\ncompatibility: Needs Python 3.11+ and a printer |
      | optional-compatibility-500-characters | Sorts seed packets.\ncompatibility: {500*é}                          |
      | optional-allowed-tools                | Sorts seed packets.\nallowed-tools: Bash(lp:*) Read                  |
      | optional-metadata                     | Sorts seed packets.\nmetadata:\n  author: allotment\n  season: "2.0" |
      | optional-metadata-empty               | Sorts seed packets.\nmetadata: {}                                    |

  @must @id:loading.body-in
  Scenario Outline: The body starts right after the fence: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seed packets.\n---<rest>"
    When the skills are loaded
    Then the skill "sorter" has the body "<body>"

    Examples:
      | case               | rest                                                                         | body                                                                     |
      | no-body            | \n                                                                           |                                                                          |
      | fence-ends-file    |                                                                              |                                                                          |
      | body-follows-fence | \nSort by sowing month.\n                                                    | Sort by sowing month.                                                    |
      | second-block       | \n---\nname: weeder\ndescription: Pulls weeds.\n---\nSort by sowing month.\n | ---\nname: weeder\ndescription: Pulls weeds.\n---\nSort by sowing month. |

  @should @id:loading.body-in
  Scenario Outline: Blanks after a fence are no part of the body: <case>
    Given the file "sorter/SKILL.md" holds exactly "<open>\nname: sorter\ndescription: Sorts seed packets.\n<close>\n\nSort.\n"
    When the skills are loaded
    Then the skill "sorter" has the body "Sort."

    Examples:
      | case                       | open        | close       |
      | blanks-after-fence-opening | ---\x20\x20 | ---         |
      | blanks-after-fence-closing | ---         | ---\x20\x20 |
      | blanks-after-fence-tabs    | ---\t       | ---\t       |

  @must @id:loading.body-in.body-shows-a-skill
  Scenario: A SKILL.md quoted in the body stays there
    Given the file "writer/SKILL.md" holds exactly "---\nname: writer\ndescription: Writes skills.\n---\n\nBegin like this:\n\n```yaml\n---\nname: example\ndescription: Says what the skill does.\n---\n```\n"
    When the skills are loaded
    Then the skill "writer" has the body:
      """
      Begin like this:

      ```yaml
      ---
      name: example
      description: Says what the skill does.
      ---
      ```
      """

  @must @id:loading.body-in.several
  Scenario: Each skill keeps its own body
    Given a valid skill "sorter" in "sorter" with the description "Sorts seeds."
    And a valid skill "sorter-pro" in "sorter-pro" with the description "Sorts bulbs."
    And a valid skill "weeder" in "weeder" with the description "Pulls weeds."
    When the skills are loaded
    Then the skill "sorter" has the body "The body of sorter."
    And the skill "weeder" has the body "The body of weeder."

  @must @id:loading.body-in
  Scenario Outline: Other files add nothing to the body: <case>
    Given a valid skill "sorter"
    And the file "sorter/<path>" holds exactly "<content>"
    When the skills are loaded
    Then the skill "sorter" has the body "The body of sorter."

    Examples:
      | case                   | path                | content                   |
      | resources-script       | scripts/sow.py      | print('sow')\n            |
      | resources-reference    | references/guide.md | # Guide\n                 |
      | resources-binary-asset | assets/tray.png     | \x89PNG\r\n\x1a\n\x00\xff |
      | resources-readme       | README.md           | # Not the instructions\n  |
      | resources-own-folder   | notes/2024/beds.txt | North bed.\n              |

  @must @id:loading.body-in
  Scenario Outline: A body in UTF-8: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: <text>\n---\n\n<text>\n"
    When the skills are loaded
    Then the skill "sorter" has the body "<text>"

    Examples:
      | case                   | text                                  |
      | script-accents         | Trie les graines à semer en été.      |
      | script-chinese         | 整理种子：先豆类，后球茎。                         |
      | script-right-to-left   | يفرز البذور                           |
      | script-emoji           | 🌱 Sorts seeds.                        |
      | script-typography      | “Sow early” — it’s 5\u00a0°C outside… |
      | script-combining-marks | Sorts cafe\u0301 seeds.               |

  @must @id:loading.body-in
  Scenario Outline: A body with CRLF line ends: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: <written>\n---\n\nSort by sowing month.\nThen by height.\n"
    And the file "sorter/SKILL.md" is saved with CRLF line ends
    When the skills are loaded
    Then the skill "sorter" has the body "Sort by sowing month.\nThen by height."

    Examples:
      | case         | written                             |
      | crlf-plain   | Sorts seeds.                        |
      | crlf-quoted  | "Sorts seeds."                      |
      | crlf-literal | \|\n  Sorts seeds.\n  Labels trays. |
      | crlf-folded  | >\n  Sorts seeds.\n  Labels trays.  |

  @must @id:loading.body-in.mixed-line-ends
  Scenario: A body in a file with LF and CRLF
    Given the file "sorter/SKILL.md" holds exactly "---\r\nname: sorter\ndescription: Sorts seeds.\r\n---\nSort.\r\n"
    When the skills are loaded
    Then the skill "sorter" has the body "Sort."

  @should @id:loading.body-in
  Scenario Outline: A body in a file with a byte order mark: <case>
    Given the file "sorter/SKILL.md" holds exactly "---<end>name: sorter<end>description: Sorts café seeds.<end>---<end>Sort.<end>"
    And the file "sorter/SKILL.md" is saved with <encoding>
    When the skills are loaded
    Then the skill "sorter" has the body "Sort."

    Examples:
      | case           | encoding    | end  |
      | bom-utf-8      | a UTF-8 BOM | \n   |
      | bom-utf-8-crlf | a UTF-8 BOM | \r\n |
      | bom-utf-16le   | UTF-16LE    | \r\n |
      | bom-utf-16be   | UTF-16BE    | \n   |

  @should @id:loading.body-in.linked-file
  Scenario: The body of a SKILL.md that is a link
    Given a valid skill "sorter" in "store/sorter"
    And the link "skills/sorter/SKILL.md" to "../../store/sorter/SKILL.md"
    And the roots "skills"
    When the skills are loaded
    Then the skill "sorter" has the body "The body of sorter."
