//! A pool of connections that fails at once while the server is known to be down.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use redis::cluster::ClusterClient;
use redis::{Client, Cmd, ConnectionLike, FromRedisValue, RedisError, RedisResult};

/// How long connecting, and then any answer, may take.
const TIMEOUT: Duration = Duration::from_secs(2);
/// How long nothing is tried after the server could not be reached.
const PAUSE: Duration = Duration::from_secs(1);
const MAX_IDLE: usize = 64;
/// How often a cluster's client follows a redirection or tries again.
const CLUSTER_RETRIES: u32 = 4;

type Connection = Box<dyn ConnectionLike + Send>;

#[derive(Default)]
struct Pool {
    idle: Vec<Connection>,
    /// When the server was last found to be down, and why.
    outage: Option<(Instant, String)>,
}

pub(super) struct Connections {
    /// It may hold a password, so it is never shown.
    url: String,
    pool: Mutex<Pool>,
    round_trips: AtomicU64,
}

impl Connections {
    pub fn new(url: &str) -> Self {
        Self { url: url.to_owned(), pool: Mutex::default(), round_trips: AtomicU64::new(0) }
    }

    pub fn round_trips(&self) -> u64 {
        self.round_trips.load(Ordering::Relaxed)
    }

    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `command`, which must be safe to run twice: an idle connection may have been closed.
    pub fn query<T: FromRedisValue>(&self, command: &Cmd) -> io::Result<T> {
        let idle = {
            let mut pool = self.pool();
            if let Some((_, cause)) =
                pool.outage.as_ref().filter(|(since, _)| since.elapsed() < PAUSE)
            {
                return Err(io::Error::other(cause.clone()));
            }
            pool.idle.pop()
        };
        let answer = match idle.map(|connection| self.query_on(connection, command)) {
            Some(Err(error)) if is_outage(&error) && !error.is_timeout() => None,
            answer => answer,
        };
        let answer = answer.unwrap_or_else(|| self.query_on(self.connect()?, command));
        answer.map_err(|error| {
            let cause = format!("Valkey: {error}");
            if is_outage(&error) {
                *self.pool() =
                    Pool { idle: Vec::new(), outage: Some((Instant::now(), cause.clone())) };
            }
            io::Error::other(cause)
        })
    }

    fn query_on<T: FromRedisValue>(
        &self,
        mut connection: Connection,
        command: &Cmd,
    ) -> RedisResult<T> {
        self.round_trips.fetch_add(1, Ordering::Relaxed);
        let answer = command.query(&mut *connection)?;
        let mut pool = self.pool();
        if pool.idle.len() < MAX_IDLE {
            pool.idle.push(connection);
        }
        Ok(answer)
    }

    fn connect(&self) -> RedisResult<Connection> {
        // An error only means that a provider is installed already.
        #[allow(deprecated)]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut single = Client::open(&*self.url)?.get_connection_with_timeout(TIMEOUT)?;
        single.set_read_timeout(Some(TIMEOUT))?;
        single.set_write_timeout(Some(TIMEOUT))?;
        let about: String = redis::cmd("INFO").arg("cluster").query(&mut single)?;
        if !about.contains("cluster_enabled:1") {
            return Ok(Box::new(single));
        }
        let cluster = ClusterClient::builder([&*self.url]).retries(CLUSTER_RETRIES);
        let cluster = cluster.min_retry_wait(10).max_retry_wait(200);
        let cluster = cluster.connection_timeout(TIMEOUT).response_timeout(TIMEOUT).build()?;
        let connection = cluster.get_connection()?;
        connection.set_read_timeout(Some(TIMEOUT))?;
        connection.set_write_timeout(Some(TIMEOUT))?;
        Ok(Box::new(connection))
    }
}

fn is_outage(error: &RedisError) -> bool {
    error.is_io_error() || error.is_unrecoverable_error()
}
