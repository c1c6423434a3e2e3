//! The `tiercel` binary.

/// Leaves the system's heap to the parsers, which slow down where long-lived findings break it up.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tiercel::run()
}
