//! Aider has no hooks or tools. Its `.env` files override the environment, so URLs go by options.

use anyhow::Result;

use super::launch::Launch;
use crate::context::Context;
use crate::finders::aider::{OPENAI_BASE, Sources};

pub fn equip(launch: &mut Launch, context: &Context, urls: &[(String, String)]) -> Result<()> {
    let variables = [urls, &launch.exemptions].concat();
    let (openai, others): (Vec<_>, Vec<_>) =
        variables.iter().partition(|pair| pair.0 == OPENAI_BASE);
    let mut words: Vec<_> =
        openai.iter().map(|pair| format!("--openai-api-base={}", pair.1)).collect();
    let pairs = others.iter().map(|(name, url)| format!("{name}={url}"));
    if !context.given(&["--set-env"]).is_empty() {
        words.extend(pairs.map(|pair| format!("--set-env={pair}")));
    } else if !others.is_empty() {
        // This replaces the list in its settings, which may hold keys: no command line shows them.
        let all: Vec<_> =
            Sources::read(context)?.option("set-env").into_iter().chain(pairs).collect();
        launch.set("AIDER_SET_ENV", serde_json::to_string(&all)?);
    }
    launch.insert(context.options().len(), words);
    Ok(())
}
