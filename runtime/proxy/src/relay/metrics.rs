//! The proxy's counts in Prometheus's text format. They name no tenant.

use super::stats::Counts;

pub(super) const MEDIA_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

pub(super) fn text(counts: &Counts, round_trips: u64, is_state_up: bool) -> String {
    let counters = [
        ("requests", "Requests that were relayed.", counts.requests as f64),
        (
            "errors",
            "Requests that were refused, and replies that the guard stopped.",
            counts.errors as f64,
        ),
        ("results", "New tool results.", counts.results as f64),
        ("results_shrunk", "Those that were shrunk.", counts.results_shrunk as f64),
        ("results_masked", "Those in which a secret was masked.", counts.results_masked as f64),
        ("tokens_in", "Their tokens as they came.", counts.tokens_in as f64),
        ("tokens_out", "Their tokens as they were sent.", counts.tokens_out as f64),
        ("rewrite_seconds", "The time that rewriting requests took.", counts.rewrite_seconds),
        ("state_round_trips", "Round trips to the shared state.", round_trips as f64),
    ];
    let counters =
        counters.map(|(name, help, value)| (format!("{name}_total"), "counter", help, value));
    let up = (
        "state_up".to_owned(),
        "gauge",
        "Whether the state can be reached.",
        f64::from(is_state_up),
    );
    let family = |(name, kind, help, value): (String, &str, &str, f64)| {
        format!(
            "# HELP squeeze_{name} {help}\n# TYPE squeeze_{name} {kind}\nsqueeze_{name} {value}\n"
        )
    };
    counters.into_iter().chain([up]).map(family).collect()
}
