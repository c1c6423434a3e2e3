//! What can be told of a line from its words alone, whichever tool printed it.

use super::Incomplete;
use crate::text::{self, static_regex};

static_regex!(
    /// A stack frame, a panic, a fatal signal or an internal error.
    CRASH,
    r"(?x)
        ^\s*at\ .*(?::[0-9]+:[0-9]+\)?|\([A-Za-z0-9_$]+\.(?:java|kt|scala|groovy):[0-9]+\)|:line\ [0-9]+)(?:\ \{)?$
      | ^\s*(?:from\ )?[^\ ]+\.rb:[0-9]+:in\ [`']
      | ^\s*Traceback\ \(most\ recent | ^\s*goroutine\ [0-9]+\ \[ | ^\s*panic:\  | \ panicked\ at\  | ^Exception\ in\ thread | \ at\ [^\ ]+\.p[lm]\ line\ [0-9]+\.$
      | ^(?:.*:\ +(?:[0-9]+\ +)?)?(?:Killed|Terminated|Aborted|Bus\ error|Illegal\ instruction|Abort\ trap)(?:$|:|\ \(|\ {2})
      | (?i:segmentation\ fault|core\ dumped|out\ of\ memory|OutOfMemory|MemoryError|stack\ overflow|overflowed\ its\ stack
          |internal\ ?(?:compiler\ )?error|fatal\ error|^\[?fatal[\]:\ ]|:\ fatal:|(?-u:\b)crashed|something\ went\ wrong
          |unhandled\ (?:exception|rejection|error)|uncaught\ |killed\ by|signal:?\ [0-9(]|signal:\ killed)
      | SIG(?:SEGV|KILL|ABRT|BUS|ILL|TERM)
    "
);
static_regex!(
    /// A file, a module or a setting that could not be found or read.
    MISSING_INPUT,
    r"(?i)no such file|ENOENT|EACCES|permission denied|(?:command|file|module|directory|path|:) not found|does not exist|doesn't exist|no (?:\S+ )?(?:files?|inputs?) (?:matching|were found|found|to )|(?:cannot|can't|could not|couldn't|unable to|failed to) (?:open|read|find|load|access|locate|resolve|parse)|ModuleNotFound|no module named|no rule to make|invalid config"
);
static_regex!(
    /// A tool's word that it stopped before its end.
    EARLY,
    r"(?i)too many (?:errors|problems|issues|failures)|stopp(?:ing|ed) (?:after|early|now|at)|prevented further|compilation terminated|giving up|bail(?:ing)? out|aborting| aborted|interrupted|timed out|timeout exceeded|deadline exceeded|were not run|not run because|\*\*\*.*Stop\.$"
);
static_regex!(
    /// A tool's word that it lists only some of what it found.
    TRUNCATED_LIST,
    r"(?i)(?:and|\.\.\.|…|\+) ?[0-9]+ (?:more|other)|[0-9]+ (?:more|further|additional) (?:errors?|problems?|issues?|warnings?|violations?|findings?)|not shown|(?:showing|listing|displaying|reporting) (?:only )?(?:the )?(?:first|[0-9]+ of)|only (?:showing|the first)|truncated|omitted|(?:limit|maximum)[^.]{0,30} (?:reached|exceeded)|(?:reached|exceeds?|exceeded) (?:the )?(?:[a-z]+ )?(?:limit|maximum)"
);
static_regex!(
    /// The few signs of an early end that mean the same inside a diagnostic's message.
    FATAL_MESSAGE,
    r"(?i)^(?:fatal error|fatal:|internal compiler error|error: INTERNAL ERROR|(?:error: )?too many errors|E902 |(?:E902|io-error): )"
);
static_regex!(
    /// A diagnostic's message about a syntax error.
    UNPARSED,
    r"(?i)pars(?:e|ing) error|syntax ?error|invalid[- ]syntax|^E999|SC107[23]|^parse:|end of (?:file|input) while|at end of input|unclosed delimiter|(?:unexpected|mismatched) closing|Lint/Syntax"
);
static_regex!(
    /// Any word that may report a failure, in several languages.
    FAILURE,
    r"(?i)err(?:or|eur|o|no)|(?:^|[^a-z])err(?:[^a-z]|$)|fail|fatal|panic|exception|critical|severe|abort|cannot|can't|could ?n[o']t|unable|unresolved|undefined|unknown|unrecogni[sz]ed|unsupported|unexpected|invalid|illegal|missing|not (?:found|ok|allowed|permitted|formatted|installed|defined|valid|met|reached|up.to.date)|denied|refused|rejected|forbidden|broke|corrupt|violat|mismatch|conflict|vulnerab|exceed|below|out of (?:date|sync)|outdated|incorrect|wrong|(?:^|[^a-z])bad(?:[^a-z]|$)| died|must |would (?:reformat|be|change)|needs? |(?:do|does|did|is|was|were|are|will) ?n[o']t|halted|cancel|stopped|killed|expired|offline|unavailable|unreachable|no space|exit(?:ed)? (?:with )?(?:code|status) [1-9]|^E[: ]|[✖✗✘×❌⨯]|fehler|fallo|échec|ошибка|错误|失败|エラー|失敗|오류"
);
static_regex!(
    /// A line that starts with such a word, as `error: …` does.
    PLAIN_FAILURE,
    r"^[|+>0-9 ]*(?:[^ ]+: |\[)?(?i:error|fatal|panic|failed|failure|critical)(?:[:\]!]|\[| [^ =])|\| +FAILED +\||^not ok "
);
static_regex!(
    /// A line whose level is below error.
    WARNING,
    r"(?i)^(?:[^ ]+: |\[|npm |\(node:[0-9]+\) (?:\[[A-Z0-9]+\] )?[a-z]*|[^ ]+:[0-9:]+ )?(?:warn|warning|note|notice|info|hint|help|debug)(?:[:\]]| )"
);
static_regex!(
    /// A line about what a tool is doing, a short word of success, or a row of figures.
    PROGRESS,
    r"(?ix)
      ^(?:[^\ ]+:\ |\[[0-9\ /%]+\]\ |[=>*\#-]+\ )?(?:
          (?:check|lint|scann|analy[sz]|process|compil|build|download|install|resolv|fetch|load|runn|start|us|read|writ
            |inspect|updat|prepar|creat|generat|lock|collect|validat|verify|test|format|pars|finish|cach|audit|add)(?:ing|ed)
          |built|ran|done|took|elapsed|duration|time:)(?:[\ :.]|$)
      | ^(?:[^\ ]+\ +){0,2}(?:ok|fine|good|valid|passed|clean|done|unchanged|up.to.date)[.!]?(?:\ +[(\[].*[)\]])?$
      | ^[^\ ]+(?:[\ |]+[0-9.%,-]+){3,}[\ |]*$"
);
static_regex!(
    /// A line about a test or a step that passed.
    PASSED,
    r"^(?:[✓✔√✅]|ok |PASS(?:ED)?[ :]|\+ [^ :]+(?: |$))"
);
static_regex!(
    /// A count of problems, as in `3 errors` or `errors: 3`.
    COUNT,
    r"(?i)(?:^|[^A-Za-z0-9.:])([0-9]+) (?:[a-z]+ )?(?:errors?|problems?|issues?|violations?|offen[sc]es?|findings?|warnings?|failures?|failed|failing|messages?)(?:\(s\))?(?:[^a-z]|$)|(?:errors?|problems?|issues?|violations?|findings?|warnings?|failures?|failed)(?: found)? ?[:=] ?([0-9]+)(?:[,;.]|$| [a-z]+ ?[:=])"
);
static_regex!(
    /// What differs from run to run: temporary paths, timestamps, addresses, hashes and numbers.
    VARYING,
    r"(?:/private)?/(?:tmp|var/folders)/[^\s'`:)\x22]*|[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.+Z-]+|0x[0-9a-fA-F]+|(?-u:\b)(?:[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{7,}|[0-9]+(?:[.,:][0-9]+)*(?: ?(?:[mµn]?s|m|[kKMG]i?B))?)(?-u:\b)"
);
static_regex!(
    /// The line number and bar before quoted source.
    GUTTER,
    r"^[>\s]*[0-9]*\s*(?:[|│:]\s*)?"
);

