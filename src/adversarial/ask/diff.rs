//! Shows a plain model the diff with the code around it, in as many requests as it takes.

use super::parts::{Chunks, FileChunk};
use super::{Reviewer, citation_problem, other_parts};
use crate::adversarial::review::{self, Review};
use crate::agent::context::{self, Need, Section};
use crate::agent::reply::{Claim, Reply};
use crate::agent::{CacheRule, Conversation, Numbering, Question, changed_files, shed_then_split};
use crate::domain::TrackedFinding;
use crate::model::Failure;
use crate::text;

/// About how many bytes a prompt has besides the diff, its context and the preamble: the instructions and the tools.
const FIXED_BYTES: usize = 5000;

impl Reviewer<'_> {
    /// Reviews each part of the diff. A request that fails costs only its own part.
    pub(super) fn review_diff(&mut self) -> Result<Review, Failure> {
        let chunks = Chunks::of(self.context)?;
        let mut review = Review::default();
        let mut claims = Vec::new();
        for part in chunks.parts() {
            let related = self.related_code(&part, &mut review.warnings);
            let ask = |part: &Vec<FileChunk>, related: Option<&Section>| {
                let mut reviewed = self.ask_about(self.material(part, related, &chunks, &claims))?;
                let earlier = &self.context.input.history.findings;
                let is_elsewhere =
                    |it: &&TrackedFinding| it.path().is_some_and(|path| chunks.is_only_outside(part, path));
                reviewed.leave_open(&earlier.iter().filter(is_elsewhere).filter_map(|it| it.id).collect::<Vec<_>>());
                claims.extend(reviewed.claims.iter().cloned());
                Ok(reviewed)
            };
            for reviewed in shed_then_split(part, &related, ask) {
                review.append(reviewed.unwrap_or_else(Review::failed));
            }
        }
        Ok(review)
    }

    /// The context of a part, in each size that may be tried. The review goes on without it if it cannot be read.
    fn related_code(&self, part: &[FileChunk], warnings: &mut Vec<String>) -> Vec<Section> {
        let chunks: Vec<_> = part.iter().map(|it| &it.chunk).collect();
        let other_bytes = FIXED_BYTES + changed_files(self.context.change).len();
        let budget = context::budget_for(&chunks, other_bytes, self.context.policy.limits.context);
        context::for_diff(&self.context.tools, &chunks, &Need::ALL, budget).unwrap_or_else(|problem| {
            warnings.push(format!("the reviewer is shown no related code: {}", problem.message));
            Vec::new()
        })
    }

    /// What the model is told of the change: all its files by name, the diff of `part`, the code related to that, and
    /// what it needs to know of the other parts. `claims` are the findings in those so far.
    fn material(&self, part: &[FileChunk], related: Option<&Section>, chunks: &Chunks<'_>, claims: &[Claim]) -> String {
        let diff = part.iter().map(FileChunk::render).collect::<Vec<_>>().join("\n\n");
        format!(
            "# Files in the change\n\n{}\n\n# The diff\n\nEach row has a line number, then `+`, `-` or a space, then the \
             line. Files that are not here are reviewed apart.\n\n{}\n\n{}{}",
            text::fenced("data", &changed_files(self.context.change)),
            text::fenced("data", &diff),
            related.map(|section| section.render(Numbering::Real)).unwrap_or_default(),
            other_parts::sections(&diff, chunks.interfaces_outside(part), claims, self.context.redactor),
        )
    }

    /// Asks about one part.
    fn ask_about(&mut self, material: String) -> Result<Review, Failure> {
        let context = self.context;
        let mut conversation = Conversation::new(material);
        let problem = |claim: &Claim, _: &[Claim]| citation_problem(context, claim);
        let is_verdict = |reply: &Reply| review::why_no_verdict(reply).is_none();
        let question = Question { cache_rule: CacheRule::Verdict(&is_verdict), ..self.prompt.question(&problem) };
        let reply = self.session.ask(&question, &mut conversation)?;
        Ok(Review::of(reply, &context.input.history.findings))
    }
}
