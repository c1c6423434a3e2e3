//! Cuts a stream that is over the limit down to its start, its end, and the lines around signs of failure.

use std::collections::VecDeque;

use crate::text::static_regex;

/// How many lines are kept before a sign of failure in the middle.
const LINES_BEFORE_SIGN: usize = 5;
/// How many are kept from the sign on.
const LINES_FROM_SIGN: usize = 60;

static_regex!(
    /// How test runners start a failed test, or their list of them.
    TEST_SIGN,
    r"FAIL|= ERRORS =|^ *(?:_{3,} |● |---- .* stdout|[0-9]+\) |Failures:|failures:|running [0-9]+ test|test result:|rspec )"
);

static_regex!(
    /// A word of failure, which other lines may have too.
    FAILURE_SIGN,
    r"(?i-u)error|fatal|panic|exception|traceback|fail"
);

/// What a line counts for against the limit. Even an empty one takes memory.
fn size(line: &str) -> usize {
    (line.len() + 1).max(8)
}

/// A kind of sign. Each has a budget of its own, so that common words do not crowd out failed tests.
#[derive(Clone, Copy)]
enum Sign {
    Test,
    Word,
}

/// Takes a stream line by line, and keeps at most `limit` bytes each for its start, its end and each kind of sign.
pub(super) struct Truncator {
    limit: usize,
    /// The start, and what has been kept of the middle.
    kept: Vec<String>,
    /// The bytes left for the start.
    start_budget: usize,
    /// The bytes left for each kind of [`Sign`].
    sign_budgets: [usize; 2],
    /// The last sign in the middle, and how many more lines are kept for it.
    last_sign: Sign,
    lines_to_keep: usize,
    /// The latest lines of the middle, which are kept if a sign follows.
    before_sign: VecDeque<String>,
    tail: VecDeque<String>,
    tail_size: usize,
}

impl Truncator {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            kept: Vec::new(),
            start_budget: limit,
            sign_budgets: [limit; 2],
            last_sign: Sign::Test,
            lines_to_keep: 0,
            before_sign: VecDeque::new(),
            tail: VecDeque::new(),
            tail_size: 0,
        }
    }

    /// Takes the stream's next line.
    pub fn push(&mut self, line: String) {
        if !self.is_over_limit() && size(&line) <= self.start_budget {
            self.start_budget -= size(&line);
            return self.kept.push(line);
        }
        self.tail_size += size(&line);
        self.tail.push_back(line);
        while self.tail_size > self.limit && self.tail.len() > 1 {
            let oldest = self.tail.pop_front().unwrap_or_default();
            self.tail_size -= size(&oldest);
            self.push_middle(oldest);
        }
    }

    /// Whether the stream has been longer than the limit.
    pub fn is_over_limit(&self) -> bool {
        self.tail_size > 0
    }

    /// The lines that are kept, in their order.
    pub fn into_lines(self) -> impl Iterator<Item = String> {
        self.kept.into_iter().chain(self.tail)
    }

    /// Takes a line that has left the tail, and keeps it if it is near a sign.
    fn push_middle(&mut self, line: String) {
        let signs = [(Sign::Test, &TEST_SIGN), (Sign::Word, &FAILURE_SIGN)];
        if let Some((sign, _)) =
            signs.iter().find(|(sign, regex)| self.sign_budgets[*sign as usize] > 0 && regex.is_match(&line))
        {
            self.last_sign = *sign;
            self.lines_to_keep = LINES_FROM_SIGN;
        }
        self.before_sign.push_back(line);
        let budget = &mut self.sign_budgets[self.last_sign as usize];
        if self.lines_to_keep > 0 && *budget > 0 {
            self.lines_to_keep -= 1;
            for line in self.before_sign.drain(..) {
                *budget = budget.saturating_sub(size(&line));
                self.kept.push(line);
            }
        } else if self.before_sign.len() > LINES_BEFORE_SIGN {
            self.before_sign.pop_front();
        }
    }
}
