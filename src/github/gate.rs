//! The commit status `tiercel/gate`.

use std::sync::{Arc, Mutex};

use http::Method;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{ApiResult, Client};
use crate::change::Oid;
use crate::domain::Verdict;
use crate::process::{self, lock};
use crate::text;

const CONTEXT: &str = "tiercel/gate";
pub const PERMISSION: &str = "statuses: write";

#[derive(Deserialize)]
pub struct Status {
    state: String,
    context: String,
    pub description: Option<String>,
    pub created_at: Timestamp,
}

impl Status {
    /// `None` while it is pending.
    pub fn verdict(&self) -> Option<Verdict> {
        [Verdict::Pass, Verdict::Blocked, Verdict::Error].into_iter().find(|verdict| state(*verdict) == self.state)
    }
}

pub struct Gate {
    client: Arc<Client>,
    /// Where the status links to.
    run_url: Option<String>,
    /// The commit that this run has left pending.
    pending: Arc<Mutex<Option<Oid>>>,
}

impl Gate {
    pub fn new(client: Arc<Client>, run_url: Option<String>) -> Self {
        Self { client, run_url, pending: Arc::default() }
    }

    pub fn read(&self, commit: Oid) -> ApiResult<Option<Status>> {
        let newest_first: Vec<Status> = self.client.list(&format!("commits/{commit}/statuses"))?;
        Ok(newest_first.into_iter().find(|status| status.context == CONTEXT))
    }

    /// Sets it pending, and sees to it that it is settled if the job is cancelled. Returns GitHub's time.
    pub fn open(&self, commit: Oid) -> ApiResult<Timestamp> {
        let (client, pending) = (Arc::clone(&self.client), Arc::clone(&self.pending));
        let cancelled = self.body("error", "The review was cancelled before it finished; re-run the job");
        process::on_termination(move || {
            let pending = lock(&pending);
            if let Some(commit) = *pending {
                let _ = client.write_now(&format!("statuses/{commit}"), &cancelled);
            }
            // The lock stays taken until the process ends, so that this is the last word.
            std::mem::forget(pending);
        });
        let mut pending = lock(&self.pending);
        let status = self.post(commit, "pending", "Reviewing");
        // A request that failed may still have taken effect.
        *pending = status.as_ref().map_or_else(|error| !error.is_refusal(), |_| true).then_some(commit);
        Ok(status?.created_at)
    }

    pub fn set(&self, commit: Oid, verdict: Verdict, description: &str) -> ApiResult<()> {
        // Never returns once a cancellation has had the last word.
        drop(lock(&self.pending));
        self.post(commit, state(verdict), description)?;
        lock(&self.pending).take_if(|pending| *pending == commit);
        Ok(())
    }

    /// The commit that is still pending, which this run then no longer answers for.
    pub fn release(&self) -> Option<Oid> {
        lock(&self.pending).take()
    }

    fn post(&self, commit: Oid, state: &str, description: &str) -> ApiResult<Status> {
        self.client.write(Method::POST, &format!("statuses/{commit}"), &self.body(state, description))
    }

    fn body(&self, state: &str, description: &str) -> Value {
        // GitHub refuses a description with characters beyond the Basic Multilingual Plane.
        let plain = text::squeeze(description)
            .replace(|character: char| character.len_utf16() > 1 || character.is_control(), "?");
        json!({ "context": CONTEXT, "state": state, "description": text::clip(&plain, 140), "target_url": self.run_url })
    }
}

fn state(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "success",
        Verdict::Blocked => "failure",
        Verdict::Error => "error",
    }
}
