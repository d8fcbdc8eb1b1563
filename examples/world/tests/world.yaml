# yaml-language-server: $schema=../../../docs/world.schema.json
version: 1
packages:
  pypi: [openpyxl==3.1.5]
commands:
  - when: depot export --site leeds
    stdout: |
      item,count
      apples,30
      pears,12
