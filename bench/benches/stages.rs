//! One benchmark per stage, through the public API: `cargo bench -p squeeze-bench`.

use std::io;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput};
use squeeze_bench::logs;
use squeeze_compiler::{Automata, check};
use squeeze_engine::{
    Budget, DiskStore, Engine, Id, Kind, Limits, Masked, MemoryStore, Options, Store, count_tokens,
};
use squeeze_rules::{built_in, library};
use squeeze_ruleset::RuleSet;

/// A typical tool result, a CI log, and one that is spooled to the store.
const SIZES: [(&str, usize); 3] = [("2KiB", 2 << 10), ("1MiB", 1 << 20), ("8MiB", 8 << 20)];

fn group<'c>(criterion: &'c mut Criterion, name: &str) -> BenchmarkGroup<'c, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10);
    group
}

/// Times `stage` on logs of each size.
fn over_logs<T>(criterion: &mut Criterion, name: &str, stage: impl Fn(&[u8]) -> T) {
    let mut group = group(criterion, name);
    for (size, len) in SIZES {
        let input = logs(len);
        group.throughput(Throughput::Bytes(input.len() as u64));
        group.bench_function(size, |bencher| bencher.iter(|| stage(&input)));
    }
}

fn rules(criterion: &mut Criterion) {
    let sources = library().sources;
    let checked = || check(sources.clone(), &[]).unwrap();
    let mut group = group(criterion, "rules");
    group.bench_function("check", |it| it.iter(checked));
    group.bench_function("compile-lazy", |it| it.iter(|| checked().interpret().unwrap()));
    group.bench_function("compile-dense", |it| it.iter(|| Automata::build(checked()).unwrap()));
    group.bench_function("load-built-in", |it| it.iter(|| RuleSet::new(vec![library()]).unwrap()));
}

fn store(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let store = DiskStore::in_folders(vec![folder.path().to_owned()], Limits::default());
    let id: Id = "0123456789ab".parse().unwrap();
    over_logs(criterion, "store", |input| {
        let mut draft = store.draft().unwrap();
        draft.append(input).unwrap();
        draft.commit(&id).unwrap();
    });
}

/// The stages that need an engine. Its store is in memory, so that the disk plays no part.
fn engine(criterion: &mut Criterion) {
    let store = MemoryStore::default();
    let engine = Engine::new(built_in(), &store);
    let options = |budget| Options { budget, kind: Some(Kind::Log), ..Options::default() };
    let (unlimited, binding) = (options(Budget::Unlimited), options(Budget::Tokens(200)));
    over_logs(criterion, "classify", |input| engine.explain(input, &unlimited).unwrap());
    for (name, options) in [("apply-no-budget", unlimited), ("apply-binding-budget", binding)] {
        over_logs(criterion, name, |input| engine.apply(input, &mut io::sink(), &options).unwrap());
    }
}

fn main() {
    let criterion = &mut Criterion::default().configure_from_args();
    rules(criterion);
    over_logs(criterion, "mask", |input| {
        io::copy(&mut Masked::new(built_in(), input), &mut io::sink()).unwrap()
    });
    over_logs(criterion, "count-tokens", count_tokens);
    store(criterion);
    engine(criterion);
    criterion.final_summary();
}
