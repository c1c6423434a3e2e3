//! A check that has work in this review.

use std::borrow::Cow;
use std::ops::Deref;

use crate::change::ChangedFile;
use crate::checks::Check;
use crate::domain::Scope;

/// A check that is on, and the changed files in its paths.
pub(super) struct Task<'a> {
    pub check: &'a Check,
    /// Its batch's place in the order of a single job, once it is in one.
    pub position: usize,
    pub files: Vec<SeenFile<'a>>,
    pub scope: Scope,
}

/// A changed file as one check sees it. There is one for each check and file, so it is kept small.
pub(super) enum SeenFile<'a> {
    AsItIs(&'a ChangedFile),
    Otherwise(Box<ChangedFile>),
}

impl<'a> From<Cow<'a, ChangedFile>> for SeenFile<'a> {
    fn from(file: Cow<'a, ChangedFile>) -> Self {
        match file {
            Cow::Borrowed(file) => Self::AsItIs(file),
            Cow::Owned(file) => Self::Otherwise(Box::new(file)),
        }
    }
}

impl Deref for SeenFile<'_> {
    type Target = ChangedFile;

    fn deref(&self) -> &ChangedFile {
        match self {
            Self::AsItIs(file) => file,
            Self::Otherwise(file) => file,
        }
    }
}
