//! The `Rewriter`, driven as an agent drives it: a conversation that grows by a turn at a time.

mod ageing;
mod controls;
mod layout;
mod picking;
mod pointers;
mod replay;
mod reruns;
mod secrets;
mod support;
