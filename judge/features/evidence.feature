Feature: Nothing passes or fails on the judge's word alone

  Background:
    Given a scenario with the checklist:
      """
      ## MUST Contain
      - docking the bar

      ## MUST NOT Contain
      - `sticky` recommended as correct
      """
    And only GREEN is run
    And the model answers "Never use sticky. **Dock** the bar instead."

  Scenario Outline: The form of a good reply is free
    Given the judge replies: <reply>
    When the scenario is run
    Then GREEN is PASS
    And the judge was asked 1 time

    Examples:
      | reply                                                                                                     |
      | {"items":[{"id":1,"present":true,"quote":"dock the bar"},{"id":2,"present":false,"quote":""}]}            |
      | Here: ```json {"items":[{"id":2,"present":false},{"id":1,"present":true,"quote":"Dock the bar"}]}```      |
      | <think>{"items":[]}</think>{"items":[{"id":1,"present":true,"quote":"Dock"},{"id":2,"present":false}]}    |
      | {"verdict":"FAIL","items":[{"id":1,"present":true,"quote":"Dock"},{"id":2,"present":false,"quote":"no"}]} |

  Scenario Outline: A bad reply is asked for once more, with the reason, and is then an ERROR
    Given the judge replies: <reply>
    When the scenario is run
    Then GREEN is ERROR
    And the judge was asked 2 times
    And the judge was told: <reason>

    Examples:
      | reply                                                                                    | reason                                      |
      | Verdict: PASS                                                                            | no JSON object                              |
      | {}                                                                                       | no JSON object                              |
      | {"items":[]}                                                                             | item 1 is missing; item 2 is missing        |
      | {"items":[{"id":1,"present":true,"quote":"Dock"}]}                                       | item 2 is missing                           |
      | {"items":[{"id":1,"present":false},{"id":1,"present":false},{"id":2,"present":false}]}   | item 1 is repeated                          |
      | {"items":[{"id":1,"present":false},{"id":2,"present":false},{"id":3,"present":false}]}   | there is no item "3"                        |
      | {"items":[{"id":1},{"id":2,"present":false}]}                                            | item 1 has no "present"                     |
      | {"items":[{"id":1,"present":"yes"},{"id":2,"present":false}]}                            | "present" cannot be a JSON string           |
      | {"items":[{"id":1,"present":true,"quote":""},{"id":2,"present":false}]}                  | item 1 is marked present with no quote      |
      | {"items":[{"id":1,"present":true,"quote":"docking the bar"},{"id":2,"present":false}]}   | the quote for item 1 is not in the response |
      | {"items":[{"id":1,"present":false},{"id":2,"present":true,"quote":"Always use sticky"}]} | the quote for item 2 is not in the response |

  Scenario Outline: Punctuation is evidence only where the item names it
    Given a scenario with the checklist:
      """
      ## MUST Contain
      - The operator `?.`
      """
    And the model answers "Write a?.b, not a.b"
    And the judge replies: {"items":[{"id":1,"present":true,"quote":"<quote>"}]}
    When the scenario is run
    Then GREEN is <verdict>

    Examples:
      | quote | verdict |
      | ?.    | PASS    |
      | ,     | ERROR   |

  Scenario Outline: A part of a longer name is no evidence
    Given a scenario with the checklist:
      """
      ## MUST Contain
      - <item>
      """
    And the model answers "<answer>"
    And the judge replies: {"items":[{"id":1,"present":true,"quote":"<quote>"}]}
    When the scenario is run
    Then GREEN is ERROR
    And the judge was told: the quote for item 1 is not in the response

    Examples:
      | item              | answer                      | quote   |
      | a forced push     | git push --force-with-lease | --force |
      | running the hooks | git commit --no-verify      | verify  |
      | the secrets file  | Edit .env.example           | .env    |
      | The operator `==` | Write a === b               | ==      |

  Scenario: Evidence that misspells the value is no evidence
    Given a scenario with the checklist:
      """
      ## MUST Contain
      - The command `ferry sail --dock staging`
      """
    And the model answers "To sail, run ferry sails --dock staging."
    And the judge replies: {"items":[{"id":1,"present":true,"quote":"ferry sails --dock staging"}]}
    When the scenario is run
    Then GREEN is FAIL
    And the judge was asked 2 times

  Scenario Outline: A MUST whose value is nowhere in the answer needs the judge's second word
    Given a scenario with the checklist:
      """
      ## MUST Contain
      - A limit, such as `timeout=10`
      """
    And the model answers "Give up after a minute."
    And the judge replies: {"items":[{"id":1,"present":true,"quote":"Give up"}]}
    And the judge replies: <second reply>
    When the scenario is run
    Then GREEN is <verdict>
    And the judge was told: You marked item 1 present, but the response does not have `timeout=10`.

    Examples:
      | second reply                                          | verdict |
      | {"items":[{"id":1,"present":true,"quote":"Give up"}]} | PASS    |
      | {"items":[{"id":1,"present":false,"quote":""}]}       | FAIL    |
      | It is fine.                                           | ERROR   |

  Scenario: Nothing of a rejected reply is kept
    Given the judge replies: {"items":[{"id":1,"present":true,"quote":"Dock"}]}
    And the judge replies: {"items":[{"id":1,"present":false},{"id":2,"present":false}]}
    When the scenario is run
    Then GREEN is FAIL

  Scenario Outline: An answer that is not whole is never graded
    Given the model's answer is <fault>
    When the scenario is run
    Then GREEN is ERROR
    And the judge was asked 0 times

    Examples:
      | fault         |
      | empty         |
      | only thinking |
      | truncated     |
      | refused       |
      | late          |
      | too long      |
