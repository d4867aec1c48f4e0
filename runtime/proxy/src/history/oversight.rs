//! Whether the proxy must guard the reply to a request, and what it needs for that.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use memchr::memmem;
use serde_json::Value;
use squeeze_engine::Marker;
use squeeze_shrinker::Call;
use squeeze_shrinker::guard::Guard;
use squeeze_shrinker::notes::{Witness, is_guarded};
use squeeze_state::Tenant;

use super::profiles::Profile;
use super::turn::Turn;
use crate::format::{Format, Request, Role};
use crate::reply::Judge;

/// What a request has if part of its history is sealed or cached, and so cannot be searched.
const UNSEEN_HISTORY: [&str; 3] = ["\"compaction\"", "\"cachedContent\"", "\"cached_content\""];

/// The write guard for one reply.
pub struct Oversight {
    profile: Arc<Profile>,
    folder: Option<PathBuf>,
    is_local: bool,
    /// The placeholders that were put into this very request.
    issued: Vec<String>,
    fences: Vec<(String, String)>,
}

impl Oversight {
    /// For a request whose body is `sent` so.
    ///
    /// `None` if the model has been shown no stand-in, or if a hook guards the conversation.
    pub(super) fn of(profile: &Arc<Profile>, turn: &Turn<'_>, sent: &[u8]) -> Option<Self> {
        let Turn { context, request, .. } = *turn;
        let has = |text: &&str| memmem::find(sent, text.as_bytes()).is_some();
        if request.thread.is_none()
            && ![Marker::START, Marker::PLACEHOLDER_START].iter().chain(&UNSEEN_HISTORY).any(has)
        {
            return None;
        }
        let folder = turn.working_folder().or_else(|| context.project.clone());
        let mut oversight = Self {
            profile: profile.clone(),
            folder,
            is_local: context.tenant == Tenant::User,
            issued: Vec::new(),
            fences: Vec::new(),
        };
        if oversight.has_hook(request) {
            return None;
        }
        let added = placeholders(sent).into_iter();
        let before = LazyCell::new(|| placeholders(turn.body));
        let added = added.filter(|(placeholder, count)| before.get(placeholder) < Some(count));
        oversight.issued.extend(added.map(|(placeholder, _)| placeholder));
        // A request to summarise a conversation may offer no tools, but it holds their calls.
        let mut calls = request.texts.iter().filter_map(|text| text.call.as_ref());
        if request.is_conversation
            && request.tools.is_empty()
            && calls.all(|call| call.id.is_empty())
        {
            let fences = profile.rules.agent_tools().flat_map(|tool| &tool.fences);
            oversight.fences.extend(fences.cloned());
        }
        Some(oversight)
    }

    /// Whether a hook saw a call that this request answers. An earlier call proves nothing, since
    /// the conversation may have been resumed without the hook.
    fn has_hook(&self, request: &Request) -> bool {
        let results = request.texts.iter().rev().take_while(|text| text.is_new);
        let mut results = results.filter(|text| text.role == Role::ToolResult);
        let Some(answered) = results.find_map(|text| text.call.as_ref()) else { return false };
        let folder = self.folder.as_deref().filter(|_| request.format == Some(Format::Gemini));
        let witnesses = [
            Some(Witness::Call(&answered.id)),
            request.session.as_deref().map(Witness::Session),
            folder.map(Witness::Folder),
        ];
        let call = Call::of_tool(&self.profile.rules, &answered.tool, &answered.input);
        is_guarded(&*self.profile.notes, witnesses.into_iter().flatten(), &call)
    }

    fn guard(&self) -> Guard<'_> {
        Guard {
            is_local: self.is_local,
            rules: &self.profile.rules,
            masks: self.profile.settings.redact.value,
            store: &self.profile.store,
            notes: Some(&*self.profile.notes),
            issued: &self.issued,
            folder: self.folder.as_deref(),
        }
    }
}

impl Judge for Oversight {
    fn call(&self, tool: &str, input: &Value) -> Option<String> {
        let call = Call::of_tool(&self.profile.rules, tool, input);
        Some(self.guard().check(&call, input)?.for_user())
    }

    fn block(&self, heading: &str, text: &str) -> Option<String> {
        Some(self.guard().check_block(heading, text)?.for_user())
    }

    fn fences(&self) -> &[(String, String)] {
        &self.fences
    }
}

impl std::fmt::Debug for Oversight {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Oversight").field("folder", &self.folder).finish_non_exhaustive()
    }
}

/// How often `body` has each placeholder. JSON escapes nothing in one.
fn placeholders(body: &[u8]) -> BTreeMap<String, usize> {
    let (mut counts, mut read) = (BTreeMap::new(), 0);
    for start in memmem::find_iter(body, Marker::PLACEHOLDER_START) {
        if start < read {
            continue;
        }
        let Some(len) = memchr::memchr(b']', &body[start..]) else { break };
        read = start + len + 1;
        let text = String::from_utf8_lossy(&body[start..read]);
        for placeholder in Marker::stand_ins(&text).filter(|found| Marker::is_placeholder(found)) {
            *counts.entry(placeholder.to_owned()).or_default() += 1;
        }
    }
    counts
}
