# Why each loader fails a must scenario, found in its source or its own error at the pinned version.
# A key lists scenarios by id, by an outline's id, or by a pattern with *.
version: 1
causes:
  agentskills-fs:
    loading.neighbour: register_all raises when one skill fails validation, and registers none.
    loading.*dashes*: split_frontmatter ends the frontmatter at the next "---", wherever on a line it stands.
    loading.*optional?compatibility* loading.*optional?allowed-tools loading.every-field: validate_skill wants a mapping for compatibility and a list for allowed-tools, where the format has text.
    loading.*no-body loading.*fence-ends-file: validate_skill refuses an empty body, which the format's own minimal example has.
  agno:
    loading.neighbour: One SkillValidationError ends the whole listing.
    loading.*dashes?in-quotes: validate_skill_directory splits the file at the first two "---", which leaves the quote open.
    loading.*optional?allowed-tools loading.every-field: _validate_allowed_tools wants a list, where the format has text.
  deepagents:
    loading.*fence-ends-file: The pattern in parseSkillMetadataFromContent needs a line end after the closing fence.
    loading.*crlf?quoted: The pattern in parseSkillMetadataFromContent leaves a CR at the end of the frontmatter, which the YAML parser refuses after a closing quote.
  eino:
    loading.neighbour: It returns the error of the first file that it cannot parse, and no skills.
    loading.body.tab-* loading.tab-in-value: stripLineNumbers deletes each line up to its first tab, taking that for a line number.
  inspect-ai:
    loading.neighbour: read_skills raises SkillParsingError for one faulty file, and returns no skills.
    loading.*dashes*: _parse_frontmatter splits the file at the first two "---", wherever on a line they stand.
  openai-agents:
    loading.neighbour: A file that is not UTF-8 raises UnicodeDecodeError, which ends the whole listing.
    loading.quoted: _parse_frontmatter reads lines without a YAML parser. It only strips the quotes of a value on one line, and reads no escapes.
    loading.layout.quoted-keys loading.layout.trailing-comments: _parse_frontmatter splits a line at its first colon, so a key keeps its quotes and a value its comment.
  skills-ref:
    loading.*dashes*: parse_frontmatter splits the file at the first two "---", wherever on a line they stand.
    loading.*metadata-empty loading.layout.flow-metadata validation.yaml.flow-mapping: Its parser, StrictYAML, refuses {…} by design. The format asks for YAML, and names no subset.
    validation.yaml.dashes-* validation.fault-after-dashes: The split at "---" leaves a quote open, cuts off the name, or hides the rest of a description that is too long.
    validation.compatibility.empty: _validate_compatibility checks the upper limit alone. The format says 1 to 500 characters.
    validation.yaml.alias: StrictYAML refuses anchors too, as a cautious parser may.
    validation.field-type: It does not look at the shape of metadata or allowed-tools.
    validation.file-name-case: find_skill_md takes skill.md too, on purpose. The guide says "named exactly SKILL.md".
    validation.bom: It keeps the byte order mark as text, so the file does not start with "---".
    validation.not-utf-8: validate catches only its own ParseError, and ends in UnicodeDecodeError. A crash is an error, so certify exits 2.
  toolnexus:
    loading.neighbour: A file that is not UTF-8 raises UnicodeDecodeError, which ends the whole listing.
    inventory.malformed inventory.skipped-claims-nothing inventory.all-reasons: When YAML refuses the frontmatter, _line_wise takes the name from its line. The library's page, written for its Go port, says that such a file is skipped.
    inventory.broken-link: _walk_skill_files passes over a link that leads nowhere, where the library's page promises an "unreadable" skip.
  ag2:
    loading.neighbour: A file that is not UTF-8 raises UnicodeDecodeError, which ends the whole listing.
    loading.resource-binary: _read_resource decodes every file as UTF-8 with errors="replace", which corrupts a binary one.
  bash-tool:
    loading.resource-binary: createSkillTool reads every file as UTF-8 text before it is uploaded, which corrupts a binary one.
  agent-framework:
    loading.neighbour: A file that is not UTF-8 raises UnicodeDecodeError, which ends the whole listing.
  fastmcp:
    loading.neighbour: It raises ValueError if any folder is not a valid skill, and loads none.
  haystack:
    loading.neighbour: The error of one file that it cannot read ends the whole listing.
  # The causes for agents were read from the requests that they sent.
  claude:
    agent.yaml.with-three-dashes: The description that it sends ends at the first " --- ".
  cline:
    agent.description: It lists the names of skills, without their descriptions.
    agent.body-of-400-lines: It keeps 8,000 characters of a tool's result, and drops the middle.
  codex:
    agent.description: By default it lists the names and paths of skills, without their descriptions.
  crush:
    agent.long-line: Its view tool cuts each line at 2,000 bytes.
    agent.description-in-characters: It drops a skill whose description has over 1,024 bytes, where the format counts characters.
  hermes:
    agent.*-described agent.three-dozen agent.longest-description-whole agent.description-in-characters: It cuts each description at 60 characters.
  kimi:
    agent.longest-description-whole agent.description-in-characters: It cuts each description at 250 characters.
