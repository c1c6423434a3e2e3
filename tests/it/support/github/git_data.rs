//! Refs, trees, commits and contents, in the bare repository.

use std::path::Path;

use git2::build::TreeUpdateBuilder;
use git2::{Delta, FileMode, Oid, Repository, Signature};
use serde_json::{Value, json};

use super::{Answer, Request, State, not_found, text, validate};

pub fn answer(state: &State, method: &str, parts: &[&str], request: &Request) -> Answer {
    let (repo, body) = (state.repo(), &request.body);
    let commit =
        |revision: &str| state.commit_of(revision).map(|id| repo.find_commit(id).unwrap()).ok_or_else(not_found);
    let reference = |name: &str, id: Oid| json!({ "ref": name, "object": { "type": "commit", "sha": id.to_string() } });
    match (method, parts) {
        ("GET", ["git", "ref", name @ ..]) => {
            let name = format!("refs/{}", name.join("/"));
            Ok((200, reference(&name, commit(&name)?.id())))
        }
        ("POST", ["git", "refs"]) => {
            let (name, id) = (text(&body["ref"]), commit(text(&body["sha"]))?.id());
            validate(state.commit_of(name).is_none(), "Reference already exists")?;
            validate(repo.reference(name, id, false, "").is_ok(), "Reference update failed")?;
            Ok((201, reference(name, id)))
        }
        ("PATCH", ["git", "refs", name @ ..]) => {
            let name = format!("refs/{}", name.join("/"));
            let (old, new) = (commit(&name)?.id(), commit(text(&body["sha"]))?.id());
            validate(
                body["force"] == true || old == new || repo.graph_descendant_of(new, old).unwrap(),
                "Update is not a fast forward",
            )?;
            repo.reference(&name, new, true, "").unwrap();
            Ok((200, reference(&name, new)))
        }
        ("GET", ["git", "commits", sha]) => {
            Ok((200, json!({ "sha": sha, "tree": { "sha": commit(sha)?.tree_id().to_string() } })))
        }
        ("POST", ["git", "trees"]) => create_tree(&repo, body),
        ("POST", ["git", "commits"]) => {
            let parents: Vec<_> = body["parents"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|sha| commit(text(sha)))
                .collect::<Result<_, _>>()?;
            let tree = repo.find_tree(text(&body["tree"]).parse().unwrap()).map_err(|_| not_found())?;
            let bot = Signature::now(super::BOT, "bot@example.invalid").unwrap();
            let id = repo
                .commit(None, &bot, &bot, text(&body["message"]), &tree, &parents.iter().collect::<Vec<_>>())
                .unwrap();
            Ok((201, json!({ "sha": id.to_string() })))
        }
        ("GET", ["contents", path @ ..]) => {
            let entry = commit(&request.query["ref"])?
                .tree()
                .unwrap()
                .get_path(Path::new(&path.join("/")))
                .map_err(|_| not_found())?;
            let folder = repo.find_tree(entry.id()).unwrap();
            Ok((200, folder.iter().take(1000).map(|entry| json!({ "name": entry.name().unwrap() })).collect()))
        }
        ("GET", ["commits"]) => {
            let mut walk = repo.revwalk().unwrap();
            walk.push(commit(&request.query["sha"])?.id()).unwrap();
            let history = walk.map(|id| repo.find_commit(id.unwrap()).unwrap()).filter(|commit| {
                let files = files(&repo, commit.parent_id(0).ok(), commit.id());
                files.iter().any(|file| Path::new(text(&file["filename"])).starts_with(&request.query["path"]))
            });
            super::page(
                history.map(|commit| json!({ "commit": { "message": commit.message().unwrap() } })).collect(),
                request,
            )
        }
        ("GET", ["commits", sha]) => {
            let commit = commit(sha)?;
            let parents: Vec<_> = commit.parent_ids().map(|id| json!({ "sha": id.to_string() })).collect();
            Ok((200, json!({ "parents": parents, "files": files(&repo, commit.parent_id(0).ok(), commit.id()) })))
        }
        ("GET", ["compare", range @ ..]) => {
            let range = range.join("/");
            let (base, head) = range.split_once("...").unwrap();
            let (base, head) = (commit(base)?.id(), commit(head)?.id());
            let fork = repo.merge_base(base, head).map_err(|_| not_found())?;
            let status =
                [["diverged", "behind"], ["ahead", "identical"]][usize::from(fork == base)][usize::from(fork == head)];
            Ok((200, json!({ "status": status, "files": files(&repo, Some(fork), head) })))
        }
        _ => Err(not_found()),
    }
}

fn create_tree(repo: &Repository, body: &Value) -> Answer {
    let base = match body["base_tree"].as_str() {
        Some(sha) => sha.parse().unwrap(),
        None => repo.treebuilder(None).unwrap().write().unwrap(),
    };
    let mut update = TreeUpdateBuilder::new();
    for entry in body["tree"].as_array().unwrap() {
        let mode = if entry["mode"] == "100755" { FileMode::BlobExecutable } else { FileMode::Blob };
        update.upsert(text(&entry["path"]), repo.blob(text(&entry["content"]).as_bytes()).unwrap(), mode);
    }
    let tree = repo.find_tree(base).and_then(|base| update.create_updated(repo, &base));
    validate(tree.is_ok(), "GitRPC::BadObjectState")?;
    Ok((201, json!({ "sha": tree.unwrap().to_string() })))
}

fn files(repo: &Repository, from: Option<Oid>, to: Oid) -> Vec<Value> {
    let tree = |id| repo.find_commit(id).unwrap().tree().unwrap();
    let diff = repo.diff_tree_to_tree(from.map(tree).as_ref(), Some(&tree(to)), None).unwrap();
    let file = |delta: git2::DiffDelta<'_>| {
        let status = match delta.status() {
            Delta::Added => "added",
            Delta::Deleted => "removed",
            _ => "modified",
        };
        json!({ "filename": delta.new_file().path().unwrap().to_string_lossy(), "status": status })
    };
    diff.deltas().take(300).map(file).collect()
}
