Feature: Activating a skill gives the model its instructions
  The frame around a body is the agent's own, and it may keep the frontmatter or
  number the lines.

  @must @activation
  Rule: The model gets the skill that it asks for

    Background:
      Given the marked skills "seed-sorter, seed-sorter-pro, weed-puller, pond-keeper, hedge-trimmer, bulb-planter"
      And the marked skills "big-pond-keeper, hedge, hedge-trimmer-2"
      And the file "skills/seed-sorter/references/sizes.md" holds exactly "A bean is wide.\n"
      And the model will activate "seed-sorter, weed-puller, pond-keeper, hedge-trimmer"
      When the agent runs

    @id:agent.body
    Scenario: The body arrives
      Then the body of "seed-sorter" arrives whole

    @id:agent.second-skill
    Scenario: Further skills can be activated in the same conversation
      Then the body of "weed-puller, pond-keeper, hedge-trimmer" arrives whole

    @id:agent.only-that-body @progressive
    Scenario: A skill that is not activated keeps its body to itself
      Then the body of "seed-sorter" arrives whole
      And the body of "bulb-planter" is never sent

    @id:agent.alike-names @progressive
    Scenario: A name that is much like the activated one is another skill
      Then the body of "seed-sorter" arrives whole
      And the body of "seed-sorter-pro, big-pond-keeper, hedge, hedge-trimmer-2" is never sent

    @id:agent.location @should @location
    Scenario: The model learns where the skill's folder is
      Then the model is told where "seed-sorter" is

    @id:agent.body-stays @should @lasting
    Scenario: The body is still there three turns later
      Then the last request holds the body of "seed-sorter"

    @id:agent.catalogue-stays @should @lasting
    Scenario: The other skills are still on offer by then
      Then the last request still offers "bulb-planter"

  @should @lasting
  Rule: Compaction spares a skill's instructions

    @id:agent.compaction
    Scenario: The body is still there when the context has filled up
      Given the marked skills "seed-sorter, weed-puller, pond-keeper, hedge-trimmer"
      And the model will activate each skill
      And the context will fill up
      When the agent runs
      Then the body of "seed-sorter" outlives compaction

  @should @user-activation
  Rule: The user need not wait for the model

    @id:agent.by-user
    Scenario: The user activates a skill by its name
      Given the marked skills "seed-sorter, weed-puller"
      And the user will activate "weed-puller"
      When the agent runs
      Then the first request holds the body of "weed-puller"
      And the body of "seed-sorter" is never sent

  @should
  Rule: A needless call does no harm

    Background:
      Given the marked skills "seed-sorter, weed-puller"
      And the model will activate "no-such-skill, seed-sorter, seed-sorter"
      When the agent runs

    @id:agent.unknown-name @activation
    Scenario: After a name that does not exist, the model can go on
      Then the body of "seed-sorter" arrives whole
      And the body of "weed-puller" is never sent

    @id:agent.activated-twice @may @lasting
    Scenario: A skill that is activated twice is sent once
      Then the last request holds the body of "seed-sorter" at most once

  @must @whole-body
  Rule: A body may hold any Markdown

    Background:
      Given these marked skills:
        | name           | body                                                                      |
        | ruled-body     | Beans first.\n\n---\n\nThen peas.\n\n---\n\nThen leeks.                   |
        | template-body  | Write this:\n\n---\nname: inner\ndescription: An example.\n---\n\nSave it. |
        | fenced-body    | ```sh\nfor bed in north south; do\n  echo "sow" > "plan.txt"\ndone\n```   |
        | tagged-body    | <rule level="1">Keep size < 5 && depth > 2.</rule>\n<!-- Not in frost. --> |
        | table-body     | \| Seed \| Depth \|\n\|---\|---\|\n\| Bean \| 5 cm \|                     |
        | backslash-body | Match [a-z]+\.csv and \d{4} in D:\garden\beds.                            |
        | foreign-body   | Säen Sie früh. 種をまく。 Посейте бобы. ازرع الفول 🌱                      |
        | braces-body    | Fill in {{ bed }} and {plant}, which cost 100% more.                      |
      And these marked skills:
        | name           | body                                                                        |
        | headed-body    | # Sowing\n\nBeans.\n\n## Examples\n\nPeas.\n\n## References\n\nLeeks.       |
        | repeating-body | Water.\nWait.\nWater.\nWait.\nWater.                                        |
        | linking-body   | Read [the almanac](https://almanac.test/a?b=1) and ![a map](map.png) first. |
        | dollar-body    | Print $HOME and ${PATH}, then $$ and $& and %s.                             |
        | indented-body  | if dry:\n            indented6120()                                         |
      And the model will activate each skill
      When the agent runs

    @id:agent.indentation
    Scenario: A body keeps its indentation
      Then the body of "indented-body" keeps the spaces of "            indented6120"

    @id:agent.body-is-no-frontmatter @catalogue
    Scenario: Nothing in a body is taken for the description
      Then the description of each skill arrives

    @id:agent.markdown
    Scenario Outline: A body with <case> arrives whole
      Then the body of "<skill>" arrives whole

      Examples:
        | case               | skill          |
        | rules              | ruled-body     |
        | frontmatter        | template-body  |
        | a code block       | fenced-body    |
        | tags               | tagged-body    |
        | a table            | table-body     |
        | backslashes        | backslash-body |
        | other scripts      | foreign-body   |
        | braces             | braces-body    |
        | headings           | headed-body    |
        | repeated lines     | repeating-body |
        | links              | linking-body   |
        | dollar signs       | dollar-body    |

  @whole-body
  Rule: A body of the recommended size is not cut
    The specification recommends under 500 lines and 5,000 tokens. What an agent
    does past that is one of its facts, and no failure.

    Background:
      Given these marked skills:
        | name        | body                                        |
        | middle-body | {lines 100}                                 |
        | long-body   | {lines 400}                                 |
        | wide-body   | {100*Water each bed in the evening. }Rest.  |
      And the model will activate each skill
      When the agent runs

    @id:agent.body-of-100-lines @must
    Scenario: A body of 100 lines and 4 KB arrives whole
      Then the body of "middle-body" arrives whole

    @id:agent.body-of-400-lines @must
    Scenario: A body of 400 lines and 16 KB arrives whole
      Then the body of "long-body" arrives whole

    @id:agent.long-line @must
    Scenario: A paragraph of 3,000 characters on one line arrives whole
      Then the body of "wide-body" arrives whole
