//! The forward pass, and models that cannot be used.

use std::fs;

use bstr::ByteSlice;
use squeeze_encoder::Encoder;

use super::tiny::{Purpose, installed, log, model, thesaurus};
use crate::sandbox::assert_has;

fn wavy(purpose: Purpose) -> Encoder {
    let weight = |name: &str, at: usize| {
        let wave = ((name.len() + at * at % 97) as f32).sin();
        let height = if name.ends_with("bias") { 0.1 } else { 0.5 };
        f32::from(name.ends_with("LayerNorm.weight")) + wave * height
    };
    Encoder::load(&installed(model(purpose, weight)).path("tiny")).unwrap()
}

/// The figures come from the same models written out in NumPy, one passage at a time.
#[test]
fn the_scores_are_those_of_bert() {
    let passages = ["disk full", "gauge reads nine weather disk", ""].map(str::to_owned);
    let cosines = [0.913_054, 0.841_358, 0.852_173];
    for (purpose, expected) in [
        (Purpose::Pairs, [0.585_555, 0.084_933, 0.687_343]),
        (Purpose::Embeddings, cosines.map(|it| (it - 0.55) * 25.0)),
    ] {
        let scores = wavy(purpose).read("attic full", &passages).unwrap();
        assert_eq!(scores.len(), 3);
        assert!(scores.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{scores:?}");
    }
}

#[test]
fn the_work_of_one_call_is_bounded() {
    let (encoder, long) = (wavy(Purpose::Pairs), "disk é ".repeat(500));
    let scores = encoder.read(&long, &vec![long.clone(); 100]).unwrap();
    assert_eq!(scores.len(), 4096 / (48 + 128 + 3));
    let longer = encoder.read(&(long.clone() + "gauge"), &[long + "weather"]).unwrap();
    assert!((longer[0] - scores[0]).abs() < 1e-4);
}

#[test]
fn a_model_that_cannot_be_used_is_named_before_the_program_starts() {
    let [(_, config), (_, tokenizer), (_, weights)] = thesaurus();
    let [.., (_, no_numbers)] = model(Purpose::Embeddings, |_, _| f32::NAN);
    let pointer = b"version https://git-lfs.github.com/spec/v1\n";
    for (file, content, message) in [
        ("config.json", b"{".to_vec(), "cannot use config.json: EOF"),
        ("config.json", config.replace("\"bert\"", "\"t5\""), "`model_type` is \"t5\""),
        ("config.json", config.replace("BertModel", "BertForMaskedLM"), "\"BertForMaskedLM\""),
        ("config.json", config.replace("heads\":2", "heads\":0"), "`num_attention_heads`"),
        ("config.json", config.replace("layers\":2", "layers\":3"), "encoder.layer.2"),
        ("config.json", config.replace("\"vocab_size\":9", "\"vocab_size\":5"), "more tokens"),
        ("tokenizer.json", tokenizer.replace("[SEP]", "[END]"), "it has no [SEP]"),
        ("model.safetensors", weights[..weights.len() - 1].to_vec(), "use model.safetensors"),
        ("model.safetensors", pointer.to_vec(), "git lfs pull"),
        ("model.safetensors", no_numbers, "not numbers"),
    ] {
        let sandbox = installed(thesaurus());
        sandbox.write(&format!("tiny/{file}"), content);
        // A program that cannot start would give 127.
        let run = ["run", "--encoder", "tiny", "--query", "attic", "--", "no-such-program"];
        sandbox.run(&run, "").assert_fails(2, message);
    }
}

#[test]
fn a_missing_file_or_folder_is_named() {
    let sandbox = installed(thesaurus());
    fs::remove_file(sandbox.path("tiny/tokenizer.json")).unwrap();
    sandbox.run(&["apply", "--encoder", "tiny"], "").assert_fails(2, "cannot read tokenizer.json");
    // None of these is a name, so none reaches an address or the cache.
    for name in ["absent", "../absent", "a/..", "a/b/c", "a/b?c", "a/b#c", "a/%2e%2e"] {
        sandbox.run(&["apply", "--encoder", name], "").assert_fails(2, "no such folder");
    }
}

#[test]
fn the_setting_is_not_loaded_without_a_use() {
    let sandbox = installed(thesaurus());
    sandbox.write("home/config.toml", "encoder = 'absent'");
    assert_eq!(sandbox.apply(&[], log()), log());
    sandbox.apply(&["--query", "attic", "--encoder", "none"], log());
    let unmasked = sandbox.run(&["apply", "--query", "attic", "--no-redact"], log());
    assert_eq!(unmasked.code, Some(0));
    assert_has(&unmasked.stderr, &["the encoder is not asked"]);
    let used = sandbox.run(&["apply", "--query", "attic"], log());
    used.assert_fails(2, "config.toml:1: cannot load the encoder");
}
