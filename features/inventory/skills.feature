Feature: The inventory holds every skill
  This profile follows one library's API, ListSkills of toolnexus.

  @must @roots-are-walked
  Rule: Each root is searched for **/SKILL.md

    @id:inventory.clean-folder
    Scenario: A clean folder gives its skill and skips nothing
      Given the file "sorter/SKILL.md":
        """
        ---
        name: sorter
        description: Sorts seeds.
        ---

        Sort by sowing month.
        """
      When the skills are listed
      Then the loaded skills are "sorter"
      And the skill "sorter" has the description "Sorts seeds."
      And the skill "sorter" is listed at "sorter/SKILL.md"
      And the skill "sorter" has the origin "fs"
      And nothing is skipped

    @id:inventory.body-in.clean-folder
    Scenario: A listed skill has its body
      Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seeds.\n---\n\nSort by sowing month.\n"
      When the skills are listed
      Then the skill "sorter" is listed with the content "Sort by sowing month."

    @id:inventory.depth
    Scenario Outline: A skill is found at any depth: <case>
      Given a valid skill "sorter" in "<folder>"
      When the skills are listed
      Then the loaded skills are "sorter"
      And nothing is skipped

      Examples:
        | case    | folder                      |
        | root    | .                           |
        | grouped | garden/sorter               |
        | deep    | garden/spring/indoor/sorter |

    @id:inventory.skill-in-skill
    Scenario: A skill inside a skill is found
      Given a valid skill "garden"
      And a valid skill "sorter" in "garden/sorter"
      When the skills are listed
      Then the loaded skills are "garden, sorter"

    @id:inventory.every-root
    Scenario: Every root is searched, and nothing beside them
      Given a valid skill "sorter" in "project/sorter"
      And a valid skill "sower" in "home/sower"
      And a valid skill "weeder" in "elsewhere/weeder"
      And the roots "project, home"
      When the skills are listed
      Then the loaded skills are "sorter, sower"

    @id:inventory.many
    Scenario: The inventory is not a sample
      Given a valid skill "a"
      And a valid skill "b"
      And a valid skill "c"
      And a valid skill "d"
      And a valid skill "e"
      And a valid skill "f"
      And a valid skill "g"
      And a valid skill "h"
      And a valid skill "i"
      And a valid skill "j"
      And a valid skill "k"
      And a valid skill "l"
      When the skills are listed
      Then the loaded skills are "a, b, c, d, e, f, g, h, i, j, k, l"

    @id:inventory.other-files
    Scenario: Other files are not candidates
      Given a valid skill "sorter"
      And the file "sorter/README.md" holds exactly "# Sorter\n"
      And the file "sower/NOT-SKILL.md" holds exactly "---\nname: sower\ndescription: Sows.\n---\n"
      And the file "weeder/SKILL.md.bak" holds exactly "---\nname: weeder\ndescription: Weeds.\n---\n"
      And the folder "empty"
      When the skills are listed
      Then the loaded skills are "sorter"
      And nothing is skipped

    @id:inventory.empty-root
    Scenario: An empty root gives an empty inventory
      When the skills are listed
      Then the loaded skills are ""
      And nothing is skipped

  @must @missing-root
  Rule: A missing root contributes nothing

    @id:inventory.missing-root
    Scenario Outline: The other roots are still searched: <case>
      Given a valid skill "sorter" in "here/sorter"
      And the roots "<roots>"
      When the skills are listed
      Then the loaded skills are "sorter"
      And nothing is skipped

      Examples:
        | case  | roots      |
        | first | gone, here |
        | last  | here, gone |

  @must @name-is-enough
  Rule: Only the four reasons keep a file out

    @id:inventory.loads
    Scenario Outline: A file with a name is a skill: <case>
      Given the file "sorter/SKILL.md" holds exactly "---\n<frontmatter>\n---\n\nBody.\n"
      When the skills are listed
      Then the loaded skills are "<name>"
      And nothing is skipped

      Examples:
        | case           | name        | frontmatter                                      |
        | other-folder   | sower       | name: sower\ndescription: Sows.                  |
        | free-form-name | Seed Sorter | name: Seed Sorter\ndescription: Sorts.           |
        | unknown-key    | sorter      | name: sorter\ndescription: Sorts.\ntrays: [1, 2] |
        | quoted-name    | sorter      | description: Sorts.\nname: "sorter"              |

    # ListSkills loads such a file, and the open format's guide says to skip it.
    @id:inventory.loads.no-description
    Scenario: A file with no description may be a skill or not, and hides no other
      Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\n---\n\nBody.\n"
      And a valid skill "weeder"
      When the skills are listed
      Then the skill "weeder" is loaded
      And the skill "sorter" may be left out, with or without a skip

  @must @data-skills
  Rule: Skills given as data join the same inventory

    @id:inventory.data-skill
    Scenario: A data skill is logical
      Given a valid skill "sorter"
      And the data skills:
        | name  | description | content     | resources               |
        | sower | Sows seeds. | Sow thinly. | skill://sower/depths.md |
      When the skills are listed
      Then the loaded skills are "sorter, sower"
      And the skill "sower" has the description "Sows seeds."
      And the skill "sower" has the origin "logical"
      And the skill "sorter" has the origin "fs"
      And nothing is skipped

    @id:inventory.body-in.data-skill
    Scenario: A data skill has its content
      Given a valid skill "sorter"
      And the data skills:
        | name  | description | content     | resources               |
        | sower | Sows seeds. | Sow thinly. | skill://sower/depths.md |
      When the skills are listed
      Then the skill "sower" is listed with the content "Sow thinly."

    @id:inventory.data-only
    Scenario: Data skills need no root
      Given the roots ""
      And the data skills:
        | name  | description | content     |
        | sower | Sows seeds. | Sow thinly. |
      When the skills are listed
      Then the loaded skills are "sower"

  @must @unfiltered
  Rule: The filter and the sample limit have no effect

    Background:
      Given a valid skill "sorter"
      And a valid skill "weeder"
      And the file "broken/SKILL.md" holds exactly "No frontmatter.\n"
      And the data skills:
        | name  | description | content     |
        | sower | Sows seeds. | Sow thinly. |

    @id:inventory.filter-ignored
    Scenario Outline: A filter hides nothing: <case>
      Given the filter:
        | name   | allowed   |
        | <name> | <allowed> |
      When the skills are listed
      Then the loaded skills are "sorter, sower, weeder"
      And only "broken/SKILL.md" is skipped, as "missing-name"

      Examples:
        | case           | name   | allowed |
        | allowlist      | sorter | true    |
        | drop-list      | sorter | false   |
        | drop-list-data | sower  | false   |

    @id:inventory.sample-limit-ignored
    Scenario Outline: A sample limit hides nothing: <case>
      Given the sample limit <limit>
      When the skills are listed
      Then the loaded skills are "sorter, sower, weeder"
      And only "broken/SKILL.md" is skipped, as "missing-name"

      Examples:
        | case | limit |
        | one  | 1     |
        | none | -1    |