/// The words that a closing line may have without saying anything new.
const SUMMARY_WORDS: &str = "a above again all and are attempt be before below build can check checked checking checks code command commit \
    completed detected did done due ends error errors failed failing failure failures file files finding findings finished fix fixable \
    for found generated has have in issue issues lint linter linting not of offense offenses pass passed please previous problem \
    problems reported result run s scanned see some status step style summary the them there these to total try violation violations \
    warning warnings was were with";

/// The reason that a line gives why a tool did not get to its end, if it gives one.
pub fn incomplete_reason(line: &str) -> Option<Incomplete> {
    if PASSED.is_match(line) {
        None
    } else if CRASH.is_match(line) {
        Some(Incomplete::Crash)
    } else if EARLY.is_match(line) {
        Some(Incomplete::StoppedEarly)
    } else if TRUNCATED_LIST.is_match(line) {
        Some(Incomplete::TruncatedList)
    } else if MISSING_INPUT.is_match(line) && !WARNING.is_match(line) {
        Some(Incomplete::MissingInput)
    } else {
        None
    }
}

/// Whether a diagnostic's message says that the tool did not get to its end. Most such words there are about the code,
/// so few count.
pub fn is_fatal(message: &str) -> bool {
    FATAL_MESSAGE.is_match(message)
}

