Feature: Every candidate that is not a skill is reported with its reason

  @must @skip-missing-name
  Rule: missing-name: the frontmatter parsed, or there is none, but it gives no name

    @id:inventory.missing-name
    Scenario Outline: A file without a name: <case>
      Given the file "sorter/SKILL.md" holds exactly "<text>"
      When the skills are listed
      Then the loaded skills are ""
      And only "sorter/SKILL.md" is skipped, as "missing-name"

      Examples:
        | case           | text                                                  |
        | no-key         | ---\ndescription: Sorts seeds.\n---\n\nBody.\n        |
        | empty          | ---\nname: ""\ndescription: Sorts seeds.\n---\n       |
        | nested         | ---\nmetadata:\n  name: sorter\n---\n\nBody.\n        |
        | in-body        | ---\ndescription: Sorts seeds.\n---\n\nname: sorter\n |
        | no-frontmatter | # Sorter\n\nSort by month.\n                          |
        | no-fences      | name: sorter\ndescription: Sorts seeds.\n             |
        | empty-file     |                                                       |

    @id:inventory.data-missing-name
    Scenario: A data skill without a name
      Given the data skills:
        | name  | description | content     |
        |       | Nameless.   | Unused.     |
        | sower | Sows seeds. | Sow thinly. |
      When the skills are listed
      Then the loaded skills are "sower"
      And the reasons for skipping are "missing-name"

  @must @skip-malformed
  Rule: malformed-frontmatter: the fences are there, but the YAML does not parse

    @id:inventory.malformed
    Scenario Outline: Invalid YAML: <case>
      Given the file "sorter/SKILL.md" holds exactly "---\n<frontmatter>\n---\n\nBody.\n"
      When the skills are listed
      Then the loaded skills are ""
      And only "sorter/SKILL.md" is skipped, as "malformed-frontmatter"

      Examples:
        | case          | frontmatter                               |
        | open-quote    | name: "sorter                             |
        | open-bracket  | name: sorter\ntrays: [1, 2                |
        | bad-indent    | name: sorter\nmetadata:\n    a: b\n  c: d |
        | also-nameless | description: "Sorts seeds.                |

    @id:inventory.unquoted-colon
    Scenario: A slip that a lenient parser may mend is loaded or reported, never dropped
      Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts: beans first.\n---\n"
      When the skills are listed
      Then either the skill "sorter" is loaded, or only "sorter/SKILL.md" is skipped, as "malformed-frontmatter"

  @must @skip-unreadable
  Rule: unreadable: the file cannot be read

    @id:inventory.broken-link
    Scenario: A SKILL.md that is a broken link
      Given the link "gone/SKILL.md" to "nowhere.md"
      And a valid skill "sorter"
      When the skills are listed
      Then the loaded skills are "sorter"
      And only "gone/SKILL.md" is skipped, as "unreadable"

  @must @skip-duplicate
  Rule: duplicate-name: the first candidate keeps the name

    @id:inventory.duplicate-in-root
    Scenario: Of three in one root, one is kept
      Given a valid skill "sorter" in "a/sorter"
      And a valid skill "sorter" in "b/sorter"
      And a valid skill "sorter" in "c/other"
      When the skills are listed
      Then the loaded skills are "sorter"
      And one of "a/sorter/SKILL.md, b/sorter/SKILL.md, c/other/SKILL.md" is the skill "sorter", and the rest are skipped as duplicates

    @id:inventory.first-root-wins
    Scenario Outline: The root given first wins: <case>
      Given a valid skill "sorter" in "a/sorter" with the description "From a."
      And a valid skill "sorter" in "b/sorter" with the description "From b."
      And the roots "<first>, <second>"
      When the skills are listed
      Then the loaded skills are "sorter"
      And the skill "sorter" has the description "From <first>."
      And only "<second>/sorter/SKILL.md" is skipped, as "duplicate-name"

      Examples:
        | case     | first | second |
        | in-order | a     | b      |
        | reversed | b     | a      |

    @id:inventory.folder-beats-data
    Scenario: A skill on disk wins over a data skill
      Given a valid skill "sorter" in "sorter" with the description "On disk."
      And the data skills:
        | name   | description | content |
        | sorter | As data.    | Unused. |
      When the skills are listed
      Then the loaded skills are "sorter"
      And the skill "sorter" has the origin "fs"
      And the skill "sorter" has the description "On disk."
      And the reasons for skipping are "duplicate-name"

    @id:inventory.first-data-wins
    Scenario: The first of two data skills wins
      Given the data skills:
        | name  | description | content |
        | sower | First.      | Used.   |
        | sower | Second.     | Unused. |
      When the skills are listed
      Then the loaded skills are "sower"
      And the skill "sower" has the description "First."
      And the reasons for skipping are "duplicate-name"

    @id:inventory.skipped-claims-nothing
    Scenario: A malformed file does not take the name
      Given the file "a/sorter/SKILL.md" holds exactly "---\nname: sorter\ntrays: [1, 2\n---\n"
      And a valid skill "sorter" in "b/sorter"
      And the roots "a, b"
      When the skills are listed
      Then the skill "sorter" is listed at "b/sorter/SKILL.md"
      And only "a/sorter/SKILL.md" is skipped, as "malformed-frontmatter"

  @must @every-skip-reported
  Rule: One listing reports them all

    @id:inventory.all-reasons
    Scenario: Broken files hide neither each other nor their neighbours
      Given the file "first/a-broken/SKILL.md" holds exactly "---\nname: \"broken\n---\n"
      And the file "first/b-nameless/SKILL.md" holds exactly "---\ndescription: Sorts.\n---\n"
      And the file "first/c-nameless/SKILL.md" holds exactly "Only a body.\n"
      And a valid skill "sorter" in "first/sorter"
      And a valid skill "sorter" in "second/sorter"
      And a valid skill "weeder" in "second/weeder"
      And the roots "first, second"
      When the skills are listed
      Then the loaded skills are "sorter, weeder"
      And the skips are:
        | location                  | reason                |
        | first/a-broken/SKILL.md   | malformed-frontmatter |
        | first/b-nameless/SKILL.md | missing-name          |
        | first/c-nameless/SKILL.md | missing-name          |
        | second/sorter/SKILL.md    | duplicate-name        |
