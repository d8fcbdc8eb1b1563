@should
Feature: One bad file among good ones
  The good skills stand before and after the bad one, in any order of search.

  Background:
    Given a valid skill "apple"
    And a valid skill "zinnia"

  @unusable-skipped
  Rule: A skill with no description, or with no YAML to read, is skipped

    @id:loading.skipped
    Scenario Outline: An unusable skill is left out: <case>
      Given the file "mint/SKILL.md" holds exactly "<text>"
      When the skills are loaded
      Then the loaded skills are "apple, zinnia"

      Examples:
        | case              | text                                           |
        | no-description    | ---\nname: mint\n---\nPick.\n                  |
        | null-description  | ---\nname: mint\ndescription:\n---\nPick.\n    |
        | empty-description | ---\nname: mint\ndescription: ''\n---\nPick.\n |
        | unparseable       | ---\n{[ "mint ]\n---\nPick.\n                  |
        | not-a-mapping     | ---\n- mint\n- Picks mint.\n---\nPick.\n       |
        | empty-frontmatter | ---\n---\nPick.\n                              |
        | no-frontmatter    | # Mint\n\nPick.\n                              |
        | empty-file        |                                                |

    @id:loading.nameless
    Scenario Outline: No skill loads without a name: <case>
      Given the file "mint/SKILL.md" holds exactly "<text>"
      When the skills are loaded
      Then the skill "apple" is loaded
      And every loaded skill has a name

      Examples:
        | case           | text                                                |
        | no-name        | ---\ndescription: Picks mint.\n---\nPick.\n         |
        | name-is-a-list | ---\nname:\n- mint\ndescription: Picks mint.\n---\n |
        | no-frontmatter | # Mint\n\nPick.\n                                   |

  @must @faults-stay-local
  Rule: Whether a loader rescues a faulty skill or skips it, the others load

    @id:loading.neighbour
    Scenario Outline: Good skills load beside a faulty one: <case>
      Given the file "mint/SKILL.md" holds exactly "<text>"
      When the skills are loaded
      Then the skill "apple" has the description "Describes apple."
      And the skill "zinnia" has the description "Describes zinnia."

      Examples:
        | case                 | text                                                             |
        | no-name              | ---\ndescription: Picks mint.\n---\nPick.\n                      |
        | name-is-a-list       | ---\nname:\n- mint\ndescription: Picks mint.\n---\n              |
        | description-is-a-map | ---\nname: mint\ndescription:\n  en: Picks mint.\n---\n          |
        | repeated-key         | ---\nname: mint\ndescription: Picks mint.\nname: mint\n---\n     |
        | unclosed-quote       | ---\nname: mint\ndescription: 'Picks mint.\n---\n                |
        | unclosed-fence       | ---\nname: mint\ndescription: Picks mint.\n\nPick.\n             |
        | tab-indent           | ---\nname: mint\ndescription: Picks.\nmetadata:\n\tbed: a\n---\n |
        | blank-before-fence   | \n---\nname: mint\ndescription: Picks mint.\n---\n               |
        | comment-before-fence | <!-- made -->\n---\nname: mint\ndescription: Picks mint.\n---\n  |
        | latin-1              | ---\nname: mint\ndescription: Caf\xe9 mint.\n---\n               |
        | binary               | \x00\x01\x02\xff\xfd                                             |

      # A loader that is strict on purpose may skip these, but not the skills beside them.
      Examples:
        | case               | text                                                                                   |
        | no-description     | ---\nname: mint\n---\nPick.\n                                                          |
        | no-frontmatter     | # Mint\n\nPick.\n                                                                      |
        | unquoted-colon     | ---\nname: mint\ndescription: Picks: mint.\n---\nPick.\n                               |
        | name-unlike-folder | ---\nname: Fresh Mint\ndescription: Picks mint.\n---\nPick.\n                          |
        | long-description   | ---\nname: mint\ndescription: {1025*s}\n---\nPick.\n                                   |
        | unknown-key        | ---\nname: mint\ndescription: Picks mint.\nbed: north\n---\nPick.\n                    |
        | metadata-date      | ---\nname: mint\ndescription: Picks mint.\nmetadata:\n  sown: 2024-03-01\n---\nPick.\n |
        | metadata-list      | ---\nname: mint\ndescription: Picks mint.\nmetadata:\n  beds: [north]\n---\nPick.\n    |

    @id:loading.skill-md-is-a-folder @should
    Scenario: Good skills load beside a folder named SKILL.md
      Given the folder "mint/SKILL.md"
      When the skills are loaded
      Then the loaded skills are "apple, zinnia"
