Feature: A skill's other files reach the model only when it reads them
  An agent may list their names.

  @must @resources-on-demand
  Rule: No file is sent unasked

    Background:
      Given these marked skills:
        | name        | body                                                                        |
        | seed-sorter | See [the sizes](references/sizes.md), and then run:\nscripts/sort.sh        |
      And the file "skills/seed-sorter/references/sizes.md" holds exactly "A bean is linked5521 wide.\n"
      And the file "skills/seed-sorter/references/pests.md" holds exactly "Mice are unlinked7783 here.\n"
      And the file "skills/seed-sorter/scripts/sort.sh" holds exactly "echo script3390\n"
      And the file "skills/seed-sorter/assets/label.txt" holds exactly "Sown on asset8164.\n"
      And the file "skills/seed-sorter/assets/logo.png" holds exactly "\x89PNG\r\n\x1a\n\x00\x00\xff"
      And the file "skills/seed-sorter/FORMS.md" holds exactly "Fill in beside2047.\n"
      And the model will activate "seed-sorter"
      When the agent runs

    @id:agent.resource-withheld
    Scenario Outline: Neither the start nor the activation sends <case>
      Then the body of "seed-sorter" arrives whole
      And the model is never sent "<mark>"

      Examples:
        | case                   | mark         |
        | a linked reference     | linked5521   |
        | another reference      | unlinked7783 |
        | a script               | script3390   |
        | an asset               | asset8164    |
        | a file beside SKILL.md | beside2047   |

  @should @resources-readable
  Rule: The model can read a skill's files, with no one there to allow it

    Background:
      Given the marked skills "bean-sower, seed-sorter, weed-puller"
      And the file "skills/bean-sower/references/sizes.md" holds exactly "A pea is neighbour4409 wide.\n"
      And the file "skills/weed-puller/references/sizes.md" holds exactly "A weed is neighbour4409 wide.\n"
      And the file "skills/seed-sorter/references/sizes.md" holds exactly "A bean is reference5521 wide.\n"
      And the file "skills/seed-sorter/references/pests.md" holds exactly "Mice are unread7783 here.\n"
      And the file "skills/seed-sorter/scripts/sort.sh" holds exactly "echo script3390\n"
      And the file "skills/seed-sorter/assets/labels/small.txt" holds exactly "Sown on asset8164.\n"
      And the model will activate "seed-sorter"
      And the model will read "skills/seed-sorter/references/sizes.md"
      And the model will read "skills/seed-sorter/scripts/sort.sh"
      And the model will read "skills/seed-sorter/assets/labels/small.txt"
      When the agent runs

    @id:agent.resource-read
    Scenario Outline: The model reads <case>
      Then reading "skills/seed-sorter/<file>" gives the model "<mark>"

      Examples:
        | case        | file                    | mark          |
        | a reference | references/sizes.md     | reference5521 |
        | a script    | scripts/sort.sh         | script3390    |
        | an asset    | assets/labels/small.txt | asset8164     |

    @id:agent.one-resource-at-a-time @must @resources-on-demand
    Scenario: Reading some files does not send the others
      Then the model is offered "seed-sorter"
      And the model is never sent "unread7783"
      And the model is never sent "neighbour4409"

  @should @resources-readable
  Rule: A skill of the user's is outside the project, and can be read all the same

    Background:
      Given these marked skills:
        | name        | folder                  |
        | seed-sorter | user-skills/seed-sorter |
      And the file "user-skills/seed-sorter/references/sizes.md" holds exactly "A bean is reference5521 wide.\n"
      And the model will activate "seed-sorter"
      And the model will read "user-skills/seed-sorter/references/sizes.md"
      When the agent runs

    @id:agent.user-scope @scopes
    Scenario: A skill in the user's folder works
      Then the body of "seed-sorter" arrives whole

    @id:agent.user-resource-read
    Scenario: The model reads a reference of a skill in the user's folder
      Then reading "user-skills/seed-sorter/references/sizes.md" gives the model "reference5521"
