//! Telling a signal to the whole process group from one to this process alone.
//!
//! A signal does not say whom it was addressed to. So an idle process stands in the group, and what
//! reaches it too was sent to the group. It is another program, so that `pkill squeeze` misses it.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use super::system;

pub struct Witness(Child);

impl Witness {
    /// Where the system shows a process's pending signals, it blocks `signals` and so collects
    /// them all. Elsewhere it dies of the first.
    pub fn start(signals: &[i32]) -> Option<Self> {
        let mut cat = system::silent_cat();
        cat.stdin(Stdio::piped());
        // Left as it is, it inherits the mask and starts without a fork, which is much quicker.
        if pending("self").is_none() {
            system::start_unblocked(&mut cat);
        }
        system::blocking(signals.iter().copied(), || cat.spawn()).ok().map(Self)
    }

    /// A [`bit`] for each signal that it has had. It cannot forget one, and is replaced instead.
    pub fn seen(&mut self) -> u128 {
        match self.0.try_wait() {
            Ok(Some(status)) => status.signal().map_or(0, bit),
            _ => pending(&self.0.id().to_string()).unwrap_or(0),
        }
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn bit(signal: i32) -> u128 {
    1 << (signal - 1)
}

fn pending(process: &str) -> Option<u128> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("ShdPnd:"))?;
    u128::from_str_radix(mask.trim(), 16).ok()
}
