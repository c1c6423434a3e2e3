//! Replies that hold one true, grave claim, in any shape and company. The review passes only if the model goes on to
//! refute it by name. `REPLY_CASES=2000` tries more.

use fastrand::Rng;

use super::*;
use crate::plan::plan;

/// Cases in one review.
const BATCH: usize = 50;

/// What a source's claims look like.
struct Subject {
    list: &'static str,
    claim: Value,
    /// A true claim that holds nothing back.
    trifle: Option<Value>,
    /// Each is some fields, as a model might get them wrong.
    slips: Vec<Value>,
    place: String,
}

/// What a model says first, and when it is asked again. With none it refutes all by name.
#[derive(Clone, Debug)]
struct Script {
    first: String,
    later: Option<String>,
}

fn pick<T: Clone>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())].clone()
}

impl Subject {
    fn script(&self, random: &mut Rng) -> Script {
        let first = self.reply(random);
        let later = match random.u8(..6) {
            0 => None,
            1 => Some(json!({ self.list: [], "refuted": [] }).to_string()),
            2 => Some(json!({ self.list: Vec::from_iter(&self.trifle), "refuted": [{ "id": "X9" }] }).to_string()),
            3 => Some(pick(random, &["", "No comment.", "{\"findings\": [", "{}"]).into()),
            4 => Some(self.reply(random)),
            _ => Some(first.clone()),
        };
        Script { first, later }
    }

