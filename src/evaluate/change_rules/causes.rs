//! Binds a finding with no line to what has made its check apply, so that a waiver does not cover later causes.

use super::ChangeRules;
use crate::checks::Subject;
use crate::domain::Result;
use crate::evaluate::{Place, conditions};
use crate::text;

impl ChangeRules<'_> {
    /// Records the lines that `### When` matches, or else the files for which a label or a description is asked.
    pub(super) fn record_causes(&mut self) -> Result<()> {
        let (check, files) = (self.task.check, &self.task.files);
        let has_paths = check.settings.paths.written().iter().any(|glob| !glob.starts_with('!'));
        let asks_for_files = has_paths && matches!(check.settings.on, Subject::Labels | Subject::Body);
        if self.output.raw_findings.is_empty() || (check.condition.is_none() && !asks_for_files) {
            return Ok(());
        }
        let mut causes = Vec::new();
        for file in files {
            causes.push(match check.condition {
                Some(_) => conditions::matching_lines(check, file, self.change, self.limits.source_file)?,
                None => vec![file.old_path.as_ref().unwrap_or(&file.path).clone()],
            });
        }
        let paths: Vec<_> = files.iter().map(|file| &file.path).collect();
        let is_on_pull_request = check.settings.on.pull_request_part().is_some();
        for finding in &mut self.output.raw_findings {
            let own = match &finding.place {
                Place::Nowhere => causes.as_slice(),
                Place::File(path) => paths.binary_search(&path).map_or(&[][..], |index| &causes[index..=index]),
                Place::Span(..) | Place::UnreadSpan(..) => continue,
            };
            finding.extent.get_or_insert_default().set_cause(own.iter().flatten().map(String::as_str));
            if let Some(message) = finding.message.as_mut().filter(|_| check.condition.is_some() && is_on_pull_request)
            {
                *message += &format!(" (for the change to {})", text::list_some(&paths));
            }
        }
        Ok(())
    }
}
