//! The commit status `tiercel/gate`.

use std::sync::{Arc, Mutex};

use http::Method;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{ApiResult, Client};
use super::stamp::{self, Progress, Stamp};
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
    description: Option<String>,
    target_url: Option<String>,
    created_at: Timestamp,
}

/// What people see of a status.
#[derive(Clone, Debug, PartialEq)]
pub struct Signal {
    /// None is pending.
    pub verdict: Option<Verdict>,
    pub description: String,
    /// Where it leads, if not to this run.
    pub link: Option<String>,
}

impl Signal {
    pub fn new(verdict: Option<Verdict>, description: &str) -> Self {
        // GitHub refuses a description with characters beyond the Basic Multilingual Plane.
        let plain = text::squeeze(description)
            .replace(|character: char| character.len_utf16() > 1 || character.is_control(), "?");
        Self { verdict, description: text::clip(&plain, 140).into_owned(), link: None }
    }

    pub fn says_the_same(&self, other: &Self) -> bool {
        (self.verdict, &self.description) == (other.verdict, &other.description)
    }
}

impl Status {
    pub fn signal(&self) -> Signal {
        let verdicts = [Verdict::Pass, Verdict::Blocked, Verdict::Error];
        Signal {
            verdict: verdicts.into_iter().find(|verdict| state(Some(*verdict)) == self.state),
            description: self.description.clone().unwrap_or_default(),
            link: self.target_url.as_ref().and_then(|link| link.split(stamp::START).next()).map(str::to_owned),
        }
    }

    pub fn stamp(&self) -> Option<Stamp> {
        Stamp::decode(self.target_url.as_ref()?)
    }
}

pub struct Gate {
    client: Arc<Client>,
    /// The page of this run.
    link: String,
    /// The commit that this run has left pending.
    pending: Arc<Mutex<Option<(Oid, Stamp)>>>,
}

impl Gate {
    pub fn new(client: Arc<Client>, link: String) -> Self {
        Self { client, link, pending: Arc::default() }
    }

    /// Every status that the gate has had, oldest first.
    pub fn history(&self, commit: Oid) -> ApiResult<Vec<Status>> {
        let newest_first: Vec<Status> = self.client.list(&format!("commits/{commit}/statuses"))?;
        Ok(newest_first.into_iter().rev().filter(|status| status.context == CONTEXT).collect())
    }

    /// Sets it pending, and sees to it that it is settled if the job is cancelled. Returns GitHub's time.
    pub fn open(&self, commit: Oid, stamp: &Stamp) -> ApiResult<Timestamp> {
        let (client, pending) = (Arc::clone(&self.client), Arc::clone(&self.pending));
        let failed = Stamp { progress: Progress::Failed, ..stamp.clone() };
        let cancelled =
            Signal::new(Some(Verdict::Error), "The review was cancelled before it finished; re-run the job");
        let cancelled = self.body(&cancelled, &failed);
        process::on_termination(move || {
            let pending = lock(&pending);
            if let Some((commit, _)) = *pending {
                let _ = client.write_now(&format!("statuses/{commit}"), &cancelled);
            }
            // The lock stays taken until the process ends, so that this is the last word.
            std::mem::forget(pending);
        });
        let mut pending = lock(&self.pending);
        let status = self.post(commit, &Signal::new(None, "Reviewing"), stamp);
        // A request that failed may still have taken effect.
        *pending = status.as_ref().map_or_else(|error| !error.is_refusal(), |_| true).then_some((commit, failed));
        Ok(status?.created_at)
    }

    pub fn set(&self, commit: Oid, signal: &Signal, stamp: &Stamp) -> ApiResult<()> {
        // Never returns once a cancellation has had the last word.
        drop(lock(&self.pending));
        self.post(commit, signal, stamp)?;
        lock(&self.pending).take_if(|(pending, _)| *pending == commit);
        Ok(())
    }

    /// The commit that is still pending, which this run then no longer answers for, and the stamp of a failure.
    pub fn release(&self) -> Option<(Oid, Stamp)> {
        lock(&self.pending).take()
    }

    fn post(&self, commit: Oid, signal: &Signal, stamp: &Stamp) -> ApiResult<Status> {
        self.client.write(Method::POST, &format!("statuses/{commit}"), &self.body(signal, stamp))
    }

    fn body(&self, Signal { verdict, description, link }: &Signal, stamp: &Stamp) -> Value {
        let link = format!("{}{}", link.as_ref().unwrap_or(&self.link), stamp.encode());
        json!({ "context": CONTEXT, "state": state(*verdict), "description": description, "target_url": link })
    }
}

fn state(verdict: Option<Verdict>) -> &'static str {
    match verdict {
        None => "pending",
        Some(Verdict::Pass) => "success",
        Some(Verdict::Blocked) => "failure",
        Some(Verdict::Error) => "error",
    }
}
