Feature: Frontmatter is YAML
  The format puts no limit on how the YAML is written, so a value is what a YAML
  parser makes of it. In a table, \n is a line break and \\ is one backslash.

  @must @frontmatter-is-yaml
  Rule: Every style of scalar and of layout gives the value that YAML says

    @id:loading.plain
    Scenario Outline: An unquoted description: <case>
      Given the file "sorter/SKILL.md":
        """
        ---
        name: sorter
        description: <text>
        ---

        Sort by sowing month.
        """
      When the skills are loaded
      Then the skill "sorter" has the description "<text>"

      Examples:
        | case                | text                                      |
        | colon-without-space | Sorts at 06:30 by https://example.org/sow |
        | hash-without-space  | Exports trays as C# classes.              |
        | apostrophe          | Sorts the gardener's seeds.               |
        | inner-quotes        | Use when the user says "sort my seeds"    |
        | brackets-and-commas | Sorts [beans, peas] and {bulbs}.          |
        | indicators          | Sorts * and & and ! and > and @ and `ls`. |
        | backslash           | Reads C:\Seeds\Packets.                   |

    @id:loading.quoted
    Scenario Outline: A quoted description: <case>
      Given the file "sorter/SKILL.md":
        """
        ---
        name: sorter
        description: <written>
        ---

        Sort by sowing month.
        """
      When the skills are loaded
      Then the skill "sorter" has the description "<value>"

      Examples:
        | case                 | written                        | value                       |
        | double               | "Sorts seeds."                 | Sorts seeds.                |
        | single               | 'Sorts seeds.'                 | Sorts seeds.                |
        | colon                | "Sorts seeds: beans first."    | Sorts seeds: beans first.   |
        | hash                 | 'Sorts tray #4 first.'         | Sorts tray #4 first.        |
        | leading-bracket      | "[Beta] Sorts seeds."          | [Beta] Sorts seeds.         |
        | escaped-quotes       | "Use on \\"sort seeds\\""      | Use on "sort seeds"         |
        | doubled-apostrophe   | 'Sorts the gardener''s seeds.' | Sorts the gardener's seeds. |
        | quotes-inside-quotes | '"Sow early"'                  | "Sow early"                 |
        | escaped-line-break   | "Sorts seeds.\\nLabels trays." | Sorts seeds.\nLabels trays. |
        | escaped-code-point   | "Sorts caf\\u00e9 seeds."      | Sorts café seeds.           |
        | escaped-backslash    | "Reads C:\\\\Seeds."           | Reads C:\Seeds.             |
        | backslash-in-single  | 'Reads C:\\new.'               | Reads C:\\\\new.            |
        | wrapped-double       | "Sorts seed\n  packets."       | Sorts seed packets.         |
        | wrapped-single       | 'Sorts seed\n  packets.'       | Sorts seed packets.         |
        | wrapped-at-backslash | "Sorts seed pack\\\n  ets."    | Sorts seed packets.         |
        | digits               | "2048"                         | 2048                        |

    @id:loading.block
    Scenario Outline: A description in a block: <case>
      Given the file "sorter/SKILL.md":
        """
        ---
        name: sorter
        description: <header>
          Sorts seeds.
          Labels trays.
        license: MIT
        ---

        Sort by sowing month.
        """
      When the skills are loaded
      Then the skill "sorter" has the description "<value>"

      Examples:
        | case             | header      | value                       |
        | literal          | \|          | Sorts seeds.\nLabels trays. |
        | literal-strip    | \|-         | Sorts seeds.\nLabels trays. |
        | literal-keep     | \|+         | Sorts seeds.\nLabels trays. |
        | literal-indented | \|2         | Sorts seeds.\nLabels trays. |
        | folded           | >           | Sorts seeds. Labels trays.  |
        | folded-strip     | >-          | Sorts seeds. Labels trays.  |
        | folded-comment   | > # wrapped | Sorts seeds. Labels trays.  |

    @id:loading.block-paragraphs
    Scenario: A blank line in a folded block is a line break
      Given the file "sorter/SKILL.md":
        """
        ---
        name: sorter
        description: >
          Sorts seed
          packets.

          Labels trays.
        ---

        Sort by sowing month.
        """
      When the skills are loaded
      Then the skill "sorter" has the description "Sorts seed packets.\nLabels trays."

    @id:loading.block-holds-syntax
    Scenario: Keys, comments and lists inside a literal block are text
      Given the file "sorter/SKILL.md":
        """
        ---
        name: sorter
        description: |
          Sorts records such as:
          name: broad-bean
          # sown in March
            - tray 4
        ---

        Sort by sowing month.
        """
      When the skills are loaded
      Then the loaded skills are "sorter"
      And the skill "sorter" has the description "Sorts records such as:\nname: broad-bean\n# sown in March\n  - tray 4"

    @id:loading.tab-in-value
    Scenario: A tab inside a quoted description stays
      Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: 'Sorts seeds\tby month.'\n---\n\nSort.\n"
      When the skills are loaded
      Then the skill "sorter" has the description "Sorts seeds\tby month."

    @id:loading.layout
    Scenario Outline: The same two values in another layout: <case>
      Given the file "sorter/SKILL.md" holds exactly "---\n<yaml>\n---\n\nSort by sowing month.\n"
      When the skills are loaded
      Then the loaded skills are "sorter"
      And the skill "sorter" has the description "Sorts seed packets."

      Examples:
        | case               | yaml                                                                   |
        | description-first  | description: Sorts seed packets.\nname: sorter                         |
        | wrapped            | name: sorter\ndescription: Sorts seed\n  packets.                      |
        | value-on-next-line | name:\n  sorter\ndescription:\n  Sorts seed packets.                   |
        | aligned-values     | name:        sorter\ndescription: Sorts seed packets.                  |
        | trailing-spaces    | name: sorter  \ndescription: Sorts seed packets.\x20                   |
        | space-before-colon | name : sorter\ndescription : Sorts seed packets.                       |
        | blank-lines        | \nname: sorter\n\ndescription: Sorts seed packets.\n                   |
        | quoted-name        | name: 'sorter'\ndescription: Sorts seed packets.                       |
        | quoted-keys        | "name": sorter\n'description': Sorts seed packets.                     |
        | comment-lines      | # Seeds\nname: sorter\n# name: old\ndescription: Sorts seed packets.   |
        | trailing-comments  | name: sorter # short\ndescription: "Sorts seed packets." # for now     |
        | flow-metadata      | name: sorter\ndescription: Sorts seed packets.\nmetadata: {bed: north} |

      # The guide does not say whether the text between the fences may be trimmed first.
      @should
      Examples:
        | case     | yaml                                                  |
        | indented | \x20 name: sorter\n  description: Sorts seed packets. |

    @id:loading.quoted-digits-name
    Scenario: A name of digits, in quotes
      Given the file "2048/SKILL.md":
        """
        ---
        name: "2048"
        description: Plays with tiles.
        ---

        Slide left.
        """
      When the skills are loaded
      Then the loaded skills are "2048"

    @id:loading.hash-in-plain
    Scenario: An unquoted " #" starts a comment, though a loader may keep what the author meant
      Given the file "sorter/SKILL.md":
        """
        ---
        name: sorter
        description: Sorts tray #4 first.
        ---

        Sort by sowing month.
        """
      When the skills are loaded
      Then the skill "sorter" has one of the descriptions:
        | Sorts tray           |
        | Sorts tray #4 first. |

  @should @rare-yaml
  Rule: Valid YAML that a cautious parser may switch off loads too

    @id:loading.rare
    Scenario Outline: A rare construct: <case>
      Given the file "sorter/SKILL.md" holds exactly "---\n<yaml>\n---\n\nSort by sowing month.\n"
      When the skills are loaded
      Then the skill "sorter" has the description "Sorts seed packets."

      Examples:
        | case  | yaml                                                                              |
        | json  | {"name": "sorter", "description": "Sorts seed packets."}                          |
        | alias | name: sorter\nmetadata:\n  summary: &text Sorts seed packets.\ndescription: *text |
        | tag   | name: !!str sorter\ndescription: !!str Sorts seed packets.                        |

  @should @values-as-typed
  Rule: A name or description that YAML could take for another type stays as typed

    @id:loading.typed-name
    Scenario Outline: An unquoted name that looks like another type: <case>
      Given the file "<name>/SKILL.md":
        """
        ---
        name: <name>
        description: Sorts seed packets.
        ---

        Sort by sowing month.
        """
      When the skills are loaded
      Then the loaded skills are "<name>"

      Examples:
        | case          | name       |
        | integer       | 2048       |
        | leading-zeros | 007        |
        | exponent      | 1e3        |
        | date          | 2024-03-01 |
        | boolean       | true       |
        | old-boolean   | no         |

    @id:loading.typed-description
    Scenario Outline: An unquoted description that looks like another type: <case>
      Given the file "sorter/SKILL.md":
        """
        ---
        name: sorter
        description: <text>
        ---

        Sort by sowing month.
        """
      When the skills are loaded
      Then the skill "sorter" has the description "<text>"

      Examples:
        | case        | text |
        | decimal     | 1.10 |
        | old-boolean | yes  |
