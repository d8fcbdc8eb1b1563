Feature: The fields of the open format
  A skill that keeps within the format's limits loads with its name and its
  description, whichever optional fields stand beside them.

  @must @required-fields
  Rule: A name and a description make a skill

    @id:loading.minimal
    Scenario: A name, a description and a body
      Given the file "sorter/SKILL.md":
        """
        ---
        name: sorter
        description: Sorts seed packets. Use when the user mentions sowing.
        ---

        Sort by sowing month.
        """
      When the skills are loaded
      Then the loaded skills are "sorter"
      And the skill "sorter" has the description "Sorts seed packets. Use when the user mentions sowing."

    @id:loading.name
    Scenario Outline: A valid name: <case>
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
        | case          | name                                                             |
        | one-letter    | s                                                                |
        | hyphens       | sort-seed-packets                                                |
        | digits        | tray2-v10                                                        |
        | leading-digit | 3d-beds                                                          |
        | 64-characters | sorts-seed-packets-by-sowing-month-then-by-height-then-by-colour |

    @id:loading.description
    Scenario Outline: A valid description: <case>
      Given the file "sorter/SKILL.md":
        """
        ---
        name: sorter
        description: <description>
        ---

        Sort by sowing month.
        """
      When the skills are loaded
      Then the skill "sorter" has the description "<description>"

      Examples:
        | case                       | description                                   |
        | one-character              | S                                             |
        | 1024-characters            | {1023*s}.                                     |
        | 1024-two-byte-characters   | {1024*é}                                      |
        | 1024-three-byte-characters | {1024*種}                                     |
        | markup                     | Sorts <b>beans</b> & peas where depth > 2 cm. |
        | entities                   | Writes &amp; and %20 on labels.               |
        | placeholders               | Fills in $HOME, ${PATH}, {{tray}} and %s.     |
        | inner-spaces               | Sorts seeds.  Labels   trays.                 |

  @optional-fields
  Rule: The optional fields change neither the name nor the description

    @must @id:loading.optional
    Scenario Outline: An optional field: <case>
      Given the file "sorter/SKILL.md":
        """
        ---
        name: sorter
        description: Sorts seed packets.
        <field>
        ---

        Sort by sowing month.
        """
      When the skills are loaded
      Then the skill "sorter" has the description "Sorts seed packets."

      Examples:
        | case                         | field                                           |
        | license                      | license: Apache-2.0                             |
        | license-file                 | license: See LICENSE.txt for the terms          |
        | compatibility                | compatibility: Needs Python 3.11+ and a printer |
        | compatibility-500-characters | compatibility: {500*é}                          |
        | allowed-tools                | allowed-tools: Bash(lp:*) Read                  |
        | metadata                     | metadata:\n  author: allotment\n  season: "2.0" |
        | metadata-empty               | metadata: {}                                    |

    @must @id:loading.every-field
    Scenario: Every field at once, with the required ones last
      Given the file "sorter/SKILL.md":
        """
        ---
        license: MIT
        compatibility: Needs a label printer
        metadata:
          author: allotment
        allowed-tools: Read Grep
        description: Sorts seed packets.
        name: sorter
        ---

        Sort by sowing month.
        """
      When the skills are loaded
      Then the loaded skills are "sorter"
      And the skill "sorter" has the description "Sorts seed packets."

    @must @id:loading.metadata-shadows-nothing
    Scenario Outline: A name and a description under metadata are not the skill's: <case>
      Given the file "sorter/SKILL.md":
        """
        ---
        <before>
        metadata:
          name: Seed Sorter
          description: The title for a gallery.
        <after>
        ---

        Sort by sowing month.
        """
      When the skills are loaded
      Then the loaded skills are "sorter"
      And the skill "sorter" has the description "Sorts seed packets."

      Examples:
        | case  | before                                         | after                                          |
        | first | license: MIT                                   | name: sorter\ndescription: Sorts seed packets. |
        | last  | name: sorter\ndescription: Sorts seed packets. | license: MIT                                   |

  @should @location
  Rule: A skill's record says where its file is

    @id:loading.location
    Scenario: Each skill has the absolute path of its own SKILL.md
      Given a valid skill "sorter"
      And a valid skill "weeder"
      When the skills are loaded
      Then the skill "sorter" was read from "sorter/SKILL.md"
      And the skill "weeder" was read from "weeder/SKILL.md"
