//! An adversarial reviewer that says what a test tells it to.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{ModelServer, Project, Run};

pub struct Reviewer {
    pub server: ModelServer,
    reply: Arc<Mutex<String>>,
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
        let shared = Arc::clone(&reply);
        let reviewer = Self { server: ModelServer::replying(move |_| shared.lock().unwrap().clone()), reply };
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

    pub fn review(&self, project: &Project, arguments: &[&str]) -> Run {
        project.review_with(&self.server.variables(), &[&["--adversarial"], arguments].concat())
    }

    pub fn asked(&self) -> usize {
        self.server.prompts().len()
    }

    pub fn last_prompt(&self) -> String {
        self.server.prompts().pop().unwrap()
    }
}
