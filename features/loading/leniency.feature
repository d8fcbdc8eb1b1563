@should
Feature: Skills written for other clients
  Many published skills go beyond the format, or bend it. The guide for client
  authors asks that they load where they can.

  @unknown-keys
  Rule: Keys outside the format do not stop a skill

    @id:loading.extra
    Scenario Outline: A key of another client: <case>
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
        | case         | field                                            |
        | boolean      | user-invocable: true                             |
        | number       | version: 1.2                                     |
        | no-value     | author:                                          |
        | list         | tags:\n- seeds\n- trays                          |
        | flow-list    | tags: [seeds, trays]                             |
        | nested       | inputs:\n  - name: tray\n    description: Which. |
        | similar-name | display-name: Seed Sorter\nshort-description: S. |

  @non-string-values
  Rule: An optional field of another type does not stop a skill

    @id:loading.non-string
    Scenario Outline: An optional field that is not what the format says: <case>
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
        | case               | field                                       |
        | metadata-scalars   | metadata:\n  trays: 4\n  hardy: true        |
        | metadata-date      | metadata:\n  updated: 2024-03-01            |
        | metadata-nested    | metadata:\n  beds:\n    north:\n    - beans |
        | metadata-json      | metadata: {"shed": {"needs": ["lp"]}}       |
        | metadata-no-value  | metadata:                                   |
        | tools-list         | allowed-tools:\n  - Read\n  - Grep          |
        | tools-flow-list    | allowed-tools: [Read, Grep]                 |
        | compatibility-list | compatibility:\n  - linux                   |

  @cosmetic-faults
  Rule: A name or a length that breaks the format is worth a warning, and no more

    @id:loading.name-unlike-folder
    Scenario: The frontmatter's name counts, not the folder's
      Given a valid skill "sorter" in "seed-tools"
      When the skills are loaded
      Then the loaded skills are "sorter"

    @id:loading.irregular-name
    Scenario Outline: A name that the format does not allow: <case>
      Given a valid skill "<name>"
      When the skills are loaded
      Then the loaded skills are "<name>"

      Examples:
        | case          | name                                                              |
        | 65-characters | sorts-seed-packets-by-sowing-month-then-by-height-then-by-colours |
        | capitals      | Seed-Sorter                                                       |
        | underscore    | seed_sorter                                                       |
        | double-hyphen | seed--sorter                                                      |

    # The loader may cut the value to its limit.
    @id:loading.too-long
    Scenario Outline: A value one character over its limit: <case>
      Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\n<fields>\n---\n\nSort.\n"
      When the skills are loaded
      Then the loaded skills are "sorter"

      Examples:
        | case          | fields                                            |
        | description   | description: {1025*s}                             |
        | compatibility | description: Sorts seeds.\ncompatibility: {501*s} |

  @near-yaml
  Rule: The commonest slips in YAML are read as their authors meant

    @id:loading.slip
    Scenario Outline: A description that needed quotes: <case>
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
        | case             | text                                 |
        | colon            | Sorts seeds: beans first.            |
        | colon-and-quotes | Use when: the user says "sow" twice. |
        | text-after-quote | "Sow early" is the rule here.        |

    @id:loading.two-brackets
    Scenario: A hint of two bracketed words
      Given the file "sorter/SKILL.md":
        """
        ---
        name: sorter
        description: Sorts seed packets.
        argument-hint: [tray] [month]
        ---

        Sort by sowing month.
        """
      When the skills are loaded
      Then the skill "sorter" has the description "Sorts seed packets."
