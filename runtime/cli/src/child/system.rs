//! The calls that the standard library lacks: signal masks, and the state that a program inherits.
#![allow(unsafe_code)]

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::OnceLock;
use std::{fs, mem, ptr};

use libc::{c_int, sigset_t};
use rustix::process::{Resource, Rlimit, setrlimit};

/// The signals whose handling this process may change.
const CLASSIC: std::ops::Range<c_int> = 1..32;

/// What this process was started with.
struct Inherited {
    ignored: sigset_t,
    blocked: sigset_t,
    has_input: bool,
}

static INHERITED: OnceLock<Inherited> = OnceLock::new();

/// Runs before Rust's runtime, which ignores SIGPIPE and opens a closed standard input.
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn record() {
        inherited();
    }
    record
};

fn inherited() -> &'static Inherited {
    // SAFETY: these calls only ask, and write to plain data for which zeroes are valid.
    INHERITED.get_or_init(|| unsafe {
        let is_ignored = |signal: &c_int| {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(*signal, ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        };
        Inherited {
            ignored: set_of(CLASSIC.filter(is_ignored)),
            blocked: change_mask(libc::SIG_BLOCK, &set_of([])),
            has_input: libc::fcntl(libc::STDIN_FILENO, libc::F_GETFD) != -1,
        }
    })
}

fn set_of(signals: impl IntoIterator<Item = c_int>) -> sigset_t {
    // SAFETY: a set is plain data, and is emptied before it is used.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        for signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        set
    }
}

/// Changes this thread's mask, and gives the one before.
fn change_mask(how: c_int, signals: &sigset_t) -> sigset_t {
    let mut before = set_of([]);
    // SAFETY: both pointers are to valid sets.
    unsafe { libc::pthread_sigmask(how, signals, &mut before) };
    before
}

/// Lets `signals` reach this thread, even if the caller had blocked them.
pub fn unblock(signals: impl IntoIterator<Item = c_int>) {
    change_mask(libc::SIG_UNBLOCK, &set_of(signals));
}

/// Blocks `signals` during `start`, so that none is lost on this process's handlers in a new one.
pub fn blocking<T>(signals: impl IntoIterator<Item = c_int>, start: impl FnOnce() -> T) -> T {
    let before = change_mask(libc::SIG_BLOCK, &set_of(signals));
    let started = start();
    change_mask(libc::SIG_SETMASK, &before);
    started
}

/// Makes `command` start with the dispositions, mask and input that this process was given.
pub fn hand_down_inheritance(command: &mut Command) -> &mut Command {
    let Inherited { ignored, blocked, has_input } = inherited();
    // SAFETY: each call is async-signal-safe, and nothing is allocated.
    unsafe {
        command.pre_exec(move || {
            for signal in CLASSIC {
                let is_ignored = libc::sigismember(ignored, signal) == 1;
                libc::signal(signal, if is_ignored { libc::SIG_IGN } else { libc::SIG_DFL });
            }
            if !has_input {
                libc::close(libc::STDIN_FILENO);
            }
            change_mask(libc::SIG_SETMASK, blocked);
            Ok(())
        })
    }
}

/// Makes `command` start with no signal blocked, and leave no core file.
pub fn start_unblocked(command: &mut Command) -> &mut Command {
    let blocked = set_of([]);
    // SAFETY: each call is async-signal-safe, and nothing is allocated.
    unsafe {
        command.pre_exec(move || {
            forgo_core_dump();
            change_mask(libc::SIG_SETMASK, &blocked);
            Ok(())
        })
    }
}

/// Makes `command` start in a session of its own, without the caller's other open files: one of
/// them may be a lock, or a pipe whose end somebody waits for.
pub fn detach(command: &mut Command) -> &mut Command {
    let entries = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let others: Vec<c_int> = open.filter(|&file| file > libc::STDERR_FILENO).collect();
    // SAFETY: each call is async-signal-safe, and nothing is allocated.
    unsafe {
        command.pre_exec(move || {
            libc::setsid();
            for &file in &others {
                libc::fcntl(file, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            Ok(())
        })
    }
}

pub fn forgo_core_dump() {
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
}

/// A `cat` that prints nowhere and keeps no folder busy: the smallest program that lives exactly
/// as long as a pipe has a writer.
pub fn silent_cat() -> Command {
    let usual = std::path::Path::new("/bin/cat");
    let mut cat = Command::new(usual);
    match usual.exists() {
        // With no variables it loads no locale.
        true => _ = cat.env_clear(),
        false => cat = Command::new("cat"),
    }
    cat.current_dir("/").stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null());
    cat
}