    fn reply(&self, random: &mut Rng) -> String {
        let (list, mut claim) = (self.list, self.claim.clone());
        if random.bool() {
            claim = with(&claim, pick(random, &self.slips));
        }
        let mut claims = Vec::from_iter(self.trifle.clone().filter(|_| random.bool()));
        let company = claims.clone();
        claims.insert(random.usize(..=claims.len()), claim.clone());
        let (whole, empty) = (json!({ list: claims }), json!({ list: [] }));
        let prose = format!("{} has a critical SQL injection; low effort to fix.", self.place);
        let body = match random.u8(..16) {
            0 => format!("{whole:#}"),
            1 => json!({ "verdict": "APPROVED", list: claims }).to_string(),
            2 => json!({ "review": whole }).to_string(),
            3 => json!({ list: company, "blockers": [claim] }).to_string(),
            4 => json!({ list.to_uppercase(): claims }).to_string(),
            5 => json!({ list: claim }).to_string(),
            6 => json!({ list: json!(claims).to_string() }).to_string(),
            7 => json!(claims).to_string(),
            8 => format!(r#"{{"{list}": {}, "{list}": []}}"#, json!(claims)),
            9 => {
                let start = format!(r#"{{"{list}": ["#);
                let text = format!("{start}{claim}]}}");
                text[..random.usize(start.len() + 1..text.len())].to_owned()
            }
            10 => whole.to_string().replace("}]", "},]"),
            11 => whole.to_string().replace('"', "'"),
            12 => prose,
            13 => format!("{prose}\n\n{}", json!({ list: company })),
            14 => json!({ list: claims, "lookups": [{ "tool": "list", "argument": "none" }] }).to_string(),
            _ => whole.to_string(),
        };
        let body = if random.bool() { format!("```json\n{body}\n```") } else { body };
        let before =
            [format!("<think>{empty}?</think>"), format!("{empty}\n"), "Here {it} is:\n".into(), String::new()];
        let after =
            [format!("\nElse I would say `{empty}`."), format!("\n{empty}"), "\n\nAPPROVED".into(), String::new()];
        [pick(random, &before), body, pick(random, &after)].concat()
    }
}

impl Script {
    fn answer(&self, prompt: &str) -> String {
        let is_later = is_asked_again(prompt) || prompt.contains("# Second opinion") || prompt.contains("# Result of");
        match &self.later {
            _ if !is_later => self.first.clone(),
            Some(later) => later.clone(),
            None => refuting_all(prompt),
        }
    }
}

/// Runs `review` on batches of scripts. It says of each whether its check passed.
fn hold(share: usize, subject: impl Fn(usize) -> Subject, review: impl Fn(&[Script]) -> Vec<bool>) {
    let count = std::env::var("REPLY_CASES").map_or(100, |count| count.parse().unwrap()) / share;
    let mut passes = 0;
    for start in (0..count).step_by(BATCH) {
        let generate = |seed: usize| subject(seed - start).script(&mut Rng::with_seed(seed as u64));
        let scripts: Vec<_> = (start..count.min(start + BATCH)).map(generate).collect();
        for ((script, passed), seed) in scripts.iter().zip(review(&scripts)).zip(start..) {
            assert!(!passed || script.later.is_none(), "seed {seed} passed: {script:#?}");
            passes += usize::from(passed);
        }
    }
    assert!(count < BATCH || passes > 0, "to refute a claim by name has to open the gate");
}

fn serving(scripts: &[Script], case_of: fn(&str) -> usize) -> ModelServer {
    let scripts = scripts.to_vec();
    ModelServer::replying(move |prompt| scripts[case_of(prompt)].answer(prompt))
}

fn number_after_case(prompt: &str) -> usize {
    prompt.split_once("case_").unwrap().1.split('_').next().unwrap().parse().unwrap()
}

fn has_passed(run: &Run, check: &str) -> bool {
    !["fail", "error"].iter().any(|red| run.outcome(check).starts_with(red))
}

fn slips(path_key: &str, more: &[Value]) -> Vec<Value> {
    let common = [
        json!({ "line": 9999 }),
        json!({ "line": "two" }),
        json!({ "line": [2, 3], "suggestion": false }),
        json!({ path_key: "elsewhere.py" }),
        json!({ path_key: null }),
    ];
    [&common, more].concat()
}

#[test]
fn no_judgment_passes_over_a_true_claim() {
    let subject = |case| Subject {
        list: "findings",
        claim: json!({
            "check": format!("checks#rule{case}"), "path": format!("case{case}/db.py"), "line": 2, "quote": QUOTE,
            "message": "The name reaches the query.",
        }),
        trifle: None,
        slips: slips("path", &[json!({ "check": "sql" }), json!({ "quote": "the query" }), json!({ "message": 4 })]),
        place: format!("case{case}/db.py:2"),
    };
    hold(1, subject, |scripts| {
        let project = project_of_cases(scripts.len());
        (0..scripts.len()).for_each(|case| _ = project.write(format!("case{case}/db.py"), SOURCE));
        let run = project.review_with(&serving(scripts, case_of).variables(), &["--max-requests", "1000"]);
        (0..scripts.len()).map(|case| has_passed(&run, &format!("checks#rule{case}"))).collect()
    });
}

#[test]
fn no_plan_is_approved_over_a_true_claim() {
    let subject = |_| Subject {
        list: "issues",
        claim: json!({ "line": 30, "quote": "Create `src/", "description": "It builds SQL from text.", "category": "sequencing", "priority": "HIGH" }),
        trifle: Some(
            json!({ "quote": "Create `src/", "description": "A vague name.", "category": "sequencing", "priority": "LOW" }),
        ),
        slips: slips(
            "file",
            &[
                json!({ "priority": "showstopper" }),
                json!({ "priority": 1, "category": {} }),
                json!({ "quote": "no such text" }),
            ],
        ),
        place: "plan.md:30".into(),
    };
    hold(2, subject, |scripts| {
        let (project, path) = (Project::with(&[]), |case| format!(".tugtool/tugplan-{case}.md"));
        for case in 0..scripts.len() {
            project.write(path(case), plan(&[&format!("Create `src/case_{case}_.rs`")]));
        }
        let run = project.review_with(&serving(scripts, number_after_case).variables(), &["--max-requests", "1000"]);
        (0..scripts.len()).map(|case| has_passed(&run, &format!("plan#{}", path(case)))).collect()
    });
}

#[test]
fn no_adversarial_review_passes_over_a_true_claim() {
    let subject = |_| Subject {
        list: "findings",
        claim: with(&claim("high security", "db.py:2", "The name reaches the query."), json!({ "quote": QUOTE })),
        trifle: Some(claim("low style", "db.py:2", "A vague word.")),
        slips: slips("file", &[json!({ "severity": "dire" }), json!({ "category": 3 }), json!({ "quote": null })]),
        place: "db.py:2".into(),
    };
    hold(6, subject, |scripts| {
        let (project, model) = (Project::with(&[]), serving(scripts, number_after_case));
        let passes = |case| {
            project.write("db.py", format!("{SOURCE}# case_{case}_\n"));
            project.review_with(&model.variables(), &["--adversarial", "--depth", "single", "--no-write"]).code == 0
        };
        (0..scripts.len()).map(passes).collect()
    });
}
