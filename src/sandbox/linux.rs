//! Confines a process on Linux: Landlock for files and signals, and seccomp for what Landlock does not see.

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

/// The devices that any script may read and write.
const DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

/// The starts of the names in `/etc` that programs need. Others may hold keys.
const ETC_PREFIXES: [&str; 12] = [
    "ld.so",
    "ld-musl",
    "passwd",
    "group",
    "nsswitch",
    // Vite does not start unless `localhost` resolves.
    "hosts",
    "localtime",
    "os-release",
    "gitconfig",
    "java",
    "python",
    "perl",
];

/// What programs need of other folders in `/etc`.
const ETC_PATHS: [&str; 4] =
    ["/etc/ssl/openssl.cnf", "/etc/maven/m2.conf", "/etc/maven/logging", "/etc/maven/toolchains.xml"];

/// The system calls that always fail: those for sockets of every family, other processes, the kernel's keys, leaving
/// the process group, and files' owners and attributes.
const DENIED_SYSCALLS: &[i64] = &[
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
/// The older calls that change a file's owner or times, which only x86-64 has.
#[cfg(target_arch = "x86_64")]
const DENIED_ON_THIS_ARCH: &[i64] =
    &[libc::SYS_chown, libc::SYS_lchown, libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat];
/// Other architectures do not have those.
#[cfg(not(target_arch = "x86_64"))]
const DENIED_ON_THIS_ARCH: &[i64] = &[];

/// The number of `fchmodat2`. This and the next two are too new for libc, and the same on every architecture.
const FCHMODAT2: i64 = 452;
/// The number of `setxattrat`.
const SETXATTRAT: i64 = 463;
/// The number of `removexattrat`.
const REMOVEXATTRAT: i64 = 466;
/// x86-64 answers to a second set of numbers, with this bit set.
const X32_BIT: i64 = 0x4000_0000;

/// A result with any library's error.
type Fallible<T = ()> = Result<T, Box<dyn Error>>;

/// Confines this process and all that it starts, for good.
pub(super) fn confine(writable: &Path, readable: &[PathBuf]) -> Fallible {
    restrict_files(writable, readable).map_err(|_| "it takes Landlock, in Linux 6.2 or later")?;
    // Landlock has forbidden new privileges, so not even root gets these back.
    let none = CapabilitySet::empty();
    rustix::thread::set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
    restrict_syscalls()
}

/// Allows writing only under `writable`, and reading only there, under `readable` and in a few files of `/etc`.
fn restrict_files(writable: &Path, readable: &[PathBuf]) -> Fallible {
    let is_needed = |name: &str| ETC_PREFIXES.iter().any(|start| name.starts_with(start));
    let settings = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let settings = settings.filter(|entry| is_needed(&entry.file_name().to_string_lossy())).map(|entry| entry.path());
    let readable = ETC_PATHS.iter().map(PathBuf::from).chain(settings).chain(readable.to_vec());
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

/// Installs the seccomp filter, under which a denied call fails with `EPERM`.
fn restrict_syscalls() -> Fallible {
    let when = |argument, comparison, value| -> Fallible<_> {
        Ok(SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Qword, comparison, value)?])?)
    };
    let with_bits = |argument, mask, value| when(argument, SeccompCmpOp::MaskedEq(mask), value);
    // Linkers set a mode by path, so only those that open a file to others or close it to its owner are refused.
    let harmful_modes = |argument| -> Fallible<Vec<_>> {
        let set = [0o4000, 0o2000, 0o020, 0o002].map(|bit| with_bits(argument, bit, bit));
        set.into_iter().chain([with_bits(argument, 0o400, 0)]).collect()
    };

    let mut rules: BTreeMap<_, _> =
        DENIED_SYSCALLS.iter().chain(DENIED_ON_THIS_ARCH).map(|call| (*call, Vec::new())).collect();
    // One end of a datagram pair can still write to any named socket.
    let datagrams = [libc::SOCK_DGRAM, libc::SOCK_RAW].map(|kind| with_bits(1, 0xf, kind as u64));
    rules.insert(libc::SYS_socketpair, datagrams.into_iter().collect::<Fallible<_>>()?);
    // Times may be set through an open file, but not by path.
    rules.insert(libc::SYS_utimensat, vec![when(1, SeccompCmpOp::Ne, 0)?]);
    rules.extend([
        (libc::SYS_fchmod, harmful_modes(1)?),
        (libc::SYS_fchmodat, harmful_modes(2)?),
        (FCHMODAT2, harmful_modes(2)?),
    ]);
    #[cfg(target_arch = "x86_64")]
    rules.insert(libc::SYS_chmod, harmful_modes(1)?);
    // Under its x32 number, each of these calls is refused whatever its arguments.
    rules.extend(rules.clone().into_keys().map(|call| (call | X32_BIT, Vec::new())));

    let refuse = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refuse, std::env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
