//! What the settings, the call and the reader together allow the engine to do.

use memchr::memmem;
use squeeze_engine::{Budget, DEFAULT_BUDGET, Fidelity, Kind, Masking, Options, Treatment};
use squeeze_settings::Settings;

use crate::{Action, Call, Reader, Shrinker};

const CUT_NOTICES: &str = include_str!("cut-notices.txt");

/// The tokens that the settings give a tool's logs and JSON.
pub fn log_budget(settings: &Settings) -> usize {
    match settings.budget.value {
        Budget::Tokens(tokens) => tokens,
        Budget::ByKind | Budget::Unlimited => DEFAULT_BUDGET,
    }
}

impl Shrinker<'_> {
    /// The engine's options for a masked output, of which `held` is what is in memory.
    pub fn options(&self, call: &Call, reader: &Reader, held: &[u8]) -> Options {
        let kind = call.kind.or(match call.action {
            Some(Action::Read | Action::Edit | Action::Expand) => Some(Kind::Code),
            Some(Action::Search) => Some(Kind::Listing),
            Some(Action::Report) => Some(Kind::Prose),
            Some(Action::Shell | Action::Other) | None => None,
        });
        let mut options = self.settings.options(Options {
            command: call.command_line().map(str::to_owned),
            exit_code: call.exit_code,
            against: call.against.clone(),
            kind,
            query: reader.query.clone(),
            route: reader.route.clone().unwrap_or_default(),
            log_budget: reader.log_budget,
            is_cut: has_cut_notice(held),
            count_input: reader.counts_input,
            list_spans: reader.wants_spans,
            list_failures: reader.wants_failures,
            ..Options::default()
        });
        if options.masking == Masking::Apply {
            options.masking = Masking::Done;
        }
        let is_skipped = !call.is_direct && self.settings.skips_tool(&call.tool);
        if is_skipped || call.treatment == Treatment::OnlyMask {
            options.treatment = Treatment::OnlyMask;
        }
        // An agent must be able to edit what it reads, so a budget in the settings binds only its
        // logs and JSON.
        if let (Budget::Tokens(tokens), false) = (options.budget, call.is_direct) {
            (options.budget, options.log_budget) =
                (Budget::ByKind, reader.log_budget.or(Some(tokens)));
        }
        options.budget = match reader.route {
            Some(_) => reader.budget.unwrap_or(options.budget),
            None => Budget::Unlimited,
        };
        let must_keep_source = kind == Some(Kind::Code) && !call.is_direct;
        if options.fidelity == Fidelity::Aggressive && (must_keep_source || reader.route.is_none())
        {
            options.fidelity = Fidelity::Balanced;
        }
        options
    }
}

fn has_cut_notice(text: &[u8]) -> bool {
    let mut notices = CUT_NOTICES.lines().filter(|line| !line.starts_with('#'));
    notices.any(|notice| memmem::find(text, notice.as_bytes()).is_some())
}
