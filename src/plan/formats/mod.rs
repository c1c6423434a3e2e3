//! Tells a plan's format, and reads the plan into the one model of `document`.
//!
//! A new format gets a file here, a value of `Format` and an entry in `READERS`. Its `read` finds the blocks of the
//! `Outline` at which steps start, hands them to `steps::build`, and adds the violations of its own template. Start
//! from `superpowers.rs`.

mod cursor;
mod dependencies;
mod execplan;
mod free_form;
mod gate;
mod items;
mod kiro;
mod openspec;
mod outline;
mod spec_kit;
mod steps;
mod superpowers;
mod titles;
pub mod tugplan;
mod wording;

use outline::Outline;

use super::document::{Format, Plan};
use super::intent;
use crate::text::static_regex;

/// How one format is known and read.
struct Reader {
    format: Format,
    /// Whether a path, with a `/` before it, is where the format's own tool puts its plans.
    is_its_place: fn(&str) -> bool,
    looks_like_it: fn(&Input<'_>) -> bool,
    read: fn(&Input<'_>) -> Plan,
}

/// The formats besides tugplan, those that are told most surely by their content first.
const READERS: [Reader; 7] = [
    Reader {
        format: Format::Cursor,
        is_its_place: cursor::is_its_place,
        looks_like_it: cursor::looks_like_it,
        read: cursor::read,
    },
    Reader {
        format: Format::ExecPlan,
        is_its_place: execplan::is_its_place,
        looks_like_it: execplan::looks_like_it,
        read: execplan::read,
    },
    Reader {
        format: Format::Superpowers,
        is_its_place: superpowers::is_its_place,
        looks_like_it: superpowers::looks_like_it,
        read: superpowers::read,
    },
    Reader {
        format: Format::Kiro,
        is_its_place: kiro::is_its_place,
        looks_like_it: kiro::looks_like_it,
        read: kiro::read,
    },
    Reader {
        format: Format::SpecKit,
        is_its_place: spec_kit::is_its_place,
        looks_like_it: spec_kit::looks_like_it,
        read: spec_kit::read,
    },
    Reader {
        format: Format::OpenSpec,
        is_its_place: openspec::is_its_place,
        looks_like_it: openspec::looks_like_it,
        read: openspec::read,
    },
    Reader {
        format: Format::Markdown,
        is_its_place: free_form::is_its_place,
        looks_like_it: |_| false,
        read: free_form::read,
    },
];

/// A plan's text, and what a reader may know of its surroundings.
pub struct Input<'a> {
    /// With a `/` before it.
    path: String,
    text: &'a str,
    line_count: u32,
    outline: Outline,
    /// The names at the top of the repository, and where its author had that checked out.
    roots: Vec<String>,
    /// The text of the file of this name beside the plan.
    neighbour: &'a dyn Fn(&str) -> Option<String>,
}

impl<'a> Input<'a> {
    /// `names` are those at the top of the repository.
    pub fn new(path: &str, text: &'a str, names: &[String], neighbour: &'a dyn Fn(&str) -> Option<String>) -> Self {
        let roots = wording::with_checkout(names, text);
        let line_count = text.lines().count() as u32;
        Self { path: format!("/{path}"), text, line_count, outline: Outline::of(text), roots, neighbour }
    }

    /// The format that the path or the content shows. `None` for Markdown that shows none.
    pub fn format(&self) -> Option<Format> {
        if tugplan::is_its_place(&self.path) || tugplan::looks_like_it(self.text) {
            return Some(Format::Tugplan);
        }
        // Kiro's and OpenSpec's folders lie under names that others use too, so their places come first.
        let mut by_place = READERS.iter().filter(|reader| (reader.is_its_place)(&self.path));
        let own = by_place.clone().find(|reader| matches!(reader.format, Format::Kiro | Format::OpenSpec));
        let by_content = || READERS.iter().find(|reader| (reader.looks_like_it)(self));
        let both = || by_place.clone().find(|reader| reader.format == Format::Cursor || (reader.looks_like_it)(self));
        own.or_else(both).or_else(by_content).or_else(|| by_place.next()).map(|reader| reader.format)
    }

    /// Whether it reads as a free-form plan: it has steps, and orders something done to a file.
    pub fn orders_work(&self) -> bool {
        let plan = self.read(Format::Markdown);
        let actions = (0..plan.steps.len()).flat_map(|step| intent::actions(&plan, step));
        plan.work_steps().nth(1).is_some()
            && actions.into_iter().any(|action| action.operation.written_file().is_some())
    }

    /// Reads the plan as one of this format. It never fails: what is wrong is among the plan's violations.
    pub fn read(&self, format: Format) -> Plan {
        match READERS.iter().find(|reader| reader.format == format) {
            Some(reader) => Plan { format, ..(reader.read)(self) },
            None => tugplan::read(self.text),
        }
    }
}

/// How surely a file's path says that it is a plan, tugplans aside.
#[derive(PartialEq)]
pub enum Place {
    /// Some tool puts its plans there, and little else.
    OfPlans,
    /// It is a plan if its content shows a format, or orders work.
    Shared,
}

/// Whether plans are usually kept at this path.
pub fn usual_place(path: &str) -> Option<Place> {
    static_regex!(
        NO_PLAN,
        r"(?i)/(?:readme|index|plans|agents|claude)\.md$|/_?(?:(?:exec)?plan[-_]|tasks[-_])?template\.md$|/(?:node_modules|vendor|fixtures|testdata)/"
    );
    static_regex!(SHARED, r"/(?:plans|\.agents?)/.*\.md$|/specs/.*/tasks\.md$");
    if crate::syntax::file_extension(path)? != "md" {
        return None;
    }
    let path = format!("/{path}");
    if NO_PLAN.is_match(&path) || tugplan::is_its_place(&path) {
        None
    } else if READERS.iter().any(|reader| (reader.is_its_place)(&path)) {
        Some(Place::OfPlans)
    } else {
        SHARED.is_match(&path).then_some(Place::Shared)
    }
}
