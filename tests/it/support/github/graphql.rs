//! The GraphQL API. A reply holds only what the query selects, and errors come with status 200.

use apollo_compiler::ast::{Definition, Document, Selection};
use serde_json::{Map, Value, json};

use super::state::time;
use super::{Comment, State, Thread, Token, text};

pub fn answer(state: &mut State, token: &Token, body: &Value) -> Value {
    let (query, variables) = (text(&body["query"]), &body["variables"]);
    let document = Document::parse(query, "query").unwrap();
    let operation = document.definitions.iter().find_map(Definition::as_operation_definition).unwrap();
    let is_mutation = operation.operation_type.is_mutation();
    let scopes: &[_] = if is_mutation {
        &["pull-requests", "contents"]
    } else if query.contains("closingIssues") {
        &["pull-requests", "issues"]
    } else {
        &["pull-requests"]
    };
    if scopes.iter().any(|scope| token.require(scope, is_mutation).is_err()) {
        return json!({ "data": null, "errors": [{ "type": "FORBIDDEN", "message": "Resource not accessible by integration" }] });
    }

    let thread = state.threads.iter().position(|thread| variables["thread"] == format!("PRRT_{}", thread.id));
    let root = match (variables["number"].as_u64().filter(|number| state.pulls.contains_key(number)), thread) {
        (Some(number), _) => {
            json!({ "viewer": { "login": token.login }, "repository": { "pullRequest": pull(state, number, variables) } })
        }
        _ if let Some(comment) =
            state.comments.iter().find(|comment| variables["comment"] == format!("C_{}", comment.id)) =>
        {
            json!({ "node": describe_comment(comment) })
        }
        (_, Some(index)) if is_mutation => {
            state.threads[index].resolved_by = (!query.contains("unresolveReviewThread")).then(|| token.login.clone());
            let payload = json!({ "thread": { "id": variables["thread"] } });
            json!({ "resolveReviewThread": payload, "unresolveReviewThread": payload })
        }
        (_, Some(index)) => json!({ "node": describe_thread(state, &state.threads[index], &variables["after"]) }),
        _ => {
            return json!({ "data": null, "errors": [{ "type": "NOT_FOUND", "message": "Could not resolve to a node" }] });
        }
    };
    json!({ "data": select(&root, &operation.selection_set, &document) })
}

fn pull(state: &State, number: u64, variables: &Value) -> Value {
    let pull = &state.pulls[&number];
    let comments = state.comments.iter().filter(|comment| comment.pull == number && comment.thread.is_none());
    let threads = state.threads.iter().filter(|thread| thread.pull == number);
    let list = |nodes: Vec<Value>| connection(nodes, &Value::Null);
    let retargets = pull.retargeted_at.map(|at| json!({ "__typename": "BaseRefChangedEvent", "createdAt": time(at) }));
    let threads = threads.map(|thread| describe_thread(state, thread, &Value::Null));
    json!({
        "state": if pull.merged_as.is_some() { "MERGED" } else { "OPEN" },
        "title": pull.title,
        "body": pull.body,
        "assignees": list(pull.assignees.iter().map(|login| json!({ "login": login })).collect()),
        "milestone": pull.milestone.as_ref().map(|title| json!({ "title": title })),
        "timelineItems": list(Vec::from_iter(retargets)),
        "labels": list(pull.labels.iter().map(|name| json!({ "name": name })).collect()),
        "closingIssuesReferences": list(pull.issues.iter().map(|body| json!({ "title": "An issue", "body": body })).collect()),
        "headRefOid": state.head(number),
        "headRefName": pull.branch,
        "baseRefOid": state.base(number),
        "baseRefName": pull.base,
        "isCrossRepository": pull.from_fork,
        "author": actor(&pull.author),
        "comments": connection(comments.map(describe_comment).collect(), &variables["comments"]),
        "reviewThreads": connection(threads.collect(), &variables["threads"]),
    })
}

fn describe_thread(state: &State, thread: &Thread, after: &Value) -> Value {
    let comments = state.comments.iter().filter(|comment| comment.thread == Some(thread.id));
    json!({
        "id": format!("PRRT_{}", thread.id),
        "isResolved": thread.resolved_by.is_some(),
        "resolvedBy": thread.resolved_by.as_ref().map(|login| json!({ "login": login })),
        "comments": connection(comments.map(describe_comment).collect(), after),
    })
}

fn describe_comment(comment: &Comment) -> Value {
    let latest = comment.editor.iter().map(|editor| (editor, &comment.body));
    let texts = latest.chain(comment.earlier.iter().rev().map(|(editor, body)| (editor, body)));
    let edits: Vec<_> = texts.take(10).map(|(editor, body)| json!({ "editor": actor(editor), "diff": body })).collect();
    json!({
        "id": format!("C_{}", comment.id),
        "userContentEdits": { "nodes": edits },
        "fullDatabaseId": comment.id.to_string(),
        "body": comment.body,
        "createdAt": time(comment.id),
        "author": actor(&comment.author),
        "editor": comment.editor.as_deref().map(actor),
    })
}

fn actor(login: &str) -> Value {
    json!({ "__typename": if login.ends_with("[bot]") { "Bot" } else { "User" }, "login": login.trim_end_matches("[bot]") })
}

fn connection(all: Vec<Value>, after: &Value) -> Value {
    let (start, total) = (text(after).parse().unwrap_or(0), all.len());
    let nodes: Vec<_> = all.into_iter().skip(start).take(100).collect();
    let end = start + nodes.len();
    json!({ "pageInfo": { "hasNextPage": end < total, "endCursor": (end > start).then(|| end.to_string()) }, "nodes": nodes })
}

fn select(value: &Value, selections: &[Selection], document: &Document) -> Value {
    let object = match value {
        Value::Array(items) => return items.iter().map(|item| select(item, selections, document)).collect(),
        Value::Object(object) => object,
        scalar => return scalar.clone(),
    };
    let mut selected = Map::new();
    for selection in selections {
        let spread = match selection {
            Selection::Field(field) => {
                selected.insert(
                    field.name.to_string(),
                    select(&object[field.name.as_str()], &field.selection_set, document),
                );
                continue;
            }
            Selection::InlineFragment(fragment) => &fragment.selection_set,
            Selection::FragmentSpread(spread) => {
                let mut fragments = document.definitions.iter().filter_map(Definition::as_fragment_definition);
                &fragments.find(|fragment| fragment.name == spread.fragment_name).unwrap().selection_set
            }
        };
        selected.extend(select(value, spread, document).as_object().unwrap().clone());
    }
    selected.into()
}
