//! Benchmarks of squeeze.
