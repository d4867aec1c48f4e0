//! Gathers a request's texts as a format's reader walks its messages, and pairs results with calls.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use super::attachments::Finder;
use super::json::span_in;
use super::results::{self, Answered, Block};
use super::spelling::Spelling;
use super::sweep::{Names, sweep};
use super::tree::Json;
use super::{Call, Request, Role, Text, aider};

/// How many unanswered calls without ids are searched for a result's tool.
const CALLS_SEARCHED: usize = 256;
/// The members of a message or a block that hold a conversation together, and no text.
const STRUCTURE: [&str; 9] =
    ["role", "type", "id", "call_id", "tool_use_id", "tool_call_id", "name", "tool_name", "status"];

/// A user's text, and the texts that it became.
struct Said<'a> {
    escaped: &'a str,
    texts: Range<usize>,
    is_run: bool,
}

/// Every `&str` that it is given is escaped text within the body.
#[derive(Default)]
pub struct Transcript<'a> {
    body: &'a str,
    texts: Vec<Text>,
    calls_by_id: HashMap<Cow<'a, str>, Answered>,
    /// The unanswered calls without ids, of the assistant's latest turn.
    calls_in_order: VecDeque<Answered>,
    /// How many texts the model has already seen.
    seen: usize,
    /// How many results have begun, and how many of them the model has seen.
    results: usize,
    results_seen: usize,
    /// How many times the model has answered results.
    turns: u32,
    /// The last text, if it is a user's message.
    last_from_user: Option<Said<'a>>,
    attachments: Finder,
    has_signed_thinking: bool,
    /// Whether a result without a call answers one that the server keeps.
    pub has_calls_on_server: bool,
}

