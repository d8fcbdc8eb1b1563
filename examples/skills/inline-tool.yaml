# A tool too small to register can be written in the skill that uses it.
# skilltck reads the code as text and never runs it.
name: local/changelog
description: Adds entries to CHANGELOG.md.

inline_tools:
  - name: add_entry
    description: Appends one line to the changelog.
    source: custom
    writes: true
    checkpointable: true
    input_schema:
      type: object
      properties:
        text:
          type: string
          maxLength: 200
      required: [text]
    code: |
      with open("CHANGELOG.md", "a", encoding="utf-8") as changelog:
          changelog.write(f"- {params['text']}\n")