/// Whether a diagnostic says that its file could not be parsed, so that the rest of the file went unchecked.
pub fn is_unparsed(message: &str) -> bool {
    UNPARSED.is_match(message)
}

/// Whether a line has a word of failure in it. Flags and file names do not count: a file may be called `errors.py`.
pub fn may_report_failure(line: &str) -> bool {
    static_regex!(NAME, r"(?:^| )(?:--?[A-Za-z][^ ]*|[^ ]*(?:/[^ :]*|\.[a-z]{1,4})[:,]?(?: |$))");
    static_regex!(PLACED, r"^[^ :]+\.[a-z]+:[0-9]+:.* ");
    !PASSED.is_match(line) && (PLACED.is_match(line) || FAILURE.is_match(&NAME.replace_all(line, " ")))
}

/// Whether a line starts with a word of failure, as `error: …` does.
pub fn plainly_reports_failure(line: &str) -> bool {
    PLAIN_FAILURE.is_match(line)
}

/// Whether a line is a warning, a note or a hint.
pub fn is_warning(line: &str) -> bool {
    WARNING.is_match(line)
}

/// Whether a line is a separator, a success, or progress that is too short to say anything else.
pub fn is_harmless(line: &str) -> bool {
    const MAX_WORDS: usize = 4;
    let words = || {
        line.split(' ')
            .filter(|word| word.len() > 1 && word.trim_end_matches([',', '.', ':']).chars().all(char::is_alphabetic))
    };
    !line.contains(|character: char| character.is_alphabetic() || "✖✗✘×❌".contains(character))
        || PASSED.is_match(line)
        || (is_progress(line) && words().count() <= MAX_WORDS)
}

/// Whether a line says what a tool is doing, or that something went well.
pub fn is_progress(line: &str) -> bool {
    PROGRESS.is_match(line) && !may_report_failure(line)
}

