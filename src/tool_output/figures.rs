//! The numbers in a tool's message that say what is wrong, as against where and when.

use crate::text::constant;

constant!(
    INCIDENTAL,
    r"(?xi)
        (?:/private)?/(?:tmp|var/folders)/[^\s'`:)\x22]*
      | [0-9]{4}-[0-9]{2}-[0-9]{2}[T\ ][0-9:.+Z-]+ | 0x[0-9a-f]+ | (?-u:\b)[0-9a-f]{8}-[0-9a-f-]{27} | (?-u:\b)[0-9a-f]{12,}(?-u:\b)
      | (?-u:\b)(?:lines?|rows?|columns?|cols?|offset|position|pid|port)[\ :=]*[0-9]+(?:(?:\ ?[-–,:]\ ?|\ to\ |\ and\ )[0-9]+)*
      | \.[a-z]+(?::\ ?|\#L|:?[(\[])[0-9]+(?:[:,-]L?[0-9]+)* | (?-u:\b)[0-9]+(?::[0-9]+)+ | ^[0-9]+-[0-9]+\  
      | (?-u:\b)[0-9.]+\ ?(?:[mµn]?s|secs?|seconds?)(?-u:\b)"
);
constant!(NUMBER, r"[0-9]+(?:\.[0-9]+)*");
constant!(CODE, r"(?-u:\b)[A-Z]+[0-9]*(?:-[0-9a-z]+)*-?[0-9]+[0-9a-z-]*");

/// Sizes, scores, versions and the digits in names. Lines, columns, times, addresses and temporary paths are left out.
pub fn all_in(message: &str) -> String {
    let steady = INCIDENTAL.replace_all(message, " ");
    NUMBER.find_iter(&steady).map(|number| number.as_str()).collect::<Vec<_>>().join(" ")
}

/// The numbered names of rules and advisories, such as `E501` and `CVE-2020-1111`.
pub fn codes_in(message: &str) -> String {
    let steady = INCIDENTAL.replace_all(message, " ");
    CODE.find_iter(&steady).map(|code| code.as_str()).collect::<Vec<_>>().join(" ")
}
