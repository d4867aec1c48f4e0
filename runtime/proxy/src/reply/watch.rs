//! Follows one reply, and decides which of its bytes may go on to the client.

use std::collections::BTreeMap;
use std::mem;

use serde_json::Value;
use squeeze_shrinker::guard::parse_json;

use super::fences::{Block, Blocks};
use super::frames::{Frames, Framing};
use super::nesting::Nesting;
use super::wire::Wire;
use super::{Key, Step, event_stream};

/// Says what a client must not run, and why.
pub trait Judge {
    /// Why this call must not run, if so.
    fn call(&self, tool: &str, input: &Value) -> Option<String>;

    /// The same for a fenced block, which comes after the line `heading`.
    fn block(&self, heading: &str, text: &str) -> Option<String>;

    /// The lines that open and close a block that the client may act on; none if it calls tools.
    fn fences(&self) -> &[(String, String)];
}

/// A call that is still arriving.
#[derive(Default)]
struct OpenCall {
    tool: String,
    input: String,
    arguments: BTreeMap<String, String>,
    nesting: Nesting,
}

/// A reply on its way to the client.
///
/// Each event goes on as soon as it is whole, but for one that would complete a refused call: an
/// error takes its place and ends the reply. A fenced block goes on only once it has closed, since
/// Aider saves even the part that came before an error.
pub struct Watch<J> {
    judge: J,
    frames: Frames,
    wire: Option<Wire>,
    calls: BTreeMap<Key, OpenCall>,
    texts: BTreeMap<u64, Blocks>,
    /// The events of a block that is open.
    held: Vec<u8>,
    events: u64,
    has_relayed: bool,
    refusal: Option<String>,
}

impl<J: Judge> Watch<J> {
    /// Starts before a reply's first byte.
    pub fn new(judge: J) -> Self {
        let (frames, wire, calls, texts, held, events, has_relayed, refusal) = Default::default();
        Self { judge, frames, wire, calls, texts, held, events, has_relayed, refusal }
    }

    /// Takes more of the reply, decompressed, and gives the bytes to relay now.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut relayed = Vec::new();
        for frame in self.frames.push(bytes) {
            self.relay(frame, false, &mut relayed);
        }
        relayed
    }

    /// Gives the last bytes to relay, once the reply has ended.
    pub fn finish(&mut self) -> Vec<u8> {
        let (rest, mut relayed) = (mem::take(&mut self.frames.rest), Vec::new());
        self.relay(rest, true, &mut relayed);
        relayed
    }

    /// Why the reply was ended, if it was. Nothing is relayed after that.
    pub fn refusal(&self) -> Option<&str> {
        self.refusal.as_deref()
    }

    /// The refusal as the body of a response with status 400, for a reply that is not streamed.
    pub fn error(&self) -> Option<Value> {
        Some(self.wire?.error(self.refusal()?))
    }

    fn relay(&mut self, frame: Vec<u8>, is_last: bool, relayed: &mut Vec<u8>) {
        if self.refusal.is_some() {
            return;
        }
        let event = self.frames.content(&frame);
        let wire = Wire::of(&event);
        self.wire = wire.or(self.wire);
        let mut steps = wire.map_or_else(Vec::new, |wire| wire.steps(&event));
        if is_last || event == "[DONE]" {
            steps.push(Step::End);
        }
        if let Some(reason) = steps.into_iter().find_map(|step| self.take(step)) {
            let message = format!("squeeze: {reason}");
            relayed.extend(self.ending(&message));
            self.refusal = Some(message);
            return;
        }
        self.events += u64::from(event.is_object());
        let is_open = self.texts.values().any(|text| text.is_open(self.judge.fences()));
        self.held.extend(frame);
        if !is_open {
            self.has_relayed |= self.events > 0;
            relayed.append(&mut self.held);
        }
    }

    fn ending(&self, message: &str) -> Vec<u8> {
        let wire = self.wire.unwrap_or(Wire::Chat);
        let text = match self.frames.framing {
            Some(Framing::EventStream) => return event_stream::exception(message),
            Some(Framing::ServerSent) => wire.error_event(message, self.events),
            Some(Framing::Array) => {
                format!("{}{}]", if self.has_relayed { ',' } else { '[' }, wire.error(message))
            }
            _ => format!("{}\n", wire.error(message)),
        };
        text.into_bytes()
    }

    /// Why the reply must end before this step, if so.
    fn take(&mut self, step: Step<'_>) -> Option<String> {
        match step {
            Step::Text { .. } if self.judge.fences().is_empty() => None,
            Step::Text { choice, text } => {
                let closed = self.texts.entry(choice).or_default().push(text, self.judge.fences());
                closed.into_iter().find_map(|block| self.judge_block(&block))
            }
            Step::TextEnd { choice } => {
                let block = self.texts.remove(&choice)?.finish(self.judge.fences())?;
                self.judge_block(&block)
            }
            Step::Piece { key, tool, input } => {
                let call = self.calls.entry(key).or_default();
                if !tool.is_empty() {
                    tool.clone_into(&mut call.tool);
                }
                call.input.push_str(input);
                let closings = input.bytes().filter(|byte| call.nesting.closes_at(*byte)).count();
                // Some clients run a call as soon as its input is valid JSON.
                let is_whole = closings > 0 && call.input.trim_start().starts_with('{');
                is_whole.then(|| self.end_call(key))?
            }
            Step::Argument { key, name, text } => {
                let arguments = &mut self.calls.entry(key).or_default().arguments;
                arguments.entry(name.to_owned()).or_default().push_str(text);
                None
            }
            Step::CallEnd { key } => self.end_call(key),
            Step::Call { tool, input: Value::String(input) } => self.judge_text(tool, input),
            Step::Call { tool, input } => self.judge.call(tool, input),
            Step::AnswerEnd { choice } => {
                let calls = self.calls.range((choice, 0)..=(choice, u64::MAX));
                let keys: Vec<_> = calls.map(|(&key, _)| key).collect();
                let refusal = keys.into_iter().find_map(|key| self.end_call(key));
                refusal.or_else(|| self.take(Step::TextEnd { choice }))
            }
            Step::End => {
                let calls = self.calls.keys().map(|&key| Step::CallEnd { key });
                let texts = self.texts.keys().map(|&choice| Step::TextEnd { choice });
                let ends: Vec<_> = calls.chain(texts).collect();
                ends.into_iter().find_map(|end| self.take(end))
            }
        }
    }

    /// Judges what has come of a call. Its tool is remembered, in case more comes.
    fn end_call(&mut self, key: Key) -> Option<String> {
        let open = self.calls.get_mut(&key)?;
        let call = mem::replace(open, OpenCall { tool: open.tool.clone(), ..OpenCall::default() });
        // Input without a name belongs to a tool that the provider runs itself.
        if call.tool.is_empty() && matches!(self.wire, Some(Wire::Anthropic | Wire::Converse)) {
            return None;
        }
        match call.arguments.is_empty() {
            true => self.judge_text(&call.tool, &call.input),
            false => self.judge.call(&call.tool, &call.arguments.into_iter().collect()),
        }
    }

    fn judge_text(&self, tool: &str, input: &str) -> Option<String> {
        let arguments = parse_json(input).filter(Value::is_object);
        self.judge.call(tool, &arguments.unwrap_or_else(|| input.into()))
    }

    fn judge_block(&self, block: &Block) -> Option<String> {
        self.judge.block(&block.heading, &block.text)
    }
}
