//! Asks whether a branch requires the gate status, and works out whom to ask from outside a workflow.

use serde_json::{Value, json};

use super::client::{ApiResult, Client, Endpoint, percent_encoded};
use super::gate::CONTEXT;
use crate::text::static_regex;

/// The host of GitHub's own service.
const GITHUB: &str = "github.com";

/// What says where a repository is hosted.
#[derive(Default)]
pub struct Whereabouts {
    /// GITHUB_REPOSITORY.
    pub repository: Option<String>,
    /// GITHUB_API_URL.
    pub api_url: Option<String>,
    /// GH_HOST.
    pub host: Option<String>,
    /// The address of the remote `origin`.
    pub origin: Option<String>,
}

impl Whereabouts {
    /// Where to send `token`, or why nowhere. A remote alone cannot make it go to any host but github.com.
    pub fn endpoint(self, token: String) -> Result<Endpoint, String> {
        static_regex!(NAME, r"^\w[\w.-]*/\.?[\w-][\w.-]*$");
        let (origin_host, origin_repository) = self.origin.as_deref().and_then(split_remote).unzip();
        let repository = self.repository.or(origin_repository).filter(|name| NAME.is_match(name));
        let repository = repository.ok_or("the remote `origin` names no repository; set GITHUB_REPOSITORY")?;
        let named_host = self.host.map(|host| host.to_lowercase());
        let api_url = match (self.api_url, origin_host.or(named_host.clone())) {
            (Some(address), _) => address.trim_end_matches('/').to_owned(),
            (None, None) => api_of(GITHUB),
            (None, Some(host)) if [GITHUB, "ssh.github.com", "www.github.com"].contains(&host.as_str()) => {
                api_of(GITHUB)
            }
            (None, Some(host)) => match named_host.filter(|named| named.split(':').next() == host.split(':').next()) {
                Some(named) => api_of(&named),
                None => return Err(format!("the token is not sent to {host} unless GH_HOST names it")),
            },
        };
        let graphql_url = format!("{}/graphql", api_url.trim_end_matches("/v3"));
        Ok(Endpoint { api_url, graphql_url, token, repository })
    }
}

/// The host and the `OWNER/NAME` in a remote's address, which is a URL or `USER@HOST:PATH`.
pub fn split_remote(address: &str) -> Option<(String, String)> {
    let (host, path) = if address.contains("://") {
        let url = reqwest::Url::parse(address).ok()?;
        (url.host_str()?.to_owned(), url.path().to_owned())
    } else {
        let (authority, path) = address.split_once(':')?;
        (authority.rsplit('@').next()?.to_owned(), path.to_owned())
    };
    let path = path.trim_matches('/');
    Some((host.to_lowercase(), path.strip_suffix(".git").unwrap_or(path).to_owned()))
}

/// The address of a host's REST API.
fn api_of(host: &str) -> String {
    if host == GITHUB || host.ends_with(".ghe.com") {
        format!("https://api.{host}")
    } else {
        format!("https://{host}/api/v3")
    }
}

/// The name of the repository's default branch. An empty repository has none.
pub fn default_branch(client: &Client) -> ApiResult<Option<String>> {
    const QUERY: &str = "query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { defaultBranchRef { name } } }";
    let (owner, name) = client.repository.split_once('/').unwrap_or_default();
    let reply: Value = client.graphql(QUERY, &json!({ "owner": owner, "name": name }))?;
    Ok(reply["repository"]["defaultBranchRef"]["name"].as_str().map(str::to_owned))
}

/// Whether a ruleset or classic protection requires the gate on a branch. Neither request needs an administrator.
pub fn is_gate_required(client: &Client, branch: &str) -> ApiResult<bool> {
    let branch = percent_encoded(branch);
    let by_ruleset = required_by_ruleset(client, &branch);
    if by_ruleset.as_ref().is_ok_and(|is_required| *is_required) {
        return Ok(true);
    }
    // A no counts only if both have been heard.
    Ok(required_by_protection(client, &branch)? || by_ruleset?)
}

/// Whether an active ruleset, the repository's or its organisation's, requires the gate.
fn required_by_ruleset(client: &Client, branch: &str) -> ApiResult<bool> {
    let rules: Vec<Value> = client.list(&format!("rules/branches/{branch}"))?;
    Ok(rules.iter().any(|rule| lists_gate(&rule["parameters"]["required_status_checks"])))
}

/// Whether the branch's classic protection requires the gate.
fn required_by_protection(client: &Client, branch: &str) -> ApiResult<bool> {
    let branch: Value = client.get(&format!("branches/{branch}"))?;
    let required = &branch["protection"]["required_status_checks"];
    Ok(required["enforcement_level"] != "off" && (lists_gate(&required["contexts"]) || lists_gate(&required["checks"])))
}

/// Whether a list of names, or of objects with a `context`, holds the gate's.
fn lists_gate(checks: &Value) -> bool {
    let mut names =
        checks.as_array().into_iter().flatten().filter_map(|check| check.as_str().or(check["context"].as_str()));
    names.any(|name| name.eq_ignore_ascii_case(CONTEXT))
}

#[cfg(test)]
mod tests {
    use super::Whereabouts;

    #[test]
    fn a_token_goes_only_to_github_or_to_a_host_that_the_user_has_named() {
        let cases = [
            ("git@github.com:acme/app.git", None, Some("https://api.github.com")),
            ("https://me:secret@GitHub.com/acme/app/", None, Some("https://api.github.com")),
            ("ssh://git@ssh.github.com:443/acme/app.git", Some("git.example"), Some("https://api.github.com")),
            ("git@git.example:acme/app", Some("git.example"), Some("https://git.example/api/v3")),
            ("https://git.example:8443/acme/app", Some("git.example:8443"), Some("https://git.example:8443/api/v3")),
            ("https://acme.ghe.com/acme/app", Some("acme.ghe.com"), Some("https://api.acme.ghe.com")),
            ("https://git.example/acme/app", None, None),
            ("https://other.example/acme/app", Some("git.example"), None),
            ("https://github.com@git.example/acme/app", None, None),
            ("https://github.com.example/acme/app", None, None),
            ("/srv/git/app.git", None, None),
        ];
        for (origin, host, expected) in cases {
            let place =
                Whereabouts { origin: Some(origin.into()), host: host.map(Into::into), ..Whereabouts::default() };
            let found = place.endpoint(String::new()).ok().map(|endpoint| (endpoint.api_url, endpoint.repository));
            assert_eq!(found, expected.map(|address| (address.to_owned(), "acme/app".to_owned())), "{origin}");
        }
    }
}
