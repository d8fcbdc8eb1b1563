@body-intact
Feature: The body is kept as written
  The body is all that follows the closing fence, and the format puts no limit on
  what it holds. It is compared trimmed, with CRLF as LF. A loader may give the
  whole file in its place, and may put tags around either. Where a loader shows no
  bodies, a scenario that checks one is unobserved.

  @must @id:loading.body
  Scenario Outline: A body is not changed: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seeds.\n---\n\n<body>\n"
    When the skills are loaded
    Then the skill "sorter" has the body "<body>"

    Examples:
      | case              | body                                                     |
      | heading-first     | # Sorter\n\nSort by month.                               |
      | rules             | Beans.\n\n---\n\nPeas.\n\n---\n\nBulbs.                  |
      | rule-last         | Beans.\n\n---                                            |
      | table             | seed \| month\n--- \| ---\nbean \| March                 |
      | tab-indent        | Run this:\n\n\tsort packets.txt                          |
      | tab-columns       | seed\tmonth\nbean\tMarch                                 |
      | space-indent      | - beans\n    - broad\n        - early                    |
      | blank-lines       | Beans.\n\n\n\nPeas.                                      |
      | trailing-spaces   | Beans.  \nPeas.                                          |
      | html              | <!-- draft -->\n<details>Beans &amp; peas</details>      |
      | placeholders      | Sort $ARGUMENTS in ${HOME} as {{tray}}, at 100%s.        |
      | backslashes       | Match \d+\.\s in C:\Seeds.                               |
      | relative-links    | See [the guide](references/guide.md) and scripts/sow.py. |

    # Unicode counts U+2028 as a line end, so a loader may well write it as one.
    @should
    Examples:
      | case              | body              |
      | unicode-separator | Beans.\u2028Peas. |

  @must @id:loading.body-shows-a-skill
  Scenario: A SKILL.md quoted in the body is only text
    Given the file "writer/SKILL.md":
      """
      ---
      name: writer
      description: Writes skills.
      ---

      Begin like this:

      ```yaml
      ---
      name: example
      description: Says what the skill does.
      ---
      ```
      """
    When the skills are loaded
    Then the loaded skills are "writer"
    And the skill "writer" has the description "Writes skills."

  @must @id:loading.body-of-490-lines
  Scenario: A body just within the recommended 500 lines is whole
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seeds.\n---\n{489*Sort the next packet.\n}Stop.\n"
    When the skills are loaded
    Then the skill "sorter" has the body "{489*Sort the next packet.\n}Stop."

  # The format sets no size, but a loader may have a bound of its own.
  @should @id:loading.long-body
  Scenario Outline: A body beyond the recommended size is whole: <case>
    Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seeds.\n---\n<body>\nStop.\n"
    When the skills are loaded
    Then the skill "sorter" has the body "<body>\nStop."

    Examples:
      | case          | body                           |
      | 3000-lines    | {3000*Sort the next packet.\n} |
      | line-of-70-kb | {14000*seed,}                  |
