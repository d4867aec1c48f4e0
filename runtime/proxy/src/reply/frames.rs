//! Cuts a reply's bytes into events, however they arrive.

use std::mem;

use serde_json::Value;
use squeeze_shrinker::guard::parse_json;

use super::event_stream;
use super::nesting::Nesting;

/// How a reply sets its events apart. Its first byte tells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Framing {
    ServerSent,
    /// One JSON object, or one on each line.
    Objects,
    /// A JSON array of objects.
    Array,
    /// AWS's binary messages, each of which starts with its length.
    EventStream,
}

#[derive(Default)]
pub(super) struct Frames {
    pub framing: Option<Framing>,
    /// The start of the next event.
    pub rest: Vec<u8>,
    nesting: Nesting,
}

impl Frames {
    /// Takes more bytes, and gives the events that they complete. No byte is left out.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Vec<u8>> {
        let mut frames: Vec<Vec<u8>> = Vec::new();
        for &byte in bytes {
            self.framing = self.framing.or(match byte {
                b'{' => Some(Framing::Objects),
                b'[' => Some(Framing::Array),
                0 | 1 if self.rest.is_empty() => Some(Framing::EventStream),
                // A byte order mark is not ASCII.
                _ => byte.is_ascii_graphic().then_some(Framing::ServerSent),
            });
            // A client may wait for the line break after an event, so that is not kept back.
            let trails = self.rest.is_empty() && self.framing.is_some() && b"\r\n".contains(&byte);
            self.rest.push(byte);
            let is_complete = match self.framing {
                Some(Framing::EventStream) => event_stream::is_whole(&self.rest),
                _ if trails => true,
                Some(Framing::ServerSent) => {
                    ["\n\n", "\n\r", "\r\r"].iter().any(|end| self.rest.ends_with(end.as_bytes()))
                }
                Some(Framing::Objects | Framing::Array) => self.nesting.closes_at(byte),
                None => false,
            };
            if is_complete {
                frames.push(mem::take(&mut self.rest));
            }
        }
        frames
    }

    /// What an event says: JSON, or else a string, as for `[DONE]`.
    pub fn content(&self, frame: &[u8]) -> Value {
        if self.framing == Some(Framing::EventStream) {
            return event_stream::content(frame).unwrap_or_default();
        }
        let frame = String::from_utf8_lossy(frame);
        let data = match self.framing {
            Some(Framing::ServerSent) => {
                let lines = frame.trim_start_matches('\u{feff}').split(['\r', '\n']);
                lines.filter_map(|line| line.strip_prefix("data:")).collect::<Vec<_>>().join("\n")
            }
            _ => frame[frame.find('{').unwrap_or(frame.len())..].to_owned(),
        };
        parse_json(&data).unwrap_or_else(|| data.trim().into())
    }
}
