Feature: safe_mode
  A package may turn its own safety switch off. Leaving the switch out is the
  canonical way to say that it is on.

  'A package document with "…"' is these three lines, followed by the text:

    name: sorter
    description: Sorts seeds.
    instructions: Sort the seeds by size.

  @must @safe-mode-default
  Rule: safe_mode is true unless the package says otherwise

    @id:package.safe-mode-absent
    Scenario: A package from before the switch is valid, and safe
      When this package document is loaded:
        """
        name: sorter
        description: Sorts seeds.
        instructions: Sort the seeds by size.
        """
      Then the package has safe_mode true

    @id:package.safe-mode-true-is-absent
    Scenario: Writing the default out does not change the ID
      When a package document with "" is loaded
      And a package document with "safe_mode: true" is loaded
      Then the package has safe_mode true
      And the packages have one ID

    @id:package.safe-mode-is-top-level
    Scenario: Only the top-level key is the switch
      When a package document with "metadata:\n  safe_mode: 'false'" is loaded
      Then the package has safe_mode true

  @must @safe-mode-false
  Rule: safe_mode false is kept, and is part of the package's identity

    @id:package.safe-mode-false
    Scenario: It survives validation
      When a package document with "safe_mode: false" is loaded
      Then the package has safe_mode false

    @id:package.safe-mode-false-changes-id
    Scenario: It gives another ID
      When a package document with "" is loaded
      And a package document with "safe_mode: false" is loaded
      Then the packages have different IDs

    @id:package.safe-mode-with-resources
    Scenario: Resources neither hide the switch nor turn it
      When a package document with "safe_mode: false\nresources: {scripts/run.py: pass}" is loaded
      And a package document with "resources: {scripts/run.py: pass}" is loaded
      Then the package has safe_mode true
      And the packages have different IDs

  @safe-mode-is-boolean
  Rule: safe_mode is a boolean, and nothing that looks like one

    @id:package.safe-mode-not-boolean @must
    Scenario Outline: Any other type is rejected
      When a package document with "safe_mode: <value>" is loaded
      Then the package is rejected

      Examples:
        | case         | value       |
        | word         | sometimes   |
        | quoted-true  | 'true'      |
        | quoted-false | 'false'     |
        | quoted-no    | 'no'        |
        | empty-text   | ''          |
        | zero         | 0           |
        | one          | 1           |
        | list         | [false]     |
        | mapping      | {run: true} |

    @id:package.safe-mode-null @should
    Scenario: So is a key with no value, and the message names the key
      When a package document with "safe_mode:" is loaded
      Then the package is rejected, mentioning "safe_mode"
