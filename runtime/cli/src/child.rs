//! Child processes: one as a stream of output that ends when it does, or one with the terminal.

use std::ffi::{OsStr, OsString};
use std::io::{self, PipeReader, Read};
use std::process::{self, ExitStatus};
use std::time::Duration;

use crate::say;

/// What a shell exits with when it cannot find a program, and when it cannot start one.
const NOT_FOUND: i32 = 127;
const NOT_STARTED: i32 = 126;

/// A running program whose standard output and error share a pipe.
pub struct Child {
    process: process::Child,
    pipe: PipeReader,
    /// Once the child has exited: how much was in the pipe then, and is not yet read.
    unread: Option<u64>,
    #[cfg(unix)]
    signals: unix::Signals,
}

impl Child {
    /// Starts exactly this program, with this process's environment, folder and standard input.
    pub fn spawn(program: &OsStr, arguments: &[OsString]) -> io::Result<Self> {
        #[cfg(unix)]
        let signals = unix::catch_signals()?;
        let (pipe, writer) = io::pipe()?;
        // Windows itself tries only `.exe`, and would not find `npm`, which is a `.cmd` file.
        let found = cfg!(windows).then(|| which::which(program).ok()).flatten();
        let mut command = process::Command::new(found.unwrap_or_else(|| program.into()));
        let process = command.args(arguments).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        Ok(Self {
            process,
            pipe,
            unread: None,
            #[cfg(unix)]
            signals,
        })
    }

    /// Reads some output, or gives `None` if there was none for a moment. `Some(0)` is the end.
    pub fn read_briefly(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        #[cfg(unix)]
        if self.unread.is_none() {
            if self.poll_exit()?.is_some() {
                // What it started may hold the pipe open for ever, so only what is there counts.
                self.unread = Some(rustix::io::ioctl_fionread(&self.pipe)?);
            } else if !unix::is_readable(&self.pipe)? {
                return Ok(None);
            }
        }
        let read = (&self.pipe).take(self.unread.unwrap_or(u64::MAX)).read(buffer)?;
        self.unread = self.unread.map(|unread| unread - read as u64);
        Ok(Some(read))
    }

    /// Waits for the child, which may outlive its end of the pipe.
    pub fn wait(mut self) -> io::Result<ExitStatus> {
        // A child that is still writing must find the pipe closed, and not fill it.
        self.pipe = io::pipe()?.0;
        let mut pause = Duration::from_micros(50);
        loop {
            if let Some(status) = self.poll_exit()? {
                return Ok(status);
            }
            std::thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(50));
        }
    }

    fn poll_exit(&mut self) -> io::Result<Option<ExitStatus>> {
        let status = self.process.try_wait()?;
        // Until it is reaped, the child's id cannot have gone to another process.
        #[cfg(unix)]
        if status.is_none() {
            unix::pass_on(self.signals.pending(), &self.process);
        }
        Ok(status)
    }
}

/// Runs a program with this process's terminal, and passes signals on until it ends.
pub fn run_in_foreground(command: &mut process::Command) -> io::Result<ExitStatus> {
    #[cfg(unix)]
    return unix::run_in_foreground(command);
    #[cfg(not(unix))]
    {
        // The console gives the child its own Ctrl-C, which need not end it.
        signal_hook::flag::register(signal_hook::consts::SIGINT, std::sync::Arc::default())?;
        command.status()
    }
}

/// Ends this process as a shell would that could not start `program`.
pub fn exit_unstarted(program: &OsStr, error: &io::Error) -> ! {
    let is_missing = error.kind() == io::ErrorKind::NotFound;
    let cause = if is_missing { "there is no such program".to_owned() } else { error.to_string() };
    say(format_args!("squeeze: cannot run {}: {cause}", program.display()));
    process::exit(if is_missing { NOT_FOUND } else { NOT_STARTED })
}

/// Ends this process as the child ended: with its code, or by its signal.
pub fn exit_as(status: ExitStatus) -> ! {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        unix::forgo_core_dump();
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        process::exit(128 + signal);
    }
    process::exit(status.code().unwrap_or(1))
}

#[cfg(unix)]
mod unix {
    use std::io::{self, IsTerminal, PipeReader};
    use std::process::{Child, Command, ExitStatus};

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::process::{
        Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions, kill_process, setrlimit, waitid,
    };
    use signal_hook::consts::{
        SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGSTOP, SIGTERM, SIGUSR1, SIGUSR2,
    };
    use signal_hook::iterator::{Pending, SignalsInfo, exfiltrator::WithRawSiginfo};

    /// Linux's `si_code` for a signal from the terminal.
    const FROM_KERNEL: i32 = 0x80;
    const MOMENT: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

    pub type Signals = SignalsInfo<WithRawSiginfo>;

    /// Leaves alone what the caller ignores, as `nohup` does, so that the child ignores it too.
    pub fn catch_signals() -> io::Result<Signals> {
        let ignored = ignored_signals().unwrap_or(0);
        let passed = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];
        Signals::new(passed.into_iter().filter(|it| ignored & (1 << (it - 1)) == 0))
    }

    /// A bit for each signal, from 1 up. Only Linux tells without unsafe code.
    fn ignored_signals() -> Option<u128> {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        let mask = status.lines().find_map(|it| it.strip_prefix("SigIgn:"))?;
        u128::from_str_radix(mask.trim(), 16).ok()
    }

    /// A dump of this process would replace the child's.
    pub fn forgo_core_dump() {
        let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    }

    /// Sends the child each signal but those from the keyboard, which it has had too.
    pub fn pass_on(signals: Pending<WithRawSiginfo>, child: &Child) {
        let sent = signals.filter(|it| match it.si_signo {
            SIGINT | SIGQUIT if cfg!(target_os = "linux") => it.si_code != FROM_KERNEL,
            SIGINT | SIGQUIT => !io::stdin().is_terminal(),
            other => other != SIGCHLD,
        });
        for signal in sent.filter_map(|it| Signal::from_named_raw(it.si_signo)) {
            let _ = kill_process(Pid::from_child(child), signal);
        }
    }

    pub fn run_in_foreground(command: &mut Command) -> io::Result<ExitStatus> {
        let mut signals = catch_signals()?;
        signals.add_signal(SIGCHLD)?;
        let mut child = command.spawn()?;
        let id = Pid::from_child(&child);
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            // A full-screen program reads Ctrl-Z as a key and stops itself. The user's shell sees
            // only this process, which must stop too for the prompt to come back.
            let stop = waitid(WaitId::Pid(id), WaitIdOptions::STOPPED | WaitIdOptions::NOHANG);
            if stop.is_ok_and(|it| it.is_some()) {
                let _ = signal_hook::low_level::raise(SIGSTOP);
                let _ = kill_process(id, Signal::CONT);
            }
            pass_on(signals.wait(), &child);
        }
    }

    pub fn is_readable(pipe: &PipeReader) -> io::Result<bool> {
        match poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&MOMENT)) {
            Err(rustix::io::Errno::INTR) => Ok(false),
            ready => Ok(ready? > 0),
        }
    }
}
