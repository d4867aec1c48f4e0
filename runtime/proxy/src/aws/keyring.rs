//! Finding the user's credentials. Nothing is read before the first are asked for.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use aws_credential_types::Credentials;
use aws_credential_types::provider::ProvideCredentials;
use aws_smithy_http_client::tls::Provider;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;

use super::profiles;

/// A client may still hold a session after the next has begun, so several are remembered.
const MAX_REMEMBERED: usize = 8;
/// AWS's chain may run a program or ask a server, so no caller can have it asked more often.
const PAUSE: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Default)]
pub(crate) struct Keyring {
    /// What AWS's chain has given, the latest first.
    remembered: Mutex<VecDeque<Credentials>>,
    last_asked: tokio::sync::Mutex<Option<Instant>>,
}

impl Keyring {
    /// The user's credentials with this access key, from a profile or from AWS's usual chain.
    pub async fn find(&self, key_id: &str, region: &str) -> Option<Credentials> {
        let fits = |keys: &Credentials| keys.access_key_id() == key_id;
        let remembered = || self.remembered.lock().unwrap_or_else(PoisonError::into_inner);
        let recall = || remembered().iter().find(|keys| fits(keys)).cloned();
        if let Some(keys) = recall() {
            return Some(keys);
        }
        if let Some(keys) = profiles::written_keys().await.into_iter().find(fits) {
            return Some(keys);
        }
        let mut last_asked = self.last_asked.lock().await;
        if last_asked.is_none_or(|time| time.elapsed() >= PAUSE) {
            let given = tokio::time::timeout(PATIENCE, ask_chain(region)).await.ok().flatten();
            *last_asked = Some(Instant::now());
            if let Some(keys) = given {
                let mut remembered = remembered();
                remembered.retain(|known| known.access_key_id() != keys.access_key_id());
                remembered.push_front(keys);
                remembered.truncate(MAX_REMEMBERED);
            }
        }
        recall()
    }
}

async fn ask_chain(region: &str) -> Option<Credentials> {
    let client = aws_smithy_http_client::Builder::new();
    let client = client.tls_provider(Provider::Rustls(CryptoMode::Ring)).build_https();
    // Given a region, it does not ask the instance's metadata for one.
    let loader = aws_config::from_env().region(aws_config::Region::new(region.to_owned()));
    let config = loader.http_client(client).load().await;
    config.credentials_provider()?.provide_credentials().await.ok()
}
