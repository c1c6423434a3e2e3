//! Counts how often a run of lines stands in a file, indentation aside.

use std::collections::HashMap;

use crate::text::Lines;

/// A file's trimmed lines, and where each text stands among them.
pub(super) struct LineIndex {
    lines: Vec<String>,
    places: HashMap<String, Vec<usize>>,
}

impl LineIndex {
    pub fn of(text: &Lines) -> Self {
        let lines: Vec<_> = text.as_str().lines().map(|line| line.trim().to_owned()).collect();
        let mut places: HashMap<_, Vec<_>> = HashMap::new();
        for (place, line) in lines.iter().enumerate() {
            places.entry(line.clone()).or_default().push(place);
        }
        Self { lines, places }
    }

    /// How often the file has these trimmed lines in a row. It goes by the rarest of them.
    pub fn count(&self, run: &[&str]) -> usize {
        let places = run.iter().map(|line| self.places.get(*line).map_or(&[][..], Vec::as_slice));
        let Some((offset, places)) = places.enumerate().min_by_key(|(_, places)| places.len()) else { return 0 };
        let run_at = |place: &usize| self.lines.get(place.checked_sub(offset)?..)?.get(..run.len());
        places.iter().filter_map(run_at).filter(|lines| *lines == run).count()
    }
}
