//! What stands around the tools of an agent framework: the write guard before a call, and the
//! shrinker after it.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use squeeze_engine::{Route, Treatment};
use squeeze_ruleset::RuleSet;
use squeeze_shrinker::guard::Guard;
use squeeze_shrinker::{Call, Reader, Shrinker};

use crate::arguments::{Arguments, read_json};
use crate::fault::Fault;
use crate::job::{Job, Reply};
use crate::surroundings::{Overrides, Surroundings};
use crate::wrapper::Wrapper;

/// The rules know a tool of this name for an expansion, so a proxy further on spares its results.
const EXPAND_TOOL: &str = "squeeze_expand";
/// The longest name of a tool that providers take.
const MAX_NAME: usize = 64;

/// What the middleware's operations work with.
pub(crate) struct Middleware<'a> {
    pub shrinker: Shrinker<'a>,
    /// The name of the expand tool.
    pub expand_tool: &'a str,
    /// The tools whose results are only masked.
    verbatim: &'a [String],
    folder: Option<&'a Path>,
}

impl Middleware<'_> {
    /// The agent's shell may run elsewhere, so markers always name the tool.
    pub fn reader(&self) -> Reader {
        Reader { route: Some(Route::Tool(self.expand_tool.to_owned())), ..Reader::default() }
    }
}

pub(crate) fn job(
    mut options: Arguments,
    work: fn(&Middleware<'_>, &[u8]) -> Result<Reply, Fault>,
) -> Result<Job, Fault> {
    let overrides = Overrides::take(&mut options)?;
    let expand_tool = options.word("expand_tool", tool_name)?;
    let verbatim = options.texts("verbatim")?;
    options.finish()?;
    let surroundings = Surroundings::read(overrides)?;
    let notes = surroundings.settings.notes();
    Ok(Job::new(move |content| {
        let rules = surroundings.rules()?;
        let Surroundings { settings, store, folder, notice, .. } = surroundings;
        let middleware = Middleware {
            shrinker: Shrinker {
                notes: notes.as_deref(),
                ..Shrinker::new(&settings, &rules, &store)
            },
            expand_tool: expand_tool.as_deref().unwrap_or(EXPAND_TOOL),
            verbatim: &verbatim,
            folder: folder.as_deref(),
        };
        let mut reply = work(&middleware, content)?;
        reply.warnings.extend(notice);
        Ok(reply)
    }))
}

fn tool_name(name: &str) -> Result<String, String> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    match is_plain && (1..=MAX_NAME).contains(&name.len()) {
        true => Ok(name.to_owned()),
        false => Err(format!("give 1 to {MAX_NAME} letters, digits, `_` or `-`")),
    }
}

/// A call to a tool, and its result once there is one.
#[derive(Deserialize)]
struct Exchange {
    tool: String,
    #[serde(default)]
    input: Value,
    #[serde(default)]
    texts: Vec<String>,
    exit_code: Option<i32>,
    /// Whether a program reads the result, so that nothing may be left out.
    #[serde(default)]
    only_mask: bool,
}

impl Exchange {
    /// The rules know `read_file`, which a program may spell `readFile` or `read-file`.
    fn call(&self, rules: &RuleSet) -> Call {
        let call = Call::of_tool(rules, &self.tool, &self.input);
        match call.action {
            Some(_) => call,
            None => Call::of_tool(rules, &snake_case(&self.tool), &self.input),
        }
    }
}

fn snake_case(name: &str) -> String {
    let (mut snake, mut follows_small) = (String::new(), false);
    for letter in name.chars() {
        if follows_small && letter.is_ascii_uppercase() {
            snake.push('_');
        }
        snake.push(if letter == '-' { '_' } else { letter.to_ascii_lowercase() });
        follows_small = letter.is_ascii_lowercase();
    }
    snake
}

pub(crate) fn check_call(middleware: &Middleware<'_>, content: &[u8]) -> Result<Reply, Fault> {
    let exchange: Exchange = read_json(content)?;
    let Shrinker { settings, rules, store, notes, .. } = middleware.shrinker;
    let (masks, folder) = (settings.redact.value, middleware.folder);
    let guard = Guard { rules, masks, store, notes, issued: &[], folder, is_local: true };
    let objection = guard.check(&exchange.call(rules), &exchange.input);
    Ok(Reply::text(objection.map(|objection| objection.for_model()).unwrap_or_default()))
}

pub(crate) fn shrink_result(middleware: &Middleware<'_>, content: &[u8]) -> Result<Reply, Fault> {
    let (exchange, shrinker): (Exchange, _) = (read_json(content)?, &middleware.shrinker);
    let mut call = exchange.call(shrinker.rules);
    if exchange.only_mask || middleware.verbatim.contains(&exchange.tool) {
        call.treatment = Treatment::OnlyMask;
    }
    let wrappers: Vec<_> = exchange.texts.iter().map(|text| Wrapper::of(shrinker, text)).collect();
    call.exit_code = exchange.exit_code.or(wrappers.iter().flatten().find_map(Wrapper::exit_code));
    // The settings name a tool as its program does.
    call.tool = exchange.tool;

    let texts = || exchange.texts.iter().zip(&wrappers);
    let blocks = texts().flat_map(|(text, wrapper)| match wrapper {
        Some(wrapper) => wrapper.outputs().collect(),
        None => vec![text.as_str()],
    });
    let blocks: Vec<_> = blocks.map(|block| (&call, block)).collect();
    let mut results = shrinker.shrink_blocks(&middleware.reader(), &blocks);
    let mut warnings: Vec<_> =
        results.iter_mut().flat_map(|result| result.shrunk.problems.drain(..)).collect();

    let (mut shrunk, mut sent) = (results.into_iter().map(|result| result.text), Vec::new());
    for (came, wrapper) in texts() {
        let Some(wrapper) = wrapper else {
            sent.extend(shrunk.next());
            continue;
        };
        let text = wrapper.around(&mut shrunk);
        warnings.extend(shrinker.tell_guard(&call, came, &text).err());
        sent.push(text);
    }
    Ok(Reply { warnings, ..Reply::text(json!(sent).to_string()) })
}
