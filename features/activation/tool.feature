Feature: The skill tool gives a model one skill
  The frame around the body, and its wording, are the implementation's own.
  This profile follows one library's API, LoadSkillsWith of toolnexus.

  @must @tool-body
  Rule: The answer holds the skill's whole body and its base

    @id:activation.body
    Scenario: A skill on disk
      Given the file "sorter/SKILL.md":
        """
        ---
        name: sorter
        description: Sorts seeds.
        ---

        # Sorting

        Beans first.

        ---

        Then peas, if `size < 5 && dry`.
        """
      And a valid skill "weeder"
      When the skill tool is asked for "sorter"
      Then the answer is no error
      And the answer holds "# Sorting\n\nBeans first.\n\n---\n\nThen peas, if `size < 5 && dry`."
      And the answer does not hold "The body of weeder"

    # The open format's guide lets the catalogue give the location in the tool's place.
    @id:activation.base
    Scenario: The model learns where the skill's folder is
      Given a valid skill "sorter"
      When the skill tool is asked for "sorter"
      Then the answer or the catalogue names the folder "sorter"

    @should @id:activation.base-in-answer
    Scenario: The answer itself gives the folder, as the library's does
      Given a valid skill "sorter"
      When the skill tool is asked for "sorter"
      Then the answer names the folder "sorter"

    @should @id:activation.base-elsewhere
    Scenario: A skill in a category, in a folder of another name, is served from there
      Given a valid skill "sorter" in "garden/seed-sorter"
      When the skill tool is asked for "sorter"
      Then the answer holds "The body of sorter."
      And the answer or the catalogue names the folder "garden/seed-sorter"

    @id:activation.body-of-490-lines
    Scenario: A body within the recommended size is not cut
      Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seeds.\n---\n{489*Sow one seed.\n}The end.\n"
      When the skill tool is asked for "sorter"
      Then the answer holds "{489*Sow one seed.\n}The end."

    # The guide recommends under 5,000 tokens, so a loader may have a bound of its own.
    @should @id:activation.long-body
    Scenario: A long body is not cut
      Given the file "sorter/SKILL.md" holds exactly "---\nname: sorter\ndescription: Sorts seeds.\n---\n{4000*Sow one seed.\n}The end.\n"
      When the skill tool is asked for "sorter"
      Then the answer holds "{4000*Sow one seed.\n}The end."

    @id:activation.winner-is-served
    Scenario: Of two skills with one name, the first is served
      Given a valid skill "sorter"
      And the data skills:
        | name   | description | content           |
        | sorter | As data.    | The shadowed one. |
      When the skill tool is asked for "sorter"
      Then the answer holds "The body of sorter."
      And the answer does not hold "shadowed"

  @must @tool-unknown-name
  Rule: An unknown name gets an error that helps the model

    @id:activation.unknown
    Scenario Outline: The error repeats the name and gives the known ones: <case>
      Given a valid skill "sorter" in "skills/sorter"
      And a valid skill "weeder" in "skills/weeder"
      And a valid skill "private" in "private"
      And the roots "skills"
      When the skill tool is asked for "<name>"
      Then the answer is an error
      And the answer holds "<name>"
      And the answer holds "sorter"
      And the answer holds "weeder"
      And the answer does not hold "The body of"

      Examples:
        | case   | name       |
        | other  | pruner     |
        | prefix | sort       |
        | path   | ../private |

  @must @tool-resources
  Rule: The answer lists a sample of the skill's other files, but does not load them

    Background:
      Given a valid skill "sorter"

    @id:activation.resources
    Scenario: Files are listed from every folder of the skill, and from no other skill
      Given the file "sorter/scripts/sow.sh" holds exactly "echo the script's own text\n"
      And the file "sorter/references/beans/broad.md" holds exactly "Sow in March.\n"
      And the file "sorter/TERMS.txt" holds exactly "Share freely.\n"
      And a valid skill "weeder"
      And the file "weeder/hoe.txt" holds exactly "Sharpen it.\n"
      When the skill tool is asked for "sorter"
      Then the answer holds "sow.sh"
      And the answer holds "broad.md"
      And the answer holds "TERMS.txt"
      And the answer does not hold "own text"
      And the answer does not hold "hoe.txt"

    @id:activation.sample-limit
    Scenario Outline: The sample limit caps the list: <case>
      Given 14 numbered files in "sorter/assets"
      And the sample limit <limit>
      When the skill tool is asked for "sorter"
      Then the answer lists <listed> numbered files
      And the answer holds "The body of sorter."

      Examples:
        | case    | limit | listed |
        | default | 0     | 10     |
        | lower   | 3     | 3      |
        | higher  | 12    | 12     |
        | above   | 50    | 14     |
        | none    | -1    | 0      |

    @id:activation.not-its-own-resource
    Scenario: SKILL.md takes no place in the sample
      Given 2 numbered files in "sorter"
      And the sample limit 2
      When the skill tool is asked for "sorter"
      Then the answer lists 2 numbered files

  @should @tool-resources
  Rule: The sample is worth its tokens

    Background:
      Given a valid skill "sorter"

    @id:activation.sample-is-stable
    Scenario: The sample is the same each time
      Given 14 numbered files in "sorter/assets"
      When the skill tool is asked for "sorter"
      Then asking again gives the same answer

    @id:activation.no-vendored-files
    Scenario: Dependencies and history are left out
      Given 2 numbered files in "sorter/node_modules/dep"
      And 2 numbered files in "sorter/.git"
      When the skill tool is asked for "sorter"
      Then the answer is no error
      And the answer lists 0 numbered files

  @must @tool-data-skills
  Rule: A data skill has a logical base, and shows no path of the host

    @id:activation.data-skill
    Scenario: The base is skill://name/ by default
      Given the data skills:
        | name  | description | content     | resources                   |
        | sower | Sows seeds. | Sow thinly. | depths.md, scripts/drill.sh |
      When the skill tool is asked for "sower"
      Then the answer is no error
      And the answer holds "Sow thinly."
      And the answer holds "skill://sower/"
      And the answer holds "depths.md"
      And the answer holds "scripts/drill.sh"
      And the answer names no folder on disk

    @id:activation.data-base
    Scenario: A base that is given is used
      Given the data skills:
        | name  | description | content     | base            |
        | sower | Sows seeds. | Sow thinly. | vault://garden/ |
      When the skill tool is asked for "sower"
      Then the answer holds "vault://garden/"
      And the answer does not hold "skill://sower/"

    @id:activation.data-sample-limit
    Scenario Outline: The sample limit holds for data skills too: <case>
      Given the data skills:
        | name  | description | content     | resources                                      |
        | sower | Sows seeds. | Sow thinly. | numbered-1.txt, numbered-2.txt, numbered-3.txt |
      And the sample limit <limit>
      When the skill tool is asked for "sower"
      Then the answer is no error
      And the answer lists <listed> numbered files

      Examples:
        | case  | limit | listed |
        | lower | 2     | 2      |
        | none  | -1    | 0      |
