//! A Bloom filter of a text's words, which rules out most files without searching them.

/// One bit for each run of ASCII letters, digits and `_` in a text. Different runs may share a bit.
pub(super) struct WordFilter(Vec<u64>);

impl WordFilter {
    pub fn new(text: &str) -> Self {
        // Code has a new word about every 40 bytes, so a bit for each byte leaves most of them clear.
        let mut filter = Self(vec![0; (text.len() / 64).next_power_of_two()]);
        for run in runs(text) {
            let (slot, bit) = filter.place_of(run);
            filter.0[slot] |= bit;
        }
        filter
    }

    /// Whether the text may hold `name` as a whole word. `false` is certain.
    pub fn may_hold(&self, name: &str) -> bool {
        runs(name).map(|run| self.place_of(run)).all(|(slot, bit)| self.0[slot] & bit != 0)
    }

    /// The slot and the bit of a run, by its FNV-1a hash.
    fn place_of(&self, run: &[u8]) -> (usize, u64) {
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        for byte in run {
            hash = (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
        }
        let folded = (hash ^ (hash >> 32)) as usize;
        ((folded / 64) & (self.0.len() - 1), 1 << (folded % 64))
    }
}

/// The runs of ASCII letters, digits and `_` in a text.
fn runs(text: &str) -> impl Iterator<Item = &[u8]> {
    text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').filter(|run| !run.is_empty())
}
