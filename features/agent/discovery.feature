Feature: An agent finds the skills of the project and of the user

  @should @scopes
  Rule: Both scopes are searched

    An agent that reads its folders side by side may let the project's skill win
    by chance. So there are many clashes, and more than one launch.

    Background:
      Given these marked skills:
        | name        | folder                     |
        | seed-sorter | project-skills/seed-sorter |
        | weed-puller | user-skills/weed-puller    |
      And 12 marked skills in both scopes
      And the model will activate "seed-sorter, weed-puller, project-skills/bed-*"
      When the agent runs 3 times

    @id:agent.project-scope
    Scenario: A skill of the project works beside the user's
      Then the body of "seed-sorter" arrives whole

    @id:agent.both-scopes
    Scenario: A skill of the user's works beside the project's
      Then the body of "weed-puller" arrives whole

    @id:agent.project-wins @precedence
    Scenario: Of two skills with one name, the model gets the project's
      Then the body of "project-skills/bed-*" arrives whole
      And the body of "user-skills/bed-*" is never sent

    @id:agent.shadowed-unlisted @precedence
    Scenario: The user's skill of that name is not described
      Then the description of "project-skills/bed-*" arrives as "{about}"
      And the model is not told the description of "user-skills/bed-*"

  @may @trust
  Rule: A project's skills can wait until the user trusts it

    @id:agent.untrusted
    Scenario: A skill of a project that is not trusted is not offered
      Given these marked skills:
        | name        | folder                     |
        | seed-sorter | project-skills/seed-sorter |
        | weed-puller | user-skills/weed-puller    |
      And the project is not trusted
      When the agent runs
      Then the model is offered "weed-puller"
      And the model is not offered "seed-sorter"

  @should @shared-folder
  Rule: The folder that agents share is searched

    Background:
      Given these marked skills:
        | name        | folder                             |
        | seed-sorter | project/.agents/skills/seed-sorter |
        | weed-puller | home/.agents/skills/weed-puller    |
      When the agent runs

    @id:agent.shared-folder
    Scenario Outline: A skill in .agents/skills of <case> is offered
      Then the model is offered "<skill>"

      Examples:
        | case        | skill       |
        | the project | seed-sorter |
        | the user    | weed-puller |

  @should @only-skills
  Rule: Only a folder with a file named SKILL.md is a skill

    Background:
      Given the marked skills "seed-sorter"
      And the file "skills/README.md" holds exactly "---\nname: read-me\ndescription: Holds readme4410.\n---\n\nOur skills.\n"
      And the file "skills/notes/NOTES.md" holds exactly "---\nname: notes\ndescription: Holds notes9035.\n---\n\nOur notes.\n"
      And the file "skills/node_modules/left-pad/SKILL.md" holds exactly "---\nname: left-pad\ndescription: Holds module6652.\n---\n\nPad.\n"
      And the file "skills/.git/old-skill/SKILL.md" holds exactly "---\nname: old-skill\ndescription: Holds git1208.\n---\n\nOld.\n"
      When the agent runs

    @id:agent.clutter @must @faults-stay-local
    Scenario: Other files among the skills hide nothing
      Then the model is offered "seed-sorter"

    @id:agent.not-a-skill
    Scenario Outline: The model is not told of <case>
      Then the description of "seed-sorter" arrives as "{about}"
      And the model is never sent "<mark>"

      Examples:
        | case                    | mark       |
        | a README                | readme4410 |
        | another Markdown file   | notes9035  |
        | a skill in node_modules | module6652 |
        | a skill in .git         | git1208    |
