Feature: Encodings and line ends
  A skill is UTF-8 text, saved by whichever editor its author has.

  @unicode
  Rule: Text outside ASCII arrives unchanged

    @must @id:loading.script
    Scenario Outline: A description in UTF-8: <case>
      Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: <text>\n---\n\n<text>\n"
      When the skills are loaded
      Then the skill "sorter" has the description "<text>"

      Examples:
        | case            | text                                  |
        | accents         | Trie les graines à semer en été.      |
        | chinese         | 整理种子：先豆类，后球茎。            |
        | right-to-left   | يفرز البذور                           |
        | emoji           | 🌱 Sorts seeds.                       |
        | typography      | “Sow early” — it’s 5\u00a0°C outside… |
        | combining-marks | Sorts cafe\u0301 seeds.               |

    # The format does not say what a character is beyond U+FFFF.
    @should @id:loading.1024-emoji
    Scenario: A description of 1,024 emoji is within the limit
      Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: {1024*🌱}\n---\n\nSort.\n"
      When the skills are loaded
      Then the skill "sorter" has the description "{1024*🌱}"

    # The format says "unicode lowercase alphanumeric", and then lists a-z and 0-9.
    @should @id:loading.unicode-name
    Scenario: A lower-case name outside ASCII
      Given a valid skill "семена"
      When the skills are loaded
      Then the loaded skills are "семена"

  @must @line-ends
  Rule: YAML and Markdown both end a line with LF or CRLF, and need none at the end

    @id:loading.crlf
    Scenario Outline: CRLF line ends leave no trace in the description: <case>
      Given the file "sorter/SKILL.md":
        """
        ---
        name: sorter
        description: <written>
        ---

        Sort by sowing month.
        Then by height.
        """
      And the file "sorter/SKILL.md" is saved with CRLF line ends
      When the skills are loaded
      Then the loaded skills are "sorter"
      And the skill "sorter" has the description "<value>"

      Examples:
        | case    | written                             | value                       |
        | plain   | Sorts seeds.                        | Sorts seeds.                |
        | quoted  | "Sorts seeds."                      | Sorts seeds.                |
        | literal | \|\n  Sorts seeds.\n  Labels trays. | Sorts seeds.\nLabels trays. |
        | folded  | >\n  Sorts seeds.\n  Labels trays.  | Sorts seeds. Labels trays.  |

    @id:loading.mixed-line-ends
    Scenario: LF and CRLF in one file
      Given the file "sorter/SKILL.md" holds exactly "---\r\nname: sorter\ndescription: Sorts seeds.\r\n---\nSort.\r\n"
      When the skills are loaded
      Then the skill "sorter" has the description "Sorts seeds."

    @id:loading.no-final-newline
    Scenario: The body's last line has no line end
      Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seeds.\n---\n\nSort.\nThen label."
      When the skills are loaded
      Then the skill "sorter" has the body "Sort.\nThen label."

  @should @byte-order-marks
  Rule: A file with a byte order mark reads as the plain one does

    @id:loading.bom
    Scenario Outline: As Windows tools save it: <case>
      Given the file "sorter/SKILL.md" holds exactly "---<end>name: sorter<end>description: Sorts café seeds.<end>---<end>Sort.<end>"
      And the file "sorter/SKILL.md" is saved with <encoding>
      When the skills are loaded
      Then the skill "sorter" has the description "Sorts café seeds."

      Examples:
        | case       | encoding    | end  |
        | utf-8      | a UTF-8 BOM | \n   |
        | utf-8-crlf | a UTF-8 BOM | \r\n |
        | utf-16le   | UTF-16LE    | \r\n |
        | utf-16be   | UTF-16BE    | \n   |
