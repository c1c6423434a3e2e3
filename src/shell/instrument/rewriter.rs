//! The state of one script's instrumentation: its steps so far, and the text to insert for them.

use std::ops::Range;

use super::flags::FailureFlags;
use crate::shell::programs::commands_under;
use crate::shell::{Step, StepKind};
use crate::syntax::Node;

/// Collects a script's steps and insertions. `statements.rs` and `dropped_status.rs` decide on them.
pub(super) struct Rewriter<'a> {
    pub script: &'a str,
    /// The script looks at `PIPESTATUS`, and so takes care of its pipelines itself.
    pub reads_pipe_statuses: bool,
    pub steps: Vec<Step>,
    /// The definitions of the script's own functions.
    pub functions: Vec<Node<'a>>,
    /// The steps that call a function where `-e` holds inside it, each with the function's name.
    pub plain_calls: Vec<(String, usize)>,
    pub flags: FailureFlags<'a>,
    here_document_ends: Vec<usize>,
    /// Each is an offset in the script, and the text that goes there.
    insertions: Vec<(usize, String)>,
}

impl<'a> Rewriter<'a> {
    /// Starts with one step, which stands for the `whole` script.
    pub fn new(script: &'a str, root: &Node<'a>, whole: Step) -> Self {
        Self {
            script,
            reads_pipe_statuses: script.contains("PIPESTATUS"),
            steps: vec![whole],
            functions: root.dfs().filter(|node| node.kind() == "function_definition").collect(),
            plain_calls: Vec::new(),
            flags: FailureFlags::of(script, root),
            here_document_ends: root
                .dfs()
                .filter(|node| node.kind() == "heredoc_end")
                .map(|end| end.range().end)
                .collect(),
            insertions: Vec::new(),
        }
    }

    /// Returns the script with all the insertions, and its steps.
    pub fn finish(mut self) -> (String, Vec<Step>) {
        self.insertions.sort_by_key(|(offset, _)| *offset);
        let mut text = String::new();
        let mut copied = 0;
        for (offset, insertion) in self.insertions {
            text.push_str(&self.script[copied..offset]);
            text.push_str(&insertion);
            copied = offset;
        }
        text.push_str(&self.script[copied..]);
        (text, self.steps)
    }

    /// Adds a step for these bytes of the script, and returns its index.
    pub fn add_step(&mut self, span: Range<usize>, kind: StepKind) -> usize {
        let line = self.script[..span.start].matches('\n').count();
        self.steps.push(Step { text: self.script[span.clone()].to_owned(), span, line, kind, ..Step::default() });
        self.steps.len() - 1
    }

    /// Puts text before this byte of the script, and after whatever was put there earlier.
    pub fn insert(&mut self, offset: usize, text: String) {
        self.insertions.push((offset, text));
    }

    /// Closes a brace after the command that ends here.
    pub fn close_brace(&mut self, end: usize) {
        self.insert(end, format!("{}}}", self.separator(end)));
    }

    /// What ends a command that is followed by more. A here-document's last line has to stand alone.
    pub fn separator(&self, end: usize) -> &'static str {
        if self.here_document_ends.contains(&end) { "\n" } else { "; " }
    }

    /// Whether the line after the command that ends here looks at `$?`.
    pub fn is_status_read_after(&self, end: usize) -> bool {
        self.script[end..].trim_start_matches([';', '\n', ' ']).lines().next().is_some_and(|line| line.contains("$?"))
    }

    /// The script's own function that a command calls.
    pub fn called_function(&self, node: &Node<'a>) -> Option<Node<'a>> {
        if node.kind() != "command" {
            return None;
        }
        let name = node.field("name")?;
        let has_name = |function: &&Node<'a>| function.field("name").is_some_and(|own| own.text() == name.text());
        self.functions.iter().find(has_name).cloned()
    }

    /// Whether a command may stop between several of its own.
    pub fn runs_several(&self, node: &Node<'a>) -> bool {
        let code = match self.called_function(node) {
            Some(function) => function,
            None if node.kind() == "command" => return false,
            None => node.clone(),
        };
        commands_under(&code).nth(1).is_some() || code.dfs().any(|part| part.kind() == "do_group")
    }
}
