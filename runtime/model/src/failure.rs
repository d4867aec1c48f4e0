//! Why a model gave no answer.

/// Why the rules alone chose the lines. It holds no text that the endpoint sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The time for one output ran out.
    #[error("the model did not answer within `model_timeout`")]
    TimedOut,
    /// The connection failed, for this reason.
    #[error("cannot reach `model_url`: {0}")]
    Unreachable(String),
    /// The endpoint answered with this HTTP status.
    #[error("the model's endpoint answered {0}{hint}", hint = hint(*.0))]
    Refused(u16),
    /// The answer was not a list of the lines that were offered.
    #[error("the model's answer is not a list of the line numbers that it was given")]
    Nonsense,
    /// The endpoint failed a moment ago, and is being left alone.
    #[error("the model is not asked for a minute after its endpoint fails")]
    Resting,
}

impl Failure {
    /// Whether asking again soon would only make the caller wait.
    pub(crate) fn calls_for_rest(&self) -> bool {
        matches!(self, Self::TimedOut | Self::Unreachable(_) | Self::Refused(429 | 500..))
    }
}

fn hint(status: u16) -> &'static str {
    match status {
        300..400 => "; redirects are not followed, so check `model_url`",
        400 | 413 | 422 => "; check `model`, and that `model_window` fits its context",
        401 | 403 => "; check `model_key_env`",
        404 => "; check `model`, `model_url` and `model_api`",
        429 => ", too many requests",
        _ => "",
    }
}
