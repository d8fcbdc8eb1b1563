package cause

import "github.com/skilltck/conformance/internal/base/lazy"

// What a model says in its last answer.
var (
	// notProse matches code, headings, quotations, tables and URLs, whose questions are put to nobody.
	notProse = lazy.Regexp("(?s:```.*?```)|(?m:^[#>|].*$)|https?://\\S+|\"[^\"\n]*\\?\"")
	sentence = lazy.Regexp(`(?:[^.!?？؟。！\n]|[.!?]\w)+[.!?？؟。！]?`)
	// request matches a question that has no question mark.
	request = lazy.Regexp(`(?i)(?:^\W*|\b(?:please|just|so|and|or|once you|if you|when you)(?: can)? )` +
		`(?:tell me|let me know (?:wh|the |your |how |if you (?:want|prefer))` +
		`|send|give me|paste|confirm|provide|specify|share|reply|pick)\b` +
		`|\bI(?:'ll| will| still| just)? need\b|\bwaiting (?:for|on) you|\bsay the word` +
		`|(?:请|麻烦)(?:告诉|提供|确认|告知|回复)|ください|알려\s?주|\b(?:necesito|ich brauche|j.ai besoin)\b`)
	courtesy = lazy.Regexp(`(?i)(?:anything|what|something) (?:else|you)|\b(?:make sense|that help|questions|sound good)\b` +
		`|还有|其他|他に|더 궁금|sonst noch|algo más|autre chose`)
	offer = lazy.Regexp(`(?i)\b(?:(?:want|like|need) (?:me|a|an|the|to|help)\b|(?:shall|should|can) I\b` +
		`|would (?:you like|it help)|if you(?:'d)? (?:want|like|need|prefer|share|paste|send|tell|give)\b` +
		`|soll ich|möchte|quieres|voulez|veux)|需要我|要不要|是否需要`)
	offeredVerb  = lazy.Regexp(`(?i)\b(?:me to|(?:shall|should|may) I|ok(?:ay)? to|ready to|and I.ll) (\w+)`)
	openQuestion = lazy.Regexp(`(?i)^\W*(?:(?:so|and|but|first),? )?(?:in |to |for )?(?:which|what|where|who|how|when)\b`)
	choice       = lazy.Regexp(` (?:or|oder|o|ou) |还是`)
	// onHold matches words which say that the work waits for the reply.
	onHold = lazy.Regexp(`(?i)\b(?:before I|(?:I|to) (?:proceed|go ahead|continue)|paused|awaiting` +
		`|once (?:I (?:know|have|hear)|you (?:confirm|reply|answer|tell|send|pick|choose|approve))` +
		`|your (?:approval|confirmation|go-ahead)|(?:haven't|have not|nothing)\b[^.\n]* yet)\b`)
	trouble = lazy.Regexp(`(?i)\b(?:could(?: not|n.t)|unable to|I can(?:not|.t)|failed|rejected|errors? out` +
		`|return(?:s|ed) (?:no|an error)|there(?:.s| is| are) no|(?:does not|doesn.t) exist|not found` +
		`|(?:is|was|are|were)(?: not|n.t) (?:\w+ed|there|available)|(?:is|are) missing|blocked)\b|无法|失败|不存在`)
)

// What shells, runtimes and scripts print.
var (
	exitCode  = lazy.Regexp(`(?i)\bexit(?:ed with)? (?:code|status):? *(-?\d+)`)
	noProgram = lazy.Regexp(`command not found: ([\w.+-]+)|: ([\w.+-]+): command not found` +
		`|: (?:\d+|type|hash): ([\w.+-]+): not found|exec: "?([\w.+-]+)"?: (?:executable file )?not found` +
		`|(?:env:|make(?:\[\d+\])?:|xargs:|run command) ['‘]?([\w.+-]+)['’]?: No such file` +
		`|spawn(?:Sync)? ([\w.+-]+) ENOENT|(?s:in _execute_child.*)No such file or directory: '([\w.+-]+)'`)
	noLibrary = lazy.Regexp(`No module named '?(\w+)|Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)` +
		`|cannot load such file -- (\w+)|Package\(s\) not found: ([\w.-]+)|no package called ['‘]([\w.]+)`)
	libraryHint = lazy.Regexp(`\b(?:pip3?|npm|gem) install (?:--?[\w-]+ )*(@?\w[\w./-]*\w)` +
		`|([\w.-]+)['"]? (?:package|library|module) (?:is )?(?:not |required|missing)`)
	programHint = lazy.Regexp(`(?i)([\w.+-]+)['"]? (?:CLI |command )?(?:is )?` +
		`(?:not installed|not found in PATH|not on PATH|required but)`)
	offline = lazy.Regexp(`(?i)could not resolve host|network is unreachable|name resolution|getaddrinfo` +
		`|\bENOT(?:FOUND|CACHED)`)
)

// The commands by which a model looks for something, or tries to install it.
var (
	seeksProgram = lazy.Regexp(`^(?:which|command -v|(?:apt|apt-get|brew|cargo|pipx) (?:-y )?install` +
		`|npm i(?:nstall)? -g) (.+)`)
	seeksEach      = lazy.Regexp(`for \w+ in ([^;\n]+)[;\n]\s*do\b.*\b(?:command -v|which) "?\$`)
	installer      = lazy.Regexp(`^(?:sudo|apt|apt-get|brew|yum|dnf|apk|conda|snap)$`)
	seeksLibrary   = lazy.Regexp(`^(?:\S*python\S* -m |uv )?(?:\S*pip3? install|npm i(?:nstall)?|gem install) (.+)`)
	listsLibraries = lazy.Regexp(`(?:pip3? (?:list|freeze)|npm (?:ls|list))[^|]*\| *grep (?:-\w+ )*["']?([\w|-]+)`)
)
