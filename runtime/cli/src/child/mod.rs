//! Child processes: one as a stream of output that ends when it does, or one with the terminal.

#[cfg(unix)]
mod filters;
#[cfg(unix)]
mod relay;
#[cfg(unix)]
mod stragglers;
#[cfg(unix)]
mod system;
#[cfg(unix)]
mod witness;

use std::ffi::{OsStr, OsString};
use std::io::{self, PipeReader, Read};
#[cfg(not(unix))]
use std::process::Child as Process;
use std::process::{self, ExitStatus};

use squeeze_agents::terminal::say;

#[cfg(unix)]
use relay::Process;

/// What a shell exits with when it cannot find a program, and when it cannot start one.
const NOT_FOUND: i32 = 127;
const NOT_STARTED: i32 = 126;

/// A running program whose standard output and error share a pipe.
pub struct Child {
    process: Process,
    pipe: PipeReader,
    #[cfg(unix)]
    stage: Stage,
}

#[cfg(unix)]
enum Stage {
    Running,
    /// The child has exited, and what it started may still have output on the way.
    Exited(stragglers::Wait),
    /// The wait is over, and this much of what was in the pipe then is not yet read.
    Closing(u64),
    Ended,
}

impl Child {
    /// Starts exactly this program, with this process's environment, folder and standard input.
    pub fn spawn(program: &OsStr, arguments: &[OsString]) -> io::Result<Self> {
        let (pipe, writer) = io::pipe()?;
        // Windows itself tries only `.exe`, and would not find `npm`, which is a `.cmd` file.
        let found = cfg!(windows).then(|| which::which(program).ok()).flatten();
        let mut command = process::Command::new(found.unwrap_or_else(|| program.into()));
        command.args(arguments).stdout(writer.try_clone()?).stderr(writer);
        #[cfg(unix)]
        return Ok(Self { process: Process::spawn(&mut command)?, pipe, stage: Stage::Running });
        #[cfg(not(unix))]
        Ok(Self { process: command.spawn()?, pipe })
    }

    /// Reads some output, or gives `None` if there was none for a moment. `Some(0)` is the end.
    #[cfg(unix)]
    pub fn read_briefly(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        if buffer.is_empty() {
            return Ok(Some(0));
        }
        match &self.stage {
            Stage::Running if self.process.try_wait()?.is_some() => {
                self.stage = Stage::Exited(stragglers::Wait::start());
            }
            Stage::Exited(wait) if wait.is_over(&self.pipe, self.process.is_interrupted()) => {
                self.stage = Stage::Closing(rustix::io::ioctl_fionread(&self.pipe)?);
            }
            _ => {}
        }
        let read = match &mut self.stage {
            Stage::Ended => 0,
            Stage::Closing(0) => {
                stragglers::release(&self.pipe);
                0
            }
            Stage::Closing(unread) => {
                let read = (&self.pipe).take(*unread).read(buffer)?;
                *unread -= read as u64;
                read
            }
            _ if !relay::is_readable(&self.pipe, Some(&relay::MOMENT))? => return Ok(None),
            Stage::Exited(wait) => {
                wait.note_output();
                self.pipe.read(buffer)?
            }
            Stage::Running => self.pipe.read(buffer)?,
        };
        if read == 0 {
            self.stage = Stage::Ended;
        }
        Ok(Some(read))
    }

    /// Reads some output. `Some(0)` is the end.
    #[cfg(not(unix))]
    pub fn read_briefly(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        self.pipe.read(buffer).map(Some)
    }

    /// Waits for the child, which may outlive its end of the pipe.
    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        // A child that is still writing must find the pipe closed, and not fill it.
        self.pipe = io::pipe()?.0;
        self.process.wait()
    }
}

impl Read for Child {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(read) = self.read_briefly(buffer)? {
                return Ok(read);
            }
        }
    }
}

/// Runs a program with this process's terminal, and passes signals on until it ends.
pub fn run_in_foreground(command: &mut process::Command) -> io::Result<ExitStatus> {
    #[cfg(unix)]
    return relay::run_in_foreground(command);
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
        // A dump of this process would replace the child's.
        system::forgo_core_dump();
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        process::exit(128 + signal);
    }
    process::exit(status.code().unwrap_or(1))
}
