//! Where a server departs from the API that it copies. That is learnt from its refusals, and kept for the run.

use std::collections::BTreeSet;
use std::sync::Mutex;

use serde_json::Value;

use super::http_error::Rejection;
use crate::domain::{Problem, Result};
use crate::model::request::{CallStyle, Request};
use crate::model::settings::Settings;
use crate::process::lock;

/// The variable that says how a model calls tools, where finding that out does not work.
const TOOLS_VARIABLE: &str = "TIERCEL_MODEL_TOOLS";
/// The words in which servers speak of a reply's schema.
const SCHEMA_WORDS: [&str; 8] = [
    "response_format",
    "response format",
    "json_schema",
    "json mode",
    "response mime type",
    "structured output",
    "output_config",
    "text.format",
];
/// The words in which they speak of tools.
const TOOL_WORDS: [&str; 2] = ["tool", "function"];

/// One way in which a server or a model differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Quirk {
    /// It has no native tool calls.
    NoTools,
    /// It takes no schema for the reply.
    NoSchema,
    /// It refuses a request that has both.
    NoSchemaBesideTools,
    /// It takes both, but holds the model to the schema from the first token on, so that no tool can be called.
    SchemaPreventsCalls,
    /// It is not known whether `SchemaPreventsCalls`. The schema keeps its `lookups` field, which works either way.
    SchemaMayPreventCalls,
    /// It knows `max_tokens`, and not `max_completion_tokens`.
    OldTokenLimit,
    /// It refuses `cache_control`.
    NoCacheControl,
    /// It refuses to send its reasoning.
    NoEncryptedReasoning,
    /// The model needs the Responses API.
    NeedsResponsesApi,
    /// The server does not have that API.
    NoResponsesApi,
}

/// What is known of one server, shared by the threads that send to it.
pub(super) struct KnownQuirks(Mutex<BTreeSet<Quirk>>);

/// How one request is written, given what is known when it is sent.
pub(super) struct Dialect {
    quirks: BTreeSet<Quirk>,
    pub style: CallStyle,
    /// The schema to send for the reply, if any.
    pub schema: Option<Value>,
    has_assistant_turn: bool,
}

impl KnownQuirks {
    /// Starts from the quirks that a provider is known to have, and the one that the user states.
    pub fn new(known: &[Quirk], settings: &Settings) -> Result<Self> {
        let stated = match settings.get(TOOLS_VARIABLE).as_deref() {
            None | Some("auto") => None,
            Some("native") => Some(Quirk::SchemaPreventsCalls),
            Some("lookups") => Some(Quirk::NoTools),
            Some(other) => {
                let help = "set it to `auto`, `native` or `lookups`, or unset it";
                return Err(Problem::new(format!("{TOOLS_VARIABLE} cannot be `{other}`"), help));
            }
        };
        Ok(Self(Mutex::new(known.iter().copied().chain(stated).collect())))
    }

    /// Remembers a quirk.
    pub fn learn(&self, quirk: Quirk) {
        if lock(&self.0).insert(quirk) {
            tracing::debug!("adapting to the model's server: {quirk:?}");
        }
    }

    /// How to write `request`.
    pub fn dialect_for(&self, request: &Request<'_>) -> Dialect {
        let quirks = lock(&self.0).clone();
        let is_native = !request.offer.tools.is_empty() && !quirks.contains(&Quirk::NoTools);
        let style = if is_native { CallStyle::Native } else { CallStyle::Lookups };
        let schema = schema_to_send(request, style, &quirks);
        Dialect { quirks, style, schema, has_assistant_turn: request.has_assistant_turn() }
    }
}

impl Dialect {
    /// Whether the server was known to have this quirk.
    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }

    /// `quirk`, if it is news and the rejection has one of these words.
    pub fn if_named(&self, quirk: Quirk, words: &[&str], rejection: &Rejection) -> Option<Quirk> {
        (!self.has(quirk) && rejection.has_any(words)).then_some(quirk)
    }

    /// What a rejection shows of the server's support for tools and schemas. It is never a quirk that was known, so
    /// adapting comes to an end.
    pub fn quirk_behind(&self, rejection: &Rejection) -> Option<Quirk> {
        let is_native = self.style == CallStyle::Native;
        let blames_schema = self.schema.is_some() && rejection.has_any(&SCHEMA_WORDS);
        let blames_tools = is_native && rejection.has_any(&TOOL_WORDS);
        // Servers have many rules for the order of turns, and as many ways to word them.
        let may_blame_turns = is_native && self.has_assistant_turn && rejection.is_bad_request();
        match (blames_schema, blames_tools) {
            (true, true) => Some(Quirk::NoSchemaBesideTools),
            (true, false) => Some(Quirk::NoSchema),
            (false, _) => (blames_tools || may_blame_turns).then_some(Quirk::NoTools),
        }
    }
}

/// The schema for the reply to a request, unless the server would refuse it or it would prevent a tool call.
fn schema_to_send(request: &Request<'_>, style: CallStyle, quirks: &BTreeSet<Quirk>) -> Option<Value> {
    let has = |quirk| quirks.contains(&quirk);
    if has(Quirk::NoSchema) {
        return None;
    }
    if style == CallStyle::Lookups {
        return Some(request.json_schema());
    }
    if has(Quirk::NoSchemaBesideTools) {
        return None;
    }
    if has(Quirk::SchemaPreventsCalls) {
        let wants_verdict = request.is_correction || !request.may_call_tools;
        return wants_verdict.then(|| request.reply_schema.to_json());
    }
    // The schema is part of what a provider caches, so it stays the same in the last turn unless that goes wrong.
    let keeps_lookups = has(Quirk::SchemaMayPreventCalls) && (request.may_call_tools || !request.is_correction);
    Some(if keeps_lookups { request.json_schema_with_lookups() } else { request.reply_schema.to_json() })
}
