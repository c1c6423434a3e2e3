//! Tracks the running programs, and kills them when this process is told to stop.
//!
//! A child in its own process group does not get the terminal's Ctrl-C, so it has to be ended from here.

use std::io;
use std::process::Child;
use std::sync::{Arc, Mutex, Once};

use super::system::{self, Group};
use super::{Program, lock};

/// The groups that are running. Whoever holds this lock also holds off the shutdown.
static RUNNING: Mutex<Vec<Arc<Group>>> = Mutex::new(Vec::new());
/// What [`on_termination`] was given last.
static TERMINATION_HOOK: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);

/// Starts a program in a group that a shutdown will kill.
pub(super) fn start_tracked(program: &Program<'_>) -> io::Result<(Child, Arc<Group>)> {
    install_signal_handler();
    let mut running = lock(&RUNNING);
    let (child, group) = Group::start(program)?;
    let group = Arc::new(group);
    running.push(Arc::clone(&group));
    Ok((child, group))
}

/// Ends a group. This is for a clean exit too: what a program left in the background must not outlive it.
pub(super) fn kill_and_untrack(group: &Arc<Group>) {
    group.kill();
    lock(&RUNNING).retain(|other| !Arc::ptr_eq(other, group));
}

/// Runs `hook` if this process is told to stop. It replaces any earlier one.
pub fn on_termination(hook: impl FnOnce() + Send + 'static) {
    *lock(&TERMINATION_HOOK) = Some(Box::new(hook));
    install_signal_handler();
}

/// Does `work` to its end even if this process is told to stop meanwhile. It must be short, and start no program.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    install_signal_handler();
    let _running = lock(&RUNNING);
    work()
}

/// Has [`shut_down`] called at the first signal to stop. Only the first call does anything.
fn install_signal_handler() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| system::on_signal(shut_down));
}

/// Kills all running programs, cleans up, and exits with the code that a shell gives for this signal.
fn shut_down(signal: i32) {
    // Held until the exit, so that no killed program is reported and no new one starts.
    let running = lock(&RUNNING);
    for group in running.iter() {
        group.kill();
    }
    if let Some(hook) = lock(&TERMINATION_HOOK).take() {
        hook();
    }
    crate::files::remove_temporary_files();
    std::process::exit(128 + signal);
}
