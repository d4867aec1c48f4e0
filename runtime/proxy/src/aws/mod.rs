//! The user's AWS credentials, and the signatures that they make (SigV4).

mod keyring;
mod profiles;
mod signature;

pub(crate) use keyring::Keyring;
pub use profiles::Profile;
pub(crate) use signature::{Claim, Warrant};
