//! What a heading or a label says of the text under it.

use crate::plan::document::List;
use crate::text::static_regex;

/// A step's number: `2`, `2.1`, `2a`, `B1` or `T-12`.
pub const NUMBER: &str = r"(?:[A-Z]-?)?[0-9]{1,4}[a-zA-Z]?(?:\.(?:[0-9]{1,4}[a-zA-Z]?|[a-zA-Z][0-9]{0,2}\b))*";
/// The words that plans call their steps by.
pub const NOUNS: &str = "phase|step|task|milestone|stage|part|track|slice|chunk|commit|pr|change|fix|theme|workstream|wave|\
    sprint|batch|item|fase|tarea|tarefa|paso|passo|etapa|schritt|aufgabe|étape|tâche|шаг|этап|задача|фаза|フェーズ|\
    ステップ|タスク|阶段|步骤|任务|단계";

/// A title that starts with a step's number.
pub struct Numbered {
    /// "Phase", "Task" or the like. Empty if the number stands alone.
    pub noun: String,
    pub number: String,
    /// What follows the number.
    pub words: String,
}

impl Numbered {
    /// Reads "Phase 2: Words", "Step B — Words" or "2.1 Words".
    pub fn of(title: &str) -> Option<Self> {
        static_regex!(
            TITLE,
            &format!(
                r"^(?:(?<noun>(?i:{NOUNS}))\s*#?(?<named>{NUMBER}|[A-Z])|(?<bare>{NUMBER}))(?:\.?\\?\*)?(?:[.):：—–-]*(?:\s+|$)|[.):：—–、]+)[\s:—–-]*(?<words>.*)$"
            )
        );
        let found = TITLE.captures(title)?;
        let text = |name| found.name(name).map_or("", |it| it.as_str()).to_owned();
        Some(Self { noun: text("noun"), number: text("named") + &text("bare"), words: text("words") })
    }
}

/// The list that the text under a title belongs to, if the title says that it orders no work.
pub fn list_under(title: &str) -> Option<List> {
    static_regex!(
        CHECKS,
        r"(?ix) ^ (?: (?: final | manual | automated | full | phase\ \w+ | post-\w+ )\ )?
          (?: verif(?:y|ication) | validat(?:e|ion) | checkpoints? | acceptance | success\ (?:criteria|metrics) | exit\ criteria | done\ when
            | definition\ of\ done | expected | run | commands? | how\ to\ (?:verify|test) | test\ plan | independent\ test | 検証\w* | 验证\w* )
          (?: \ (?: and\ \w+ | &\ \w+ | checklist | criteria | steps | plan | commands? | results?|outputs? | when\ \w+ ) )* \s* (?: [(:—–].* )? $"
    );
    static_regex!(
        BACKGROUND,
        r"(?ix) ^ (?: (?: key | open | known | design | locked | important | technical | additional | potential | other | feature )\ )?
          (?: context | background | overview | summary | goals? | objectives? | purpose | motivation | problems?(?:\ statement)? | root\ causes?
            | why\b.* | rationale | decisions?(?:\ log|\ made)? | notes? | references? | resources | questions | risks?(?:\ (?:assessment|analysis|register|mitigations?))? | alternatives?\b.*
            | trade-?offs | assumptions | constraints | prerequisites? | dependencies | architecture | tech\ stack | consumes | evidence | observation
            | current(?:ly)? | (?:current|existing)[\ -](?:\w+\ )?(?:state|status|behaviou?r|code|implementation|architecture|structure|flow|situation|patterns?|infrastructure|signatures?|problems?|issues?|files|usage|design)\b.* | before | starting\ point.* | findings | analysis | investigation | audit\ summary | symptoms?
            | (?:out\ of|not\ in|non)[\ -](?:scope|goals?).* | future(?:\ (?:work|considerations|improvements|enhancements|phases?|extensions?))? | later | deferred\b.* | follow-?ups? | next\ steps | rollback(?:\ (?:plan|strategy|procedure|steps))? | examples?
            | (?:do\ not|don't|not|never|unchanged|no\ changes?)\b.* | keep(?:\ as[\ -]is)? | what\ (?:is\ not|we\ are\ not|we're\ not|stays|not|exists|is\ wrong).* | .*\b(?:unchanged|not\ (?:modified|changed|touched)|to\ (?:keep|reuse|read|inspect|preserve))\b.*
            | self-review.* | surprises.* | outcomes.* | idempotence.* | artifacts\ and\ notes | revision.* | parallel\ (?:example|opportunit|execution).*
            | 対象外 | 背景 | コンテキスト | 確認事項 | 設計判断 )
          (?: \ (?:and|&|/)\ [\w\ ]+ )? \s* (?: [(:—–].* )? $"
    );
    let words = Numbered::of(title).filter(|it| it.noun.is_empty()).map(|it| it.words);
    let title = words.as_deref().unwrap_or(title).trim_end_matches([':', '.', ' ']);
    if CHECKS.is_match(title) { Some(List::Checkpoint) } else { BACKGROUND.is_match(title).then_some(List::Notes) }
}

/// Whether a heading's own text says that its step is done.
pub fn says_done(heading: &str) -> bool {
    static_regex!(DONE, r"[✅✔☑✓]|(?i:[(\[](?:done|completed?)[)\]])|[—–:-] *\**(?:DONE|COMPLETED?|[Dd]one)\**$");
    DONE.is_match(heading)
}

/// The verb that a lead-in such as "Files to modify:" gives to each file that is listed under it.
pub fn verb_for_files(lead_in: &str) -> Option<&'static str> {
    static_regex!(ASIDE, r"\(.*\)|[:.]$");
    // Any other word may be what the verb is about, as in "Remove imports from".
    const FILLERS: &str = "the these those following all any key critical main source test tests existing old unused \
        obsolete legacy dead stale temporary duplicate to be that will we need or and retire file files module modules \
        component components script scripts report reports docs documents artifacts entirely completely";
    let lead_in = ASIDE.replace_all(lead_in, "").to_lowercase();
    let mut verbs = lead_in.split_whitespace().filter(|word| !FILLERS.split(' ').any(|filler| filler == *word));
    let verb_for = |word: &str| verb_of(word).or(matches!(word, "add" | "added").then_some("Create"));
    let verb = verb_for(verbs.next()?)?;
    // "Add tests:" lists where they go.
    let adds_to_them = lead_in.contains("add") && lead_in.contains("test") && !lead_in.contains("file");
    (verbs.all(|word| verb_for(word) == Some(verb)) && !adds_to_them).then_some(verb)
}

/// The verb for a word that says what happens to a file, as a table's cell or a label does.
pub fn verb_of(word: &str) -> Option<&'static str> {
    match word.to_lowercase().as_str() {
        "create" | "created" | "new" | "new file" | "新規" | "新規作成" | "新建" => Some("Create"),
        "modify" | "modified" | "edit" | "edited" | "update" | "updated" | "change" | "rewrite" | "extend"
        | "refactor" | "変更" | "修正" | "修改" => Some("Modify"),
        "delete" | "deleted" | "remove" | "removed" | "削除" | "删除" => Some("Delete"),
        _ => None,
    }
}
