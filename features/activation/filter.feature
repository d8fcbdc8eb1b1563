@must @filter
Feature: A filter chooses the skills that an agent gets
  An empty filter keeps all. With any true it is an allowlist, and with only false
  it is a drop list. The prompt and the tool agree on the result.

  Background:
    Given a valid skill "sorter"
    And a valid skill "weeder"
    And the data skills:
      | name  | description | content     |
      | sower | Sows seeds  | Sow thinly. |

  @id:activation.empty-filter
  Scenario: An empty filter keeps all
    Given the filter:
      | name | allowed |
    When the catalogue is built
    Then the loaded skills are "sorter, sower, weeder"

  @id:activation.filter
  Scenario Outline: A filter of two entries: <case>
    Given the filter:
      | name    | allowed    |
      | <one>   | <one is>   |
      | <other> | <other is> |
    When the catalogue is built
    Then the loaded skills are "<kept>"

    Examples:
      | case              | one     | one is | other  | other is | kept          |
      | allowlist         | sorter  | true   | sower  | true     | sorter, sower |
      | drop-list         | sorter  | false  | sower  | false    | weeder        |
      | mixed             | sorter  | true   | weeder | false    | sorter        |
      | unknown-allowed   | unknown | true   | sorter | true     | sorter        |
      | unknown-dropped   | unknown | false  | sorter | false    | sower, weeder |
      | allows-only-other | unknown | true   | sorter | false    |               |

  @id:activation.filtered-is-hidden
  Scenario Outline: A skill that is filtered out is neither offered nor served: <case>
    Given the filter:
      | name   | allowed   |
      | <name> | <allowed> |
    When the catalogue is built
    And the skill tool is asked for "weeder"
    Then the prompt does not hold "weeder"
    And the answer is an error
    And the answer does not hold "The body of"

    Examples:
      | case      | name   | allowed |
      | allowlist | sorter | true    |
      | drop-list | weeder | false   |

  @id:activation.filtered-is-not-suggested
  Scenario: Nor is it suggested for an unknown name
    Given the filter:
      | name   | allowed |
      | weeder | false   |
    When the skill tool is asked for "pruner"
    Then the answer is an error
    And the answer does not hold "weeder"

  @id:activation.allowed-is-served
  Scenario: A skill that is kept is served
    Given the filter:
      | name   | allowed |
      | sorter | true    |
    When the skill tool is asked for "sorter"
    Then the answer is no error
    And the answer holds "The body of sorter."
