//! A public repository's release. As on GitHub, its files are behind a redirect.

use super::State;
use crate::support::{Reply, Request};

pub fn serve(state: &State, request: &Request) -> Option<Reply> {
    let (address, folder) = state.release.as_ref()?;
    if let Some(name) = request.path.strip_prefix(address) {
        return Some(Reply::message(302, "Found").header("location", &format!("/assets/{name}")));
    }
    let bytes = std::fs::read(folder.join(request.path.strip_prefix("/assets/")?)).ok()?;
    Some(Reply { status: 200, headers: Vec::new(), bytes })
}
