# A whole skill in one document, with a resource of each class.
name: sorter
version: 1.0.0
description: Sorts a list of seeds by size. Use when asked to grade seeds.
instructions: |
  Look up each seed in references/sizes.md, then run scripts/sort.sh.
safe_mode: false
resources:
  references/sizes.md: |
    Beans are 12 mm, peas 7 mm and poppies 1 mm.
  scripts/sort.sh: |
    sort -n "$1"
  assets/dot.gif: !!binary R0lGODlhAQABAAAAACw=
  fixtures/seeds.txt: |
    12 bean
    1 poppy
  LICENSE.txt: MIT
