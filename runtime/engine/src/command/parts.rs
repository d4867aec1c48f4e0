//! A command line as the programs that it runs, with what each is given and where its output goes.

use brush_parser::ast::{
    Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList, IoFileRedirectKind,
    IoFileRedirectTarget, IoRedirect, SimpleCommand,
};
use squeeze_ruleset::{Handling, Role, RuleSet};

use super::program::{Invocation, MAX_WRAPPERS};
use super::shell::{self, Script, parse_script};
use super::word::Unquoted;

/// Output that is sent to one of these is in no file.
const DEVICES: [&str; 6] = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "$null", "NUL"];

/// One program of a command line. Text that belongs to none is a part without words.
#[derive(Clone, Debug, Default)]
pub struct Part {
    /// The program and its arguments, unquoted, past any wrappers.
    pub words: Vec<String>,
    /// Its here-documents, here-strings and process substitutions.
    pub input: Vec<String>,
    /// Text that may go anywhere: assignments, a wrapper's own words, a script that does not parse.
    pub loose: Vec<String>,
    /// The files that its output is redirected to.
    pub files: Vec<String>,
    /// What the rules say that the program does with its text.
    pub handling: Handling,
    /// Whether what it prints may end up in a file, also by way of other programs.
    pub output_is_saved: bool,
}

/// The parts of the script `text`, which was parsed as `script`, in no particular order.
pub(super) fn of(rules: &RuleSet, text: &str, script: Option<&Script>) -> Vec<Part> {
    let mut walk = Walk { rules, parts: Vec::new(), depth: 0, redirects_all: false };
    walk.script(text, script, false);
    walk.parts.iter_mut().for_each(|part| part.output_is_saved |= walk.redirects_all);
    walk.parts
}

/// Each `is_saved` tells whether the output of what is being read may end up in a file.
struct Walk<'r> {
    rules: &'r RuleSet,
    parts: Vec<Part>,
    depth: usize,
    /// Whether the shell has redirected its own output, as by `exec > file`.
    redirects_all: bool,
}

