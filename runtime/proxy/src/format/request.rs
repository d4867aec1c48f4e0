//! What is known of a request, whatever its wire format.

use super::text::{Role, Text};

/// The members of a conversation that the client's own program fills in, and that go as they are.
pub(super) const SETTINGS: &[&str] = &[
    "model",
    "anthropic_version",
    "anthropic_beta",
    "tools",
    "functions",
    "tool_choice",
    "toolConfig",
    "tool_config",
    "metadata",
    "client_metadata",
    "user",
    "safety_identifier",
    "stop",
    "stop_sequences",
    "thinking",
    "reasoning",
    "include",
    "text",
    "format",
    "response_format",
    "output_config",
    "generationConfig",
    "generation_config",
    "safetySettings",
    "inferenceConfig",
    "context_management",
    "truncation",
    "prompt_cache_key",
    "previous_response_id",
    "conversation",
    "container",
    "cachedContent",
    "cached_content",
];

/// A provider's wire format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// Anthropic's Messages, and its `count_tokens`.
    Anthropic,
    /// OpenAI's Chat Completions.
    OpenAiChat,
    /// OpenAI's Responses.
    OpenAiResponses,
    /// Gemini's `generateContent`, `streamGenerateContent` and `countTokens`.
    Gemini,
    /// Ollama's `/api/chat`.
    Ollama,
    /// Bedrock's `converse` and `converse-stream`.
    Converse,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 6] = [
        Self::Anthropic,
        Self::OpenAiChat,
        Self::OpenAiResponses,
        Self::Gemini,
        Self::Ollama,
        Self::Converse,
    ];

    /// The format of a POST to `path`, which may have any prefix and a query.
    pub fn of_path(path: &str) -> Option<Format> {
        const ENDINGS: [(&str, Format); 12] = [
            ("/messages", Format::Anthropic),
            ("/messages/count_tokens", Format::Anthropic),
            ("/chat/completions", Format::OpenAiChat),
            ("/responses", Format::OpenAiResponses),
            ("/responses/compact", Format::OpenAiResponses),
            ("/responses/input_tokens", Format::OpenAiResponses),
            (":generateContent", Format::Gemini),
            (":streamGenerateContent", Format::Gemini),
            (":countTokens", Format::Gemini),
            ("/api/chat", Format::Ollama),
            ("/converse", Format::Converse),
            ("/converse-stream", Format::Converse),
        ];
        let path = path.split_once('?').map_or(path, |(path, _)| path);
        let path = path.trim_end_matches('/');
        let found = ENDINGS.iter().find(|(ending, _)| path.ends_with(ending));
        found.map(|&(_, format)| format)
    }
}

/// What the proxy needs to know of a request.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The format that it was taken for.
    pub format: Option<Format>,
    /// False for a batch, a damaged body or an unknown route, whose texts are all [`Role::Attachment`].
    pub is_conversation: bool,
    /// What names a conversation whose history is on the server.
    pub thread: Option<String>,
    /// The texts in the order of their messages and results. Their spans do not overlap.
    pub texts: Vec<Text>,
    /// The model that the body names.
    pub model: Option<String>,
    /// For how many minutes it asks for its prompt to be cached, if it does.
    pub cache_minutes: Option<u64>,
    /// The agent's session, where the body names it.
    pub session: Option<String>,
    /// The names of the tools that it offers, less those that run in the provider's container.
    pub tools: Vec<String>,
    /// Whether the model may see less than the request holds.
    pub server_may_drop_history: bool,
    /// Whether a signature binds the history before it.
    pub has_signed_thinking: bool,
}

impl Request {
    /// The request with nothing to shrink: its results are attachments, and its messages are gone.
    pub fn only_masked(self) -> Self {
        let is_masked = |text: &Text| matches!(text.role, Role::ToolResult | Role::Attachment);
        let texts = self.texts.into_iter().filter(is_masked);
        let texts = texts.map(|text| Text { role: Role::Attachment, ..text }).collect();
        Self { texts, is_conversation: false, ..self }
    }
}
