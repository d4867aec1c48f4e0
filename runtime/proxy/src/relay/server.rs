//! Accepting connections, and letting them finish.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::time;

use super::handler::Handler;

/// How long responses in flight may take to finish once the proxy is told to stop.
const GRACE: Duration = Duration::from_secs(5);
/// The pause after a failure to accept, which is usually a lack of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);
/// What a connection buffers in each direction; also the largest head of a request.
const MAX_BUFFER: usize = 64 << 10;

/// Serves until the sender of `stop` is dropped, and then for up to [`GRACE`].
pub(super) async fn serve(
    listener: TcpListener,
    handler: Arc<Handler>,
    mut stop: oneshot::Receiver<Infallible>,
) {
    let connections = GracefulShutdown::new();
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = &mut stop => break,
        };
        let Ok((stream, _)) = accepted else {
            time::sleep(ACCEPT_PAUSE).await;
            continue;
        };
        // Without this the system holds back small events. Failing to set it only slows them.
        let _ = stream.set_nodelay(true);
        let handler = Arc::clone(&handler);
        let service = service_fn(move |request| {
            let handler = Arc::clone(&handler);
            async move { Ok::<_, Infallible>(handler.answer(request).await) }
        });
        let connection = http1::Builder::new()
            .max_buf_size(MAX_BUFFER)
            .auto_date_header(false)
            .serve_connection(TokioIo::new(stream), service);
        tokio::spawn(connections.watch(connection));
    }
    drop(listener);
    let _ = time::timeout(GRACE, connections.shutdown()).await;
}

/// The signals that ask a program to stop. They are caught from the moment that this is made.
pub(super) struct StopSignals {
    #[cfg(unix)]
    streams: (tokio::signal::unix::Signal, tokio::signal::unix::Signal),
    #[cfg(windows)]
    streams: (tokio::signal::windows::CtrlC, tokio::signal::windows::CtrlBreak),
}

impl StopSignals {
    #[cfg(unix)]
    pub fn catch() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self { streams: (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?) })
    }

    #[cfg(windows)]
    pub fn catch() -> io::Result<Self> {
        use tokio::signal::windows::{ctrl_break, ctrl_c};
        Ok(Self { streams: (ctrl_c()?, ctrl_break()?) })
    }

    pub async fn next(&mut self) {
        tokio::select! {
            _ = self.streams.0.recv() => {}
            _ = self.streams.1.recv() => {}
        }
    }
}
