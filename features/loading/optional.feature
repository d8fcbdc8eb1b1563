@should
Feature: What a loader may keep beside the name, the description and the body
  Both parts are optional in the protocol. Where an adapter leaves one out, its
  scenarios are unobserved.

  @optional-values
  Rule: An optional field that a loader keeps has the value that the file gives it

    @id:loading.value
    Scenario Outline: A field of text: <case>
      Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seed packets.\n<written>\n---\n\nSort.\n"
      When the skills are loaded
      Then the field "<field>" of the skill "sorter" is "<value>"

      Examples:
        | case                 | field         | written                                   | value                      |
        | license              | license       | license: Apache-2.0                       | Apache-2.0                 |
        | license-quoted       | license       | license: "See: TERMS.txt"                 | See: TERMS.txt             |
        | compatibility        | compatibility | compatibility: Needs Python 3.11+, and lp | Needs Python 3.11+, and lp |
        | compatibility-folded | compatibility | compatibility: >-\n  Needs a\n  printer   | Needs a printer            |

    @id:loading.metadata-value
    Scenario Outline: An entry under metadata: <case>
      Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seed packets.\nmetadata:\n  <key>: <written>\n---\n\nSort.\n"
      When the skills are loaded
      Then the metadata "<key>" of the skill "sorter" is "<value>"

      Examples:
        | case          | key             | written   | value     |
        | text          | author          | allotment | allotment |
        | quoted-number | version         | "1.10"    | 1.10      |
        | dotted-key    | org.example/Bed | north     | north     |

    @id:loading.allowed-tools
    Scenario Outline: The allowed tools: <case>
      Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seed packets.\nallowed-tools: <written>\n---\n\nSort.\n"
      When the skills are loaded
      Then the skill "sorter" allows the tools "<tools>"

      Examples:
        | case    | written              | tools                  |
        | one     | Read                 | Read                   |
        | several | Bash(lp:*) Read Grep | Bash(lp:*), Read, Grep |

  @resource-bytes
  Rule: A file of a skill arrives byte for byte

    Background:
      Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seed packets.\n---\n\nFollow [the guide](references/guide.md).\n"

    @id:loading.resource-text
    Scenario Outline: A text file: <case>
      Given the file "sorter/references/guide.md" holds exactly "<text>"
      When the resource "references/guide.md" of the skill "sorter" is read
      Then the resource arrives unchanged

      Examples:
        | case        | text                           |
        | plain       | # Guide\n\nSow café beans 🌱\n  |
        | blanks      | \n\tSow.  \n\n                 |
        | frontmatter | ---\ntitle: Guide\n---\nSow.\n |
        | crlf        | Sow.\r\nWater.\r\n             |
        | 50-kb       | {10000*Sow.\n}                 |

    # A loader may serve text alone, but it must not pass off damaged bytes as the file.
    @id:loading.resource-binary
    Scenario Outline: A file that is not UTF-8: <case>
      Given the file "sorter/references/guide.md" holds exactly "Sow.\n"
      And the file "sorter/assets/<file>" holds exactly "<bytes>"
      When the resource "references/guide.md" of the skill "sorter" is read
      Then the resource arrives unchanged
      When the resource "assets/<file>" of the skill "sorter" is read
      Then the resource arrives unchanged, or is refused

      Examples:
        | case    | file       | bytes                      |
        | image   | tray.png   | \x89PNG\r\n\x1a\n\x00\xff  |
        | archive | labels.zip | PK\x03\x04\x00\xc3\x28\xfe |
        | latin-1 | seeds.csv  | caf\xe9,4\n                |
