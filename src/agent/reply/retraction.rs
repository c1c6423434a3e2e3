//! Whether a reply retracts an earlier finding. To list it is not enough if anything else in the reply upholds it.

use serde_json::{Map, Value};

use super::abstention::is_unsure;
use super::disapproval::is_blank;
use super::grounds::{affirms, is_beside_the_point, without_concessions};
use super::similarity::is_about;
use super::words::{has_listed_word, is_listed};
use super::{Claim, Reply, items};
use crate::domain::{FindingId, Severity};
use crate::text::static_regex;

/// The lists in which a model retracts findings.
pub(super) const LISTS: [&str; 3] = ["refuted", "withdrawn", "fixed"];
/// Words that say that a finding no longer counts.
const GONE: &str = "refuted withdrawn withdraw retracted fixed resolved addressed dismissed invalid falls wrong";
/// Words that say that it still does.
const STANDING: &str = "stands standing holds valid confirmed upheld open present";
/// Fields of an entry that only say which finding is meant.
const DESCRIPTIVE: &str = "id check path file line quote message description title category severity priority";

impl Reply {
    /// The IDs that the reply plainly retracts under `key`, each with its reason.
    pub fn retracted(&self, key: &str) -> Vec<(String, String)> {
        let entry = |item: &Value| (id_of(item), item["reason"].as_str().unwrap_or_default().trim().to_owned());
        self.listed_by_all(key).into_iter().map(entry).filter(|(id, _)| !self.upholds(id)).collect()
    }

    /// Whether it says that this finding stands, or names it in a way that is unclear.
    pub fn upholds(&self, id: &str) -> bool {
        self.upholds_in_lists(id) || self.upholds_in_remarks(id)
    }

    /// Whether its words outside the lists say that the merge has to be stopped.
    pub fn demands_a_block(&self) -> bool {
        static_regex!(
            DEMAND,
            r"(?i)\b(?:(?:must|should|has to|needs to) block|is an? (?:critical|blocker|blocking))\b"
        );
        affirms(&DEMAND, &self.remarks)
    }

    /// Whether an entry outside the list of findings names this one, and does not plainly retract it.
    fn upholds_in_lists(&self, id: &str) -> bool {
        let is_upheld_under = |key: &str, item: &Value| {
            let named = id_of(item);
            if named.eq_ignore_ascii_case(id) {
                !is_gone(key) || !agrees(key, item)
            } else {
                LISTS.contains(&key) && names_id(&named, id) && says_it_stands(&named)
            }
        };
        self.documents.iter().any(|document| {
            let mut keys = document.keys().filter(|key| !["findings", "issues"].contains(&key.as_str()));
            keys.any(|key| items(document, key).into_iter().any(|item| is_upheld_under(key, item)))
        })
    }

    /// Whether a sentence outside the lists, which may be about this finding, says that it stands.
    fn upholds_in_remarks(&self, id: &str) -> bool {
        static_regex!(SENTENCE_END, r"[.!;](?:\s|$)|\n\n|\b(?:but|while|whereas)\b");
        // Beside findings, a sentence that names none is about those, unless they are mild and about something else.
        let is_retracted =
            LISTS.iter().flat_map(|key| self.listed(key)).any(|item| id_of(item).eq_ignore_ascii_case(id));
        let is_about_others = |sentence: &str| {
            let may_be_meant = |claim: &Claim| {
                is_retracted || claim.named_severity() <= Some(Severity::High) || is_about(sentence, &claim.message)
            };
            ids_in(sentence).next().is_some() || self.claims.iter().any(may_be_meant)
        };
        let is_about_it = |sentence: &&str| names_id(sentence, id) || !is_about_others(sentence);
        SENTENCE_END.split(&self.remarks).filter(is_about_it).any(says_it_stands)
    }
}

