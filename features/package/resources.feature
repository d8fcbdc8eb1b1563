Feature: Resources
  The first segment of a resource's path gives its class.

  @must @resource-classes
  Rule: There are five classes

    @id:package.class
    Scenario Outline: The class of one path
      When a package document with "resources:\n  <path>: content" is loaded
      Then the package has these resources:
        | path   | class   |
        | <path> | <class> |

      Examples: One of each
        | case         | path                    | class        |
        | reference    | references/REFERENCE.md | reference    |
        | asset        | assets/logo.png         | asset        |
        | script       | scripts/run.py          | script       |
        | non-standard | fixtures/sample.pdf     | non-standard |
        | root-file    | LICENSE.txt             | root-file    |

      Examples: Letter case counts
        | case             | path                    | class        |
        | upper-scripts    | Scripts/run.py          | non-standard |
        | upper-references | References/REFERENCE.md | non-standard |
        | upper-assets     | ASSETS/logo.png         | non-standard |

      Examples: Only the first segment counts, and all of it
        | case                 | path                   | class        |
        | deep                 | scripts/lib/io/read.py | script       |
        | standard-in-standard | assets/scripts/run.py  | asset        |
        | standard-in-other    | tools/scripts/run.py   | non-standard |
        | longer-folder        | scripts-old/run.py     | non-standard |
        | singular-folder      | reference/guide.md     | non-standard |
        | file-named-as-folder | scripts                | root-file    |
        | code-at-root         | run.py                 | root-file    |
        | prose-in-scripts     | scripts/README.md      | script       |

    @id:package.classes-together
    Scenario: Every resource has its own class, whatever safe_mode says
      When this package document is loaded:
        """
        name: sorter
        description: Sorts seeds.
        instructions: Sort the seeds by size.
        safe_mode: false
        resources:
          scripts/sort.py: print("sorted")
          NOTICE: Grown at home.
          references/sizes.md: Beans are large.
        """
      Then the package has these resources:
        | path                | class     |
        | NOTICE              | root-file |
        | references/sizes.md | reference |
        | scripts/sort.py     | script    |

  @resource-paths
  Rule: A resource's path is relative, and stays in the package

    @id:package.path-absolute @must
    Scenario: An absolute path is rejected
      When a package document with "resources:\n  /scripts/run.py: content" is loaded
      Then the package is rejected

    @id:package.path-refused @should
    Scenario Outline: A path that could mislead is rejected by name
      When a package document with "resources:\n  '<path>': content" is loaded
      Then the package is rejected, mentioning "<named>"

      Examples:
        | case          | path                      | named        |
        | parent        | ../outside.txt            | outside.txt  |
        | class-in-mask | references/../scripts/run | scripts/run  |
        | backslash     | scripts\\sort.py          | sort.py      |
        | drive         | C:/seeds/list.txt         | list.txt     |

    @id:package.path-collision @should
    Scenario Outline: Two spellings of one path are rejected
      When a package document with "resources:\n  <first>: one\n  <second>: two" is loaded
      Then the package is rejected

      Examples:
        | case         | first                | second                |
        | dot          | scripts/run.py       | ./scripts/run.py      |
        | double-slash | scripts/run.py       | scripts//run.py       |
        | unicode-form | assets/caf\u00e9.png | assets/cafe\u0301.png |

    @id:package.path-two-dots-in-name @should
    Scenario: Two dots within a name are no way out
      When a package document with "resources:\n  references/1..10.md: content" is loaded
      Then the package has these resources:
        | path                | class     |
        | references/1..10.md | reference |
