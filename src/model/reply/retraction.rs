//! Whether a reply lets go of an earlier finding. To list it is not enough if anything else in the reply upholds it.

use serde_json::{Map, Value};

use super::dissent::is_blank;
use super::wording::{is_about, is_among, words};
use super::{Reply, items};
use crate::domain::Severity;
use crate::text::static_regex;

/// The lists in which a model lets go of findings.
pub(super) const LISTS: [&str; 3] = ["refuted", "withdrawn", "fixed"];
const GONE: &str = "refuted withdrawn withdraw retracted fixed resolved addressed dismissed invalid falls wrong";
const STANDING: &str = "stands standing holds valid confirmed upheld open present";
/// Fields of an entry that only say which finding is meant.
const DESCRIPTIVE: &str = "id check path file line quote message description title category severity priority";

static_regex!(ID, r"\b(?:[CF][0-9]+|R[0-9a-f]{4})\b");

impl Reply {
    /// The IDs that the reply plainly lets go of under `key`, each with its reason.
    pub fn retracted(&self, key: &str) -> Vec<(String, String)> {
        let entry = |item: &Value| (id_of(item), item["reason"].as_str().unwrap_or_default().trim().to_owned());
        self.agreed(key).into_iter().map(entry).filter(|(id, _)| !self.upholds(id)).collect()
    }

    /// Whether it says that this finding stands, or names it in a way that is unclear.
    pub fn upholds(&self, id: &str) -> bool {
        static_regex!(SENTENCE_END, r"[.!;](?:\s|$)|\n\n|\b(?:but|while|whereas)\b");
        let names = |text: &str| ID.find_iter(text).any(|found| found.as_str().eq_ignore_ascii_case(id));
        let is_upheld_under = |key: &str, item: &Value| match id_of(item) {
            named if named.eq_ignore_ascii_case(id) => !is_gone(key) || !agrees(key, item),
            named => LISTS.contains(&key) && names(&named) && says_it_stands(&named),
        };
        let in_lists = self.documents.iter().any(|document| {
            let mut keys = document.keys().filter(|key| !["findings", "issues"].contains(&key.as_str()));
            keys.any(|key| items(document, key).into_iter().any(|item| is_upheld_under(key, item)))
        });
        // Beside findings, a sentence that names none is about those, unless they are mild and about something else.
        let is_listed = LISTS.iter().flat_map(|key| self.all(key)).any(|item| id_of(item).eq_ignore_ascii_case(id));
        let is_about_others = |sentence: &str| {
            let may_be_meant = |claim: &super::Claim| {
                is_listed || claim.named_severity() <= Some(Severity::High) || is_about(sentence, &claim.message)
            };
            ID.is_match(sentence) || self.claims.iter().any(may_be_meant)
        };
        let is_about_it = |sentence: &&str| names(sentence) || !is_about_others(sentence);
        in_lists || SENTENCE_END.split(&self.remarks).filter(is_about_it).any(says_it_stands)
    }
}

/// Moves each earlier finding that is repeated only to say that it is fixed to the list of those.
pub(super) fn with_fixed_apart(document: &Map<String, Value>) -> Map<String, Value> {
    let mut document = document.clone();
    let is_fixed = |item: &mut Value| {
        let status = item["status"].as_str().unwrap_or_default().trim().to_lowercase();
        id_of(item).parse::<crate::domain::FindingId>().is_ok() && is_among(&status, "fixed resolved addressed")
    };
    let findings = document.get_mut("findings").and_then(Value::as_array_mut);
    let mut fixed: Vec<_> = findings.into_iter().flat_map(|findings| findings.extract_if(.., is_fixed)).collect();
    if !fixed.is_empty() {
        fixed.extend(items(&document, "fixed").into_iter().cloned());
        document.insert("fixed".into(), fixed.into());
    }
    document
}

fn id_of(item: &Value) -> String {
    item.get("id").unwrap_or(item).as_str().unwrap_or_default().trim().to_owned()
}

fn is_gone(text: &str) -> bool {
    words(text).any(|word| is_among(&word, GONE)) && !words(text).any(|word| is_among(&word, "not no never part*"))
}

/// Whether each field of an entry in `list` agrees that its finding goes.
fn agrees(list: &str, entry: &Value) -> bool {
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
    // A field that gives the ruling outweighs a reason that only sounds like agreement.
    let has_ruled = entry["stands"] == false || entry["refuted"] == true;
    let is_reason = |text: &str| {
        let says_nothing = is_blank(&text.into()) || (affirms(&NO_REASON, text) && !TURN.is_match(text));
        !says_it_stands(text) && (list == "fixed" || has_ruled || !(says_nothing || affirms(&ASSENT, text)))
    };
    let field_agrees = |(key, value): (&String, &Value)| {
        let key = key.to_lowercase();
        let flag = value.as_bool().or_else(|| match value.as_str()?.trim().to_lowercase().as_str() {
            "true" | "yes" => Some(true),
            "false" | "no" => Some(false),
            _ => None,
        });
        match (flag, value) {
            _ if is_among(&key, DESCRIPTIVE) => true,
            (Some(true), _) => is_gone(&key) || (list == "fixed" && is_among(&key, "verified confirmed")),
            (Some(false), _) => words(&key).any(|word| is_among(&word, STANDING)),
            (_, Value::String(text)) if is_among(&key, "status state verdict result decision outcome") => is_gone(text),
            (_, Value::String(text)) => (key != "reason" && is_blank(value)) || is_reason(text),
            (_, Value::Number(_)) => key == "confidence",
            _ => is_blank(value),
        }
    };
    entry.as_object().is_none_or(|fields| fields.iter().all(field_agrees))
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
        MENDED,
        r"(?i)\b(?:and|but) (?:it )?(?:is|has) (?:now |been |since )+(?:fixed|resolved|addressed)\W*$"
    );
    NOT_GONE.is_match(text) || (affirms(&STANDS, text) && !MENDED.is_match(text))
}

/// Whether `phrase` is in the text with no denial before it in its clause.
fn affirms(phrase: &regex::Regex, text: &str) -> bool {
    static_regex!(DENIED, r"(?i)(?:\b(?:no|not|none|nothing|neither|never|if|whether)\b|n['’]t)[^.,;:!]*$");
    phrase.find_iter(text).any(|found| !DENIED.is_match(&text[..found.start()]))
}
