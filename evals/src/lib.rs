//! Tests and scores squeeze's rules on real output.

pub mod corpus;
pub mod metrics;
pub mod rule_tests;
