//! Links to the places and files that a report names.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::escape;
use crate::domain::{Finding, RuleFile};
use crate::ledger::Ledger;
use crate::repo_path::RepoPath;
use crate::text;

/// The characters that are percent-encoded in a path, among them all that could end a Markdown link or a table's cell.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.');

/// Where a repository's pages are. The default is for a local report, which has no links.
#[derive(Clone, Default)]
pub struct Links {
    /// The server's address and `OWNER/NAME`.
    site: Option<(String, String)>,
}

impl Links {
    pub fn new(server_url: &str, repository: &str) -> Self {
        Self { site: Some((server_url.into(), repository.into())) }
    }

    /// The address of a file, in the reviewed repository unless another is named.
    fn file(&self, repository: Option<&str>, revision: &str, path: &str) -> Option<String> {
        self.page(repository, &format!("blob/{revision}/{path}"))
    }

    /// The address of any of a repository's pages.
    fn page(&self, repository: Option<&str>, route: &str) -> Option<String> {
        let (server, own) = self.site.as_ref()?;
        let route = format!("{}/{route}", repository.unwrap_or(own));
        Some(format!("{server}/{}", utf8_percent_encode(&route, ESCAPED)))
    }

    /// The address of a file at a commit, or of one of its lines.
    pub(super) fn line_address(&self, commit: &str, path: &str, line: Option<u32>) -> Option<String> {
        Some(at_line(self.file(None, commit, path)?, line))
    }

    /// The address of a commit.
    pub(super) fn commit_address(&self, commit: &str) -> Option<String> {
        self.page(None, &format!("commit/{commit}"))
    }

    /// The address of a pull request.
    pub(super) fn pull_address(&self, number: u64) -> Option<String> {
        self.page(None, &format!("pull/{number}"))
    }

    /// A commit's short hash as code, linked to it.
    pub(super) fn commit(&self, commit: &str) -> String {
        linked(escape::code(text::short_sha(commit)), self.commit_address(commit))
    }

    /// A finding's path and line as code, linked to the reviewed head. One that was not seen there gets no link.
    pub fn place(&self, ledger: &Ledger, finding: &Finding, is_present: bool) -> Option<String> {
        let label = escape::code(&text::clip(&finding.location_label()?, 200));
        let path = finding.path()?;
        let commit = if ledger.deleted_files.contains(path) { &ledger.merge_base } else { &ledger.head };
        let address = self.file(None, commit, path).filter(|_| is_present && path.len() <= 300);
        Some(linked(label, address.map(|file| at_line(file, finding.line()))))
    }

    /// `label`, linked to where a check is written.
    pub fn check(&self, label: String, file: Option<&RuleFile>) -> String {
        let address = |file: &RuleFile| {
            let page = self.file(file.repository.as_deref(), &file.commit, &file.path)?;
            Some(at_line(page, u32::try_from(file.line).ok()))
        };
        linked(label, file.and_then(address))
    }

    /// The name of the ledger's FINDINGS file as a link, if one has been committed.
    pub fn findings_file(&self, ledger: &Ledger) -> Option<String> {
        let file = ledger.findings_file.as_ref()?;
        let address = self.file(None, &file.revision, &file.path)?;
        Some(linked(escape::markdown(RepoPath::new(&file.path).file_name()), Some(address)))
    }

    /// The address for a link in the check's `file`. Locally that is a path from the repository's root.
    pub(super) fn resolve(&self, file: Option<&RuleFile>, written: &str, is_image: bool) -> Option<String> {
        text::static_regex!(ABSOLUTE, r"^(?:[A-Za-z][A-Za-z0-9+.-]*:|//)");
        if ABSOLUTE.is_match(written) {
            return Some(written.into());
        }
        let file = file?;
        let (path, suffix) = written.split_at(written.find(['#', '?']).unwrap_or(written.len()));
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        let from_root = match path.strip_prefix('/') {
            Some(rooted) => rooted.to_owned(),
            None if path.is_empty() => file.path.clone(),
            None => format!("./{}/{path}", RepoPath::new(&file.path).parent()),
        };
        let path = RepoPath::new(&from_root).resolved()?;
        Some(match self.file(file.repository.as_deref(), &file.commit, &path) {
            Some(page) if is_image => format!("{page}?raw=true"),
            Some(page) => page + suffix,
            None => format!("/{path}{suffix}"),
        })
    }
}

/// Finished Markdown as a link, if there is an address.
fn linked(label: String, address: Option<String>) -> String {
    match address {
        Some(address) => format!("[{label}]({address})"),
        None => label,
    }
}

/// A file's address with a line. A file that GitHub renders shows lines only as plain text.
fn at_line(file: String, line: Option<u32>) -> String {
    text::static_regex!(RENDERED, r"(?i)\.(?:md|markdown|mdx|mdc|rst|adoc|org|csv|tsv|ipynb|svg)$");
    match line {
        Some(line) if RENDERED.is_match(&file) => format!("{file}?plain=1#L{line}"),
        Some(line) => format!("{file}#L{line}"),
        None => file,
    }
}
