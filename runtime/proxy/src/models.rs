//! What is known of each model: its context, its prices, and whether its history may change.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use toml::Table;
use wildmatch::WildMatch;

/// How a provider caches a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Caching {
    /// Where the request says. An edit of one message loses them all.
    Breakpoints,
    /// Unasked. An edit loses what follows it.
    Prefix,
}

/// One entry of `models.toml`, which describes the fields.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[allow(missing_docs, reason = "the data file describes them")]
pub struct Traits {
    #[serde(default)]
    names: Vec<String>,
    pub context: usize,
    pub token_ratio: f64,
    pub accepts_edits: bool,
    pub cache: Caching,
    pub cache_minutes: u64,
    pub read: f64,
    pub write: f64,
    pub write_hour: f64,
    pub output: f64,
    pub dollars: Option<f64>,
}

#[derive(Deserialize)]
struct File {
    defaults: Table,
    families: std::collections::BTreeMap<String, Table>,
    model: Vec<Table>,
}

/// Every entry, and last the defaults.
static KNOWN: LazyLock<Vec<Traits>> = LazyLock::new(|| {
    let file: File = toml::from_str(include_str!("models.toml")).expect("the models are tested");
    let complete = |mut own: Table| {
        let family =
            own.remove("family").and_then(|name| file.families.get(name.as_str()?).cloned());
        let layers = file.defaults.clone().into_iter().chain(family.unwrap_or_default()).chain(own);
        layers.collect::<Table>().try_into().expect("the models are tested")
    };
    file.model.iter().cloned().chain([Table::new()]).map(complete).collect()
});

impl Traits {
    /// What is known of the model that an API, a cloud or a gateway calls `name`, if anything.
    pub fn of(name: &str) -> Option<&'static Self> {
        let name = plain_name(name);
        let fits = |pattern: &String| WildMatch::new(pattern).matches(&name);
        KNOWN.iter().find(|model| model.names.iter().any(fits))
    }

    /// Whether it is a listed model, and not what is assumed of any other.
    pub fn is_known(&self) -> bool {
        !self.names.is_empty()
    }

    /// What is assumed of an unknown model. One that signs its thinking in Anthropic's format may
    /// be any Claude under a gateway's alias.
    pub fn assumed(may_be_claude: bool) -> &'static Self {
        let claude = may_be_claude.then(|| Self::of("claude")).flatten();
        claude.unwrap_or_else(|| KNOWN.last().expect("the defaults are there"))
    }
}

/// The model that the path of a request names, as those of Gemini and the clouds do. Of an ARN it
/// is the last part, and on Azure the deployment, which is commonly named after its model.
pub(crate) fn name_in_path(path: &str) -> Option<String> {
    let after = |word| Some(path.rsplit_once(word)?.1);
    // Some clients leave the slash in an ARN as it is.
    let on_bedrock = || Some(after("/model/")?.rsplit_once('/')?.0);
    let elsewhere = after("/models/").or_else(|| after("/deployments/"));
    let id = elsewhere.and_then(|rest| rest.split('/').next()).or_else(on_bedrock)?;
    let id = percent_decode_str(id).decode_utf8_lossy();
    Some(id.rsplit('/').next()?.split(':').next()?.to_owned())
}

/// `us.anthropic.claude-opus-4-5-20251101-v1:0` as `claude-opus-4-5`.
fn plain_name(name: &str) -> String {
    let name = name.rsplit('/').next().unwrap_or(name).to_ascii_lowercase();
    let name = name.split(['@', ':', '[']).next().unwrap_or_default();
    // A dot before a letter ends a region or a vendor, and one before a digit is in a version.
    let mut rests = name.rmatch_indices('.').map(|(dot, _)| &name[dot + 1..]);
    let is_prefixed = |rest: &&str| {
        let prefix = &name[..name.len() - rest.len()];
        rest.starts_with("claude")
            || rest.starts_with(char::is_alphabetic) && !prefix.contains(char::is_numeric)
    };
    let name = rests.find(is_prefixed).unwrap_or(name);
    let is_release = |part: &&str| {
        let digits = part.strip_prefix('v').unwrap_or(part);
        *part == "latest" || (digits.parse::<u32>().is_ok() && (part.len() == 8 || digits != *part))
    };
    name.split(['-', '.']).take_while(|part| !is_release(part)).collect::<Vec<_>>().join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_price_is_that_of_the_very_model() {
        for (name, dollars) in [
            ("claude-opus-4-1-20250805", Some(15.0)),
            ("claude-opus-5-5[1m]", Some(4.0)),
            ("claude-opus-5-9", None),
            ("gpt-5.1-2025-11-13", Some(1.25)),
            ("openai/gpt-5.5", Some(5.0)),
            ("gpt-5.5-pro", None),
        ] {
            assert_eq!(Traits::of(name).unwrap().dollars, dollars, "{name}");
        }
    }

    #[test]
    fn a_cloud_s_path_names_the_model() {
        let profile = "arn:aws:bedrock:us-east-1:123456789012:inference-profile";
        let escaped = profile.replace(':', "%3A");
        let vertex = "/v1/projects/p/locations/global/publishers/anthropic/models";
        for (path, dollars) in [
            ("/model/eu.anthropic.claude-haiku-4-5-20251001-v1:0/invoke".to_owned(), 1.0),
            ("/model/us-gov.anthropic.claude-sonnet-4-5-20250929-v1%3A0/converse".to_owned(), 3.0),
            (
                format!("/model/{escaped}%2Fglobal.anthropic.claude-opus-4-6-v1/converse-stream"),
                5.0,
            ),
            (format!("/model/{profile}/us.anthropic.claude-opus-5-5/invoke"), 4.0),
            ("/model/us.openai.gpt-5.4/converse".to_owned(), 2.5),
            (format!("{vertex}/claude-opus-4-1%4020250805:streamRawPredict"), 15.0),
            ("/openai/deployments/gpt-5.1/chat/completions".to_owned(), 1.25),
        ] {
            let name = name_in_path(&path).unwrap();
            assert_eq!(Traits::of(&name).unwrap().dollars, Some(dollars), "{path}");
        }
        assert_eq!(name_in_path("/v1/messages"), None);
    }

    #[test]
    fn only_the_claude_models_that_are_listed_accept_edits() {
        let accepts = |name| Traits::of(name).unwrap().accepts_edits;
        for name in [
            "claude-opus-5",
            "claude-opus-4-6[1m]",
            "anthropic/claude-sonnet-4.5",
            "us.anthropic.claude-opus-4-5-20251101-v1:0",
            "claude-haiku-4-5@20251001",
            "gpt-5.5",
        ] {
            assert!(accepts(name), "{name}");
        }
        for name in
            ["claude-opus-5-5", "claude-fable-5.1", "claude-opus-5-7-20270301", "claude-ode-6"]
        {
            assert!(!accepts(name), "{name}");
        }
        assert!(Traits::of("qwen3:8b").is_none() && Traits::assumed(false).accepts_edits);
        assert!(!Traits::assumed(true).accepts_edits);
    }
}
