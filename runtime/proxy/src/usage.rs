//! The tokens that a provider says it has billed for one request.

use serde_json::Value;

/// The usage of one request, in the provider's tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Input that was neither read from the cache nor written to it at a price.
    pub fresh: u64,
    /// Input that was read from the cache.
    pub read: u64,
    /// Input that was written to it.
    pub written: u64,
    /// How much of `written` is kept for an hour, if the provider says.
    pub written_for_hour: Option<u64>,
    /// The output, thinking included.
    pub output: u64,
}

impl Usage {
    /// All of the input.
    pub fn input(&self) -> u64 {
        self.fresh + self.read + self.written
    }

    /// Takes what a reply or one of its events says, in any format. A later figure replaces an
    /// earlier one.
    pub fn update(&mut self, event: &Value) {
        let places = [
            "/usage",
            "/message/usage",
            "/response/usage",
            "/usageMetadata",
            "/response/usageMetadata",
            "/metadata/usage",
        ];
        let usage = places.iter().find_map(|place| event.pointer(place)).unwrap_or(event);
        let count = |names: &[&str]| names.iter().find_map(|name| usage.pointer(name)?.as_u64());
        let output = [
            "/output_tokens",
            "/completion_tokens",
            "/candidatesTokenCount",
            "/eval_count",
            "/outputTokens",
        ];
        if let Some(output) = count(&output) {
            self.output = output + count(&["/thoughtsTokenCount"]).unwrap_or(0);
        }
        // Bedrock's Converse counts what is cached beside the input.
        if let Some(fresh) = count(&["/inputTokens"]) {
            self.fresh = fresh;
            self.read = count(&["/cacheReadInputTokens"]).unwrap_or(0);
            self.written = count(&["/cacheWriteInputTokens"]).unwrap_or(0);
            self.written_for_hour = usage["cacheDetails"].as_array().map(|writes| {
                let for_hour = writes.iter().filter(|write| write["ttl"] == "1h");
                for_hour.filter_map(|write| write["inputTokens"].as_u64()).sum()
            });
            return;
        }
        let input = ["/input_tokens", "/prompt_tokens", "/promptTokenCount", "/prompt_eval_count"];
        let Some(input) = count(&input) else { return };
        // So does Anthropic, and all others count it as a part of the input.
        let read = count(&["/cache_read_input_tokens"]);
        if usage.get("input_tokens").is_some() && usage.get("input_tokens_details").is_none() {
            (self.fresh, self.read) = (input, read.unwrap_or(self.read));
            self.written = count(&["/cache_creation_input_tokens"]).unwrap_or(self.written);
            self.written_for_hour =
                count(&["/cache_creation/ephemeral_1h_input_tokens"]).or(self.written_for_hour);
            return;
        }
        let cached = [
            "/input_tokens_details/cached_tokens",
            "/prompt_tokens_details/cached_tokens",
            "/cachedContentTokenCount",
            "/prompt_cache_hit_tokens",
        ];
        let written = [
            "/input_tokens_details/cache_write_tokens",
            "/prompt_tokens_details/cache_write_tokens",
            "/cache_creation_input_tokens",
        ];
        (self.read, self.written) = (count(&cached).unwrap_or(0), count(&written).unwrap_or(0));
        self.fresh = input.saturating_sub(self.read + self.written);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Written from the providers' references.
    #[test]
    fn every_format_gives_the_same_parts() {
        let anthropic =
            json!({"input_tokens": 30, "cache_read_input_tokens": 70, "output_tokens": 1});
        let responses = json!({"input_tokens": 100, "input_tokens_details": {"cached_tokens": 70}, "output_tokens": 9});
        let chat = json!({"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 70}, "completion_tokens": 9});
        let gemini = json!({
            "promptTokenCount": 100, "cachedContentTokenCount": 70, "candidatesTokenCount": 4, "thoughtsTokenCount": 5,
        });
        let converse = json!({"inputTokens": 30, "cacheReadInputTokens": 70, "outputTokens": 9});
        for events in [
            vec![json!({"usage": converse})],
            vec![json!({"metadata": {"usage": converse}})],
            vec![json!({"message": {"usage": anthropic}}), json!({"usage": {"output_tokens": 9}})],
            vec![json!({"response": {"usage": null}}), json!({"response": {"usage": responses}})],
            vec![json!({"usage": chat})],
            vec![json!({"usageMetadata": gemini})],
        ] {
            let mut usage = Usage::default();
            events.iter().for_each(|event| usage.update(event));
            assert_eq!(usage, Usage { fresh: 30, read: 70, output: 9, ..Usage::default() });
        }
    }
}
