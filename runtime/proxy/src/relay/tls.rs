//! Serving TLS.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

/// A server's certificate and key.
#[derive(Clone)]
pub struct Tls(pub(super) TlsAcceptor);

impl Tls {
    /// Reads them from files in PEM. The first may hold a chain.
    pub fn read(certificate: &Path, key: &Path) -> Result<Self> {
        let unreadable = |path: &Path| format!("cannot read {}", path.display());
        let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect);
        let chain: Vec<_> = chain.with_context(|| unreadable(certificate))?;
        let private = PrivateKeyDer::from_pem_file(key).with_context(|| unreadable(key))?;
        #[allow(deprecated)]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config =
            ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let config = config.with_no_client_auth().with_single_cert(chain, private);
        let config = config.with_context(|| {
            format!(
                "{} and {} are no certificate and its key",
                certificate.display(),
                key.display()
            )
        })?;
        Ok(Self(TlsAcceptor::from(Arc::new(config))))
    }
}
