//! A statement as the shell groups it: pipelines joined by `&&` and `||`.
//!
//! The grammar's own tree will not do, since it hangs a redirection on all that stands to the left of it.

use std::ops::Range;

use crate::syntax::Node;

/// One or more commands joined by `|`, perhaps after `!`.
pub(super) struct Pipeline<'a> {
    /// What joins it to the one before.
    pub after: Option<Operator>,
    pub is_negated: bool,
    pub stages: Vec<Stage<'a>>,
    pub span: Range<usize>,
}

/// `&&` or `||`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    And,
    Or,
}

/// One command of a pipeline, simple or compound.
pub(super) struct Stage<'a> {
    pub node: Node<'a>,
    /// With its redirections.
    pub span: Range<usize>,
}

/// Splits a statement into its pipelines. `None` where a here-document's opening is followed by more commands, which
/// the grammar takes into the redirection.
pub(super) fn pipelines<'a>(statement: &Node<'a>) -> Option<Vec<Pipeline<'a>>> {
    let starting = |after| Pipeline { after, is_negated: false, stages: Vec::new(), span: 0..0 };
    let mut done = Vec::new();
    let mut current = starting(None);
    let mut pending = vec![statement.clone()];
    while let Some(node) = pending.pop() {
        let kind = node.kind().into_owned();
        let span = node.range();
        let is_redirection = kind.ends_with("_redirect");
        if is_redirection && node.children().any(|part| matches!(&*part.kind(), "&&" | "||" | "pipeline")) {
            return None;
        }
        match kind.as_str() {
            "list" | "pipeline" | "redirected_statement" | "negated_command" => {
                pending.extend(node.children().collect::<Vec<_>>().into_iter().rev());
            }
            "&&" => done.push(std::mem::replace(&mut current, starting(Some(Operator::And)))),
            "||" => done.push(std::mem::replace(&mut current, starting(Some(Operator::Or)))),
            "|" | "|&" | "comment" => {}
            _ => {
                if current.span.is_empty() {
                    current.span.start = span.start;
                }
                current.span.end = span.end;
                if kind == "!" {
                    current.is_negated = true;
                } else if is_redirection && let Some(stage) = current.stages.last_mut() {
                    stage.span.end = span.end;
                } else {
                    current.stages.push(Stage { node, span });
                }
            }
        }
    }
    done.push(current);
    done.iter().all(|pipeline| !pipeline.stages.is_empty()).then_some(done)
}
