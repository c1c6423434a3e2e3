//! What make leaves undone after a failure.

use super::script::in_loop;
use super::{ONE_BY_ONE, SkippedWorkFinder};
use crate::shell::commands_in;
use crate::text;

/// One rule of a makefile, as far as its first line tells.
struct Rule<'a> {
    target: &'a str,
    prerequisites: Vec<&'a str>,
    has_recipe: bool,
}

impl SkippedWorkFinder<'_> {
    /// What make left undone when `target` failed on this line of `file`: the rest of its recipe, or other targets.
    pub(super) fn in_makefile(&self, file: &str, line: usize, target: &str) -> Option<String> {
        // A built-in rule has no place.
        let target = target.trim_start_matches("<builtin>: ");
        let makefile = if file.is_empty() { self.invoked_script().unwrap_or_default() } else { self.read(file) };
        self.in_recipe(&makefile, line, target).or_else(|| self.in_other_targets(&makefile, target))
    }

    /// Commands of the recipe after the one that failed on `line`, which is 0 where make names none.
    fn in_recipe(&self, makefile: &str, line: usize, target: &str) -> Option<String> {
        let from_there: Vec<_> = makefile.lines().skip(line.checked_sub(1).unwrap_or(usize::MAX)).collect();
        let from_there = from_there.join("\n").replace("\\\n", " ");
        let mut recipe = from_there
            .lines()
            .take_while(|line| line.starts_with('\t'))
            .map(|line| line.trim().trim_start_matches(['@', '-', '+']).replace("$$", "$"));
        let failed = recipe.next().unwrap_or_default();
        if recipe.any(|line| !commands_in(&line).is_empty()) {
            return Some(format!("did not run the rest of the recipe for {}; {ONE_BY_ONE}", text::code(target)));
        }
        self.in_chain(&failed).or_else(|| in_loop(&failed))
    }

    /// Targets that make would have made after `target`, or under `-k` those that depend on it.
    fn in_other_targets(&self, makefile: &str, target: &str) -> Option<String> {
        let rules = rules(makefile);
        let rule = |name: &str| rules.iter().find(|rule| rule.target == name);
        let words = self.command().split_whitespace().skip(1);
        let goal = words
            .filter(|word| *word == target || rule(word).is_some())
            .last()
            .or(rules.first().map(|rule| rule.target));
        if self.has_word(&["-k", "--keep-going"]) {
            // A prerequisite that is a variable may stand for any target.
            let needs_it = |rule: &&Rule<'_>| {
                rule.prerequisites
                    .iter()
                    .any(|name| *name == target || (name.contains('$') && Some(rule.target) == goal))
            };
            let unmade = rules.iter().filter(needs_it).find(|rule| rule.has_recipe && self.printed("not remade"))?;
            return Some(format!(
                "did not make {}, since {} failed; mend that, or let old warnings be warnings",
                text::code(unmade.target),
                text::code(target)
            ));
        }
        // Nothing is left where the target is the goal, or the last prerequisite of a goal with no recipe.
        let last_prerequisite = |goal: &&str| rule(goal).filter(|rule| !rule.has_recipe)?.prerequisites.last().copied();
        let is_last = std::iter::successors(goal, last_prerequisite).take(10).any(|goal| goal == target);
        (!is_last).then(|| format!("made no more targets after {} failed; add `-k`", text::code(target)))
    }
}

/// The rules of a makefile, but for special targets such as `.PHONY`.
fn rules(makefile: &str) -> Vec<Rule<'_>> {
    let with_next = makefile.lines().zip(makefile.lines().skip(1).chain([""]));
    let rules = with_next.filter_map(|(line, next)| {
        let (target, prerequisites) = line.split('#').next()?.split_once(':')?;
        let is_rule = !target.starts_with(['\t', '.']) && !target.contains('=') && !prerequisites.starts_with('=');
        is_rule.then(|| Rule {
            target: target.trim(),
            prerequisites: prerequisites.split_whitespace().collect(),
            has_recipe: next.starts_with('\t'),
        })
    });
    rules.collect()
}