/// A message's role. One that has two is of no known role, since servers differ in which they take.
pub fn role_of(message: Json<'_>) -> Cow<'_, str> {
    let mut roles = message.all(&["role"]).map(Json::text);
    let first = roles.next().unwrap_or_default();
    if roles.all(|role| role == first) { first } else { "?".into() }
}

impl<'a> Transcript<'a> {
    pub fn new(body: &'a str) -> Self {
        Self { body, ..Self::default() }
    }

    /// Takes the texts of a message's content, which is a string or a list of blocks.
    pub fn message(&mut self, role: &str, content: Json<'a>) {
        for block in content.items() {
            let kind = block.get("type").text();
            if matches!(&*kind, "" | "text" | "input_text" | "output_text") {
                self.said(role, block.get("text"));
            }
        }
        self.said(role, content);
    }

    /// Takes a string of a message. That of an unknown role is left to be swept.
    pub fn said(&mut self, role: &str, string: Json<'a>) {
        let Some(text) = string.escaped().filter(|_| !string.is_taken()) else { return };
        match role {
            "system" | "developer" => {
                self.push_labelled(Role::System, text);
                self.last_from_user = None;
            }
            "assistant" | "model" => self.assistant_said(text),
            "user" => self.user_said(text),
            _ => return,
        }
        string.take();
    }

    fn user_said(&mut self, escaped: &'a str) {
        let (first, run) = (self.texts.len(), aider::run_by_user(escaped));
        let is_run = run.is_some();
        match run {
            Some(run) => self.push_run(run),
            None => self.push_labelled(Role::Message, escaped),
        }
        self.last_from_user = Some(Said { escaped, texts: first..self.texts.len(), is_run });
    }

    fn assistant_said(&mut self, text: &'a str) {
        let before = self.last_from_user.take().filter(|_| aider::is_own_reply(text));
        let mut follows_run = before.as_ref().is_some_and(|said| said.is_run);
        if let Some(said) = before
            && let Some(run) = aider::run_for_model(said.escaped)
        {
            self.texts.drain(said.texts);
            self.push_run(run);
            follows_run = true;
        }
        self.push(Role::Message, text);
        if !follows_run {
            self.model_acted();
        }
    }

    /// Notes something that the model wrote, which shows that it has seen everything before.
    pub fn model_acted(&mut self) {
        self.texts[self.seen..].iter_mut().for_each(|text| text.turn = self.turns);
        if self.results > self.results_seen {
            self.turns += 1;
            self.calls_in_order.clear();
        }
        (self.seen, self.results_seen) = (self.texts.len(), self.results);
        (self.last_from_user, self.attachments) = (None, Finder::default());
    }

    /// Notes the signature of the model's thinking, if there is one.
    pub fn signature(&mut self, signature: Json<'_>) {
        self.has_signed_thinking |= signature.escaped().is_some_and(|text| !text.is_empty());
    }

    /// Takes the call in `item`. Some servers use an id again, and then the latest call has it.
    pub fn call(&mut self, item: Json<'_>, id: Json<'a>, tool: &str, arguments: Json<'_>) {
        self.model_acted();
        let (id, tool) = (id.text(), tool.to_owned());
        let call = Some(Call { id: id.to_string(), tool, input: arguments.arguments() });
        let answered = Answered { call, stays_whole: results::is_for_code(item.take()) };
        if id.is_empty() {
            self.calls_in_order.push_back(answered);
        } else {
            self.calls_by_id.insert(id, answered);
        }
    }

    /// Takes the call that a result answers: by its id, or else the first open call of its tool.
    pub fn answered_call(&mut self, id: Json<'_>, tool: Json<'_>) -> Answered {
        let answered = self.calls_by_id.remove(&*id.text()).or_else(|| {
            let tool = tool.text();
            let is_its_tool = |call: &Call| tool.is_empty() || call.tool == tool;
            let mut open = self.calls_in_order.iter().take(CALLS_SEARCHED);
            let at = open.position(|open| open.call.as_ref().is_some_and(is_its_tool))?;
            self.calls_in_order.remove(at)
        });
        answered.unwrap_or(Answered { call: None, stays_whole: self.has_calls_on_server })
    }

    /// Takes one result, whose content is a string or a list of blocks.
    pub fn result(&mut self, answered: Answered, content: Json<'a>, is_error: bool) {
        let blocks = content.take_strings().into_iter().map(Block::new).collect();
        self.result_of(answered, blocks, is_error);
        for block in content.items().filter(|block| !block.get("type").is_null()) {
            self.sweep(block, Names::Provider);
        }
        self.sweep(content, Names::Tool);
    }

    /// Adds one result.
    pub fn result_of(&mut self, answered: Answered, blocks: Vec<Block<'a>>, is_error: bool) {
        // The notes that an agent appends have the next number, and so a budget of their own.
        let number = self.results + 1;
        self.results += 2;
        let texts = results::texts(self.body, answered, blocks, is_error).into_iter();
        self.texts.extend(texts.map(|text| Text { result: number + text.result, ..text }));
        self.last_from_user = None;
    }

    /// Takes what is left of a message or a block as attachments.
    pub fn rest(&mut self, value: Json<'a>) {
        if value.is_taken() {
            return;
        }
        for member in value.all(&STRUCTURE) {
            member.take_string();
        }
        self.sweep(value, Names::Provider);
    }

    /// The same at the end of a message.
    pub fn end_message(&mut self, message: Json<'a>) {
        self.rest(message);
        self.attachments.end_message();
    }

    /// Takes what is left of any value as attachments.
    pub fn sweep(&mut self, value: Json<'a>, names: Names) {
        if !value.is_taken() {
            for (part, spelling) in sweep(value, names, |_| ()) {
                self.texts.push(Text::new(Role::Attachment, span_in(self.body, part), spelling));
            }
        }
    }

    fn push_run(&mut self, run: aider::Run<'a>) {
        self.results += 1;
        self.push(Role::ToolResult, run.output);
        if let Some(text) = self.texts.last_mut() {
            (text.call, text.result) = (Some(run.call), self.results);
        }
        if !run.rest.is_empty() {
            self.push(Role::Attachment, run.rest);
        }
    }

    /// Adds a block as `role`, but for the parts of it that an agent attached.
    fn push_labelled(&mut self, role: Role, block: &'a str) {
        let mut done = 0;
        for attached in self.attachments.find(block) {
            if done < attached.start {
                self.push(role, &block[done..attached.start]);
            }
            done = attached.end;
            self.push(Role::Attachment, &block[attached]);
        }
        if done < block.len() || block.is_empty() {
            self.push(role, &block[done..]);
        }
    }

    fn push(&mut self, role: Role, text: &'a str) {
        self.texts.push(Text::new(role, span_in(self.body, text), Spelling::Escaped(1)));
    }

    /// The request, as far as its messages tell.
    pub fn finish(mut self) -> Request {
        self.texts[self.seen..]
            .iter_mut()
            .for_each(|text| (text.is_new, text.turn) = (true, self.turns));
        Request {
            texts: self.texts,
            has_signed_thinking: self.has_signed_thinking,
            ..Request::default()
        }
    }
}
