//! State for a test, and gateways on it.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::Duration;

use squeeze_state::{Backend, Disk, Valkey};

use crate::proxy::harness::Proxy;
use crate::proxy::wire::Mock;
use crate::sandbox::Sandbox;

pub struct State {
    /// The home of the gateways, with their file of tokens.
    pub sandbox: Sandbox,
    pub url: Option<String>,
    pub ports: Vec<u16>,
    servers: Mutex<Vec<Child>>,
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn wait_until(is_so: impl Fn() -> bool) {
    assert!((0..1200).any(|_| is_so() || (sleep(Duration::from_millis(25)), false).1));
}

impl State {
    pub fn disk() -> Self {
        Self { sandbox: Sandbox::new(), url: None, ports: Vec::new(), servers: Mutex::default() }
    }

    pub fn valkey() -> Self {
        let mut state = Self::disk();
        state.ports = vec![free_port()];
        state.url = Some(format!("redis://:sesame@127.0.0.1:{}", state.ports[0]));
        state.restart();
        state
    }

    /// Three nodes that speak only TLS, under the certificate `cert.pem`.
    pub fn cluster_with_tls() -> Self {
        let mut state = Self::disk();
        let run = |line: &str| {
            let words: Vec<&str> = line.split(' ').collect();
            let ran = Command::new(words[0])
                .args(&words[1..])
                .current_dir(state.sandbox.path(""))
                .output()
                .unwrap();
            assert!(ran.status.success(), "{ran:?}");
            String::from_utf8(ran.stdout).unwrap()
        };
        run(
            "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
        );
        let ports = [(); 3].map(|()| free_port());
        for port in ports {
            let tls = "--tls-cert-file cert.pem --tls-key-file key.pem --tls-ca-cert-file cert.pem --tls-auth-clients no --tls-cluster yes";
            let bus = free_port();
            state.serve(port, &format!("--port 0 --tls-port {port} {tls} --cluster-enabled yes --cluster-port {bus} --cluster-config-file {port}.conf"));
        }
        let cli = "valkey-cli --tls --cacert cert.pem";
        run(&format!(
            "{cli} --cluster-yes --cluster create {}",
            ports.map(|port| format!("127.0.0.1:{port}")).join(" ")
        ));
        wait_until(|| {
            ports.iter().all(|port| {
                run(&format!("{cli} -p {port} cluster info")).contains("cluster_state:ok")
            })
        });
        state.url = Some(format!("rediss://127.0.0.1:{}", ports[0]));
        state
    }

    fn serve(&self, port: u16, options: &str) {
        let mut command = Command::new("valkey-server");
        command.args(["--bind", "127.0.0.1", "--save", ""]).args(options.split(' '));
        let server = command.current_dir(self.sandbox.path("")).stdout(Stdio::null()).spawn();
        self.servers.lock().unwrap().push(server.expect("valkey-server is on the PATH"));
        wait_until(|| TcpStream::connect(("127.0.0.1", port)).is_ok());
    }

    /// Starts the single server, with nothing in it.
    pub fn restart(&self) {
        self.serve(self.ports[0], &format!("--port {} --requirepass sesame", self.ports[0]));
    }

    pub fn stop(&self) {
        for mut server in self.servers.lock().unwrap().drain(..) {
            let _ = (server.kill(), server.wait());
        }
    }

    /// A backend that shares nothing in memory with any other.
    pub fn backend(&self) -> Arc<dyn Backend> {
        match &self.url {
            Some(url) => Arc::new(Valkey::new(url)),
            None => Arc::new(Disk(self.sandbox.path("home"))),
        }
    }

    /// A new token for `tenant`.
    pub fn token(&self, tenant: &str) -> String {
        self.sandbox
            .run(&["proxy", "token", tenant, "--tokens", "tokens"], "")
            .text()
            .trim()
            .to_owned()
    }

    pub fn gateway(&self, mock: &Mock, options: &[&str]) -> Proxy {
        let mut command = self.sandbox.command(&[
            "proxy",
            "--port",
            "0",
            "--tokens",
            "tokens",
            "--upstream",
            &mock.url(),
        ]);
        command.args(self.url.iter().flat_map(|url| ["--state", url])).args(options);
        Proxy::spawn(command.env("SSL_CERT_FILE", self.sandbox.path("cert.pem")))
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.stop();
    }
}

pub fn header(token: &str) -> String {
    format!("x-squeeze-token: {token}")
}
