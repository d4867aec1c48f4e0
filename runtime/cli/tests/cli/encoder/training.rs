//! `squeeze train --encoder`.

use std::fs;

use anyhow::{Result, bail};
use serde_json::{Value, json};
use squeeze_encoder::{Encoder, Lesson, Progress, Recipe, fine_tune};
use squeeze_settings::EncoderName;

use super::tiny::{ANSWER, Purpose, installed, log, model};
use crate::sandbox::{Run, Sandbox, assert_has};

const RECIPE: Recipe = Recipe { epochs: 20, layers: 1, rate: 0.02 };

/// A sandbox with a seeded random model, and a case whose answer has none of the query's words.
fn random(purpose: Purpose) -> Sandbox {
    let sandbox = installed(model(purpose, |name, at| {
        let seed =
            name.bytes().fold(at as u64, |seed, byte| seed.wrapping_mul(31) ^ u64::from(byte));
        let mixed = (seed ^ seed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let noise = (mixed.wrapping_mul(mixed | 1) >> 40) as f32 / (1 << 24) as f32 - 0.5;
        f32::from(name.ends_with("LayerNorm.weight")) + noise * 0.6
    }));
    sandbox.write("cases.jsonl", case("attic"));
    sandbox
}

fn case(query: &str) -> String {
    format!("{}\n", json!({"text": log(), "query": query, "gold": [[13, 13]]}))
}

fn train(sandbox: &Sandbox, out: &str, more: &[&str]) -> Run {
    let command = ["train", "cases.jsonl", "--all-groups", "--encoder", "tiny", "--out", out];
    sandbox.run(&[&command, more].concat(), "")
}

fn passages() -> [String; 3] {
    ["disk full", "gauge reads", "weather"].map(str::to_owned)
}

/// Teaches that the "attic" is the first passage, and "reads" the second.
fn tune(sandbox: &Sandbox, out: &str, saved: impl FnMut(Progress) -> Result<()>) -> Result<()> {
    let lesson = |query, answer: &str| {
        let offered = passages().map(|text| (text.clone(), text == answer));
        Lesson::new(query, &offered).unwrap()
    };
    let lessons = [lesson("attic", "disk full"), lesson("reads", "gauge reads"), lesson("x", "")];
    let base = EncoderName::Folder(sandbox.path("tiny"));
    fine_tune(&base, &lessons, RECIPE, &sandbox.path(out), |_| {}, saved)
}

fn weights(sandbox: &Sandbox, folder: &str) -> Vec<u8> {
    fs::read(sandbox.path(folder).join("model.safetensors")).unwrap()
}

fn tensor<'a>(file: &'a [u8], name: &str) -> &'a [u8] {
    let (length, rest) = file.split_first_chunk().unwrap();
    let (header, data) = rest.split_at(u64::from_le_bytes(*length) as usize);
    let header: Value = serde_json::from_slice(header).unwrap();
    let offset = |at: usize| header[name]["data_offsets"][at].as_u64().unwrap() as usize;
    &data[offset(0)..offset(1)]
}

#[test]
fn both_sorts_of_model_learn_to_answer() {
    for purpose in [Purpose::Pairs, Purpose::Embeddings] {
        let sandbox = random(purpose);
        let run = train(&sandbox, "tuned", &["--epochs", "60", "--learning-rate", "0.02"]);
        assert_has(&run.stderr, &["using 1 of 1 cases", "step 16 of 60", "step 60 of 60"]);
        let answer = sandbox.apply(&["--query", "attic", "--encoder", "tuned"], log());
        assert!(answer.contains(ANSWER) && !answer.contains("gauge"), "{answer}");
        let margin = |folder| {
            let encoder = Encoder::load(&sandbox.path(folder)).unwrap();
            let lines = ["the disk is full", "gauge 1 reads 7 units"].map(str::to_owned);
            let scores = encoder.read("attic", &lines).unwrap();
            scores[0] - scores[1]
        };
        assert!(margin("tuned") > margin("tiny").max(0.0) + 2.0);
    }
}

#[test]
fn gradients_reach_every_part_of_the_top_layer_and_nothing_below() {
    let sandbox = random(Purpose::Pairs);
    tune(&sandbox, "tuned", |_| Ok(())).unwrap();
    let (before, after) = (weights(&sandbox, "tiny"), weights(&sandbox, "tuned"));
    let has_changed = |name: &str| tensor(&before, name) != tensor(&after, name);
    for part in [
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.LayerNorm",
        "intermediate.dense",
        "output.LayerNorm",
    ] {
        assert!(has_changed(&format!("bert.encoder.layer.1.{part}.weight")), "{part}");
        assert!(!has_changed(&format!("bert.encoder.layer.0.{part}.weight")), "{part}");
    }
    assert!(has_changed("classifier.weight"));
}

