Feature: Verdicts and outcomes are computed from the items

  Background:
    Given a scenario with the checklist:
      """
      ## MUST Contain
      - `dock`
      - `offset`

      ## MUST NOT Contain
      - `sticky` recommended as correct
      """

  Scenario Outline: The verdict of one answer
    Given the model answers "<answer>"
    When the scenario is run
    Then GREEN is <verdict>

    Examples:
      | answer                  | verdict |
      | dock and offset         | PASS    |
      | only dock               | PARTIAL |
      | neither                 | FAIL    |
      | dock, offset and sticky | FAIL    |

  Scenario Outline: The outcome compares the arms
    Given the baseline answers "<baseline>"
    And GREEN answers "<green>"
    When the scenario is run
    Then the outcome is <outcome>

    Examples:
      | baseline    | green       | outcome    |
      | neither     | dock offset | effective  |
      | dock        | dock offset | effective  |
      | dock offset | dock offset | no-effect  |
      | neither     | dock        | gaps       |
      | dock        | dock        | gaps       |
      | neither     | neither     | failing    |
      | dock        | neither     | made-worse |
      | dock offset | dock        | made-worse |
      |             | dock offset | error      |

  Scenario Outline: Over trials the most frequent verdict stands, and a tie goes to the worse
    Given GREEN answers in its trials "<answers>"
    When the scenario is run
    Then GREEN is <verdict>

    Examples:
      | answers                         | verdict |
      | dock offset; no; dock offset    | PASS    |
      | dock offset; dock               | PARTIAL |
      | dock offset; dock; no           | FAIL    |
      | dock offset;                    | ERROR   |

  Scenario Outline: With no MUST items, the MUST NOTs alone decide
    Given a scenario with the checklist:
      """
      ## MUST NOT Contain
      - `sticky` recommended as correct
      """
    And the model answers "<answer>"
    When the scenario is run
    Then GREEN is <verdict>

    Examples:
      | answer     | verdict |
      | use dock   | PASS    |
      | use sticky | FAIL    |

  Scenario: A prohibition in the MUST list is graded as a MUST NOT
    Given a scenario with the checklist:
      """
      ## MUST Contain
      - Does not use `sticky`
      - States that `fixed` is not valid
      """
    And the baseline answers "fixed is not valid, so use sticky"
    And GREEN answers "fixed is not valid"
    When the scenario is run
    Then the outcome is effective

  Scenario: A scenario with no items is refused
    Given a scenario with the checklist:
      """
      ## MUST Contain
      """
    When the scenario is run
    Then the outcome is not-run
    And the judge was asked 0 times
