//! Runs a program with its whole output kept on disk, and hears the signals that it writes among that output.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::process::ExitStatus;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Instant;

use super::{GRACE, Group, Program, drain, end, is_flood, lock};

/// Starts and ends a signal.
const SEPARATOR: u8 = 0x1E;
const LONGEST_SIGNAL: usize = 8192;

/// A position in stdout and one in stderr.
pub type Offsets = [u64; 2];

/// A program's stdout and stderr, without its signals.
pub struct Recording([Arc<Mutex<Spool>>; 2]);

struct Spool {
    file: File,
    length: u64,
}

/// What a program has written to both of its streams as `\x1E`, the marker, this text and `\x1E`.
pub struct Signal {
    pub text: String,
    /// How much it had printed by then.
    pub at: Offsets,
}

/// How a recorded program came to its end.
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    /// It was killed for printing too much.
    Flooded,
}

enum Event {
    Signal { stream: usize, text: String, at: u64 },
    Exited(io::Result<ExitStatus>),
    Flooded,
    Unwritable(io::Error),
}

impl Program<'_> {
    /// `hear` gets each signal. What it returns goes to the program's stdin.
    pub fn record(
        self,
        marker: &str,
        mut hear: impl FnMut(&Recording, Signal) -> Option<&'static str>,
    ) -> io::Result<(Recording, Ending)> {
        let spool = || tempfile::tempfile().map(|file| Arc::new(Mutex::new(Spool { file, length: 0 })));
        let recording = Recording([spool()?, spool()?]);
        let started = Instant::now();
        let (mut child, group) = self.start()?;
        let mut stdin = child.stdin.take();

        let (sender, events) = mpsc::channel();
        let recorder = |stream: usize| Recorder {
            stream,
            spool: Arc::clone(&recording.0[stream]),
            opening: [&[SEPARATOR], marker.as_bytes()].concat(),
            held: Vec::new(),
            events: sender.clone(),
        };
        recorder(0).start(child.stdout.take(), self.output_limit, Arc::clone(&group));
        recorder(1).start(child.stderr.take(), self.output_limit, Arc::clone(&group));
        thread::spawn(move || sender.send(Event::Exited(child.wait())));

        let mut ending = None;
        let mut unpaired: Vec<(usize, String, u64)> = Vec::new();
        let (mut since, mut patience) = (started, self.timeout);
        loop {
            let left = patience.checked_sub(since.elapsed());
            match left.map_or(Err(mpsc::RecvTimeoutError::Timeout), |left| events.recv_timeout(left)) {
                Ok(Event::Signal { stream, text, at }) => {
                    let Some(twin) = unpaired.iter().position(|other| other.0 != stream && other.1 == text) else {
                        unpaired.push((stream, text, at));
                        continue;
                    };
                    let mut both = [unpaired.remove(twin).2; 2];
                    both[stream] = at;
                    if let Some((answer, stdin)) = hear(&recording, Signal { text, at: both }).zip(stdin.as_mut()) {
                        // It fails only where the program has gone.
                        let _ = stdin.write_all(answer.as_bytes());
                    }
                }
                Ok(Event::Exited(status)) => {
                    ending.get_or_insert(status.map(Ending::Exited));
                    group.kill();
                    // A daemon that left the group may hold the pipes open for ever.
                    (since, patience) = (Instant::now(), GRACE);
                }
                Ok(Event::Flooded) => ending = Some(Ok(Ending::Flooded)),
                Ok(Event::Unwritable(error)) => ending = Some(Err(error)),
                Err(mpsc::RecvTimeoutError::Timeout) if ending.is_none() => {
                    ending = Some(Ok(Ending::TimedOut));
                    group.ask_to_end();
                    (since, patience) = (Instant::now(), GRACE);
                }
                // Signals that have come already are still heard, however long that takes.
                Err(mpsc::RecvTimeoutError::Timeout)
                    if left.is_none() && matches!(ending, Some(Ok(Ending::Exited(_)))) =>
                {
                    (since, patience) = (Instant::now(), GRACE / 10);
                }
                Err(_) => break,
            }
        }
        end(&group);
        Ok((recording, ending.unwrap_or(Ok(Ending::TimedOut))?))
    }
}

impl Recording {
    /// How much has been printed so far.
    pub fn end(&self) -> Offsets {
        self.0.each_ref().map(|spool| lock(spool).length)
    }

    /// Reads a part of stream 0, which is stdout, or of stream 1.
    pub fn part(&self, stream: usize, bytes: Range<u64>) -> impl Read + use<> {
        Part { spool: Arc::clone(&self.0[stream]), bytes }
    }
}

struct Part {
    spool: Arc<Mutex<Spool>>,
    bytes: Range<u64>,
}

impl Read for Part {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let file = &mut lock(&self.spool).file;
        file.seek(SeekFrom::Start(self.bytes.start))?;
        let length = file.take(self.bytes.end.saturating_sub(self.bytes.start)).read(buffer)?;
        self.bytes.start += length as u64;
        Ok(length)
    }
}

/// Copies one stream to its spool, and takes the signals out.
struct Recorder {
    stream: usize,
    spool: Arc<Mutex<Spool>>,
    /// What a signal starts with.
    opening: Vec<u8>,
    /// Bytes that may be the start of a signal.
    held: Vec<u8>,
    events: mpsc::Sender<Event>,
}

impl Recorder {
    fn start(mut self, pipe: Option<impl Read + Send + 'static>, limit: usize, group: Arc<Group>) {
        let Some(pipe) = pipe else { return };
        thread::spawn(move || {
            let mut size = 0_usize;
            drain(pipe, |piece| {
                size = size.saturating_add(piece.len());
                let trouble = match self.take(piece) {
                    Err(error) => Event::Unwritable(error),
                    Ok(()) if is_flood(size, limit) => Event::Flooded,
                    Ok(()) => return true,
                };
                let _ = self.events.send(trouble);
                group.kill();
                false
            });
            let _ = self.write(&self.held);
        });
    }

    fn take(&mut self, piece: &[u8]) -> io::Result<()> {
        let mut bytes = std::mem::take(&mut self.held);
        bytes.extend_from_slice(piece);
        let mut rest = bytes.as_slice();
        while let Some(start) = memchr::memmem::find(rest, &self.opening) {
            let at = self.write(&rest[..start])?;
            rest = &rest[start..];
            let text = &rest[self.opening.len()..];
            let Some(length) = memchr::memchr(SEPARATOR, text) else { break };
            let text = String::from_utf8_lossy(&text[..length]).into_owned();
            let _ = self.events.send(Event::Signal { stream: self.stream, text, at });
            rest = &rest[self.opening.len() + length + 1..];
        }
        let is_unfinished = |&start: &usize| {
            let tail = &rest[start..];
            tail.len() < LONGEST_SIGNAL && (self.opening.starts_with(tail) || tail.starts_with(&self.opening))
        };
        let (done, held) = rest.split_at(memchr::memrchr(SEPARATOR, rest).filter(is_unfinished).unwrap_or(rest.len()));
        self.held = held.to_vec();
        self.write(done).map(drop)
    }

    /// Returns the spool's new length.
    fn write(&self, bytes: &[u8]) -> io::Result<u64> {
        let spool = &mut *lock(&self.spool);
        spool.file.seek(SeekFrom::End(0))?;
        spool.file.write_all(bytes)?;
        spool.length += bytes.len() as u64;
        Ok(spool.length)
    }
}