#[test]
fn a_resumed_run_ends_as_an_uninterrupted_one_does() {
    for purpose in [Purpose::Pairs, Purpose::Embeddings] {
        let sandbox = random(purpose);
        tune(&sandbox, "whole", |_| Ok(())).unwrap();
        let mut reports = Vec::new();
        // Each run stops at its first checkpoint, two of which fall within an epoch.
        for _ in 0..4 {
            assert!(Encoder::load(&sandbox.path("broken")).is_err());
            let stop = |progress: Progress| {
                reports.push(progress.done);
                bail!("interrupted")
            };
            tune(&sandbox, "broken", stop).unwrap_err();
        }
        assert_eq!(reports, [16, 32, 48, 60]);
        assert!(weights(&sandbox, "broken") == weights(&sandbox, "whole"));
        assert!(!sandbox.path("broken/checkpoint.safetensors").exists());
    }
}

#[test]
fn a_folder_in_use_or_a_damaged_checkpoint_is_named() {
    let sandbox = random(Purpose::Pairs);
    let second = tune(&sandbox, "tuned", |_| tune(&sandbox, "tuned", |_| Ok(())));
    assert_has(&second.unwrap_err().to_string(), &["another process is training"]);
    sandbox.write("tuned/checkpoint.safetensors", "damaged");
    let resumed = tune(&sandbox, "tuned", |_| Ok(()));
    assert_has(&resumed.unwrap_err().to_string(), &["cannot resume from", "remove it"]);
}

#[test]
fn the_work_of_another_run_is_neither_reused_nor_replaced() {
    let sandbox = random(Purpose::Pairs);
    tune(&sandbox, "stopped", |_| bail!("interrupted")).unwrap_err();
    train(&sandbox, "stopped", &[]).assert_fails(2, "stopped was trained on other cases");

    assert_eq!(train(&sandbox, "tuned", &[]).code, Some(0));
    let tuned = weights(&sandbox, "tuned");
    assert_has(&train(&sandbox, "tuned", &[]).stderr, &["already finished"]);
    train(&sandbox, "tuned", &["--epochs", "3"]).assert_fails(2, "trained with --epochs 2 ");
    sandbox.write("cases.jsonl", case("weather"));
    train(&sandbox, "tuned", &[]).assert_fails(2, "on other cases");
    sandbox.write("tiny/model.safetensors", &tuned);
    train(&sandbox, "tuned", &[]).assert_fails(2, "from another model");
    assert!(weights(&sandbox, "tuned") == tuned);

    train(&sandbox, "tiny", &[]).assert_fails(2, "tiny holds files that are not from this");
    assert_eq!(sandbox.path("tiny").read_dir().unwrap().count(), 3);
    train(&sandbox, "cases.jsonl", &[]).assert_fails(2, "`--out` names a file of cases");
}

#[test]
fn a_bad_case_is_refused_with_its_line_and_the_reason() {
    let sandbox = random(Purpose::Pairs);
    for (bad, reason) in [
        (json!({"text": "a", "gold": [[1, 1]]}), "missing field `query`"),
        (json!({"text": "a", "query": " ", "gold": []}), "field `query`: it is empty"),
        (json!({"text": "", "query": "a", "gold": []}), "field `text`: it is empty"),
        (json!({"text": "a", "query": "a", "gold": [[1, 2]]}), "field `gold`: 1-2 is not a range"),
        (json!({"text": "a\n", "query": "a", "gold": [[2, 2]]}), "field `gold`: its lines hold no"),
        (json!({"text": "a", "query": "a", "failed_tests": ["a"]}), "field `gold`: a model learns"),
    ] {
        sandbox.write("cases.jsonl", format!("{}\n{bad}\n", case("attic")));
        train(&sandbox, "tuned", &[]).assert_fails(2, &format!("cases.jsonl:3: {reason}"));
    }
    sandbox.write("cases.jsonl", case("why did it fail"));
    train(&sandbox, "tuned", &[]).assert_fails(2, "no case can be used");
    assert!(!sandbox.path("tuned").exists());
}
