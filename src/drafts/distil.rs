//! Asks a model for the patterns that would stand in for a judgment, or narrow it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::DraftKind;
use super::sections::{self, PATTERN_SYNTAX, PatternFence};
use crate::agent::{self, data_section};
use crate::checks::Check;
use crate::domain::Limits;
use crate::model::Model;
use crate::redact::Redactor;

/// The system prompt.
const INSTRUCTIONS: &str = include_str!("distil.md");
/// How often a model is asked: once, and then with what its answers got wrong.
pub const MAX_ATTEMPTS: usize = 4;

/// The reply that is asked for.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Answer {
    verdict: Verdict,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pattern: Vec<PatternFence>,
    #[serde(default)]
    except: Vec<String>,
    #[serde(default)]
    when: Vec<PatternFence>,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Pattern,
    When,
    Judgment,
}

/// Asks about a check, after the `refused` answers and what each got wrong. The error says why there is no answer.
pub fn ask(
    model: &Model,
    check: &Check,
    refused: &[(Answer, String)],
    redactor: &Redactor,
    limits: &Limits,
) -> Result<Answer, String> {
    let paths = Some(check.rooted_paths().join(", ")).filter(|paths| !paths.is_empty());
    let rule = format!("## {}\npaths: {}\n\n{}", check.title, paths.as_deref().unwrap_or("all files"), check.text);
    let mut prompt = data_section("The rule", &rule, redactor);
    for (answer, fault) in refused {
        let text = format!("{}\n\n{fault}", serde_json::to_string(answer).unwrap_or_default());
        prompt += &data_section("An answer of yours, and why it was refused", &text, redactor);
    }
    if refused.len() + 1 == MAX_ATTEMPTS {
        prompt += "This is your last answer. Unless you are sure of a `pattern`, give `when` or `judgment`.\n";
    }
    agent::ask_for_json(model, &[INSTRUCTIONS, PATTERN_SYNTAX].concat(), prompt, limits)
}

impl Answer {
    /// What it would do to the check. `None` where it says that the rule needs judgment.
    pub fn kind(&self) -> Option<DraftKind> {
        match self.verdict {
            Verdict::Pattern => Some(DraftKind::Pattern),
            Verdict::When => Some(DraftKind::When),
            Verdict::Judgment => None,
        }
    }

    /// The sections that it would add to the check.
    pub fn sections(&self) -> Result<String, String> {
        let (patterns, exceptions) = match self.verdict {
            Verdict::When => (sections::patterns("When", &self.when)?, String::new()),
            _ => (sections::patterns("Pattern", &self.pattern)?, sections::exceptions(&self.except)),
        };
        if patterns.is_empty() { Err("it holds no pattern".into()) } else { Ok(patterns + &exceptions) }
    }
}
