//! Claude Code on Amazon Bedrock and Vertex AI, which have base URLs of their own.

use squeeze_proxy::aws::Profile;
use squeeze_proxy::relay::{BEDROCK, VERTEX, is_aws_region};

use crate::context::Context;
use crate::endpoint::Endpoint;

const BEDROCK_URL: &str = "ANTHROPIC_BEDROCK_BASE_URL";
const VERTEX_URL: &str = "ANTHROPIC_VERTEX_BASE_URL";
const KEY_ID: &str = "AWS_ACCESS_KEY_ID";
const PROFILE_FILES: [&str; 2] = ["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"];

/// What Claude Code will see.
pub struct View<'a> {
    pub context: &'a Context,
    /// The value of a variable, from its settings or else from the environment.
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// Whether its settings name a program that prints AWS credentials.
    pub exports_credentials: bool,
}

impl View<'_> {
    fn get(&self, name: &str) -> Option<String> {
        (self.variable)(name).filter(|value| !value.is_empty())
    }

    pub fn is_on(&self, name: &str) -> bool {
        ["1", "true", "yes", "on"]
            .contains(&self.get(name).unwrap_or_default().to_lowercase().trim())
    }

    /// Each request names its location, so one URL serves all.
    pub fn vertex(&self) -> Endpoint {
        Endpoint::new(VERTEX_URL, VERTEX, "/v1").with(self.get(VERTEX_URL))
    }

    /// The error says why its requests would fail or go astray through the proxy.
    pub fn bedrock(&self) -> Result<Endpoint, &'static str> {
        let profile = Profile::read(&self.get("AWS_PROFILE").unwrap_or_else(|| "default".into()));
        let region = self.get("AWS_REGION").or_else(|| self.get("AWS_DEFAULT_REGION"));
        let region = region.as_deref().or(profile.region.as_deref()).unwrap_or("us-east-1");
        if !is_aws_region(region) {
            return Err("its AWS region is not the name of one");
        }
        let endpoint = Endpoint::new(BEDROCK_URL, BEDROCK, &format!("/{region}"));
        let endpoint = endpoint.with(self.get(BEDROCK_URL));
        if endpoint.proxied().is_some() {
            return Ok(endpoint);
        }
        let signs = self.get("AWS_BEARER_TOKEN_BEDROCK").is_none()
            && !self.is_on("CLAUDE_CODE_SKIP_BEDROCK_AUTH");
        if signs && !self.shares_keys(&profile) {
            return Err("it signs for Amazon Bedrock with credentials that the proxy would not \
                        have (keys in ~/.aws/credentials or a Bedrock API key would do)");
        }
        // Only a signature tells the proxy of a second region.
        let has_second_region = !signs
            && self.get("ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION").is_some_and(|own| own != region);
        let has_other_server = has_second_region
            || profile.has_endpoint
            || self.is_on("AWS_USE_FIPS_ENDPOINT")
            || self.get("AWS_ENDPOINT_URL").is_some()
            || self.get("AWS_ENDPOINT_URL_BEDROCK_RUNTIME").is_some();
        match has_other_server && endpoint.current.is_none() {
            true => Err("its AWS settings choose a server of their own for Amazon Bedrock"),
            false => Ok(endpoint),
        }
    }

    /// Whether the proxy will find the keys with which Claude Code signs.
    fn shares_keys(&self, profile: &Profile) -> bool {
        // Only the proxy that `wrap` starts is sure to have this environment.
        let is_wrapped = self.context.program.is_some();
        let is_shared =
            |name: &&str| self.get(name) == self.context.variable(name).filter(|_| is_wrapped);
        let are_in_environment = self.get(KEY_ID).is_some();
        let uses_profile = !are_in_environment || self.get("AWS_PROFILE").is_some();
        !self.exports_credentials
            && is_shared(&KEY_ID)
            && (!uses_profile || profile.has_keys && PROFILE_FILES.iter().all(is_shared))
    }
}
