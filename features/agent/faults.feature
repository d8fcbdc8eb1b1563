Feature: A faulty skill is loaded if it can be, and never harms another

  @must @faults-stay-local
  Rule: A broken neighbour hides nothing

    @id:agent.neighbour
    Scenario Outline: The skills before and after one with <case> work
      Given the marked skills "bean-sower, weed-puller"
      And the file "skills/middle/SKILL.md" holds exactly "<content>"
      And the model will activate each skill
      When the agent runs
      Then the body of "bean-sower, weed-puller" arrives whole
      And no description of "bean-sower, weed-puller" is missing or misplaced

      Examples:
        | case             | content                                              |
        | broken YAML      | ---\nname: [middle\ndescription: {"a\n---\n\nText.\n |
        | no frontmatter   | # Middle\n\nText.\n                                  |
        | no closing fence | ---\nname: middle\ndescription: Open.\n              |
        | a list for YAML  | ---\n- name\n- description\n---\n\nText.\n           |
        | nothing in it    |                                                      |
        | binary bytes     | \x00\xff\xfe\x80\x00\x01                             |

  @should @lenient
  Rule: A slip does not stop a skill

    Background:
      Given these marked skills:
        | name          | folder              | more frontmatter          | frontmatter                                          |
        | seed-sorter   |                     |                           |                                                      |
        | bare-colon    |                     |                           | name: {name}\ndescription: Use when: {about} is ripe |
        | weed-puller   | skills/other-folder |                           |                                                      |
        | {9*overlong}  |                     |                           |                                                      |
        | wordy-skill   |                     |                           | name: {name}\ndescription: {about}{110* Sow peas.}   |
        | foreign-key   |                     | sowing-month: March       |                                                      |
        | typed-values  |                     | metadata:\n  version: 1.5 |                                                      |
        | marked-order  |                     |                           |                                                      |
      And the file "skills/marked-order/SKILL.md" is saved with a UTF-8 BOM
      When the agent runs

    @id:agent.lenient
    Scenario Outline: A skill with <case> is offered
      Then the model is offered "<skill>"

      Examples:
        | case                      | skill                                                                    |
        | an unquoted colon         | bare-colon                                                               |
        | a name unlike its folder  | weed-puller                                                              |
        | an overlong name          | overlongoverlongoverlongoverlongoverlongoverlongoverlongoverlongoverlong |
        | an overlong description   | wordy-skill                                                              |
        | an unknown key            | foreign-key                                                              |
        | a number in its metadata  | typed-values                                                             |
        | a byte order mark         | marked-order                                                             |

  @should @unusable-skipped
  Rule: A skill that a model could not choose is left out

    Background:
      Given these marked skills:
        | name           | frontmatter                     |
        | seed-sorter    |                                 |
        | says-nothing   | name: {name}                    |
        | says-but-empty | name: {name}\ndescription: ""   |
        | beyond-repair  | [{"a\n\t- : ]]\n%%              |
      And these marked skills:
        | name       | more frontmatter                |
        | users-only | disable-model-invocation: true  |
        | for-anyone | disable-model-invocation: false |
      When the agent runs

    @id:agent.hidden @filtering
    Scenario: A skill that opts out of activation by the model is not offered
      Then the model is offered "for-anyone"
      And the model is not offered "users-only"

    @id:agent.skipped
    Scenario Outline: A skill with <case> is not offered
      Then the model is offered "seed-sorter"
      And the model is not offered "<skill>"

      Examples:
        | case                  | skill          |
        | no description        | says-nothing   |
        | an empty description  | says-but-empty |
        | unreadable YAML       | beyond-repair  |
