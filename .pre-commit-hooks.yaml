# Hooks for pre-commit (https://pre-commit.com); docs/doctor.md shows their use.
- id: skilltck-doctor
  name: skilltck doctor
  description: Checks each changed SKILL.md. With the argument --fix it repairs them too.
  entry: skilltck doctor
  language: golang
  files: (?i)(^|/)skill\.md$
  require_serial: true # one run sees all the files, and so their name clashes
- id: skilltck-doctor-yaml
  name: skilltck doctor (skill YAML)
  description: Checks each changed skill YAML file. Set files to where yours are.
  entry: skilltck doctor
  language: golang
  files: (^|/)skills/[^/]+\.ya?ml$
