//! The one HTTP client and retry policy.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::Client;
use reqwest::header::HeaderMap;
use tokio::runtime::{self, Runtime};

use crate::domain::{Problem, Result};
use crate::text;

/// A server that asks for a longer wait than this is not waited for.
const MAX_RETRY_WAIT: Duration = Duration::from_secs(90);

/// An HTTP client, and the async runtime that its requests run on.
pub struct Connection {
    pub runtime: Runtime,
    pub client: Client,
}

/// Sets up a client whose requests each end after `timeout`.
pub fn connect(timeout: Duration) -> Result<Connection> {
    let failed = |cause: String| {
        Problem::new(format!("no HTTP client could be set up: {cause}"), "install the system's CA certificates")
    };
    let runtime = runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .map_err(|error| failed(error.to_string()))?;
    let client = Client::builder()
        .user_agent(concat!("tiercel/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(15))
        .timeout(timeout)
        .build()
        .map_err(|error| failed(text::root_cause(&error)))?;
    Ok(Connection { runtime, client })
}

/// Whether and when to repeat a request that has failed.
#[derive(Clone, Copy, Debug)]
pub enum Retry {
    Never,
    /// After the next delay of the exponential backoff.
    Soon,
    /// After the wait that the server asked for.
    After(Duration),
}

impl Retry {
    /// The wait that a reply asks for, if it asks for one.
    pub fn asked_by(headers: &HeaderMap) -> Option<Self> {
        let number = |name| headers.get(name)?.to_str().ok()?.trim().parse::<i64>().ok();
        let until_reset = || {
            if number("x-ratelimit-remaining") != Some(0) {
                return None;
            }
            let reset = number("x-ratelimit-reset")?;
            Some(reset.saturating_sub(jiff::Timestamp::now().as_second()).saturating_add(1))
        };
        let wait = Duration::from_secs(number("retry-after").or_else(until_reset)?.max(0).unsigned_abs());
        Some(if wait > MAX_RETRY_WAIT { Self::Never } else { Self::After(wait) })
    }
}

/// A failed attempt, and whether another could go better.
pub struct Failed<E>(pub E, pub Retry);

/// Repeats `attempt` until it succeeds or says not to, up to four times in all.
pub fn with_retries<T, E>(mut attempt: impl FnMut() -> Result<T, Failed<E>>) -> Result<T, E> {
    let mut backoff = ExponentialBuilder::new().with_min_delay(Duration::from_millis(200)).with_max_times(3).build();
    loop {
        match attempt() {
            Ok(value) => return Ok(value),
            Err(Failed(error, retry)) => match (retry, backoff.next()) {
                (Retry::Never, _) | (_, None) => return Err(error),
                (Retry::After(wait), _) | (Retry::Soon, Some(wait)) => std::thread::sleep(wait),
            },
        }
    }
}
