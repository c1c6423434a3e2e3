//! Waits out a server's rate limit, and holds back the other requests to that server meanwhile.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

use super::http_error::{Cause, PostError};
use crate::domain::Result;
use crate::http::{Failed, Retry};
use crate::model::failure::Failure;
use crate::model::settings::Settings;
use crate::process::lock;

/// The variable that holds how long a rate limit that names no time is waited for, in seconds.
const PATIENCE_VARIABLE: &str = "TIERCEL_MODEL_RATE_LIMIT_WAIT";
/// That time where none is set.
const DEFAULT_PATIENCE: Duration = Duration::from_secs(120);
/// The first pause is this part of the whole time, before jitter adds up to as much again.
const FIRST_PAUSE_DIVISOR: u32 = 120;
/// The pauses double up to this part.
const LONGEST_PAUSE_DIVISOR: u32 = 12;
/// Requests start at most this part apart.
const WIDEST_GAP_DIVISOR: u32 = 40;

/// The pace of the requests to one server.
pub(super) struct Throttle {
    patience: Duration,
    pace: Mutex<Pace>,
}

/// What the threads share.
struct Pace {
    /// No request starts before this.
    next_start: Instant,
    /// The time between two starts. It doubles with each refusal, and halves with each reply.
    gap: Duration,
    last_reply: Option<Instant>,
}

/// One request's wait for the end of a rate limit.
pub(super) struct Wait {
    pauses: ExponentialBackoff,
    first_refusal: Option<Instant>,
}

impl Throttle {
    pub fn new(settings: &Settings) -> Result<Self> {
        let seconds = settings.number(PATIENCE_VARIABLE)?;
        Ok(Self {
            patience: seconds.map_or(DEFAULT_PATIENCE, |seconds| Duration::from_secs(seconds.into())),
            pace: Mutex::new(Pace { next_start: Instant::now(), gap: Duration::ZERO, last_reply: None }),
        })
    }

    /// The state for a new request.
    pub fn new_wait(&self) -> Wait {
        let pauses = ExponentialBuilder::new()
            .with_min_delay(self.patience / FIRST_PAUSE_DIVISOR)
            .with_max_delay(self.patience / LONGEST_PAUSE_DIVISOR)
            .with_jitter()
            .without_max_times()
            .build();
        Wait { pauses, first_refusal: None }
    }

    /// Calls `attempt` when its turn has come, and again for as long as it meets a rate limit that names no time.
    pub fn send<T>(
        &self,
        wait: &mut Wait,
        mut attempt: impl FnMut() -> Result<T, Failed<PostError>>,
    ) -> Result<T, Failed<PostError>> {
        loop {
            self.await_turn(wait.first_refusal.map(|first| first + self.patience));
            let Failed(error, retry) = match attempt() {
                Ok(reply) => {
                    self.speed_up();
                    return Ok(reply);
                }
                Err(failed) => failed,
            };
            match error.cause {
                Cause::RateLimited(None) => {}
                Cause::RateLimited(Some(asked)) => {
                    self.pause(asked);
                    return Err(Failed(error, retry));
                }
                Cause::Rejected(_) | Cause::Other => return Err(Failed(error, retry)),
            }
            let first_refusal = *wait.first_refusal.get_or_insert_with(Instant::now);
            if first_refusal.elapsed() >= self.patience {
                return Err(Failed(self.give_up(error.failure, first_refusal).into(), Retry::Never));
            }
            self.slow_down();
            self.pause(wait.pauses.next().unwrap_or(self.patience));
        }
    }

    /// Sleeps until a request may start, but not past its `deadline`.
    fn await_turn(&self, deadline: Option<Instant>) {
        loop {
            let now = Instant::now();
            let mut pace = lock(&self.pace);
            let start = deadline.map_or(pace.next_start, |deadline| deadline.min(pace.next_start));
            if start <= now {
                pace.next_start = pace.next_start.max(now + pace.gap);
                return;
            }
            drop(pace);
            std::thread::sleep(start - now);
        }
    }

    /// Lets no request start for this long.
    fn pause(&self, duration: Duration) {
        tracing::debug!("the model's rate limit is reached; pausing for {duration:.1?}");
        let mut pace = lock(&self.pace);
        pace.next_start = pace.next_start.max(Instant::now() + duration);
    }

    /// Spreads the requests out, so that they do not all meet the limit again when the pause ends.
    fn slow_down(&self) {
        let widest = self.patience / WIDEST_GAP_DIVISOR;
        let mut pace = lock(&self.pace);
        pace.gap = (pace.gap * 2).clamp(widest / 16, widest);
    }

    /// Notes that a request has got through.
    fn speed_up(&self) {
        let mut pace = lock(&self.pace);
        pace.gap /= 2;
        pace.last_reply = Some(Instant::now());
    }

    /// The failure of a request that has waited in vain. If no other got through either, the rest need not wait too.
    fn give_up(&self, failure: Failure, first_refusal: Instant) -> Failure {
        let reason = format!(
            "The model's rate limit did not lift in {} s; lower `tiercel.limits.model-concurrency`, or raise \
             {PATIENCE_VARIABLE}. {}",
            self.patience.as_secs(),
            failure.reason()
        );
        let is_serving_others = lock(&self.pace).last_reply.is_some_and(|last| last > first_refusal);
        if is_serving_others { Failure::Transient(reason) } else { Failure::Outage(reason) }
    }
}
