//! Finds the signs in a script's output that something broke before the finding was put to the test.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::static_regex;

/// How far from an error's line the file that it arose in is looked for.
const MAX_DISTANCE: usize = 12;

/// An error that may be the script's own, or the machine's, and not the change's.
#[derive(Clone)]
pub(super) struct Mishap {
    pub kind: Kind,
    /// The line that tells of it.
    pub line: String,
    /// The program, module, file or name that is missing or refused, if the line has it.
    pub subject: Option<String>,
    /// The file that it arose in, as printed.
    pub file: Option<String>,
}

/// What went wrong.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    MissingProgram,
    MissingFile,
    MissingModule,
    /// A syntax error, or a name or a call that does not fit the code.
    Mistake,
    /// What the sandbox refuses or lacks.
    Denied,
    Killed,
    NoTests,
}

/// Where an error's file is printed, if it is not on the error's own line.
#[derive(Clone, Copy)]
enum Trace {
    Above,
    Below,
    Nowhere,
}

/// The lines that tell of a mishap. The first row that matches counts, and its first group that does is the subject.
const SIGNS: [(Kind, Trace, &str); 14] = [
    (
        Kind::MissingProgram,
        Trace::Nowhere,
        r#"^\S+: (?:line )?\d+: (?:exec: )?(\S+): (?:not found|command not found|No such file or directory)$
        | ^\S+: (\S+): command not found$ | ^\S*env: ['‘]?([^\s'’]+)['’]?: No such file | failed to run command ['‘]([^'’]+)
        | \bspawn(?:Sync)? (\S+) ENOENT | exec: "([^"]+)": executable file not found | ^pyenv: (\S+): command not found
        | ^bundler: command not found: (\S+) | ^error: no such command: `([^`]+)` | Missing script: "([^"]+)""#,
    ),
    (
        Kind::MissingFile,
        Trace::Nowhere,
        r"can't open file '([^']+)' | \d+: (?:\.: )?cannot open (\S+?):? No such | cd: can't cd to (\S+)
        | ^(?:[ef]?grep|cat|sed|g?awk|head|tail|diff|cmp|wc|bash): (?:can't read )?(\S+): No such file or directory
        | ^ERROR: file or directory not found: (\S+) | ^ruby: No such file or directory -- (\S+)
        | Could not find or load main class (\S+) | ^error: file not found: (\S+)",
    ),
    (Kind::MissingModule, Trace::Above, r"No module named '?([\w.]+)"),
    (
        Kind::MissingModule,
        Trace::Below,
        r#"Cannot find (?:module|package) ['"]([^'"]+) | Failed to (?:resolve import|load url) "?([^\s"]+)
        | cannot load such file -- (\S+) | no required module provides package ([^\s;]+) | package (\S+) is not in std
        | error: package (\S+) does not exist | can't find crate for `(\w+)` | (?:NoClassDefFoundError): (\S+)
        | fatal error: '?([^\s':]+)'?(?:: No such file| file not found)"#,
    ),
    (
        Kind::Denied,
        Trace::Nowhere,
        r"^\S+: (?:line )?\d+: (?:exec: )?(\S+): Permission denied$ | (?i:: permission denied)(?:$|[ ,;]) | \[Errno (?:1|13|30)\]
        | \b(?:EACCES|EPERM|EROFS|ENETUNREACH|EAI_AGAIN|ENOTFOUND|ENOTCACHED|ENOSPC|ERR_UNKNOWN_FILE_EXTENSION)\b
        | \(Permission denied\) | \(os error 13\) | (?i:operation not permitted|network is unreachable|no space left on)
        | Could not resolve host | Temporary failure in name resolution | Name or service not known | UnknownHostException
        | ^curl: \([67]\) | ^wget: unable to resolve | ^fatal: not a git repository | No matching distribution found",
    ),
    (
        Kind::Denied,
        Trace::Nowhere,
        r"disabled by GOPROXY=off | requires go >= | but --offline was specified | you're using offline mode
        | in offline mode and the artifact | Bundler::GemNotFound | in locally installed gems | Gem::MissingSpec
        | toolchain '\S+' is not installed | requires rustc \d",
    ),
    (
        Kind::Killed,
        Trace::Nowhere,
        r"^(?:Killed|Terminated)$ | \d+ (?:Killed|Terminated)\s | signal: (?:killed|9, SIGKILL)",
    ),
    (
        Kind::Mistake,
        Trace::Above,
        r"^(?:E\s+)?(?:ImportError: cannot import name '(\w+)' | NameError: name '(\w+)' is not defined)
        | ^(?:E\s+)?AttributeError: (?:partially initialized )?module '\S+' has no attribute '(\w+)'
        | ^(?:E\s+)?TypeError: (?:\w+\.)*(\w+)\(\) (?:missing \d+ required|takes \w+ |got an unexpected keyword)
        | ^SyntaxError: .*(?:provide an export named|Named export) '([\w$]+)'
        | ^(?:E\s+)?(?:Syntax|Indentation|Tab)Error\b",
    ),
    (
        Kind::Mistake,
        Trace::Below,
        r"^\s*ReferenceError: ([\w$]+) is not defined | ^\s*TypeError: .*?([\w$]+)\)? is not a (?:function|constructor)
        | ^error(?:\[E\d+\]: (?:.*?`([\w:]+)`)?|: (?:expected|unexpected|cannot find|this file contains|mismatched closing))",
    ),
    (
        Kind::Mistake,
        Trace::Nowhere,
        r"^\S+: (?:line )?\d+: (?:[Ss]yntax error|Bad substitution|\S+ (?:Illegal option|\S* ?unexpected operator))
        | ^\S+: (?:line )?\d+: \S+: (?:parameter not set|unbound variable) | syntax error at \S+ line \d+
        | \(SyntaxError\)$ | ^\S+:\d+: syntax error
        | (?:uninitialized constant|undefined local variable or method) [`']?([\w:]+).*\(NameError\)",
    ),
    (
        Kind::Mistake,
        Trace::Nowhere,
        r"^(?:vet: )?\S+\.go:\d+:\d+: (?:.*(?:undefined:|in call to|in argument to) ([\w.]+))?",
    ),
    (
        Kind::Mistake,
        Trace::Nowhere,
        r"^\S+\.(?:java|kts?|c|cc|cpp|h):\d+(?::\d+)?: error: | ^\[ERROR\] \S+\.java:\[\d+ | \(\d+,\d+\): error (?:CS|TS)\d+",
    ),
    (
        Kind::Mistake,
        Trace::Nowhere,
        r"^jq: (?:error: syntax|\d+ compile error) | ^sed: -e expression | ^[gm]?awk: .*syntax error | ^usage: git\b
        | ^[ef]?grep: (?:Unmatched|[Ii]nvalid|unrecognized) | ^make: \*\*\* No (?:rule|targets) | ^warning: Not a git repo
        | \d+: (?:\[|test): (?:Illegal number|\S*:? ?integer expression expected)
        | ^NoMethodError: undefined method [`']?(\w+)",
    ),
    (
        Kind::NoTests,
        Trace::Nowhere,
        r"(?i:\b(?:cannot|can't|could not|unable to) (?:be )?(?:reproduced?|test(?:ed)?) (?:\w+ )?(?:here|in (?:the|this) sandbox))
        | (?i:^skip(?:ped|ping)?[:,.] )
        | (?i:\bno tests? (?:ran|found|to run|files|were (?:found|executed)|suite found)) | ^Ran 0 tests | ^running 0 tests
        | ^\s*0 (?:passing|examples|runs)\b | ^(?:#|ℹ) pass 0$ | Tests run: 0, | ^[= ]*\d+ (?:skipped|deselected) in \d",
    ),
];

/// [`SIGNS`], compiled. In their expressions, white space round a `|` only sets it off.
static COMPILED_SIGNS: LazyLock<Vec<(Kind, Trace, Regex)>> = LazyLock::new(|| {
    static_regex!(SET_OFF, r"\s+\| ");
    #[allow(clippy::expect_used)]
    let compile = |expression| Regex::new(&SET_OFF.replace_all(expression, "|")).expect("the expression is a constant");
    SIGNS.iter().map(|(kind, trace, expression)| (*kind, *trace, compile(expression))).collect()
});

/// The mishaps that a program's output tells of, in order.
pub(super) fn find(output: &str) -> Vec<Mishap> {
    static_regex!(WARNING, r"(?i)\bwarn(?:ing)?\b|Warning:");
    static_regex!(
        SOME_TEST_RAN,
        r"(?mx) \b[1-9]\d*\ (?:passed|failed|passing|failing|examples?|runs)\b | ^(?:Ran|running)\ [1-9]
        | ^ok\s.*\ds$ | ^\s*---\ (?:PASS|FAIL) | ^(?:\#|ℹ)\ fail\ [1-9] | Tests\ run:\ [1-9]"
    );
    let lines: Vec<_> = output.lines().collect();
    let mut mishaps = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let Some((kind, trace, sign)) = COMPILED_SIGNS.iter().find(|(_, _, sign)| sign.is_match(line)) else {
            continue;
        };
        if *kind == Kind::Denied && WARNING.is_match(line) {
            continue;
        }
        let groups = sign.captures(line);
        let subject = groups.and_then(|groups| Some(groups.iter().skip(1).flatten().next()?.as_str().to_owned()));
        let others: Vec<_> = match trace {
            Trace::Above => lines[..index].iter().rev().take(MAX_DISTANCE).collect(),
            Trace::Below => lines[index + 1..].iter().take(MAX_DISTANCE).collect(),
            Trace::Nowhere => Vec::new(),
        };
        let file = [line].into_iter().chain(others).find_map(|line| file_on(line));
        mishaps.push(Mishap { kind: *kind, line: line.trim().to_owned(), subject, file });
    }
    if mishaps.iter().any(|mishap| mishap.kind == Kind::NoTests) && SOME_TEST_RAN.is_match(output) {
        mishaps.retain(|mishap| mishap.kind != Kind::NoTests);
    }
    mishaps
}

/// The line of an uncaught error that `script` neither raises on purpose nor expects, and the files of its stack trace.
pub(super) fn crash(output: &str, script: &str) -> Option<(String, Vec<String>)> {
    static_regex!(
        UNCAUGHT,
        r#"(?mx) ^Traceback\ .*\n(?:\ .*\n)+((?:\w+\.)*(\w+)\b.*) | ^((\w+Error)\b.*)\n\s+at\s
        | ^(\S+:\d+:in\ .*\((?:\w+::)*(\w+)\))$ | ^(Exception\ in\ thread\ ".*"\ (?:\w+\.)*(\w+).*)"#
    );
    let found = UNCAUGHT.captures_iter(output).last()?;
    let mut groups = found.iter().skip(1).flatten().map(|group| group.as_str());
    let (line, kind) = groups.next().zip(groups.next())?;
    let is_meant = kind.starts_with("Assertion") || kind == "RuntimeError" || script.contains(&format!("{kind}("));
    // Ruby puts a call that does not fit at the method that is called.
    let frames = output.lines().filter(|frame| !frame.contains("wrong number of arguments"));
    (!is_meant).then(|| (line.to_owned(), frames.filter_map(file_on).collect()))
}

/// The file that a line of an error or of its stack trace names, unless that is the interpreter's own loader.
fn file_on(line: &str) -> Option<String> {
    static_regex!(
        FILE,
        r#"(?x) File\ "([^"]+)" | (?:imported\ from|'\ from|"\ from|\)\ in)\ ['"]?([^\s'"]+) | ^-\ (\S+)$
        | ^(\S+):\ (?:line\ )?\d+: | \ at\ (\S+)\ line\ \d | ([^\s()]+?)(?::\[?\d+|\(\d+,\d+\))"#
    );
    static_regex!(LOADER, r"^<(?:frozen|internal)|^node:|/importlib/|/rubygems/|/bundled_gems|/\.hooks/");
    let groups = FILE.captures(line)?;
    let file = groups.iter().skip(1).flatten().next()?.as_str();
    (!LOADER.is_match(file)).then(|| file.trim_start_matches("file://").trim_start_matches("./").to_owned())
}

impl Kind {
    /// What it is, in a few words.
    pub fn describe(self) -> &'static str {
        match self {
            Self::MissingProgram => "a program is missing",
            Self::MissingFile => "a file is missing",
            Self::MissingModule => "a module is missing",
            Self::Mistake => "it does not fit the code or the language",
            Self::Denied => "the sandbox denies what it needs",
            Self::Killed => "it was killed",
            Self::NoTests => "no tests ran",
        }
    }
}
