//! BERT's forward pass, with the tensor names of the `transformers` library.
//!
//! The tokens of several texts are the rows of one matrix, and attention runs on each text's own
//! rows. So nothing is padded, and no text affects another.
//!
//! candle's fused softmax and layer norm silently stop gradients, so a tensor that comes from
//! weights in training takes their slower forms.

use std::ops::Range;

use candle_core::{D, Device, Module, Result, Tensor};
use candle_nn::ops::{layer_norm_slow, softmax, softmax_last_dim};
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear};

use crate::config::Sizes;

const DEFAULT_EPSILON: f64 = 1e-12;

/// The token ids of a text, or of a pair of texts.
pub(crate) struct Text {
    pub ids: Vec<u32>,
    /// Where the second of a pair starts; otherwise the length.
    pub second: usize,
}

pub(crate) struct Bert {
    words: Embedding,
    positions: Embedding,
    segments: Embedding,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    after_attention: Output,
    widen: Linear,
    output: Output,
}

/// A projection, added to the input of its stage and normalised.
struct Output(Linear, LayerNorm);

/// A cross-encoder's last two layers, which turn the state of the first token into log odds.
pub(crate) struct Classifier(Linear, Linear);

fn norm(sizes: &Sizes, weights: &VarBuilder<'_>) -> Result<LayerNorm> {
    let epsilon = sizes.layer_norm_eps.unwrap_or(DEFAULT_EPSILON);
    layer_norm(sizes.hidden_size, epsilon, weights.pp("LayerNorm"))
}

impl Bert {
    pub fn load(sizes: &Sizes, weights: &VarBuilder<'_>) -> Result<Self> {
        let tables = weights.pp("embeddings");
        let table = |rows, name| embedding(rows, sizes.hidden_size, tables.pp(name));
        let layer = |at| Layer::load(sizes, &weights.pp("encoder.layer").pp(at));
        Ok(Self {
            words: table(sizes.vocab_size, "word_embeddings")?,
            positions: table(sizes.max_position_embeddings, "position_embeddings")?,
            segments: table(sizes.type_vocab_size, "token_type_embeddings")?,
            norm: norm(sizes, &tables)?,
            layers: (0..sizes.num_hidden_layers).map(layer).collect::<Result<_>>()?,
        })
    }

    /// Per text, the final states of its tokens, one a row.
    pub fn states(&self, texts: &[Text]) -> Result<Vec<Tensor>> {
        let look_up = |table: &Embedding, row: fn(&Text, usize) -> u32| {
            let rows = texts.iter().flat_map(|it| (0..it.ids.len()).map(move |at| row(it, at)));
            table.forward(&Tensor::from_iter(rows, &Device::Cpu)?)
        };
        let sum = (look_up(&self.words, |text, at| text.ids[at])?
            + look_up(&self.positions, |_, at| at as u32)?
            + look_up(&self.segments, |text, at| u32::from(at >= text.second))?)?;
        let mut end = 0;
        let rows_of = |text: &Text| {
            end += text.ids.len();
            end - text.ids.len()..end
        };
        let spans: Vec<Range<usize>> = texts.iter().map(rows_of).collect();
        let mut states = self.norm.forward(&sum)?;
        for layer in &self.layers {
            states = layer.forward(&states, &spans)?;
        }
        spans.iter().map(|it| states.narrow(0, it.start, it.len())).collect()
    }
}

impl Layer {
    fn load(sizes: &Sizes, weights: &VarBuilder<'_>) -> Result<Self> {
        let (width, wide) = (sizes.hidden_size, sizes.intermediate_size);
        let square = |name| linear(width, width, weights.pp("attention.self").pp(name));
        let output = |from, name| -> Result<Output> {
            let weights = weights.pp(name);
            Ok(Output(linear(from, width, weights.pp("dense"))?, norm(sizes, &weights)?))
        };
        Ok(Self {
            heads: sizes.num_attention_heads,
            query: square("query")?,
            key: square("key")?,
            value: square("value")?,
            after_attention: output(width, "attention.output")?,
            widen: linear(width, wide, weights.pp("intermediate.dense"))?,
            output: output(wide, "output")?,
        })
    }

    fn forward(&self, input: &Tensor, spans: &[Range<usize>]) -> Result<Tensor> {
        let width = input.dim(1)? / self.heads;
        let queries = (self.query.forward(input)? / (width as f64).sqrt())?;
        let (keys, values) = (self.key.forward(input)?, self.value.forward(input)?);
        let attend = |span: &Range<usize>| {
            let by_head = |all: &Tensor| {
                let own = all.narrow(0, span.start, span.len())?;
                own.reshape((span.len(), self.heads, width))?.transpose(0, 1)?.contiguous()
            };
            let fits = by_head(&queries)?.matmul(&by_head(&keys)?.t()?)?;
            let shares = match fits.track_op() {
                true => softmax(&fits, D::Minus1)?,
                false => softmax_last_dim(&fits)?,
            };
            shares.matmul(&by_head(&values)?)?.transpose(0, 1)?.flatten_from(1)
        };
        let attended = Tensor::cat(&spans.iter().map(attend).collect::<Result<Vec<_>>>()?, 0)?;
        let mixed = self.after_attention.forward(&attended, input)?;
        self.output.forward(&self.widen.forward(&mixed)?.gelu_erf()?, &mixed)
    }
}

impl Output {
    fn forward(&self, result: &Tensor, input: &Tensor) -> Result<Tensor> {
        let (sum, norm) = ((self.0.forward(result)? + input)?, &self.1);
        match norm.bias().filter(|_| sum.track_op()) {
            Some(bias) => layer_norm_slow(&sum, norm.weight(), bias, norm.eps() as f32),
            None => norm.forward(&sum),
        }
    }
}

impl Classifier {
    pub fn load(sizes: &Sizes, weights: &VarBuilder<'_>) -> Result<Self> {
        let width = sizes.hidden_size;
        let pooler = linear(width, width, weights.pp("bert.pooler.dense"))?;
        Ok(Self(pooler, linear(width, 1, weights.pp("classifier"))?))
    }

    pub fn log_odds(&self, states: &Tensor) -> Result<Tensor> {
        let pooled = self.0.forward(&states.narrow(0, 0, 1)?)?.tanh()?;
        self.1.forward(&pooled)?.sum_all()
    }
}
