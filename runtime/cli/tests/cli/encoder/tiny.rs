//! BERT models of a few kilobytes, with made-up weights.

use serde_json::{Map, Value, json};

use crate::sandbox::Sandbox;

const WIDTH: usize = 8;
const WIDE: usize = 12;
const LAYERS: usize = 2;
const POSITIONS: usize = 192;
const WORDS: [&str; 9] =
    ["[UNK]", "[CLS]", "[SEP]", "attic", "disk", "full", "weather", "gauge", "reads"];

/// The name and content of each file of a model.
pub type Files = [(&'static str, Vec<u8>); 3];

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Pairs,
    Embeddings,
}

/// A model whose weight `at` of the tensor `name` is `weight(name, at)`.
pub fn model(purpose: Purpose, weight: impl Fn(&str, usize) -> f32) -> Files {
    let config = json!({
        "architectures": [match purpose {
            Purpose::Pairs => "BertForSequenceClassification",
            Purpose::Embeddings => "BertModel",
        }],
        "model_type": "bert", "hidden_act": "gelu", "id2label": {"0": "LABEL_0"},
        "vocab_size": WORDS.len(), "hidden_size": WIDTH, "intermediate_size": WIDE,
        "num_hidden_layers": LAYERS, "num_attention_heads": 2,
        "max_position_embeddings": POSITIONS, "type_vocab_size": 2,
    });
    let vocabulary: Map<String, Value> =
        WORDS.iter().zip(0..).map(|(word, id)| (word.to_string(), id.into())).collect();
    let tokenizer = json!({
        "version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {
            "type": "WordPiece", "vocab": vocabulary, "unk_token": "[UNK]",
            "continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
        },
    });
    let (mut header, mut data) = (Map::new(), Vec::new());
    for (name, shape) in tensors() {
        let start = data.len();
        data.extend((0..shape.iter().product()).flat_map(|at| weight(&name, at).to_le_bytes()));
        let is_nested = purpose == Purpose::Pairs && !name.starts_with("classifier");
        let entry = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
        header.insert(if is_nested { format!("bert.{name}") } else { name }, entry);
    }
    let header = Value::Object(header).to_string().into_bytes();
    [
        ("config.json", config.to_string().into_bytes()),
        ("tokenizer.json", tokenizer.to_string().into_bytes()),
        (
            "model.safetensors",
            [(header.len() as u64).to_le_bytes().to_vec(), header, data].concat(),
        ),
    ]
}

fn tensors() -> Vec<(String, Vec<usize>)> {
    let tables = [("word", WORDS.len()), ("position", POSITIONS), ("token_type", 2)];
    let mut all = Vec::from(
        tables.map(|(it, rows)| (format!("embeddings.{it}_embeddings.weight"), vec![rows, WIDTH])),
    );
    let mut add = |name: &str, shape: &[usize]| {
        all.push((format!("{name}.weight"), shape.to_vec()));
        all.push((format!("{name}.bias"), vec![shape[0]]));
    };
    add("embeddings.LayerNorm", &[WIDTH]);
    add("pooler.dense", &[WIDTH, WIDTH]);
    add("classifier", &[1, WIDTH]);
    for layer in 0..LAYERS {
        let mut add = |name, shape| add(&format!("encoder.layer.{layer}.{name}"), shape);
        add("attention.self.query", &[WIDTH, WIDTH]);
        add("attention.self.key", &[WIDTH, WIDTH]);
        add("attention.self.value", &[WIDTH, WIDTH]);
        add("attention.output.dense", &[WIDTH, WIDTH]);
        add("attention.output.LayerNorm", &[WIDTH]);
        add("intermediate.dense", &[WIDE, WIDTH]);
        add("output.dense", &[WIDTH, WIDE]);
        add("output.LayerNorm", &[WIDTH]);
    }
    all
}

/// Embeddings in which "attic", "disk" and "full" mean one thing, and no other word does. The
/// layers pass their input on, and an unknown word is a vector of zeros.
pub fn thesaurus() -> Files {
    model(Purpose::Embeddings, |name, at| match name {
        "embeddings.word_embeddings.weight" => {
            let meaning = match WORDS[at / WIDTH] {
                "[UNK]" | "[CLS]" => return 0.0,
                "attic" | "disk" | "full" => 0,
                "weather" => 1,
                "[SEP]" => 3,
                _ => 2,
            };
            f32::from(at % WIDTH == 2 * meaning) - f32::from(at % WIDTH == 2 * meaning + 1)
        }
        _ => f32::from(name.ends_with("LayerNorm.weight")),
    })
}

/// A sandbox with a model in the folder `tiny`.
pub fn installed(files: Files) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, content)| sandbox.write(&format!("tiny/{name}"), content));
    sandbox
}

/// A written log whose one line about the "attic" does not use that word.
pub fn log() -> String {
    let gauge = |n: usize| format!("gauge {n} reads {} units\n", n * 7);
    (1..=12).map(gauge).chain([ANSWER.to_owned()]).chain((13..=30).map(gauge)).collect()
}

pub const ANSWER: &str = "the disk is full\n";
