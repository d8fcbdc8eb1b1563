Feature: Every valid frontmatter makes a skill
  In a table, {name} is the skill's name and {about} the mark of its description.

  @must @description-is-yaml
  Rule: The model gets the description that YAML makes of the file

    Background:
      Given the marked skills "seed-sorter"
      And these marked skills:
        | name           | frontmatter                                                                   |
        | double-quoted  | name: {name}\ndescription: "Use when: {about} is \u005c"ripe\u005c" # or not" |
        | single-quoted  | name: {name}\ndescription: 'Use when: {about} isn''t ripe'                    |
        | folded-block   | name: {name}\ndescription: >-\n  Sorts {about}\n  by size.                    |
        | literal-block  | name: {name}\ndescription: \|\n  Sorts {about} by size.\n  Then by colour.    |
        | wrapped-plain  | name: {name}\ndescription: Sorts {about}\n  by weight.                        |
        | next-line      | name: {name}\ndescription:\n  Sorts {about} by age.                           |
        | with-dashes    | name: {name}\ndescription: Sorts {about} --- beans first.                     |
        | with-markup    | name: {name}\ndescription: Sorts {about} if size < 5 & depth > 2.             |
        | other-scripts  | name: {name}\ndescription: Sät {about} früh, 種をまく 🌱                       |
      When the agent runs

    @id:agent.yaml
    Scenario Outline: A description <case>
      Then the description of "<skill>" arrives as "<text>"

      Examples:
        | case               | skill         | text                                   |
        | in double quotes   | double-quoted | Use when: {about} is "ripe" # or not   |
        | in single quotes   | single-quoted | Use when: {about} isn't ripe           |
        | in a folded block  | folded-block  | Sorts {about} by size.                 |
        | in a literal block | literal-block | Sorts {about} by size. Then by colour. |
        | over two lines     | wrapped-plain | Sorts {about} by weight.               |
        | on the next line   | next-line     | Sorts {about} by age.                  |
        | with three dashes  | with-dashes   | Sorts {about} --- beans first.         |
        | with markup        | with-markup   | Sorts {about} if size < 5 & depth > 2. |
        | in other scripts   | other-scripts | Sät {about} früh, 種をまく 🌱           |

  @valid-fields
  Rule: Any valid name, and any optional field, is accepted

    Background:
      Given these marked skills:
        | name               | more frontmatter                                        | frontmatter                                                  |
        | zq7                |                                                         |                                                              |
        | 3d-bed-2           |                                                         |                                                              |
        | {8*longname}       |                                                         |                                                              |
        | with-license       | license: Apache-2.0                                     |                                                              |
        | with-compatibility | compatibility: Needs a spade and a dry day              |                                                              |
        | with-metadata      | metadata:\n  name: another\n  version: "1.0"            |                                                              |
        | name-comes-last    |                                                         | description: Sorts {about}.\nname: {name}                    |
        | with-comments      |                                                         | # Ours.\nname: {name} # Fixed.\n\ndescription: Sorts {about}. |
        | saved-on-windows   |                                                         |                                                              |
      And these marked skills:
        | name                | more frontmatter                  | frontmatter                                                                        |
        | {7*longname}-twin   |                                   |                                                                                    |
        | nested-description  | metadata:\n  description: Another |                                                                                    |
        | long-frontmatter    |                                   | metadata:\n  notes: {500*Sow peas. }Rest.\nname: {name}\ndescription: Sorts {about}. |
        | quoted-name         |                                   | name: "{name}"\ndescription: Sorts {about}.                                        |
      And the file "skills/saved-on-windows/SKILL.md" is saved with CRLF line ends
      And the model will activate each skill
      When the agent runs

    @id:agent.valid @must
    Scenario Outline: A skill with <case> is offered, and can be activated
      Then the model is told the name of "<skill>"
      And the body of "<skill>" arrives whole
      And no description of "<skill>" is missing or misplaced

      Examples:
        | case                 | skill                                                            |
        | a short name         | zq7                                                              |
        | digits in its name   | 3d-bed-2                                                         |
        | the longest name     | longnamelongnamelongnamelongnamelongnamelongnamelongnamelongname |
        | a license            | with-license                                                     |
        | compatibility        | with-compatibility                                               |
        | metadata             | with-metadata                                                    |
        | its name last        | name-comes-last                                                  |
        | comments             | with-comments                                                    |
        | a long name's twin   | longnamelongnamelongnamelongnamelongnamelongnamelongname-twin    |
        | a nested description | nested-description                                               |
        | a long frontmatter   | long-frontmatter                                                 |
        | a quoted name        | quoted-name                                                      |
        | CRLF line ends       | saved-on-windows                                                 |

  @valid-fields
  Rule: The limits of the specification are within an agent's own

    Background:
      Given the marked skills "seed-sorter"
      And these marked skills:
        | name         | more frontmatter                | frontmatter                                                       |
        | with-tools   | allowed-tools: Bash(git:*) Read |                                                                   |
        | most-to-say  |                                 | name: {name}\ndescription: {about} {100*Sow peas. }Then rest.     |
        | wide-letters |                                 | name: {name}\ndescription: {about} {500*種}                        |
      When the agent runs

    # An agent may ask the user before it activates a skill that grants tools.
    @id:agent.allowed-tools @must
    Scenario: A skill with allowed-tools is offered
      Then the model is offered "with-tools"

    @id:agent.longest-description @must
    Scenario: A skill with a description of 1,024 characters is offered
      Then the model is offered "most-to-say"

    @id:agent.longest-description-whole @must
    Scenario: A description of 1,024 characters is not cut
      Then the description of "most-to-say" arrives as "{about} {100*Sow peas. }Then rest."

    @id:agent.description-in-characters @must
    Scenario: A description of over 1,024 bytes, but fewer characters, is not cut
      Then the description of "wide-letters" arrives as "{about} {500*種}"
