# The smallest useful skill: a name, and one tool that the runtime provides.
name: local/file-reader
description: Reads files in the workspace and changes nothing.

tools:
  - name: builtin/read_file