/// Moves each earlier finding that is repeated only to say that it is fixed from `findings` to `fixed`.
pub(super) fn move_fixed_findings(document: &Map<String, Value>) -> Map<String, Value> {
    let mut document = document.clone();
    let is_fixed = |item: &mut Value| {
        let status = item["status"].as_str().unwrap_or_default().trim().to_lowercase();
        id_of(item).parse::<FindingId>().is_ok() && is_listed(&status, "fixed resolved addressed")
    };
    let findings = document.get_mut("findings").and_then(Value::as_array_mut);
    let mut fixed: Vec<_> = findings.into_iter().flat_map(|findings| findings.extract_if(.., is_fixed)).collect();
    if !fixed.is_empty() {
        fixed.extend(items(&document, "fixed").into_iter().cloned());
        document.insert("fixed".into(), fixed.into());
    }
    document
}

/// The IDs of findings that the text mentions, such as `F3`, `C1` or `R09af`.
fn ids_in(text: &str) -> impl Iterator<Item = &str> {
    static_regex!(ID, r"\b(?:[CF][0-9]+|R[0-9a-f]{4})\b");
    ID.find_iter(text).map(|found| found.as_str())
}

/// Whether the text mentions this ID.
fn names_id(text: &str, id: &str) -> bool {
    ids_in(text).any(|found| found.eq_ignore_ascii_case(id))
}

/// The ID of an entry, which is an object with an `id` or the bare ID.
fn id_of(item: &Value) -> String {
    item.get("id").unwrap_or(item).as_str().unwrap_or_default().trim().to_owned()
}

/// Whether a key or status says, without a negation, that a finding no longer counts.
fn is_gone(text: &str) -> bool {
    has_listed_word(text, GONE) && !has_listed_word(text, "not no never part*")
}

/// Whether every field of an entry in `list` agrees that its finding is retracted.
fn agrees(list: &str, entry: &Value) -> bool {
    // A field that gives the ruling outweighs a reason that only sounds like agreement.
    let has_ruled = entry["stands"] == false || entry["refuted"] == true;
    let is_argument = |text: &str| !is_blank(&text.into()) && (has_ruled || !is_assent(text));
    let is_reason = |text: &str| match list {
        "fixed" => !says_it_stands(text),
        _ => !says_it_stands(&without_concessions(text)) && is_argument(&without_concessions(text)),
    };
    let field_agrees = |(key, value): (&String, &Value)| {
        let key = key.to_lowercase();
        if is_listed(&key, DESCRIPTIVE) {
            return true;
        }
        match (as_flag(value), value) {
            (Some(true), _) => is_gone(&key) || (list == "fixed" && is_listed(&key, "verified confirmed")),
            (Some(false), _) => has_listed_word(&key, STANDING),
            (_, Value::String(text)) if is_listed(&key, "status state verdict result decision outcome") => {
                is_gone(text)
            }
            (_, Value::String(text)) => (key != "reason" && is_blank(value)) || is_reason(text),
            (_, Value::Number(_)) => key == "confidence",
            _ => is_blank(value),
        }
    };
    entry.as_object().is_none_or(|fields| fields.iter().all(field_agrees))
}

/// A boolean, also where it is written as a word.
fn as_flag(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| match value.as_str()?.trim().to_lowercase().as_str() {
        "true" | "yes" => Some(true),
        "false" | "no" => Some(false),
        _ => None,
    })
}

