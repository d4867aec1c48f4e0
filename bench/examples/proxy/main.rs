//! Measures a `squeeze proxy` process against a mock on loopback.
//!
//! `cargo run --release -p squeeze-bench --example proxy -- target/release/squeeze [REQUESTS [VALKEY_URL]]`

mod conversation;
mod http;
mod process;

use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};

use conversation::Conversation;
use http::Client;
use process::Proxy;

const CONVERSATION_BYTES: usize = 400_000;
const SAMPLES: usize = 300;
const CLIENTS: usize = 256;
const TURNS_PER_CLIENT: usize = 5;
const REQUESTS: usize = 10_000;
/// How often memory is read during the long run.
const READINGS: usize = 10;

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let binary = arguments.next().context("usage: proxy SQUEEZE_BINARY [REQUESTS [VALKEY_URL]]")?;
    let requests = arguments.next().map_or(Ok(REQUESTS), |it| it.parse());
    let requests = requests.context("REQUESTS must be a number")?;
    let mock = http::start_mock()?;
    let proxy = Proxy::start(Path::new(&binary), mock, arguments.next().as_deref())?;
    println!("resident at start: {:.1} MB", proxy.resident_mb()?);

    let conversation = Conversation::build(CONVERSATION_BYTES, &mut proxy.connect()?)?;
    latency(&conversation, mock, &proxy)?;
    endurance(&conversation, &proxy, requests)?;
    crowd(&conversation, &proxy)
}

/// Sends each body directly and through the proxy in turn, so that noise falls on both alike.
fn latency(conversation: &Conversation, mock: u16, proxy: &Proxy) -> Result<()> {
    let mut clients = [Client::connect(mock, "")?, proxy.connect()?];
    let repeated = conversation.next_turn();
    let received = clients[1].post(&repeated)?;
    ensure!(received < repeated.len(), "the proxy shrank nothing");
    println!("conversation: {} bytes sent, {received} reach upstream", repeated.len());
    for (name, is_new) in [("next turn, with a new result", true), ("the same turn again", false)] {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..SAMPLES {
            let body = if is_new { conversation.next_turn() } else { repeated.clone() };
            for (client, times) in clients.iter_mut().zip(&mut times) {
                let start = Instant::now();
                client.post(&body)?;
                times.push(start.elapsed().as_secs_f64() * 1e3);
            }
        }
        times.iter_mut().for_each(|it| it.sort_by(f64::total_cmp));
        for percentile in [50, 95] {
            let [direct, proxied] = times.each_ref().map(|it| it[SAMPLES * percentile / 100]);
            let added = proxied - direct;
            println!(
                "{name}, p{percentile}: {direct:.2} ms direct, {proxied:.2} ms proxied, {added:.2} ms added"
            );
        }
    }
    println!("resident after these: {:.1} MB", proxy.resident_mb()?);
    Ok(())
}

fn endurance(conversation: &Conversation, proxy: &Proxy, requests: usize) -> Result<()> {
    let mut client = proxy.connect()?;
    let mut readings = Vec::new();
    for sent in 1..=requests {
        client.post(&conversation.short_turn(sent))?;
        if sent % requests.div_ceil(READINGS) == 0 {
            readings.push(format!("{:.1}", proxy.resident_mb()?));
        }
    }
    println!("resident over {requests} turns of short conversations: {} MB", readings.join(" "));
    Ok(())
}

/// Any failed request ends the benchmark with its error.
fn crowd(conversation: &Conversation, proxy: &Proxy) -> Result<()> {
    let converse = || {
        let mut client = proxy.connect()?;
        (0..TURNS_PER_CLIENT).try_for_each(|_| client.post(&conversation.next_turn()).map(drop))
    };
    let (start, mut most) = (Instant::now(), 0.0_f64);
    thread::scope(|scope| {
        let clients: Vec<_> = (0..CLIENTS).map(|_| scope.spawn(converse)).collect();
        while !clients.iter().all(|it| it.is_finished()) {
            most = most.max(proxy.resident_mb()?);
            thread::sleep(Duration::from_millis(100));
        }
        clients.into_iter().try_for_each(|it| it.join().expect("a client does not panic"))
    })?;
    let rate = (CLIENTS * TURNS_PER_CLIENT) as f64 / start.elapsed().as_secs_f64();
    println!(
        "{CLIENTS} clients at once: no errors, {rate:.0} requests/s, up to {most:.1} MB resident"
    );
    Ok(())
}
