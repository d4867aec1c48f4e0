//! Accepting connections, and letting them finish.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::{Semaphore, oneshot};
use tokio::time;

use super::handler::Handler;
use super::tls::Tls;

/// How long responses in flight may take to finish once the proxy is told to stop.
const GRACE: Duration = Duration::from_secs(5);
const GATEWAY_GRACE: Duration = Duration::from_secs(120);
/// How long a gateway waits for a handshake, and for the head of the next request. That is longer
/// than load balancers keep an idle connection.
const HANDSHAKE: Duration = Duration::from_secs(10);
const IDLE: Duration = Duration::from_secs(620);
/// Further connections wait until one of these closes.
const MAX_CONNECTIONS: usize = 8192;
const BACKLOG: u32 = 1024;
/// The pause after a failure to accept, which is usually a lack of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);
/// What a connection buffers in each direction; also the largest head of a request.
const MAX_BUFFER: usize = 64 << 10;

pub(super) fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Serves until the sender of `stop` is dropped, and then for up to [`GRACE`].
pub(super) async fn serve(
    listener: TcpListener,
    tls: Option<Tls>,
    handler: Arc<Handler>,
    mut stop: oneshot::Receiver<Infallible>,
) {
    let (connections, room) = (GracefulShutdown::new(), Arc::new(Semaphore::new(MAX_CONNECTIONS)));
    loop {
        let next = async { (Arc::clone(&room).acquire_owned().await, listener.accept().await) };
        let (place, accepted) = tokio::select! {
            next = next => next,
            _ = &mut stop => break,
        };
        let Ok((stream, _)) = accepted else {
            time::sleep(ACCEPT_PAUSE).await;
            continue;
        };
        // Without this the system holds back small events. Failing to set it only slows them.
        let _ = stream.set_nodelay(true);
        let (handler, tls, watcher) = (Arc::clone(&handler), tls.clone(), connections.watcher());
        tokio::spawn(async move {
            let _held = place;
            let Some(Tls(acceptor)) = tls else { return converse(stream, handler, watcher).await };
            if let Ok(Ok(stream)) = time::timeout(HANDSHAKE, acceptor.accept(stream)).await {
                converse(stream, handler, watcher).await;
            }
        });
    }
    drop(listener);
    let grace = if handler.is_gateway() { GATEWAY_GRACE } else { GRACE };
    let _ = time::timeout(grace, connections.shutdown()).await;
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    handler: Arc<Handler>,
    watcher: Watcher,
) {
    let idle = handler.is_gateway().then_some(IDLE);
    let service = service_fn(move |request| {
        let handler = Arc::clone(&handler);
        async move { Ok::<_, Infallible>(handler.answer(request).await) }
    });
    let connection = http1::Builder::new()
        .max_buf_size(MAX_BUFFER)
        .auto_date_header(false)
        .timer(TokioTimer::new())
        .header_read_timeout(idle)
        .serve_connection(TokioIo::new(stream), service);
    // A client that goes away is no news.
    let _ = watcher.watch(connection).await;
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