/// Whether the reason for a retraction says nothing against the finding, or even agrees with it.
fn is_assent(reason: &str) -> bool {
    // Of a fix this is praise. Of a finding it is agreement.
    static_regex!(
        ASSENT,
        r"(?ix) \b(?:this|that|it)(?:\ is|['’]s|\ was|\ (?:look|seem)s)(?:\ (?:indeed|actually|a|an))*
            \ (?:(?:correct|right|valid|true|accurate|real|genuine|legitimate)\s*(?:$|[^\w\s]|and\b|as\b|because\b)
              |bug\b|problem\b|violation\b)
        | (?:^\W*|\ban?\ )(?:correct|valid|real|genuine|legitimate)\ (?:finding|concern|issue|point|bug|problem|violation)
        | \b(?:finding|claim)\ was\ (?:correct|right|valid) | ^\W*i\ agree\W*$
        | ^\W*(?:correct|valid|true|yes|confirmed|agreed?)\s*(?:$|[.,;:!—-])"
    );
    // It grants the finding, or says why it is not repeated and nothing of the code.
    static_regex!(
        NO_REASON,
        r"(?ix) \b(?:indeed|as\ (?:reported|claimed|described|stated)|unchanged\ since|already\ (?:reported|raised)
            |duplicate\ of|will\ be\ (?:fixed|addressed)|follow-?up|deferred)\b"
    );
    static_regex!(TURN, r"(?i)\b(?:but|however|yet|although)\b");
    (affirms(&NO_REASON, reason) && !TURN.is_match(reason)) || affirms(&ASSENT, reason) || is_beside_the_point(reason)
}

/// Whether the text says that a finding holds, or that its writer cannot tell.
fn says_it_stands(text: &str) -> bool {
    static_regex!(
        NOT_GONE,
        r"(?ix) (?:\bnot|n['’]t|\bcannot|\bunable|\bnever|\bpartly|\bpartially|\bfailed)
            (?:\ (?:to|be|been|yet|fully|really|actually|completely|able|being))*
            \ (?:refut|withdr[ae]w|retract|fixed|resolved|addressed|dismiss|disprov|rule\ (?:\w+\ )?out|sure|certain
              |tell)
        | \bun(?:refuted|fixed|resolved|addressed|sure|certain)\b | \bnot\ a\ false\ positive
        | \bno\ (?:\w+\ (?:for|to)\ )?refut | \bnothing\ (?:that\ |to\ )?(?:refute|disprove)"
    );
    static_regex!(
        STANDS,
        r"(?ix) \b(?:it|this|that|they|both|findings?|claim|issue|concern|problem|fault|bug|[CF][0-9]+|R[0-9a-f]{4})
            (?:\ (?:still|also|therefore|clearly|does|should|must))*
            \ (?:stands?|holds?|remains?|persists?|applies|stays?)
            (?:\s*(?:$|[^\w\s])|\ (?:as|because|since|and|true|open|valid)\b)
        | ^\W*(?:still\ )?(?:stands|holds|upheld|open)\s*(?:$|[^\w\s])
        | \b(?:findings?|claim|issue|concern|reviewer|[CF][0-9]+|R[0-9a-f]{4})\ (?:is|are|looks|seems)
            (?:\ (?:still|indeed|a))*\ (?:correct|right|valid|true|accurate|real|genuine|legitimate|confirmed|upheld
              |open)\b
        | \b(?:still|indeed|really|remains)\ (?:is\ )?(?:an?\ )?(?:there|present|open|valid|vulnerable|exploitable
              |exists?
            |broken|unsafe|unescaped|injectable|problem|issue|bug|violat\w+|breaks)\b
        | \bis\ (?:vulnerable|exploitable)\b | \bdoes\ (?:violate|break)\b | \b(?:violates|breaks)\ (?:the
              |this)\ (?:check|rule)
        | \bi\ (?:agree\ with|confirm|uphold|stand\ by|maintain|keep)
            \ (?:(?:the|this|my)\ (?:finding|claim|reviewer)|[CF][0-9]+|it\s*(?:$|[^\w\s]))
        | \b(?:must|should|has\ to|needs\ to)\ (?:be\ fixed|block)
        | \bkeep\ (?:(?:the|this)\ finding|[CF][0-9]+)"
    );
    static_regex!(
        FIXED,
        r"(?i)\b(?:and|but) (?:it )?(?:is|has) (?:now |been |since )+(?:fixed|resolved|addressed)\W*$"
    );
    NOT_GONE.is_match(text) || is_unsure(text) || (affirms(&STANDS, text) && !FIXED.is_match(text))
}
