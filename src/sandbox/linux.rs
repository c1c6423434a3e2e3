//! Landlock for files and signals, seccomp for what Landlock does not see.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

const SYSTEM: [&str; 9] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/proc", "/sys"];
const DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

/// The starts of the names in `/etc` that programs need. Others may hold keys.
const SETTINGS: [&str; 11] = [
    "ld.so",
    "ld-musl",
    "passwd",
    "group",
    "nsswitch",
    "localtime",
    "os-release",
    "gitconfig",
    "java",
    "python",
    "perl",
];

/// Sockets of every family, other processes, the kernel's keys, leaving the process group, and files' owners.
const REFUSED: &[i64] = &[
    libc::SYS_socket,
    libc::SYS_io_uring_setup,
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semctl,
    libc::SYS_keyctl,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_setsid,
    libc::SYS_setpgid,
    libc::SYS_fchownat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    SETXATTRAT,
    REMOVEXATTRAT,
];
#[cfg(target_arch = "x86_64")]
const REFUSED_HERE: &[i64] =
    &[libc::SYS_chown, libc::SYS_lchown, libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const REFUSED_HERE: &[i64] = &[];

/// Too new for libc, and the same on every architecture.
const FCHMODAT2: i64 = 452;
const SETXATTRAT: i64 = 463;
const REMOVEXATTRAT: i64 = 466;
/// x86-64 answers to a second set of numbers, with this bit set.
const X32: i64 = 0x4000_0000;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

pub(super) fn confine(writable: &Path, readable: &[PathBuf]) -> Outcome {
    restrict_files(writable, readable).map_err(|_| "it takes Landlock, in Linux 6.2 or later")?;
    // Landlock has forbidden new privileges, so not even root gets these back.
    let none = CapabilitySet::empty();
    rustix::thread::set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
    restrict_calls()
}

fn restrict_files(writable: &Path, readable: &[PathBuf]) -> Outcome {
    let is_needed = |name: &str| SETTINGS.iter().any(|start| name.starts_with(start));
    let settings = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let settings = settings.filter(|entry| is_needed(&entry.file_name().to_string_lossy())).map(|entry| entry.path());
    let readable =
        SYSTEM.iter().chain(&["/etc/ssl/openssl.cnf"]).map(PathBuf::from).chain(settings).chain(readable.to_vec());
    Ruleset::default()
        // Earlier versions let any file be truncated.
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(ABI::V3))?
        .set_compatibility(CompatLevel::BestEffort)
        .scope(Scope::from_all(ABI::V6))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(ABI::V3)))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate))?
        .add_rules(path_beneath_rules([writable], AccessFs::from_all(ABI::V3)))?
        .restrict_self()?;
    Ok(())
}

fn restrict_calls() -> Outcome {
    let when = |argument, comparison, value| -> Outcome<_> {
        Ok(SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Qword, comparison, value)?])?)
    };
    let with_bits = |argument, mask, value| when(argument, SeccompCmpOp::MaskedEq(mask), value);
    // Linkers set a mode by path, so only those that open a file to others or close it to its owner are refused.
    let harmful_modes = |argument| -> Outcome<Vec<_>> {
        let set = [0o4000, 0o2000, 0o020, 0o002].map(|bit| with_bits(argument, bit, bit));
        set.into_iter().chain([with_bits(argument, 0o400, 0)]).collect()
    };

    let mut rules: BTreeMap<_, _> = REFUSED.iter().chain(REFUSED_HERE).map(|call| (*call, Vec::new())).collect();
    // One end of a datagram pair can still write to any named socket.
    let datagrams = [libc::SOCK_DGRAM, libc::SOCK_RAW].map(|kind| with_bits(1, 0xf, kind as u64));
    rules.insert(libc::SYS_socketpair, datagrams.into_iter().collect::<Outcome<_>>()?);
    rules.insert(libc::SYS_utimensat, vec![when(1, SeccompCmpOp::Ne, 0)?]);
    rules.extend([
        (libc::SYS_fchmod, harmful_modes(1)?),
        (libc::SYS_fchmodat, harmful_modes(2)?),
        (FCHMODAT2, harmful_modes(2)?),
    ]);
    #[cfg(target_arch = "x86_64")]
    rules.insert(libc::SYS_chmod, harmful_modes(1)?);
    rules.extend(rules.clone().into_keys().map(|call| (call | X32, Vec::new())));

    let refuse = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refuse, std::env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
