Feature: Our loader keeps drafts from the model
  The steps about drafts are ours, and the others are the kit's.

  @id:drafts.left-out @must
  Scenario: A draft is not loaded
    Given a valid skill "sorter"
    And a draft of the skill "weeder"
    When the skills are loaded
    Then the skill "sorter" is loaded
    And no loaded skill is a draft

  @id:drafts.body @should
  Scenario: A draft does not change the body of its neighbour
    Given a valid skill "sorter"
    And a draft of the skill "weeder"
    When the skills are loaded
    Then the skill "sorter" has the body "The body of sorter."
