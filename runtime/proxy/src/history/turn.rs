//! What is fixed for one request.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::time::SystemTime;

use squeeze_engine::{Fidelity, Route, Treatment};
use squeeze_settings::{History, Origin};
use squeeze_shrinker::{Call, Reader, Shrinker, log_budget};

use super::context::Context;
use super::folder::working_folder;
use super::profiles::Profile;
use crate::Tariff;
use crate::format::{Format, Request, Text};
use crate::models::{Traits, name_in_path};

/// From this percentage of the context on, a result gets this percentage of its budget.
const PRESSURES: [(usize, usize); 4] = [(90, 25), (75, 50), (50, 75), (0, 100)];
/// How the paths end that ask for no answer from the model.
const WITHOUT_ANSWER: [&str; 6] = [
    "/count_tokens",
    "/count-tokens",
    "/count-tokens:rawPredict",
    "/input_tokens",
    ":countTokens",
    "/compact",
];

/// A request that is being rewritten, and all that applies to it.
pub(super) struct Turn<'a> {
    pub profile: &'a Profile,
    pub context: &'a Context<'a>,
    pub request: &'a Request,
    pub body: &'a [u8],
    /// The sort of reader that its entries are for.
    pub reader_sort: u64,
    /// The model's name, and what is known of it.
    pub model_name: String,
    pub model: &'static Traits,
    /// When it is sent, in seconds since 1970.
    pub time: u64,
    /// How the model gets omitted lines back, if it can.
    route: Option<Route>,
    working_folder: OnceCell<Option<PathBuf>>,
}

impl<'a> Turn<'a> {
    pub fn new(
        profile: &'a Profile,
        context: &'a Context<'a>,
        request: &'a Request,
        body: &'a [u8],
    ) -> Self {
        let route = squeeze_shrinker::route(&profile.rules, &request.tools);
        let model_name = request.model.clone().or_else(|| name_in_path(context.path));
        let model_name = model_name.unwrap_or_default();
        let may_be_claude = request.has_signed_thinking
            && matches!(
                request.format,
                Some(Format::Anthropic | Format::OpenAiChat | Format::Converse)
            );
        let model = Traits::of(&model_name).unwrap_or_else(|| Traits::assumed(may_be_claude));
        let time =
            context.time.unwrap_or_else(SystemTime::now).duration_since(SystemTime::UNIX_EPOCH);
        let (time, reader_sort) =
            (time.unwrap_or_default().as_secs(), profile.reader(route.as_ref()));
        Self {
            profile,
            context,
            request,
            body,
            reader_sort,
            model_name,
            model,
            time,
            route,
            working_folder: OnceCell::new(),
        }
    }

    /// Where the agent says that it works.
    pub fn working_folder(&self) -> Option<PathBuf> {
        self.working_folder.get_or_init(|| working_folder(self.request, self.body)).clone()
    }

    pub fn can_expand(&self) -> bool {
        self.route.is_some()
    }

    /// Whether the provider will bill it, and cache its prompt.
    pub fn is_answered(&self) -> bool {
        let path = self.context.path.trim_end_matches('/');
        self.request.is_conversation && !WITHOUT_ANSWER.iter().any(|end| path.ends_with(end))
    }

    pub fn tariff(&self) -> Tariff {
        Tariff {
            model_name: self.model_name.clone(),
            model: self.model,
            caches_for_hour: self.request.cache_minutes >= Some(60),
        }
    }

    /// Whether more of this conversation may age.
    pub fn may_age(&self) -> bool {
        let settings = &self.profile.settings;
        settings.history.value == History::Age
            && !settings.disabled.value
            && settings.fidelity.value != Fidelity::Lossless
            // Without its prices nobody knows what pays, unless the user asks for ageing anyway.
            && (self.model.is_known() || settings.history.origin != Origin::Default)
            && self.model.accepts_edits
            && self.can_expand()
            && self.is_answered()
            && self.request.thread.is_none()
            && !self.context.dry_run
            && !self.context.retreats
    }

    pub fn call_of(&self, text: &Text) -> Call {
        let rules = &self.profile.rules;
        let call = text.call.as_ref().map(|call| Call::of_tool(rules, &call.tool, &call.input));
        Call {
            exit_code: text.exit_code.or(text.is_error.then_some(1)),
            treatment: if text.stays_whole { Treatment::OnlyMask } else { Treatment::Shrink },
            ..call.unwrap_or_default()
        }
    }

    pub fn shrinker(&self) -> Shrinker<'a> {
        Shrinker { picker: self.context.picker, ..self.profile.shrinker() }
    }

    /// The model after so many o200k_base tokens. Its budget tightens as its context fills.
    pub fn reader(&self, tokens_so_far: usize) -> Reader {
        let settings = &self.profile.settings;
        let window = settings.context_window.value.0.unwrap_or(self.model.context);
        let tokens = (tokens_so_far as f64 * self.model.token_ratio) as usize;
        let full = (tokens * 100).checked_div(window).unwrap_or(0);
        let share =
            PRESSURES.iter().find(|(from, _)| full >= *from).map_or(100, |(_, share)| *share);
        let log_budget = Some(log_budget(settings).saturating_mul(share) / 100);
        Reader { route: self.route.clone(), log_budget, ..Reader::default() }
    }
}