impl Walk<'_> {
    fn script(&mut self, text: &str, script: Option<&Script>, is_saved: bool) {
        match script {
            Some(script) => script.lists.iter().for_each(|list| self.list(list, is_saved)),
            None => self.parts.push(Part { loose: vec![text.to_owned()], ..Part::default() }),
        }
    }

    fn inner_script(&mut self, text: &str, is_saved: bool) {
        let script = (self.depth < MAX_WRAPPERS).then(|| parse_script(text)).flatten();
        self.depth += 1;
        self.script(text, script.as_ref(), is_saved);
        self.depth -= 1;
    }

    fn list(&mut self, list: &CompoundList, is_saved: bool) {
        for (_, pipeline) in list.0.iter().flat_map(|item| item.0.iter()) {
            pipeline.seq.iter().rev().fold(is_saved, |is_saved, stage| {
                let part = self.stage(stage, is_saved);
                let saves_input = match part.handling {
                    Handling::Saves => true,
                    Handling::Searches | Handling::Shows => part.output_is_saved,
                    Handling::Comments => false,
                };
                self.parts.push(part);
                saves_input
            });
        }
    }

    fn stage(&mut self, stage: &Command, is_saved: bool) -> Part {
        let mut part = Part { output_is_saved: is_saved, ..Part::default() };
        let compound = match stage {
            Command::Simple(simple) => return self.simple(simple, part),
            Command::ExtendedTest(test, _) => {
                self.word(&test.to_string(), true, &mut part);
                return part;
            }
            Command::Compound(compound, redirects) => {
                let redirects = redirects.iter().flat_map(|list| &list.0);
                redirects.for_each(|redirect| self.redirect(redirect, &mut part));
                part.output_is_saved |= !part.files.is_empty();
                compound
            }
            // Any of its callers may redirect it.
            Command::Function(function) => {
                part.output_is_saved = true;
                &function.body.0
            }
        };
        match compound {
            CompoundCommand::ForClause(clause) => {
                part.loose.extend(clause.values.iter().flatten().map(|word| word.value.clone()));
            }
            CompoundCommand::CaseClause(clause) => part.loose.push(clause.value.value.clone()),
            CompoundCommand::Arithmetic(_) | CompoundCommand::Coprocess(_) => {
                part.loose.push(compound.to_string());
            }
            _ => {}
        }
        shell::bodies(compound).into_iter().for_each(|body| self.list(body, part.output_is_saved));
        part
    }

    fn simple(&mut self, command: &SimpleCommand, mut part: Part) -> Part {
        let mut words = Vec::new();
        words.extend(
            command.word_or_name.iter().map(|name| self.word(&name.value, false, &mut part)),
        );
        let before = command.prefix.iter().flat_map(|prefix| &prefix.0).map(|item| (item, true));
        for (item, is_before) in before.chain(shell::arguments(command).map(|item| (item, false))) {
            match item {
                Item::AssignmentWord(_, word) if is_before => part.loose.push(word.value.clone()),
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    words.push(self.word(&word.value, false, &mut part));
                }
                Item::IoRedirect(redirect) => self.redirect(redirect, &mut part),
                Item::ProcessSubstitution(_, subshell) => {
                    part.output_is_saved |= item.to_string().starts_with('>');
                    self.substitution(&subshell.list, &mut part);
                }
            }
        }
        self.redirects_all |= words == ["exec"] && !part.files.is_empty();
        let mut rest = &words[..];
        for _ in 0..MAX_WRAPPERS {
            match Invocation::of(self.rules, rest).and_then(|invocation| invocation.role()) {
                Some((Role::Wrapper, inner @ [_, ..])) => {
                    let wrapper = &rest[..rest.len() - inner.len()];
                    part.loose.extend_from_slice(wrapper);
                    rest = inner;
                }
                Some((Role::Shell, inner @ [script, ..])) => {
                    self.inner_script(script, part.output_is_saved || !part.files.is_empty());
                    part.loose.extend_from_slice(&inner[1..]);
                    part.words = rest[..rest.len() - inner.len()].to_vec();
                    return part;
                }
                _ => break,
            }
        }
        Part { words: rest.to_vec(), handling: handling(self.rules, rest), ..part }
    }

    /// Unquotes a word of `part`. What a script in it prints is covered by the word's own text.
    fn word(&mut self, written: &str, is_here_document: bool, part: &mut Part) -> String {
        let Some(word) = Unquoted::of(written, is_here_document) else {
            part.loose.push(written.to_owned());
            return written.to_owned();
        };
        word.scripts.iter().for_each(|script| self.inner_script(script, false));
        word.text
    }

    fn substitution(&mut self, list: &CompoundList, part: &mut Part) {
        part.input.push(list.to_string());
        self.list(list, false);
    }

    fn redirect(&mut self, redirect: &IoRedirect, part: &mut Part) {
        use IoFileRedirectKind::{DuplicateInput, DuplicateOutput, Read};
        let (target, is_output) = match redirect {
            IoRedirect::HereDocument(_, document) => {
                if document.requires_expansion {
                    self.word(&document.doc.value, true, part);
                }
                return part.input.push(document.doc.value.clone());
            }
            IoRedirect::HereString(_, word) => {
                let text = self.word(&word.value, false, part);
                return part.input.push(text);
            }
            IoRedirect::File(_, kind, IoFileRedirectTarget::ProcessSubstitution(_, subshell)) => {
                part.output_is_saved |= !matches!(kind, Read);
                return self.substitution(&subshell.list, part);
            }
            IoRedirect::File(_, Read | DuplicateInput, _) => return,
            IoRedirect::File(None | Some(1), DuplicateOutput, target) => {
                let is_error_stream = target.to_string() == "2" && part.files.is_empty();
                return part.output_is_saved |= !is_error_stream;
            }
            IoRedirect::File(_, DuplicateOutput, _) => return,
            IoRedirect::File(stream, _, target) => (target.to_string(), *stream != Some(2)),
            IoRedirect::OutputAndError(word, _) => (word.value.clone(), true),
        };
        let file = self.word(&target, false, part);
        if !DEVICES.contains(&file.as_str()) {
            part.output_is_saved |= is_output;
            part.files.push(file);
        }
    }
}

/// The first rule that fits counts. A program that none knows may save anything.
fn handling(rules: &RuleSet, words: &[String]) -> Handling {
    let Some(invocation) = Invocation::of(rules, words) else { return Handling::Saves };
    invocation.programs().find_map(|program| program.text).unwrap_or_default()
}
