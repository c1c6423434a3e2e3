//! Runs requests side by side. The work is waiting, so it takes threads of its own.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::process::lock;

/// The most threads, whatever the user asks for.
const MAX_THREADS: usize = 64;

/// Starts `work` on the items in order, `width` at a time, and returns the results in the same order.
pub fn map<I: Sync, O: Send>(items: &[I], width: usize, work: impl Fn(&I) -> O + Sync) -> Vec<O> {
    let next = AtomicUsize::new(0);
    let results = Mutex::new(BTreeMap::new());
    let worker = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            let result = work(item);
            lock(&results).insert(index, result);
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..width.clamp(1, MAX_THREADS).min(items.len()) {
            scope.spawn(worker);
        }
    });
    std::mem::take(&mut *lock(&results)).into_values().collect()
}
