Feature: From a skill folder to the loaded catalogue
  The skill tool enforces policy from what the catalogue tells it, and parses no
  paths itself.

  Background:
    Given the file "sorter/SKILL.md":
      """
      ---
      name: sorter
      description: Sorts seeds.
      safe_mode: false
      ---
      Run scripts/sort.py.
      """
    And the file "sorter/scripts/sort.py" holds exactly "print('sorted')\n"

  @must @catalogue
  Rule: The catalogue has each skill's safety state and resource classes

    @id:package.catalogue-safety
    Scenario: Each skill has its own safe_mode
      Given a valid skill "planter"
      And a valid skill "weeder"
      When the package catalogue is loaded
      Then in the catalogue "sorter" has safe_mode false
      And in the catalogue "planter" has safe_mode true
      And in the catalogue "weeder" has safe_mode true

    @id:package.catalogue-classes
    Scenario: Each resource has its class
      Given the file "sorter/references/REFERENCE.md" holds exactly "Beans are large.\n"
      And the file "sorter/assets/logo.png" holds exactly "a picture\n"
      And the file "sorter/fixtures/sample.pdf" holds exactly "a sample\n"
      And the file "sorter/LICENSE.txt" holds exactly "Free.\n"
      When the package catalogue is loaded
      Then in the catalogue "sorter" has these resources:
        | path                    | class        |
        | references/REFERENCE.md | reference    |
        | assets/logo.png         | asset        |
        | scripts/sort.py         | script       |
        | fixtures/sample.pdf     | non-standard |
        | LICENSE.txt             | root-file    |

    @id:package.catalogue-is-complete
    Scenario: The catalogue has every resource, not a sample
      Given the file "sorter/references/jan.md" holds exactly "Sow.\n"
      And the file "sorter/references/feb.md" holds exactly "Sow.\n"
      And the file "sorter/references/mar.md" holds exactly "Sow.\n"
      And the file "sorter/references/apr.md" holds exactly "Sow.\n"
      And the file "sorter/references/may.md" holds exactly "Sow.\n"
      And the file "sorter/references/jun.md" holds exactly "Sow.\n"
      And the file "sorter/references/jul.md" holds exactly "Sow.\n"
      And the file "sorter/references/aug.md" holds exactly "Sow.\n"
      And the file "sorter/references/sep.md" holds exactly "Sow.\n"
      And the file "sorter/references/oct.md" holds exactly "Sow.\n"
      And the file "sorter/references/nov.md" holds exactly "Sow.\n"
      And the file "sorter/references/dec.md" holds exactly "Sow.\n"
      When the package catalogue is loaded
      Then in the catalogue "sorter" has these resources:
        | path              | class     |
        | references/jan.md | reference |
        | references/feb.md | reference |
        | references/mar.md | reference |
        | references/apr.md | reference |
        | references/may.md | reference |
        | references/jun.md | reference |
        | references/jul.md | reference |
        | references/aug.md | reference |
        | references/sep.md | reference |
        | references/oct.md | reference |
        | references/nov.md | reference |
        | references/dec.md | reference |
        | scripts/sort.py   | script    |

    @id:package.catalogue-letter-case
    Scenario: Letter case counts on disk too
      Given a valid skill "planter"
      And the file "planter/Scripts/run.py" holds exactly "pass\n"
      When the package catalogue is loaded
      Then in the catalogue "planter" has these resources:
        | path           | class        |
        | Scripts/run.py | non-standard |

  @should @folder-is-a-package
  Rule: A folder is a package

    @id:package.folder
    Scenario: Its frontmatter has the switch, and its other files are the resources
      When the folder "sorter" is loaded as a package
      Then the package has safe_mode false
      And the package has these resources:
        | path            | class  |
        | scripts/sort.py | script |

    @id:package.folder-safe-mode-not-boolean
    Scenario: The switch is checked as in a document
      Given the file "planter/SKILL.md" holds exactly "---\nname: planter\ndescription: Plants.\nsafe_mode: 'false'\n---\nPlant.\n"
      When the folder "planter" is loaded as a package
      Then the package is rejected

    @id:package.folder-moved
    Scenario: Its ID does not depend on where it lies
      Given a valid skill "planter" in "here/planter"
      And a valid skill "planter" in "far/away/planter"
      When the folder "here/planter" is loaded as a package
      And the folder "far/away/planter" is loaded as a package
      Then the packages have one ID

    @id:package.folder-bytes
    Scenario Outline: Its ID changes with any byte of a resource
      Given the file "sorter/assets/data" holds exactly "<before>"
      When the folder "sorter" is loaded as a package
      Given the file "sorter/assets/data" holds exactly "<after>"
      When the folder "sorter" is loaded as a package
      Then the packages have different IDs

      Examples:
        | case         | before       | after        |
        | binary       | \x89PNG\xfe  | \x89PNG\xff  |
        | unicode-form | caf\u00e9    | cafe\u0301   |
        | last-of-many | {100000*a}b  | {100000*a}c  |

    @id:package.folder-link-leaves
    Scenario: A link that leaves it is rejected by name
      Given the file "diary.txt" holds exactly "Private.\n"
      And the link "sorter/references/notes.md" to "../../diary.txt"
      When the folder "sorter" is loaded as a package
      Then the package is rejected, mentioning "notes.md"
