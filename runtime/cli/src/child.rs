//! A child process as one stream of output, which ends when the child does.

use std::ffi::OsString;
use std::io::{self, PipeReader, Read};
use std::process::{self, ExitStatus};
use std::time::Duration;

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
    pub fn spawn(program: &OsString, arguments: &[OsString]) -> io::Result<Self> {
        #[cfg(unix)]
        let signals = unix::catch_signals()?;
        let (pipe, writer) = io::pipe()?;
        let mut command = process::Command::new(program);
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
            unix::pass_on(&mut self.signals, &self.process);
        }
        Ok(status)
    }
}

/// Ends this process as the child ended: with its code, or by its signal.
pub fn exit_as(status: ExitStatus) -> ! {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        process::exit(128 + signal);
    }
    process::exit(status.code().unwrap_or(1))
}

#[cfg(unix)]
mod unix {
    use std::io::{self, PipeReader};

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use signal_hook::iterator::{SignalsInfo, exfiltrator::WithRawSiginfo};

    /// Linux's `si_code` for a signal from the terminal, which the child has had too.
    const FROM_KERNEL: i32 = 0x80;
    const MOMENT: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

    pub type Signals = SignalsInfo<WithRawSiginfo>;

    pub fn catch_signals() -> io::Result<Signals> {
        Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2])
    }

    pub fn pass_on(signals: &mut Signals, child: &std::process::Child) {
        let sent =
            signals.pending().filter(|it| it.si_code != FROM_KERNEL || it.si_signo == SIGHUP);
        for signal in sent.filter_map(|it| Signal::from_named_raw(it.si_signo)) {
            let _ = kill_process(Pid::from_child(child), signal);
        }
    }

    pub fn is_readable(pipe: &PipeReader) -> io::Result<bool> {
        match poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&MOMENT)) {
            Err(rustix::io::Errno::INTR) => Ok(false),
            ready => Ok(ready? > 0),
        }
    }
}
