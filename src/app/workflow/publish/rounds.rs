//! The one loop that publishes: write, read back, and write again if someone else has acted meanwhile.
//!
//! GitHub has no conditional write. So a run cannot avoid overwriting another, but only notice that it has, and mend
//! it.

use crate::domain::Result;

/// How often a run writes, if each read afterwards finds that someone else has acted.
const MAX_ROUNDS: usize = 4;

/// The two halves of a round. Either ends the loop by returning `None`.
pub trait Publisher {
    /// What a round's write is made from.
    type Update;
    /// What the write took the state on GitHub to be.
    type Written;
    /// Whether the last round's write is read back too, although no write can follow.
    const READS_BACK_LAST_ROUND: bool;

    /// Writes to GitHub. Returns `None` if there is nothing to check afterwards.
    fn write(&mut self, update: Self::Update) -> Result<Option<Self::Written>>;

    /// Reads the state again, and undoes any harm that the write did. Returns the next update, if one is needed.
    fn read_back(&mut self, written: Self::Written) -> Result<Option<Self::Update>>;
}

/// Writes until a read finds nothing new, or the rounds are spent.
pub fn publish<P: Publisher>(publisher: &mut P, mut update: P::Update) -> Result<()> {
    for round in 1..=MAX_ROUNDS {
        let Some(written) = publisher.write(update)? else { break };
        if round == MAX_ROUNDS && !P::READS_BACK_LAST_ROUND {
            break;
        }
        let Some(next) = publisher.read_back(written)? else { break };
        update = next;
    }
    Ok(())
}
