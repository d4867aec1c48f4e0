//! The types of the model fallback's settings.

use crate::Value;

/// The protocol that a model's endpoint speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelApi {
    /// OpenAI's Chat Completions, as Ollama, llama.cpp and vLLM serve it too.
    OpenAi,
    /// Anthropic's Messages.
    Anthropic,
    /// Gemini's generateContent.
    Gemini,
}

impl Value for ModelApi {
    fn from_text(text: &str) -> Result<Self, String> {
        let mut all = [Self::OpenAi, Self::Anthropic, Self::Gemini].into_iter();
        all.find(|it| it.to_toml().as_str() == Some(text))
            .ok_or_else(|| "give `openai`, `anthropic` or `gemini`".to_owned())
    }

    fn to_toml(&self) -> toml::Value {
        match self {
            Self::OpenAi => "openai".into(),
            Self::Anthropic => "anthropic".into(),
            Self::Gemini => "gemini".into(),
        }
    }
}

/// A name or an address, which `none` leaves unset.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Named(pub Option<String>);

impl Value for Named {
    fn from_text(text: &str) -> Result<Self, String> {
        match text.trim() {
            "" | "none" => Ok(Self(None)),
            text if text.contains(char::is_control) => Err("give one line of text".to_owned()),
            text => Ok(Self(Some(text.to_owned()))),
        }
    }

    fn to_toml(&self) -> toml::Value {
        self.0.as_deref().unwrap_or("none").into()
    }
}

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Within<const MIN: usize, const MAX: usize>(pub usize);

impl<const MIN: usize, const MAX: usize> Value for Within<MIN, MAX> {
    fn from_text(text: &str) -> Result<Self, String> {
        let number = text.parse().ok().filter(|it| (MIN..=MAX).contains(it));
        number.map(Self).ok_or_else(|| format!("give a number from {MIN} to {MAX}"))
    }

    fn to_toml(&self) -> toml::Value {
        self.0.to_toml()
    }
}
