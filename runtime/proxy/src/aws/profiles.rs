//! The profiles in AWS's shared `config` and `credentials` files.

use aws_config::profile::{self, ProfileSet};
use aws_credential_types::Credentials;

/// With any of these, each program that uses a profile may get a session of its own.
const SESSION_SOURCES: [&str; 4] =
    ["role_arn", "sso_session", "sso_start_url", "credential_process"];

/// What a profile tells of where a client's requests go, and of how they are signed.
#[derive(Debug, Default)]
pub struct Profile {
    /// Whether its keys stand in the file, so that a client and the proxy have the same.
    pub has_keys: bool,
    /// Whether it may choose another server than the usual one.
    pub has_endpoint: bool,
    /// Its region.
    pub region: Option<String>,
}

impl Profile {
    /// The profile of this name; an empty one if it cannot be read. Not for async callers.
    pub fn read(name: &str) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().build().ok();
        let profiles = runtime.and_then(|runtime| runtime.block_on(load()));
        let Some(profile) = profiles.as_ref().and_then(|all| all.get_profile(name)) else {
            return Self::default();
        };
        let has_any = |names: &[&str]| names.iter().any(|name| profile.get(name).is_some());
        Self {
            has_keys: keys_of(profile).is_some() && !has_any(&SESSION_SOURCES),
            has_endpoint: has_any(&["endpoint_url", "services"])
                || profile.get("use_fips_endpoint") == Some("true"),
            region: profile.get("region").map(str::to_owned),
        }
    }
}

/// The keys that stand in the files. A proxy in the background does not know a client's profile.
pub(super) async fn written_keys() -> Vec<Credentials> {
    let Some(all) = load().await else { return Vec::new() };
    all.profiles().filter_map(|name| keys_of(all.get_profile(name)?)).collect()
}

async fn load() -> Option<ProfileSet> {
    let (disk, environment, files) = Default::default();
    profile::load(&disk, &environment, &files, None).await.ok()
}

fn keys_of(profile: &profile::Profile) -> Option<Credentials> {
    let (id, secret) = (profile.get("aws_access_key_id")?, profile.get("aws_secret_access_key")?);
    let token = profile.get("aws_session_token").map(str::to_owned);
    Some(Credentials::new(id, secret, token, None, "profile"))
}
