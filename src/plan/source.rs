//! SHIM: use `SymbolIndex::build(change.tree(), limit)`.

use crate::change::Change;
use crate::domain::Result;
pub(super) use crate::symbols::SymbolIndex as Source;

impl Source {
    /// SHIM
    pub fn read(change: &Change<'_>, file_limit: usize) -> Result<Self> {
        Self::build(change.tree(), file_limit)
    }
}
