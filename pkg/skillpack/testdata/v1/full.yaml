# What canonical JSON can get wrong: the order of keys beyond U+FFFF, escapes,
# Unicode forms, and scalars that look like numbers, dates or null.
name: sorter
version: 1.10.0
release_date: 2026-01-02
description: "Trie les graines, cafe\u0301 <&> compris."
instructions: "Tab\t, quote \", backslash \\, bell \a, DEL \x7f, LS \u2028."
safe_mode: false
license: MIT
allowed-tools: [Read, Bash]
metadata:
  version: 1.0
  "\U0001F331": seedling
  "\uFF21": full-width
  "e\u0301": accent
  nothing:
  tilde: ~
  agent: 007
  flag: true
  day: 2026-01-02
resources:
  ./scripts//sort.py: |
    print("sorted")
  "references/cafe\u0301.md": "cafe\u0301"
  assets/dot.gif: !!binary |
    R0lGODlh
    AQABAIAAAP8=
  EMPTY:
