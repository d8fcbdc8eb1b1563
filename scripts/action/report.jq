# Turns the JSON report of $command into what $show names: the log, annotations
# or a job summary. $code is the command's exit code, and $dir where it ran.

def slashes: if env.RUNNER_OS == "Windows" then gsub("\\\\"; "/") else . end;
def from_root: slashes | if test("^(/|[A-Za-z]:/)") then . else "\($dir | slashes)/\(.)" | sub("^(\\./+)+"; "") end;

# Each note is {level, file, line, column, title, message}. A file is optional.
def notes:
  if $command == "doctor" then
    .findings[]
    | {level: .severity, file: (.location | from_root), line, column, title: .rule, message: "\(.message)\nFix: \(.fix)"}
  elif $command == "certify" then
    (.scenarios[]
     | select(.status == "failed" or .status == "error")
     | {level: (if .level == "must" or .status == "error" then "error" else "warning" end), title: .id, message: "\(.name): \(.message)"}),
    (.stale[]? | {level: (if $code == "0" then "warning" else "error" end), title: .id, message: "This known failure is stale: \(.reason)"}),
    (.problems[]? | {level: "error", title: "skilltck", message: .})
  elif .against then
    .scenarios[]
    | {broke: "The edit broke it", "new-failing": "It is new, and fails", unsettled: "It has no result"}[.change // ""] as $what
    | select($what and (.known_failure | not))
    | {level: (if $code == "0" then "warning" else "error" end), file: (.file | from_root), line, title: .id, message: "\(.title): \($what)"}
  else
    .scenarios[]
    | select((.known_failure | not) and (.outcome == "error" or .outcome == "not-activated" or (.green.verdict // "PASS") != "PASS"))
    | {level: (if $code == "0" then "warning" else "error" end), file: (.file | from_root), line, title: .id,
       message: "\(.title): \(.outcome); GREEN is \(.green.verdict // "not graded")"}
  end;

def place: if .file then .file + (if .line > 0 then ":\(.line)" else "" end) else "" end;

def totals:
  if $command == "doctor" then
    ([.findings[] | select(.severity == "error")] | length) as $errors
    | "Files checked: \(.files). Errors: \($errors). Warnings: \((.findings | length) - $errors). Known: \(.known // 0)."
  elif $command == "certify" then
    "Scenarios passed: \([.scenarios[] | select(.status == "passed")] | length) of \([.scenarios[] | select(.status != "not-claimed")] | length)."
  else
    "Outcomes: \(.summary.outcomes | to_entries | map("\(.value) \(.key)") | join(", "))."
  end;

def printable: gsub("[\\x00-\\x09\\x0b-\\x1f\\x7f]"; " ");
def data: printable | gsub("%"; "%25") | gsub("\n"; "%0A");
def property: data | gsub(":"; "%3A") | gsub(","; "%2C");

def annotation:
  "::\(.level) "
  + (if .file then "file=\(.file | property)," else "" end)
  + (if .line > 0 then "line=\(.line)," else "" end)
  + (if .column > 0 then "col=\(.column)," else "" end)
  + "title=\(.title | property)::\(.message | data)";

# Markdown reads a character reference as text, never as markup.
def cell: .[:400] | printable | explode
  | map(if . == 10 then "<br>" elif . < 128 and ([.] | implode | test("[^A-Za-z0-9 ,'\"/-]")) then "&#\(.);" else [.] | implode end) | join("");

def profiles:
  "| Profile | Must | Should | Result |", "|---|---|---|---|",
  (.profiles[] | select(.claimed)
   | "| \(.name | cell) | \(.must.passed)/\(.must.total) | \(.should.passed)/\(.should.total) | \(
       if .conformant | not then "not conformant" elif .unobserved > 0 then "conformant, \(.unobserved) not checked" else "conformant" end) |"),
  "";

def costs:
  "<details><summary>What each skill costs, in estimated tokens</summary>", "",
  "| Skill | Always | On activation |", "|---|--:|--:|",
  (.skills | sort_by(-.tokens.activation) | .[:200][] | "| \(.name | cell) | \(.tokens.always) | \(.tokens.activation) |"),
  "", "</details>";

# GitHub refuses a summary of more than 1 MiB.
def summary:
  ([notes] | sort_by(.level)) as $notes
  | "## skilltck \($command): \({"0": "passed", "1": "failed"}[$code] // "no result")", "", totals, "",
    (if $command == "certify" then profiles else empty end),
    (if $notes == [] then empty else
       "| Level | Where | What |", "|---|---|---|",
       ($notes[:200][] | "| \(.level) | \([place, .title] - [""] | map(cell) | join("<br>")) | \(.message | cell) |"),
       "", (if ($notes | length) > 200 then "The log of the step has the other \(($notes | length) - 200).", "" else empty end)
     end),
    (if .skills then costs else empty end);

# A step shows ten annotations of each level, so the tenth counts the rest.
def annotations:
  [notes] | group_by(.level)[]
  | if length <= 10 then .[] else
      .[:9][], {level: .[0].level, title: "skilltck", message: "\(length - 9) more are in the job's summary and in the log of this step."}
    end
  | annotation;

if $show == "log" then (notes | "\([place, .level] - [""] | join(": ")): \(.message) [\(.title)]" | printable), totals
elif $show == "annotations" then annotations
else summary
end
