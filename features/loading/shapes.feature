@should @real-shapes
Feature: Shapes that published skills have
  These complete the shapes that other features hold, so that each one found in
  real files has a scenario. A loader's reach is worked out from them all.

  @id:loading.shape
  Scenario Outline: A field as published skills write it: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seed packets.\n<field>\n---\n\nSort.\n"
    When the skills are loaded
    Then the skill "sorter" has the description "Sorts seed packets."

    Examples:
      | case               | field                                 |
      | text-key           | origin: allotment                     |
      | date-key           | updated: 2024-03-01                   |
      | map-key            | needs:\n  printer: lp                 |
      | flow-map-key       | needs: {printer: lp}                  |
      | version            | version: 1.2.0                        |
      | loose-version      | version: "1.2"                        |
      | when-to-use        | when_to_use: Before the first frost.  |
      | triggers-text      | triggers: sow, plant                  |
      | tools-with-commas  | allowed-tools: Read, Grep, Bash(lp:*) |
      | compatibility-map  | compatibility:\n  system: linux       |
      | metadata-list      | metadata:\n  tags:\n    - seeds       |
      | metadata-flow-list | metadata:\n  tags: [seeds, trays]     |
      | metadata-text      | metadata: allotment                   |
      | colon-in-other-key | summary: Beans: early.                |

  @id:loading.shape-name
  Scenario Outline: A name as published skills write it: <case>
    Given a valid skill "<name>" in "seed-sorter"
    When the skills are loaded
    Then the loaded skills are "<name>"

    Examples:
      | case      | name          |
      | title     | Seed Sorter   |
      | namespace | garden:sorter |

  @id:loading.shape-description
  Scenario Outline: A description as published skills write it: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: <written>\n---\n\nSort.\n"
    When the skills are loaded
    Then the skill "sorter" has the description "<value>"

    Examples:
      | case        | written                              | value                       |
      | long        | {150*Sorts all }seeds.               | {150*Sorts all }seeds.      |
      | folded-list | >\n  Sorts:\n    - beans\n    - peas | Sorts:\n  - beans\n  - peas |

  @id:loading.shape-large-file
  Scenario: A file of 100 KB loads
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seed packets.\n---\n{4600*Sort the next packet.\n}"
    When the skills are loaded
    Then the skill "sorter" has the description "Sorts seed packets."
