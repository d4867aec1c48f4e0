//! State through a team's gateway, for a machine that has only its address and a token.
//!
//! Each operation is a POST to [`PATH`] with one line of JSON, and after it the bytes of an original
//! if it stores one. The gateway runs it on the state of the token's tenant.

mod client;
mod protocol;

pub use client::Gateway;
pub use protocol::{PATH, TOKEN_HEADER, serve};
