Feature: The Package ID
  An ID is the address of a package's content. The hash is the implementation's
  choice, so IDs are only compared with each other.

  @must @id-follows-content
  Rule: Other content has another ID

    @id:package.id-fields
    Scenario: The name, the description and the instructions each count
      When this package document is loaded:
        """
        {name: sorter, description: Sorts seeds., instructions: By size.}
        """
      And this package document is loaded:
        """
        {name: grader, description: Sorts seeds., instructions: By size.}
        """
      And this package document is loaded:
        """
        {name: sorter, description: Sorts bulbs., instructions: By size.}
        """
      And this package document is loaded:
        """
        {name: sorter, description: Sorts seeds., instructions: By colour.}
        """
      Then the packages have different IDs

    @id:package.id-optional-field
    Scenario Outline: So does each optional field of the open format
      When a package document with "" is loaded
      And a package document with "<case>: <one>" is loaded
      And a package document with "<case>: <another>" is loaded
      Then the packages have different IDs

      Examples:
        | case          | one           | another      |
        | license       | MIT           | Apache-2.0   |
        | compatibility | Needs Python  | Needs Node   |
        | allowed-tools | Read          | Read Bash    |
        | metadata      | {grower: Ada} | {grower: Bo} |

    @id:package.id-resource-content
    Scenario: The content of a resource of each class counts
      When a package document with "resources: {references/r: a, assets/a: a, scripts/s: a, other/o: a, root: a}" is loaded
      And a package document with "resources: {references/r: b, assets/a: a, scripts/s: a, other/o: a, root: a}" is loaded
      And a package document with "resources: {references/r: a, assets/a: b, scripts/s: a, other/o: a, root: a}" is loaded
      And a package document with "resources: {references/r: a, assets/a: a, scripts/s: b, other/o: a, root: a}" is loaded
      And a package document with "resources: {references/r: a, assets/a: a, scripts/s: a, other/o: b, root: a}" is loaded
      And a package document with "resources: {references/r: a, assets/a: a, scripts/s: a, other/o: a, root: b}" is loaded
      Then the packages have different IDs

    @id:package.id-resource-paths
    Scenario: Which resources there are counts, and which has which content
      When a package document with "" is loaded
      And a package document with "resources: {scripts/a: one}" is loaded
      And a package document with "resources: {scripts/b: one}" is loaded
      And a package document with "resources: {Scripts/b: one}" is loaded
      And a package document with "resources: {scripts/a: one, scripts/b: two}" is loaded
      And a package document with "resources: {scripts/a: two, scripts/b: one}" is loaded
      Then the packages have different IDs

  @id-is-stable
  Rule: The same content has the same ID

    @id:package.id-repeats @must
    Scenario: Loaded twice
      When a package document with "safe_mode: false\nresources: {scripts/a: one, assets/b: two}" is loaded
      And a package document with "safe_mode: false\nresources: {scripts/a: one, assets/b: two}" is loaded
      Then the packages have one ID

    @id:package.id-spelling @should
    Scenario: With other key order, comments and quoting
      When this package document is loaded:
        """
        name: sorter
        description: Sorts seeds.
        instructions: By size.
        resources:
          assets/a: one
          scripts/b: two
        """
      And this package document is loaded:
        """
        # The same, from another editor.
        resources: {"scripts/b": 'two', assets/a: "one"}
        instructions: >-
          By
          size.
        description: 'Sorts seeds.'
        name: "sorter"
        """
      Then the packages have one ID

    @id:package.id-unicode-form @should
    Scenario: With an accent as one character or as two
      When a package document with "license: Caf\u00e9" is loaded
      And a package document with "license: Cafe\u0301" is loaded
      Then the packages have one ID
