//! Works out the files of a commit that fixes some findings. It reads git's objects, and runs nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::encoding::encode_like;
use super::passes;
use crate::change::{Change, ChangedFile, Content, Side, hunks, unified_diff};
use crate::checks::Catalog;
use crate::domain::{Finding, LineEdit, Result};
use crate::evaluate::FileMatcher;
use crate::redact::Redactor;
use crate::syntax;

/// One file before and after its fixes.
pub struct FixedFile {
    pub path: String,
    old: String,
    pub new: String,
    pub is_executable: bool,
    /// The positions of the findings that it fixes.
    pub findings: BTreeSet<usize>,
}

impl FixedFile {
    /// Its part of a patch that `git apply` takes.
    pub fn patch(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&unified_diff(&self.path, self.old.as_bytes(), self.new.as_bytes())?).into_owned())
    }

    /// Whether its patch has any part of a secret. One of several lines is known only in the whole file.
    pub fn patch_shows_secret(&self, redactor: &Redactor) -> Result<bool> {
        let [old, new] = [&self.old, &self.new].map(|text| redactor.mask(text));
        Ok(unified_diff(&self.path, old.as_bytes(), new.as_bytes())? != self.patch()?.as_bytes())
    }
}

/// The changed files with the fixes of `findings` made. A pattern's fix is worked out afresh, and any other is as it
/// was stored. Why something is left as it is goes into `warnings`.
pub fn fixed_files(
    catalog: &Catalog,
    change: &Change<'_>,
    findings: &[&Finding],
    warnings: &mut Vec<String>,
) -> Result<Vec<FixedFile>> {
    let mut stored: BTreeMap<&str, Vec<(usize, &LineEdit)>> = BTreeMap::new();
    for (position, finding) in findings.iter().enumerate() {
        stored.entry(finding.path().unwrap_or_default()).or_default();
        for edit in finding.fix().iter().flat_map(|fix| &fix.edits) {
            stored.entry(&edit.path).or_default().push((position, edit));
        }
    }
    let limit = catalog.policy.limits.source_file;
    let mut files = Vec::new();
    for (path, edits) in stored {
        let Some(file) = change.file(path) else { continue };
        let Some(old) = change.exact_text(file, Side::Head, limit) else {
            if matches!(change.content(file, limit)?, Content::Text(text) if text.new.count() > 0) {
                warnings.push(format!("`{path}` is not UTF-8, so only `tiercel review --fix` can edit it"));
            }
            continue;
        };
        let rewritten = rewrite(catalog, change, file, &old, findings, warnings)?;
        let (new, mut fixed) = with_stored_edits(path, &old, &rewritten, &edits, findings)?;
        let rewrites = hunks(&old, &rewritten)?;
        let is_rewritten = |finding: &Finding| {
            let is_pattern = catalog.checks.iter().any(|check| check.id == finding.check && check.patterns().is_some());
            let line = finding.line().filter(|_| is_pattern && finding.path() == Some(path));
            line.is_some_and(|line| {
                finding.fix().is_some() || rewrites.iter().any(|it| it.removed_range().contains(&line))
            })
        };
        fixed.extend((0..findings.len()).filter(|position| !rewrites.is_empty() && is_rewritten(findings[*position])));
        if syntax::is_broken_by(path, &old, &new) {
            warnings.push(format!("`{path}` is left alone, since it would not parse once fixed"));
        } else if new != old {
            files.push(FixedFile {
                path: path.into(),
                old,
                new,
                is_executable: change.is_executable(file),
                findings: fixed,
            });
        }
    }
    Ok(files)
}

