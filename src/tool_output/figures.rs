//! The numbers in a tool's message that say what is wrong, as against where and when.

use regex::Captures;

use crate::syntax;
use crate::text::static_regex;

/// Extensions that mark a name as a file's, besides those of the languages that are parsed.
const FILE_ENDINGS: &str = "txt toml ini cfg conf lock mod xml sql vue svelte ipynb proto gradle rst csv env mk pl pyi";

static_regex!(
    /// Temporary paths, timestamps, addresses, hashes, positions and ephemeral ports.
    INCIDENTAL,
    r"(?xi)
        (?:/private)?/(?:tmp|var/folders)/[^\s'`:)\x22]*
      | [0-9]{4}-[0-9]{2}-[0-9]{2}[T\ ][0-9:.+Z-]+ | (?-u:\b)[0-9]{1,2}:[0-5][0-9]:[0-5][0-9](?:\.[0-9]+)?(?-u:\b)
      | 0x[0-9a-f]{6,} | (?-u:\b)[0-9a-f]{8}-[0-9a-f-]{27} | (?-u:\b)[0-9a-f]{12,}(?-u:\b)
      | (?-u:\b)(?:line|row|column|col|offset|position|pid)[\ :=]*[0-9]+(?::[0-9]+)*
      | (?-u:\b)(?:lines|rows|columns|cols)\ [0-9]+(?:(?:,\ ?|\ and\ )[0-9]+)+
      | (?:(?-u:\b)at\ |\()[0-9]+:[0-9]{1,3}(?-u:\b)
      | (?:localhost|127\.0\.0\.1):[3-6][0-9]{4}(?-u:\b)"
);
static_regex!(
    /// A range of lines in words, such as `lines 3-9`.
    RANGE,
    r"(?xi) (?:(?-u:\b)(?:lines?|rows?)[\ :=]*|^)(?<start>[0-9]+)(?:\ ?[-–]\ ?|\ to\ |\.\.)(?<end>[0-9]+)(?-u:\b)"
);
static_regex!(
    /// A name with an extension and a number after it: a position in a file, or a host and its port.
    PLACE,
    r"(?xi) (?<name>[^\s'`(\[\x22]*\.(?<ending>[a-z]+))(?::\ ?|\#L|:?[(\[])
      (?<start>[0-9]+)(?:-L?(?<end>[0-9]+))?(?:[:,-]L?[0-9]+)*"
);
static_regex!(
    /// A number with a unit of time.
    DURATION,
    r"(?i)(?-u:\b)([0-9]+(?:\.[0-9]+)?) ?(?:[mµn]?s|secs?|seconds?)(?-u:\b)"
);
static_regex!(
    /// An integer, a decimal or a version.
    NUMBER,
    r"[0-9]+(?:\.[0-9]+)*"
);
static_regex!(
    /// The numbered name of a rule or an advisory.
    CODE,
    r"(?-u:\b)[A-Z]+[0-9]*(?:-[0-9a-z]+)*-?[0-9]+[0-9a-z-]*"
);

/// Lists a message's sizes, scores, ports, versions, lengths of ranges of lines, and digits in names. Positions, times,
/// addresses in memory and temporary paths are left out.
pub fn all_in(message: &str) -> String {
    NUMBER.find_iter(&without_incidentals(message)).map(|number| number.as_str()).collect::<Vec<_>>().join(" ")
}

/// The numbered names of rules and advisories, such as `E501` and `CVE-2020-1111`.
pub fn codes_in(message: &str) -> String {
    CODE.find_iter(&without_incidentals(message)).map(|code| code.as_str()).collect::<Vec<_>>().join(" ")
}

/// Each duration, in millionths of its unit. "In 12 ms" only says how long the tool ran, unless a limit is spoken of.
pub fn times_in(message: &str) -> Vec<u64> {
    static_regex!(
        LIMIT,
        r"(?i)budget|limit|exceed|slow|time[ds]? ?out|threshold|allowed|expected|\b(?:max|over|than)|[<>]"
    );
    let is_aside = |before: &str| [" in ", "(", "["].iter().any(|lead| before.ends_with(lead));
    let matters = |found: &Captures<'_>| LIMIT.is_match(message) || !is_aside(&message[..found.get_match().start()]);
    let durations = DURATION.captures_iter(message).filter(matters);
    durations.filter_map(|found| Some((found[1].parse::<f64>().ok()? * 1e6) as u64)).collect()
}

/// Removes positions, times and other incidental numbers, and replaces each range of lines with its length.
fn without_incidentals(message: &str) -> String {
    let length = |found: &Captures<'_>| {
        let number = |name| found.name(name).and_then(|digits| digits.as_str().parse::<u64>().ok());
        number("start").zip(number("end")).map_or(" ".into(), |(start, end)| format!(" {} ", end.abs_diff(start)))
    };
    // After a host's name the number is a port.
    let without_position = |found: &Captures<'_>| {
        let name = &found["name"];
        let ending = &found["ending"];
        let is_known = syntax::language_of(name).is_some() || FILE_ENDINGS.split(' ').any(|known| known == ending);
        let is_file = name.split_once("://").map_or(is_known || name.contains('/'), |(_, rest)| rest.contains('/'));
        if is_file { format!("{name}{}", length(found)) } else { found[0].to_owned() }
    };
    let text = PLACE.replace_all(message, without_position);
    let text = RANGE.replace_all(&text, length);
    DURATION.replace_all(&INCIDENTAL.replace_all(&text, " "), " ").into_owned()
}
