//! An adversarial reviewer that says what a test tells it to.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{ModelServer, Project, Run};

pub struct Reviewer {
    pub server: ModelServer,
    reply: Arc<Mutex<String>>,
    /// Without one, a second look gets the same reply as the review.
    second_look: Arc<Mutex<Option<SecondLook>>>,
}

/// Gets the finding that is to be checked and the whole prompt, and gives the reply.
type SecondLook = Box<dyn Fn(&Value, &str) -> String + Send>;

/// The finding that a prompt asks about, if it is that of a second look.
pub fn finding_to_check(prompt: &str) -> Option<Value> {
    let (_, rest) = prompt.split_once("# The finding to check\n\n")?;
    serde_json::from_str(rest.lines().nth(1)?).ok()
}

/// `kind` is such as "high security", and `place` such as "app.py:3".
pub fn claim(kind: &str, place: &str, description: &str) -> Value {
    let (severity, category) = kind.split_once(' ').unwrap();
    let (file, line) = place.split_once(':').unwrap_or((place, ""));
    json!({
        "id": "", "category": category, "severity": severity, "file": file, "line": line.parse::<u32>().ok(),
        "description": description, "suggestion": "Mend it.",
    })
}

impl Reviewer {
    pub fn finding(claims: &[Value]) -> Self {
        let reply = Arc::new(Mutex::new(String::new()));
        let second_look = Arc::new(Mutex::new(None::<SecondLook>));
        let (shared_reply, shared_look) = (Arc::clone(&reply), Arc::clone(&second_look));
        let server =
            ModelServer::replying(move |prompt| match (finding_to_check(prompt), &*shared_look.lock().unwrap()) {
                (Some(finding), Some(look)) => look(&finding, prompt),
                _ => shared_reply.lock().unwrap().clone(),
            });
        let reviewer = Self { server, reply, second_look };
        reviewer.finds(claims);
        reviewer
    }

    pub fn finds(&self, claims: &[Value]) -> &Self {
        let verdict = if claims.is_empty() { "APPROVED" } else { "CHANGES_NEEDED" };
        self.says(&json!({ "verdict": verdict, "findings": claims, "summary": "Read it all." }).to_string())
    }

    pub fn says(&self, reply: &str) -> &Self {
        *self.reply.lock().unwrap() = reply.into();
        self
    }

    pub fn looks_again(&self, look: impl Fn(&Value, &str) -> String + Send + 'static) -> &Self {
        *self.second_look.lock().unwrap() = Some(Box::new(look));
        self
    }

    pub fn review(&self, project: &Project, arguments: &[&str]) -> Run {
        project.review_with(&self.server.variables(), &[&["--adversarial"], arguments].concat())
    }

    /// The requests so far, second looks aside.
    pub fn asked(&self) -> usize {
        self.server.prompts().len() - self.second_looks().len()
    }

    /// The last prompt that was not a second look's.
    pub fn last_prompt(&self) -> String {
        self.server.prompts().into_iter().rfind(|prompt| finding_to_check(prompt).is_none()).unwrap()
    }

    pub fn second_looks(&self) -> Vec<String> {
        self.server.prompts().into_iter().filter(|prompt| finding_to_check(prompt).is_some()).collect()
    }
}
