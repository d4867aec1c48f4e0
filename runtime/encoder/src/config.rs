//! A model's `config.json`, and whether squeeze can run such a model.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

/// What a model was trained to give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// One score for a query and a passage read together.
    Pairs,
    /// A vector for each text.
    Embeddings,
}

/// The keys that say what kind of model it is. Any model's file can be read as this.
#[derive(Deserialize)]
struct Family {
    model_type: Option<String>,
    architectures: Option<Vec<String>>,
    hidden_act: Option<String>,
    position_embedding_type: Option<String>,
    id2label: Option<BTreeMap<String, IgnoredAny>>,
}

/// The sizes of a BERT model.
#[derive(Deserialize)]
pub(crate) struct Sizes {
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
    pub type_vocab_size: usize,
    pub layer_norm_eps: Option<f64>,
}

/// Reads the file, and refuses a model that the forward pass would get wrong.
pub(crate) fn read(json: &[u8]) -> Result<(Purpose, Sizes)> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let family: Family = serde_json::from_slice(json)?;
    for (key, given, supported) in [
        ("model_type", family.model_type, "bert"),
        ("hidden_act", family.hidden_act, "gelu"),
        ("position_embedding_type", family.position_embedding_type, "absolute"),
    ] {
        if let Some(given) = given.filter(|it| it != supported) {
            bail!("`{key}` is {given:?}, and only {supported:?} is supported");
        }
    }
    let purpose = match family.architectures.unwrap_or_default().first().map(String::as_str) {
        Some("BertModel") => Purpose::Embeddings,
        Some("BertForSequenceClassification") => {
            let labels = family.id2label.map_or(1, |it| it.len());
            ensure!(labels == 1, "it has {labels} labels, and a cross-encoder has one");
            Purpose::Pairs
        }
        other => bail!(
            "the architecture is {:?}, and only BertForSequenceClassification (a cross-encoder) \
             and BertModel (sentence embeddings) are supported",
            other.unwrap_or("missing")
        ),
    };
    let sizes: Sizes = serde_json::from_slice(json)?;
    ensure!(
        sizes.hidden_size > 0 && sizes.hidden_size.is_multiple_of(sizes.num_attention_heads),
        "`hidden_size` is not a multiple of `num_attention_heads`"
    );
    Ok((purpose, sizes))
}
