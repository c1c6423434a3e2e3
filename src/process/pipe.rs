//! Reads a program's output from a pipe, and notices a program that never stops printing.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use super::{GRACE_PERIOD, Group, lock};

/// A program that prints this many times what is kept of it is taken to print for ever.
const FLOOD_FACTOR: usize = 256;

/// Whether `size` bytes are a flood for a stream of which `limit` are kept. A limit counts as at least 1 MiB.
pub(super) fn is_flood(size: usize, limit: usize) -> bool {
    size > limit.max(1 << 20).saturating_mul(FLOOD_FACTOR)
}

/// Calls `take` with each piece of a pipe, until the pipe is closed or `take` returns false.
pub(super) fn drain(mut pipe: impl Read, mut take: impl FnMut(&[u8]) -> bool) {
    let mut buffer = vec![0; 64 * 1024];
    loop {
        match pipe.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(length @ 1..) if take(&buffer[..length]) => {}
            _ => return,
        }
    }
}

/// What has come through a pipe.
#[derive(Default)]
pub(super) struct Output {
    /// Its first bytes.
    pub kept: Vec<u8>,
    /// The number of all its bytes, kept or not.
    pub total_size: usize,
}

/// A thread that drains a pipe, keeping its first bytes.
pub(super) struct Capture {
    output: Arc<Mutex<Output>>,
    /// Disconnects when the thread ends.
    closed: mpsc::Receiver<()>,
}

impl Capture {
    /// Starts reading, keeping up to `limit` bytes. A flood kills `group`.
    pub fn start(pipe: Option<impl Read + Send + 'static>, limit: usize, group: Arc<Group>) -> Self {
        let output = Arc::new(Mutex::new(Output::default()));
        let (open, closed) = mpsc::channel();
        let shared = Arc::clone(&output);
        thread::spawn(move || {
            let _open = open;
            let Some(pipe) = pipe else { return };
            drain(pipe, |piece| {
                let mut output = lock(&shared);
                let room = limit - output.kept.len();
                output.kept.extend_from_slice(&piece[..piece.len().min(room)]);
                output.total_size += piece.len();
                let is_flooded = is_flood(output.total_size, limit);
                if is_flooded {
                    group.kill();
                }
                !is_flooded
            });
        });
        Self { output, closed }
    }

    /// Waits briefly for the pipe to close, and returns what has come.
    pub fn finish(self) -> Output {
        // A daemon that left the group may hold the pipe open for ever.
        let _ = self.closed.recv_timeout(GRACE_PERIOD);
        std::mem::take(&mut *lock(&self.output))
    }
}
