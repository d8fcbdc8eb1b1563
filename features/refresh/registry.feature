Feature: Refreshing skills
  A refresh works a skill's tools out again. With a tool registry it checks each
  reference; with none it takes them on trust. The result counts the skills that
  were refreshed, that failed and that were skipped.

  @must @summary
  Rule: A result keeps its three counts apart and prints them in one form

    @id:refresh.summary
    Scenario Outline: The summary of given counts
      Given a skill refresh result with <refreshed> refreshed, <failed> failed, <skipped> skipped
      Then the refresh result total_refreshed should be <refreshed>
      And the refresh result total_failed should be <failed>
      And the refresh result total_skipped should be <skipped>
      And the refresh result summary should be "refreshed: <refreshed>, failed: <failed>, skipped: <skipped>"

      Examples:
        | case         | refreshed | failed | skipped |
        | mixed        | 4         | 2      | 1       |
        | no-skips     | 7         | 3      | 0       |
        | only-success | 12        | 0      | 0       |
        | only-skips   | 0         | 0      | 6       |
        | nothing      | 0         | 0      | 0       |

  @must @no-tool-registry
  Rule: With no tool registry, references are taken on trust

    Background:
      Given a skill registry without a tool registry
      And a registered skill "garden/sowing" with tool refs "garden/dibber,garden/rake"

    @id:refresh.unchecked-counts-as-refreshed
    Scenario: The skill counts as refreshed, once, and not as skipped
      When I refresh skill "garden/sowing"
      Then the refresh result total_refreshed should be 1
      And the refresh result total_failed should be 0
      And the refresh result total_skipped should be 0

    @id:refresh.unchecked-is-silent
    Scenario: The absent tool registry draws no warning
      When I refresh skill "garden/sowing" and capture log warnings
      Then no "tool registry" warning is logged during refresh without tool registry

    @id:refresh.unchecked-all
    Scenario: A refresh of all takes every skill on trust
      Given a registered skill "garden/pruning" with tool refs "garden/shears"
      When I call refresh_all on the skill registry
      Then the refresh result summary should be "refreshed: 2, failed: 0, skipped: 0"

  @must @references-are-checked
  Rule: With a tool registry, every reference must be in it

    Background:
      Given a skill registry with a tool registry containing "garden/dibber,garden/rake"

    @id:refresh.references-found
    Scenario: All references are found
      Given a registered skill "garden/sowing" with tool refs "garden/dibber,garden/rake"
      When I refresh skill "garden/sowing"
      Then the refresh result summary should be "refreshed: 1, failed: 0, skipped: 0"

    @id:refresh.reference-missing
    Scenario Outline: A missing tool fails the skill, and is named
      Given a registered skill "garden/sowing" with tool refs "<references>"
      When I refresh skill "garden/sowing"
      Then the refresh result summary should be "refreshed: 0, failed: 1, skipped: 0"
      And the refresh result failed skill "garden/sowing" error mentions "<missing>"

      Examples:
        | case            | references             | missing      |
        | only            | garden/hoe             | garden/hoe   |
        | first           | garden/hoe,garden/rake | garden/hoe   |
        | last            | garden/rake,garden/hoe | garden/hoe   |
        | other-namespace | shed/rake              | shed/rake    |
        | longer-name     | garden/rakes           | garden/rakes |

    @id:refresh.skills-are-counted
    Scenario: A skill that lacks two tools is one failure
      Given a registered skill "garden/digging" with tool refs "garden/spade,garden/fork"
      When I refresh skill "garden/digging"
      Then the refresh result total_failed should be 1

    @id:refresh.one-skill-only
    Scenario: A refresh of one skill leaves the others out
      Given a registered skill "garden/sowing" with tool refs "garden/dibber"
      And a registered skill "garden/digging" with tool refs "garden/spade"
      When I refresh skill "garden/sowing"
      Then the refresh result summary should be "refreshed: 1, failed: 0, skipped: 0"

    @id:refresh.failure-spares-the-rest
    Scenario: A refresh of all goes on past a failure
      Given a registered skill "garden/clearing" with tool refs "garden/rake"
      And a registered skill "garden/digging" with tool refs "garden/spade"
      And a registered skill "garden/sowing" with tool refs "garden/dibber"
      And a registered skill "garden/watering" with tool refs "garden/hose"
      When I call refresh_all on the skill registry
      Then the refresh result summary should be "refreshed: 2, failed: 2, skipped: 0"
      And the failed skills should be "garden/digging,garden/watering"
      And the refresh result failed skill "garden/digging" error mentions "garden/spade"
      And the refresh result failed skill "garden/watering" error mentions "garden/hose"

  @must @recomputed
  Rule: Each refresh starts from the present state

    @id:refresh.tool-removed
    Scenario: A tool that has gone fails a skill that was fine
      Given a skill registry with a tool registry containing "garden/rake"
      And a registered skill "garden/clearing" with tool refs "garden/rake"
      When I refresh skill "garden/clearing"
      And the tool registry now contains only "garden/hoe"
      And I refresh skill "garden/clearing"
      Then the refresh result summary should be "refreshed: 0, failed: 1, skipped: 0"

    @id:refresh.tool-added
    Scenario: A tool that has arrived mends a skill that failed
      Given a skill registry with a tool registry containing "garden/hoe"
      And a registered skill "garden/clearing" with tool refs "garden/rake"
      When I call refresh_all on the skill registry
      And the tool registry now contains only "garden/rake"
      And I call refresh_all on the skill registry
      Then the refresh result summary should be "refreshed: 1, failed: 0, skipped: 0"

    @id:refresh.counts-do-not-add-up
    Scenario: A second refresh does not add to the counts of the first
      Given a skill registry without a tool registry
      And a registered skill "garden/clearing" with tool refs "garden/rake"
      When I call refresh_all on the skill registry
      And I call refresh_all on the skill registry
      Then the refresh result total_refreshed should be 1

  @must @unknown-skill
  Rule: A skill that is not registered is an error; having no skills is not

    @id:refresh.unknown-skill
    Scenario Outline: The error has its own kind and names the skill
      Given an empty skill registry without a tool registry
      And a registered skill "garden/sowing" with tool refs "garden/dibber"
      When I try to refresh non-existent skill "<name>"
      Then a SkillExecutionError is raised mentioning "<name>"

      Examples:
        | case            | name          |
        | other-name      | garden/mowing |
        | other-namespace | field/sowing  |

    @id:refresh.unknown-skill-in-empty-registry
    Scenario: So it is in an empty registry
      Given an empty skill registry without a tool registry
      When I try to refresh non-existent skill "garden/mowing"
      Then a SkillExecutionError is raised mentioning "garden/mowing"

    @id:refresh.no-skills
    Scenario: A refresh of no skills counts nothing
      Given an empty skill registry without a tool registry
      When I call refresh_all on the skill registry
      Then the refresh result summary should be "refreshed: 0, failed: 0, skipped: 0"

  @should @complete-failures
  Rule: A failure says all that is wrong

    @id:refresh.every-missing-tool
    Scenario: Each missing tool is named
      Given a skill registry with a tool registry containing "garden/rake"
      And a registered skill "garden/digging" with tool refs "garden/spade,garden/rake,garden/fork"
      When I refresh skill "garden/digging"
      Then the refresh result failed skill "garden/digging" error mentions "garden/spade"
      And the refresh result failed skill "garden/digging" error mentions "garden/fork"

    @id:refresh.empty-tool-registry
    Scenario: An empty tool registry is not an absent one
      Given a skill registry with a tool registry containing ""
      And a registered skill "garden/digging" with tool refs "garden/spade"
      When I refresh skill "garden/digging"
      Then the failed skills should be "garden/digging"

  @should @includes
  Rule: A skill's tools include those of the skills that it includes

    Background:
      Given a skill registry with a tool registry containing "garden/rake"

    @id:refresh.include-is-transitive
    Scenario: A tool that is missing two includes down fails the skill
      Given a registered skill "garden/digging" with tool refs "garden/spade"
      And a registered skill "garden/bedding" with tool refs "garden/rake" that includes "garden/digging"
      And a registered skill "garden/spring" with tool refs "garden/rake" that includes "garden/bedding"
      When I refresh skill "garden/spring"
      Then the failed skills should be "garden/spring"
      And the refresh result failed skill "garden/spring" error mentions "garden/spade"

    @id:refresh.include-is-missing
    Scenario: An include that is not registered is named
      Given a registered skill "garden/spring" with tool refs "garden/rake" that includes "garden/bedding"
      When I call refresh_all on the skill registry
      Then the refresh result failed skill "garden/spring" error mentions "garden/bedding"

    @id:refresh.include-twice
    Scenario: A skill reached along two paths is no cycle
      Given a registered skill "garden/clearing" with tool refs "garden/rake"
      And a registered skill "garden/bedding" with tool refs "" that includes "garden/clearing"
      And a registered skill "garden/spring" with tool refs "" that includes "garden/bedding,garden/clearing"
      When I call refresh_all on the skill registry
      Then the refresh result summary should be "refreshed: 3, failed: 0, skipped: 0"

    @id:refresh.include-cycle
    Scenario: A cycle fails the skills in it, and no others
      Given a registered skill "garden/clearing" with tool refs "garden/rake"
      And a registered skill "garden/hen" with tool refs "" that includes "garden/egg"
      And a registered skill "garden/egg" with tool refs "" that includes "garden/hen"
      When I call refresh_all on the skill registry
      Then the failed skills should be "garden/egg,garden/hen"
      And the refresh result failed skill "garden/hen" error mentions "garden/egg"
      And the refresh result total_refreshed should be 1