/// A file's `exact` text with the fixes of the patterns among `findings` made.
fn rewrite(
    catalog: &Catalog,
    change: &Change<'_>,
    file: &ChangedFile,
    exact: &str,
    findings: &[&Finding],
    warnings: &mut Vec<String>,
) -> Result<String> {
    let Content::Text(text) = change.content(file, catalog.policy.limits.source_file)? else { return Ok(exact.into()) };
    let own: Vec<_> = findings.iter().copied().filter(|finding| finding.path() == Some(&file.path)).collect();
    let checks = catalog.checks.iter().filter(|check| check.off.is_none() && own.iter().any(|it| it.check == check.id));
    let matchers = checks.filter_map(|check| FileMatcher::of(check, file, catalog.policy.scope)).collect();
    let rewritten = passes::run_all(matchers, &text, &own, &[], warnings)?;
    let bytes = encode_like(exact.as_bytes(), text.new.as_str(), &rewritten.text);
    Ok(bytes.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_else(|| exact.into()))
}

/// Makes both the patterns' rewrites and the `stored` edits, but those that clash with an earlier one, in their
/// characters or their indentation, or remove a name that another check's fix brings in. Also returns the positions of
/// the `findings` whose stored edits are all made.
fn with_stored_edits(
    path: &str,
    old: &str,
    rewritten: &str,
    stored: &[(usize, &LineEdit)],
    findings: &[&Finding],
) -> Result<(String, BTreeSet<usize>)> {
    let lines = |text: &str, lines: std::ops::Range<u32>| -> String {
        text.split_inclusive('\n').skip(lines.start as usize - 1).take(lines.len()).collect()
    };
    if stored.is_empty() {
        return Ok((rewritten.into(), BTreeSet::new()));
    }
    let rewrites: Vec<_> = hunks(old, rewritten)?
        .iter()
        .map(|it| {
            LineEdit::new(path, it.old_start, &lines(old, it.removed_range()), &lines(rewritten, it.added_range()))
        })
        .collect();
    let mut brought_in = BTreeMap::<_, BTreeSet<_>>::new();
    let by_check = stored.iter().map(|(position, edit)| (Some(&findings[*position].check), *edit));
    for (check, edit) in by_check.chain(rewrites.iter().map(|edit| (None, edit))) {
        edit.added_names().into_iter().for_each(|name| _ = brought_in.entry(name).or_default().insert(check));
    }
    let removes_needed_name = |position: usize, edit: &LineEdit| {
        let mut checks = edit.removed_names().into_iter().filter_map(|name| brought_in.get(name)).flatten();
        checks.any(|check| *check != Some(&findings[position].check))
    };
    let mut stored = stored.to_vec();
    // A finding is fixed whole or not at all.
    loop {
        let edits: Vec<_> = rewrites.iter().chain(stored.iter().map(|(_, edit)| *edit)).collect();
        let (new, are_made) = LineEdit::apply_all(&edits, old, 1);
        let results = stored.iter().zip(&are_made[rewrites.len()..]);
        let failed = results.filter(|((position, edit), is_made)| !**is_made || removes_needed_name(*position, edit));
        let mut failed: BTreeSet<_> = failed.map(|((position, _), _)| *position).collect();
        if failed.is_empty() && syntax::depends_on_indentation(path) {
            failed = misindented(&rewrites, &stored, findings);
        }
        if failed.is_empty() {
            return Ok((new, stored.iter().map(|(position, _)| *position).collect()));
        }
        let are_left_out = Finding::with_tied_fixes(findings, |position| failed.contains(&position));
        stored.retain(|(position, _)| !are_left_out[*position]);
    }
}

/// The positions of the findings with an edit whose indentation does not fit a rewrite or an earlier check's edit.
fn misindented(rewrites: &[LineEdit], stored: &[(usize, &LineEdit)], findings: &[&Finding]) -> BTreeSet<usize> {
    let mut kept: Vec<_> = rewrites.iter().map(|edit| (None, edit)).collect();
    let mut misfits = BTreeSet::new();
    for (position, edit) in stored {
        let check = Some(&findings[*position].check);
        if kept.iter().any(|(its_check, other)| *its_check != check && edit.differ_on_indentation(other)) {
            misfits.insert(*position);
        } else {
            kept.push((check, edit));
        }
    }
    misfits
}
