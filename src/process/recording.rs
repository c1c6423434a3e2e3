//! Runs a program with its whole output kept on disk, and picks out the signals that it writes among that output.
//!
//! A signal here is an in-band message, by which an instrumented script says which of its commands it has reached.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::process::ExitStatus;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::pipe::{drain, is_flood};
use super::{GRACE_PERIOD, Group, Program, lock, shutdown};

/// Starts and ends a signal.
const SEPARATOR: u8 = 0x1E;
/// An unfinished signal of this many bytes is taken for ordinary output.
const MAX_SIGNAL_LENGTH: usize = 8192;

/// A position in stdout and one in stderr.
pub type Offsets = [u64; 2];

/// A program's stdout and stderr, without its signals.
pub struct Recording([Arc<Mutex<Spool>>; 2]);

/// The temporary file that holds one stream.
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

/// What the threads that watch a program report.
enum Event {
    Signal(HalfSignal),
    Exited(io::Result<ExitStatus>),
    Flooded,
    WriteFailed(io::Error),
}

impl Program<'_> {
    /// Runs it to its end or its time limit. `on_signal` gets each signal with this `marker`, and what it returns goes
    /// to the program's stdin.
    pub fn record(
        self,
        marker: &str,
        mut on_signal: impl FnMut(&Recording, Signal) -> Option<&'static str>,
    ) -> io::Result<(Recording, Ending)> {
        let spool = || tempfile::tempfile().map(|file| Arc::new(Mutex::new(Spool { file, length: 0 })));
        let recording = Recording([spool()?, spool()?]);
        let started = Instant::now();
        let (mut child, group) = shutdown::start_tracked(&self)?;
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
        let mut unpaired = UnpairedSignals::default();
        let mut timer = Timer { started, length: self.timeout };
        loop {
            let left = timer.left();
            match left.map_or(Err(mpsc::RecvTimeoutError::Timeout), |left| events.recv_timeout(left)) {
                Ok(Event::Signal(half)) => {
                    if let Some(signal) = unpaired.pair(half)
                        && let Some(answer) = on_signal(&recording, signal)
                        && let Some(stdin) = &mut stdin
                    {
                        // It fails only where the program has gone.
                        let _ = stdin.write_all(answer.as_bytes());
                    }
                }
                Ok(Event::Exited(status)) => {
                    ending.get_or_insert(status.map(Ending::Exited));
                    group.kill();
                    // A daemon that left the group may hold the pipes open for ever.
                    timer = Timer::start(GRACE_PERIOD);
                }
                Ok(Event::Flooded) => ending = Some(Ok(Ending::Flooded)),
                Ok(Event::WriteFailed(error)) => ending = Some(Err(error)),
                Err(mpsc::RecvTimeoutError::Timeout) if ending.is_none() => {
                    ending = Some(Ok(Ending::TimedOut));
                    group.ask_to_end();
                    timer = Timer::start(GRACE_PERIOD);
                }
                // Signals that have come already are still handled, however long that takes.
                Err(mpsc::RecvTimeoutError::Timeout)
                    if left.is_none() && matches!(ending, Some(Ok(Ending::Exited(_)))) =>
                {
                    timer = Timer::start(GRACE_PERIOD / 10);
                }
                Err(_) => break,
            }
        }
        shutdown::kill_and_untrack(&group);
        Ok((recording, ending.unwrap_or(Ok(Ending::TimedOut))?))
    }
}

/// A span of time that is running out.
struct Timer {
    started: Instant,
    length: Duration,
}

impl Timer {
    /// A timer that runs from now.
    fn start(length: Duration) -> Self {
        Self { started: Instant::now(), length }
    }

    /// The time that is left. `None` once it has run out.
    fn left(&self) -> Option<Duration> {
        self.length.checked_sub(self.started.elapsed())
    }
}

/// A signal as one stream has it.
struct HalfSignal {
    stream: usize,
    text: String,
    /// How much of that stream came before it.
    at: u64,
}

/// The signals that have come on only one stream so far.
#[derive(Default)]
struct UnpairedSignals(Vec<HalfSignal>);

impl UnpairedSignals {
    /// Returns the whole signal if the other stream has had it already, and otherwise keeps this half.
    fn pair(&mut self, half: HalfSignal) -> Option<Signal> {
        let Some(index) = self.0.iter().position(|other| other.stream != half.stream && other.text == half.text) else {
            self.0.push(half);
            return None;
        };
        let other = self.0.remove(index);
        let mut at = Offsets::default();
        at[half.stream] = half.at;
        at[other.stream] = other.at;
        Some(Signal { text: half.text, at })
    }
}

impl Recording {
    /// How much has been printed so far.
    pub fn end(&self) -> Offsets {
        self.0.each_ref().map(|spool| lock(spool).length)
    }

    /// Reads a part of stream 0, which is stdout, or of stream 1.
    pub fn part(&self, stream: usize, bytes: Range<u64>) -> impl Read + use<> {
        SpoolReader { spool: Arc::clone(&self.0[stream]), bytes }
    }
}

/// Reads a range of a spool, which may still be growing.
struct SpoolReader {
    spool: Arc<Mutex<Spool>>,
    bytes: Range<u64>,
}

impl Read for SpoolReader {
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
    /// Starts a thread that copies `pipe`. A flood, or a failure to write, kills `group`.
    fn start(mut self, pipe: Option<impl Read + Send + 'static>, limit: usize, group: Arc<Group>) {
        let Some(pipe) = pipe else { return };
        thread::spawn(move || {
            let mut size = 0_usize;
            drain(pipe, |piece| {
                size = size.saturating_add(piece.len());
                let failure = match self.consume(piece) {
                    Err(error) => Event::WriteFailed(error),
                    Ok(()) if is_flood(size, limit) => Event::Flooded,
                    Ok(()) => return true,
                };
                let _ = self.events.send(failure);
                group.kill();
                false
            });
            let _ = self.write(&self.held);
        });
    }

    /// Reports the signals in the next piece of the stream, and writes the rest to the spool.
    fn consume(&mut self, piece: &[u8]) -> io::Result<()> {
        let mut bytes = std::mem::take(&mut self.held);
        bytes.extend_from_slice(piece);
        let mut rest = bytes.as_slice();
        while let Some(start) = memchr::memmem::find(rest, &self.opening) {
            let at = self.write(&rest[..start])?;
            rest = &rest[start..];
            let text = &rest[self.opening.len()..];
            let Some(length) = memchr::memchr(SEPARATOR, text) else { break };
            let text = String::from_utf8_lossy(&text[..length]).into_owned();
            let _ = self.events.send(Event::Signal(HalfSignal { stream: self.stream, text, at }));
            rest = &rest[self.opening.len() + length + 1..];
        }
        let is_unfinished = |&start: &usize| {
            let tail = &rest[start..];
            tail.len() < MAX_SIGNAL_LENGTH && (self.opening.starts_with(tail) || tail.starts_with(&self.opening))
        };
        let held_from = memchr::memrchr(SEPARATOR, rest).filter(is_unfinished).unwrap_or(rest.len());
        let (output, held) = rest.split_at(held_from);
        self.held = held.to_vec();
        self.write(output).map(drop)
    }

    /// Appends to the spool, and returns its new length.
    fn write(&self, bytes: &[u8]) -> io::Result<u64> {
        let spool = &mut *lock(&self.spool);
        spool.file.seek(SeekFrom::End(0))?;
        spool.file.write_all(bytes)?;
        spool.length += bytes.len() as u64;
        Ok(spool.length)
    }
}