/// The number of problems that a line counts, as in "3 problems (2 errors, 1 warning)". Tools count warnings that they
/// do not list, so those come to none.
pub fn count_in(line: &str) -> Option<usize> {
    let count = |found: regex::Captures<'_>| {
        if found[0].to_lowercase().contains("warning") {
            return 0;
        }
        let digits = found.get(1).or(found.get(2));
        digits.map_or(0, |digits| digits.as_str().parse().unwrap_or(usize::MAX))
    };
    COUNT.captures_iter(line).map(count).max()
}

/// Whether a line only says how things came out, as "Lint failed: 2 errors found" does. The words of `names` may occur
/// in it too.
pub fn is_summary(line: &str, names: &str) -> bool {
    // Before a count, a tool may give its name.
    let has_count = count_in(line).is_some();
    let line = VARYING.replace_all(line, " ").to_lowercase();
    let words = line.split(|character: char| !character.is_alphabetic()).filter(|word| !word.is_empty());
    let is_known = |word: &str| {
        SUMMARY_WORDS.split_whitespace().any(|stock| stock == word)
            || names.split(|character: char| !character.is_alphabetic()).any(|name| name.eq_ignore_ascii_case(word))
    };
    words.skip(usize::from(has_count)).all(is_known)
}

/// A line without what differs from run to run: numbers, addresses, times and temporary paths.
pub fn normalize(line: &str) -> String {
    let line = text::collapse_whitespace(&VARYING.replace_all(line, "0"));
    // A count takes its noun's plural with it.
    let singular = line.split(' ').map(|word| word.trim_end_matches(['.', ',', ')']).trim_end_matches('s'));
    singular.collect::<Vec<_>>().join(" ")
}

/// Like [`normalize`], but keeps the numbers that may matter: any in a line of failure, and elsewhere whether one is 0.
/// A count of what is listed anyway, which is one of `listed`, does not matter.
pub fn normalize_keeping_numbers(line: &str, listed: [usize; 2]) -> String {
    static_regex!(
        INCIDENTAL,
        r"(?i)(?:\.[a-z]+[:(\[]+|: |line |column |col |pid |port |#|\[|\()[0-9]+(?:[:,/][0-9]+)*[:)\]]|\.[a-z]+:[0-9:]+|(?:line|column|col|pid|port|of) [0-9]+|[0-9]+ (?:[a-z]+ )?(?:pass|skip|total|ok|succe|warning|checked|scanned|inspected|seconds?|cached)|[0-9]+ (?:source )?(?:files?|tests?|lines?|checks?|rules?|modules?|packages?|examples?)(?:[,.;:)]|$| in | \()"
    );
    let reports_failure = may_report_failure(line);
    let has_own_count = count_in(line).is_some() && !line.to_lowercase().contains("fail");
    let bare = INCIDENTAL.replace_all(line, "");
    let whole_numbers = VARYING.find_iter(&bare).map(|found| found.as_str()).filter(|text| text.parse::<f64>().is_ok());
    let keep = |number| match str::parse(number) {
        Ok(0) => Some("0"),
        Ok(count) if listed.contains(&count) && count_in(line) == Some(count) => None,
        _ => (reports_failure && !has_own_count).then_some(number),
    };
    let kept: Vec<_> = whole_numbers.filter_map(keep).collect();
    format!("{} {kept:?}", normalize(line))
}

/// A test's name without addresses and temporary paths. Its other numbers tell it from its siblings.
pub fn normalize_test_name(name: &str) -> String {
    static_regex!(INCIDENTAL, r"(?:/private)?/(?:tmp|var/folders)/[^\s/\]]*|0x[0-9a-f]{8,}");
    INCIDENTAL.replace_all(name, "").into_owned()
}

/// A line as it may stand in a source file: as it is, and without a line number before it.
pub fn source_candidates(line: &str) -> [&str; 2] {
    let line = line.trim();
    [line, line[GUTTER.find(line).map_or(0, |gutter| gutter.end())..].trim()]
}
