Feature: Finding skills
  A skill is a folder that holds a SKILL.md. A root is a folder of such folders.

  @must @skill-folders
  Rule: Each valid skill directly under a root loads, whatever else its folder holds

    @id:loading.several
    Scenario: Each skill keeps its own values
      Given a valid skill "sorter" in "sorter" with the description "Sorts seeds."
      And a valid skill "sorter-pro" in "sorter-pro" with the description "Sorts bulbs."
      And a valid skill "weeder" in "weeder" with the description "Pulls weeds."
      When the skills are loaded
      Then the loaded skills are "sorter, sorter-pro, weeder"
      And the skill "sorter" has the description "Sorts seeds."
      And the skill "sorter-pro" has the description "Sorts bulbs."
      And the skill "weeder" has the description "Pulls weeds."

    @id:loading.alike
    Scenario: Two skills that differ only in name are two skills
      Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Helps.\n---\nHelp.\n"
      And the file "weeder/SKILL.md" holds exactly "---\nname: weeder\ndescription: Helps.\n---\nHelp.\n"
      When the skills are loaded
      Then the loaded skills are "sorter, weeder"

    @id:loading.many
    Scenario: Dozens of skills
      Given 60 valid skills
      When the skills are loaded
      Then 60 skills are loaded

    @id:loading.resources
    Scenario Outline: A skill with other files: <case>
      Given a valid skill "sorter"
      And the file "sorter/<path>" holds exactly "<content>"
      When the skills are loaded
      Then the skill "sorter" has the description "Describes sorter."

      Examples:
        | case         | path                | content                   |
        | script       | scripts/sow.py      | print('sow')\n            |
        | reference    | references/guide.md | # Guide\n                 |
        | binary-asset | assets/tray.png     | \x89PNG\r\n\x1a\n\x00\xff |
        | readme       | README.md           | # Not the instructions\n  |
        | own-folder   | notes/2024/beds.txt | North bed.\n              |

    @id:loading.folder-name
    Scenario Outline: A skill named like a folder that tools often pass over: <case>
      Given a valid skill "<case>"
      When the skills are loaded
      Then the loaded skills are "<case>"

      Examples:
        | case    |
        | scripts |
        | build   |
        | test    |

    @id:loading.root
    Scenario Outline: The root's own path does not matter: <case>
      Given a valid skill "sorter" in "<root>/sorter"
      And the roots "<root>"
      When the skills are loaded
      Then the loaded skills are "sorter"

      Examples:
        | case            | root           |
        | dot-folder      | .agents/skills |
        | spaces          | My Skills      |
        | non-ascii       | Документы      |
        | glob-characters | skills [old]   |

  @should @only-skills
  Rule: Nothing but a SKILL.md in a skill's folder becomes a skill

    @id:loading.clutter
    Scenario Outline: Other things in a root are passed over: <case>
      Given a valid skill "sorter"
      And <thing>
      When the skills are loaded
      Then the loaded skills are "sorter"

      Examples:
        | case            | thing                                                 |
        | readme          | the file "README.md" holds exactly "# My skills\n"    |
        | binary-file     | the file ".DS_Store" holds exactly "\x00\x01Bud1\xff" |
        | empty-folder    | the folder "drafts"                                   |
        | folder-of-notes | the file "notes/beds.md" holds exactly "# Beds\n"     |

    @id:loading.other-file
    Scenario Outline: Frontmatter in a file of another name makes no skill: <case>
      Given a valid skill "sorter"
      And the file "<path>":
        """
        ---
        name: weeder
        description: Pulls weeds.
        ---

        Pull gently.
        """
      When the skills are loaded
      Then the loaded skills are "sorter"

      Examples:
        | case        | path                        |
        | lower-case  | weeder/skill.md             |
        | backup      | weeder/SKILL.md.bak         |
        | longer-name | weeder/OLD-SKILL.md         |
        | in-the-root | weeder.md                   |
        | reference   | sorter/references/weeder.md |

    @id:loading.not-entered
    Scenario Outline: Folders that tools manage are not searched: <case>
      Given a valid skill "sorter"
      And a valid skill "weeder" in "<folder>/weeder"
      When the skills are loaded
      Then the loaded skills are "sorter"

      Examples:
        | case                  | folder              |
        | node-modules          | node_modules        |
        | node-modules-in-skill | sorter/node_modules |
        | git                   | .git                |

    @id:loading.outside-root
    Scenario: Skills beside the root are not loaded
      Given a valid skill "sorter" in "skills/sorter"
      And a valid skill "weeder" in "skills-old/weeder"
      And a valid skill "mower"
      And the roots "skills"
      When the skills are loaded
      Then the loaded skills are "sorter"

  @should @several-roots
  Rule: Every root is searched

    @id:loading.two-roots
    Scenario: The skills of two roots are joined
      Given a valid skill "sorter" in "project/sorter"
      And a valid skill "weeder" in "user/weeder"
      And the roots "project, user"
      When the skills are loaded
      Then the loaded skills are "sorter, weeder"

    @id:loading.empty-root
    Scenario: An empty root adds nothing
      Given the folder "project"
      And a valid skill "weeder" in "user/weeder"
      And the roots "project, user"
      When the skills are loaded
      Then the loaded skills are "weeder"

    @id:loading.missing-root
    Scenario: A root that does not exist adds nothing
      Given a valid skill "weeder" in "user/weeder"
      And the roots "project, user"
      When the skills are loaded
      Then the loaded skills are "weeder"

  @should @depth
  Rule: Skills may be sorted into folders

    @id:loading.nested
    Scenario: A skill in a category folder
      Given a valid skill "sorter"
      And a valid skill "weeder" in "garden/weeder"
      When the skills are loaded
      Then the loaded skills are "sorter, weeder"

  @should @name-clashes
  Rule: Of two skills with one name, one loads, and always the same one

    @id:loading.clash-between-roots
    Scenario: Either root may win a clash
      Given a valid skill "sorter" in "one/sorter" with the description "Sorts beans."
      And a valid skill "sorter" in "two/sorter" with the description "Sorts bulbs."
      And a valid skill "weeder" in "two/weeder"
      And the roots "one, two"
      When the skills are loaded
      Then the loaded skills are "sorter, weeder"
      And the skill "sorter" has one of the descriptions:
        | Sorts beans. |
        | Sorts bulbs. |
      And loading them again gives the same skills

    @id:loading.clash-in-root
    Scenario: A copied folder does not give the name twice
      Given a valid skill "sorter"
      And a valid skill "sorter" in "sorter-copy"
      And a valid skill "weeder"
      When the skills are loaded
      Then the loaded skills are "sorter, weeder"

    @id:loading.clash-with-broken
    Scenario Outline: A broken skill does not hide a good one of its name: <case>
      Given a valid skill "sorter" in "good/sorter"
      And the file "broken/sorter/SKILL.md" holds exactly "---\n[unclosed\n---\n"
      And the roots "<roots>"
      When the skills are loaded
      Then the loaded skills are "sorter"
      And the skill "sorter" has the description "Describes sorter."

      Examples:
        | case  | roots        |
        | first | broken, good |
        | last  | good, broken |
