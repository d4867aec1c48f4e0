//! Tests and scores squeeze's rules on real output.

pub mod rule_tests;
