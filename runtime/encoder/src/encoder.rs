//! Loading a model from its folder, and scoring passages with it.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use candle_core::{DType, Device, Tensor, safetensors};
use candle_nn::VarBuilder;
use squeeze_engine::Reranker;
use tokenizers::Tokenizer;

use crate::bert::{Bert, Classifier, Text};
use crate::config::{self, Purpose, Sizes};
use crate::words::all_as_words;
use crate::{CONFIG, MAX_FILE, TOKENIZER, WEIGHTS};

/// How many of the model's tokens are read: of a query, of a passage, and in one call.
const QUERY_TOKENS: usize = 48;
const PASSAGE_TOKENS: usize = 128;
const TOTAL_TOKENS: usize = 4096;
/// Text is cut to this many bytes a token before it is tokenized.
const TOKEN_BYTES: usize = 16;
/// How many passages go through the model together.
const BATCH: usize = 8;
/// The cosine that counts as even odds, and the log odds that a cosine of 1 more would add.
const EVEN_COSINE: f64 = 0.55;
const COSINE_SCALE: f64 = 25.0;

/// A cross-encoder, or a model of sentence embeddings.
pub struct Encoder {
    tokenizer: Tokenizer,
    /// The ids of the tokens that open and end a text.
    marks: [u32; 2],
    bert: Bert,
    /// Only a cross-encoder has one.
    classifier: Option<Classifier>,
}

impl Encoder {
    /// Loads the model in `folder`, and tries it once, so that a model which loads also runs.
    pub fn load(folder: &Path) -> Result<Self> {
        Self::load_with(folder, |_, _, _| Ok(()))
    }

    /// Loads it with the tensors that `prepare` leaves, which it gets by name.
    pub(crate) fn load_with(
        folder: &Path,
        prepare: impl FnOnce(Purpose, &Sizes, &mut HashMap<String, Tensor>) -> Result<()>,
    ) -> Result<Self> {
        ensure!(folder.is_dir(), "there is no such folder, and a name on the hub is OWNER/NAME");
        let (purpose, sizes) = parse(folder, CONFIG, |json| config::read(&json))?;
        let positions = QUERY_TOKENS + PASSAGE_TOKENS + 3;
        ensure!(sizes.max_position_embeddings >= positions, "it reads under {positions} tokens");
        let (tokenizer, marks) =
            parse(folder, TOKENIZER, |json| tokenizer(&json, sizes.vocab_size))?;
        parse(folder, WEIGHTS, |bytes| {
            let mut tensors = safetensors::load_buffer(&bytes, &Device::Cpu)?;
            prepare(purpose, &sizes, &mut tensors)?;
            let weights = VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
            let (bert, classifier) = match purpose {
                Purpose::Embeddings => (Bert::load(&sizes, &weights)?, None),
                Purpose::Pairs => (
                    Bert::load(&sizes, &weights.pp("bert"))?,
                    Some(Classifier::load(&sizes, &weights)?),
                ),
            };
            let encoder = Self { tokenizer, marks, bert, classifier };
            encoder.read("why", &["because".to_owned()])?;
            Ok(encoder)
        })
    }

    /// The log odds that each passage answers `query`, for as many as one call reads.
    pub fn read(&self, query: &str, passages: &[String]) -> Result<Vec<f32>> {
        let scores = self.log_odds(query, passages)?;
        let scores: Vec<f32> = scores.iter().map(Tensor::to_scalar).collect::<Result<_, _>>()?;
        ensure!(scores.iter().all(|score| score.is_finite()), "its scores are not numbers");
        Ok(scores)
    }

    /// The same as scalar tensors, through which gradients flow.
    pub(crate) fn log_odds(&self, query: &str, passages: &[String]) -> Result<Vec<Tensor>> {
        let query = self.text(None, query, QUERY_TOKENS)?;
        let (mut texts, mut total) = (Vec::new(), 0);
        for passage in passages {
            let text =
                self.text(self.classifier.as_ref().and(Some(&query)), passage, PASSAGE_TOKENS)?;
            total += text.ids.len();
            if total > TOTAL_TOKENS {
                break;
            }
            texts.push(text);
        }
        match &self.classifier {
            Some(classifier) => self.each(&texts, |states| Ok(classifier.log_odds(states)?)),
            None => {
                let asked = self.each(&[query], direction)?.remove(0);
                self.each(&texts, |states| {
                    let cosine = (direction(states)? * &asked)?.sum_all()?;
                    Ok(((cosine - EVEN_COSINE)? * COSINE_SCALE)?)
                })
            }
        }
    }

    /// The first `limit` tokens of `words` between their marks, as the second of a pair if there
    /// is a `first`.
    fn text(&self, first: Option<&Text>, words: &str, limit: usize) -> Result<Text> {
        let words = &words[..words.floor_char_boundary(limit * TOKEN_BYTES)];
        let encoded = self.tokenizer.encode_fast(words, false).map_err(|error| anyhow!(error))?;
        let [open, end] = self.marks;
        let mut ids = first.map_or_else(|| vec![open], |first| first.ids.clone());
        ids.extend(encoded.get_ids().iter().take(limit).chain([&end]));
        Ok(Text { second: first.map_or(ids.len(), |first| first.ids.len()), ids })
    }

    fn each<T>(&self, texts: &[Text], finish: impl Fn(&Tensor) -> Result<T>) -> Result<Vec<T>> {
        let mut results = Vec::new();
        for batch in texts.chunks(BATCH) {
            for states in self.bert.states(batch)? {
                results.push(finish(&states)?);
            }
        }
        Ok(results)
    }
}

impl Reranker for Encoder {
    fn scores(&self, query: &str, passages: &[String]) -> Vec<f32> {
        let (query, passages) = all_as_words(query, passages);
        self.read(&query, &passages).unwrap_or_default()
    }
}

/// The mean of the states, scaled to length 1.
fn direction(states: &Tensor) -> Result<Tensor> {
    let mean = states.mean(0)?;
    Ok(mean.broadcast_div(&mean.sqr()?.sum_all()?.sqrt()?)?)
}

fn parse<T>(folder: &Path, name: &str, parse: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<T> {
    let (path, unread) = (folder.join(name), || format!("cannot read {name}"));
    let file = path.metadata().with_context(unread)?;
    ensure!(file.is_file(), "{name} is not a file");
    ensure!(file.len() <= MAX_FILE, "{name} is over {} GiB", MAX_FILE >> 30);
    let bytes = fs::read(path).with_context(unread)?;
    ensure!(
        !bytes.starts_with(b"version https://git-lfs"),
        "{name} is only a Git LFS pointer; run `git lfs pull` there"
    );
    parse(bytes).with_context(|| format!("cannot use {name}"))
}

fn tokenizer(json: &[u8], vocabulary: usize) -> Result<(Tokenizer, [u32; 2])> {
    let mut tokenizer = Tokenizer::from_bytes(json).map_err(|error| anyhow!(error))?;
    tokenizer.with_padding(None).with_truncation(None).map_err(|error| anyhow!(error))?;
    // `[SEP]` in a passage is text.
    tokenizer.set_encode_special_tokens(true);
    ensure!(tokenizer.get_vocab_size(true) <= vocabulary, "it has more tokens than the model");
    let id = |mark| tokenizer.token_to_id(mark).with_context(|| format!("it has no {mark}"));
    let marks = [id("[CLS]")?, id("[SEP]")?];
    Ok((tokenizer, marks))
}
