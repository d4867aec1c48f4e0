//! Following text through a command line's pipes, wrappers, loops and files, to what is shown.

use brush_parser::ast::{
    AndOr, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList, Pipeline,
    SimpleCommand,
};
use brush_parser::unquote_str;
use rustc_hash::FxHashMap;
use squeeze_ruleset::{Kind, Role, RuleId, RuleSet};

use super::echo::Echo;
use super::output::{EVERYTHING, Output, Selected};
use super::program::{Invocation, MAX_WRAPPERS, specificity};
use super::redirects::Redirects;
use super::shell::{self, Script, parse_script};
use super::word::Unquoted;

/// A file that more programs wrote is not followed, so that copies of copies stay few.
const MAX_WRITERS: usize = 16;
/// How many pieces of a script that does not parse are asked whether they show a file.
const MAX_PIECES: usize = 64;

/// What the script `text`, which was parsed as `script`, shows.
pub(super) fn follow(rules: &RuleSet, text: &str, script: Option<&Script>) -> Selected {
    let mut flow = Flow { rules, logs: FxHashMap::default(), depth: 0, has_effects: false };
    let outputs = flow.script(text, script);
    Selected::of(outputs, flow.has_effects)
}

struct Flow<'r> {
    rules: &'r RuleSet,
    /// The logs that the command line has written so far, by path.
    logs: FxHashMap<String, Vec<Output>>,
    depth: usize,
    has_effects: bool,
}

impl Flow<'_> {
    fn script(&mut self, text: &str, script: Option<&Script>) -> Vec<Output> {
        match script {
            Some(script) => script.lists.iter().flat_map(|list| self.list(list)).collect(),
            None => vec![self.unparsed(text)],
        }
    }

    fn inner_script(&mut self, text: &str) -> Vec<Output> {
        self.deeper(|flow| flow.script(text, parse_script(text).as_ref()))
    }

    fn deeper(&mut self, follow: impl FnOnce(&mut Self) -> Vec<Output>) -> Vec<Output> {
        if self.depth >= MAX_WRAPPERS {
            return vec![Output { is_unknown: true, ..Output::default() }];
        }
        self.depth += 1;
        let outputs = follow(self);
        self.depth -= 1;
        outputs
    }

    /// Another shell's script may print anything, and a file if it seems to name a reader.
    fn unparsed(&self, text: &str) -> Output {
        let shows_file = text.split(['|', ';', '&', '\n', '(']).take(MAX_PIECES).any(|piece| {
            let words: Vec<String> = piece.split_whitespace().map(str::to_owned).collect();
            Invocation::of(self.rules, &words)
                .is_some_and(|invocation| self.own_output(&invocation).kind == Some(Kind::Code))
        });
        let kind = shows_file.then_some(Kind::Code);
        Output { kind, rules_out_json: shows_file, is_unknown: true, ..Output::default() }
    }

    fn list(&mut self, list: &CompoundList) -> Vec<Output> {
        let mut outputs = Vec::new();
        for item in &list.0 {
            outputs.extend(self.pipeline(&item.0.first));
            for next in &item.0.additional {
                let (AndOr::And(pipeline) | AndOr::Or(pipeline)) = next;
                let mut printed = self.pipeline(pipeline);
                let is_optional = matches!(next, AndOr::Or(_));
                printed.iter_mut().for_each(|output| output.is_optional |= is_optional);
                outputs.extend(printed);
            }
        }
        outputs
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Vec<Output> {
        pipeline.seq.iter().fold(Vec::new(), |input, stage| {
            let mut redirects = Redirects::default();
            let mut outputs = match stage {
                Command::Simple(simple) => self.simple(simple, input, &mut redirects),
                Command::Compound(compound, list) => {
                    list.iter().flat_map(|list| &list.0).for_each(|each| redirects.add(each));
                    self.compound(compound, input, &redirects)
                }
                Command::Function(function) => {
                    // It prints wherever it is called, so what it prints may stand anywhere after.
                    let bodies = shell::bodies(&function.body.0).into_iter();
                    let outputs = bodies.flat_map(|body| self.list(body));
                    outputs
                        .map(|output| Output { is_repeated: true, words: Vec::new(), ..output })
                        .collect()
                }
                Command::ExtendedTest(..) => Vec::new(),
            };
            outputs.iter_mut().for_each(|output| output.is_made |= redirects.makes_input);
            let Some(path) = &redirects.to_file else { return outputs };
            self.write(path, &outputs, &redirects);
            Vec::new()
        })
    }

    /// Notes whether `path` is now a log. An unknown program may well write data or source,
    /// unless its errors go there too.
    fn write(&mut self, path: &str, outputs: &[Output], redirects: &Redirects) {
        let path = path.trim_start_matches("./");
        let mut log = self.logs.remove(path).filter(|_| redirects.appends).unwrap_or_default();
        let is_log =
            |output: &Output| output.is_log() && (!output.is_unknown || redirects.joins_errors);
        let may_be_log = outputs.iter().all(|output| output.is_echo || is_log(output));
        log.extend_from_slice(outputs);
        if may_be_log && log.iter().any(Output::is_log) && log.len() <= MAX_WRITERS {
            self.logs.insert(path.to_owned(), log);
        }
    }

    /// What `paths` hold, if the command line wrote them all as logs.
    fn read(&self, paths: &[String]) -> Option<Vec<Output>> {
        let logs = paths.iter().map(|path| self.logs.get(path.trim_start_matches("./")));
        let logs: Vec<_> = logs.collect::<Option<_>>()?;
        (1..=MAX_WRITERS)
            .contains(&logs.len())
            .then(|| logs.into_iter().flatten().cloned().collect())
    }

    fn compound(
        &mut self,
        compound: &CompoundCommand,
        mut input: Vec<Output>,
        redirects: &Redirects,
    ) -> Vec<Output> {
        let bodies = shell::bodies(compound).into_iter();
        let mut outputs: Vec<Output> = bodies.flat_map(|body| self.list(body)).collect();
        // A loop that only echoes what it reads shows its input.
        if outputs.iter().all(|output| output.is_echo) && outputs.iter().any(|echo| echo.is_made) {
            input.extend(redirects.from_file.as_ref().map(|_| Output {
                kind: Some(Kind::Code),
                rules_out_json: true,
                ..Output::default()
            }));
            outputs.extend(input);
        }
        for output in &mut outputs {
            match compound {
                CompoundCommand::BraceGroup(_) | CompoundCommand::Subshell(_) => {}
                CompoundCommand::IfClause(_) | CompoundCommand::CaseClause(_) => {
                    output.is_optional = true;
                }
                _ => output.is_repeated = true,
            }
        }
        outputs
    }

    fn simple(
        &mut self,
        command: &SimpleCommand,
        input: Vec<Output>,
        redirects: &mut Redirects,
    ) -> Vec<Output> {
        let mut written: Vec<&str> = command.word_or_name.iter().map(|name| &*name.value).collect();
        let before = command.prefix.iter().flat_map(|prefix| &prefix.0).map(|item| (item, true));
        for (item, is_before) in before.chain(shell::arguments(command).map(|item| (item, false))) {
            match item {
                Item::AssignmentWord(..) if is_before => {}
                Item::Word(word) | Item::AssignmentWord(_, word) => written.push(&word.value),
                Item::IoRedirect(redirect) => redirects.add(redirect),
                Item::ProcessSubstitution(..) => redirects.makes_input = true,
            }
        }
        let words: Vec<String> = written.iter().map(|word| unquote(word)).collect();
        let mut outputs = self.program(&words, input, redirects);
        // `echo "$(cat a.py)"` shows the file.
        if outputs.iter().any(|output| output.is_echo && output.is_made && output.words == words) {
            let unquoted = written.iter().filter_map(|word| Unquoted::of(word, false));
            for script in unquoted.flat_map(|word| word.scripts) {
                let shown = self.inner_script(&script).into_iter();
                outputs.extend(shown.filter(|output| output.kind > Some(Kind::Listing)));
            }
        }
        outputs
    }

    /// What `words` print when they are piped `input`.
    fn program(
        &mut self,
        words: &[String],
        input: Vec<Output>,
        redirects: &Redirects,
    ) -> Vec<Output> {
        let Some(invocation) = Invocation::of(self.rules, words) else { return Vec::new() };
        let mut own = self.own_output(&invocation);
        let inner = match invocation.role() {
            Some((Role::Wrapper, rest @ [_, ..])) => {
                let mut inner = self.deeper(|flow| flow.program(rest, Vec::new(), redirects));
                // A wrapper that is piped something may run its command once for each line.
                inner.iter_mut().for_each(|output| output.is_repeated |= !input.is_empty());
                Some(inner)
            }
            Some((Role::Shell, [script, ..])) => Some(self.inner_script(script)),
            Some((Role::Remote, rest)) => match (&redirects.here_document, rest) {
                (Some(script), []) => Some(self.inner_script(script)),
                (Some(_), [_, ..]) if !rest[0].contains(' ') => {
                    Some(self.deeper(|flow| flow.program(rest, Vec::new(), redirects)))
                }
                // It may be the value of a flag, as in `--command='make all'`.
                (None, []) => words
                    .iter()
                    .filter_map(|word| word.strip_prefix("--")?.split_once('='))
                    .find(|(_, value)| value.contains(' '))
                    .map(|(_, script)| self.inner_script(script)),
                _ => Some(self.inner_script(&rest.join(" "))),
            },
            Some((Role::Silent, _)) => {
                self.has_effects |= own.is_unknown || own.kind.is_some();
                return Vec::new();
            }
            Some((Role::Printer, _)) => {
                let is_made = words.iter().any(|word| word.contains(['$', '`']));
                let echo = Echo::of(&words[1..]);
                return vec![Output { is_echo: true, is_unknown: false, is_made, echo, ..own }];
            }
            Some((Role::Wrapper | Role::Shell, _)) => None,
            Some((role, rest)) => {
                return self.filter(role, own, invocation.operands(rest), input, redirects);
            }
            None => self.given_a_script(&own, redirects),
        };
        if let Some(mut inner) = inner {
            inner.iter_mut().for_each(|output| drop(output.rules.splice(0..0, own.rules.clone())));
            return inner;
        }
        own.is_made = input.iter().any(|source| !source.is_file());
        if own.is_unknown {
            // It may pass on what it reads, as a highlighter does.
            let passed = input.iter().filter_map(|source| source.kind).max();
            own.kind = own.kind.max(passed.filter(|kind| *kind > Kind::Json));
            own.rules_out_json = input.iter().any(|source| source.rules_out_json);
        }
        vec![own]
    }

    /// What a shell or an interpreter prints for a here-document, if it is known to take one as it
    /// takes the argument of `-c`.
    fn given_a_script(&mut self, own: &Output, redirects: &Redirects) -> Option<Vec<Output>> {
        let script = redirects.here_document.as_ref()?;
        if own.operands.iter().any(|operand| operand != "-") {
            return None;
        }
        let words = [own.words[0].clone(), "-c".to_owned(), script.clone()];
        let invocation = Invocation::of(self.rules, &words)?;
        if matches!(invocation.role(), Some((Role::Shell, _))) {
            return Some(self.inner_script(script));
        }
        Some(self.own_output(&invocation))
            .filter(|output| own.is_unknown && output.is_file())
            .map(|output| vec![output])
    }

    /// `files` are the operands that may name its files.
    fn filter(
        &mut self,
        role: Role,
        own: Output,
        mut files: Vec<String>,
        input: Vec<Output>,
        redirects: &Redirects,
    ) -> Vec<Output> {
        if role == Role::Copier {
            let copy = Redirects::default();
            files.drain(..).for_each(|file| self.write(&file, &input, &copy));
        }
        files.extend(redirects.from_file.clone());
        let limit = (role == Role::Limiter).then(|| line_limit(&own.words[1..], &files)).flatten();
        let is_fed = input.iter().any(|source| !source.is_echo);
        let Some(mut outputs) = is_fed.then_some(input).or_else(|| self.read(&files)) else {
            // Each of several files gets a heading and a blank line.
            let is_counted = !files.iter().any(|file| file.contains(['*', '?', '$', '{', '`']));
            let max_lines = limit.filter(|_| is_counted && !files.is_empty());
            let max_lines =
                max_lines.map(|lines| lines.saturating_add(2).saturating_mul(files.len()));
            return vec![Output { max_lines, is_made: files.is_empty(), ..own }];
        };
        for output in &mut outputs {
            // Filters may reorder lines, so that nothing says where one output ends.
            (output.echo, output.is_filtered) = (None, true);
            output.max_lines = limit.filter(|_| output.kind > Some(Kind::Listing));
            if role == Role::Selector && !output.is_echo {
                output.asked = vec![EVERYTHING.to_owned()];
                output.rules_out_json |= output.kind != Some(Kind::Json);
                output.kind = output.kind.max(Some(Kind::Listing));
            }
        }
        outputs
    }

    /// What the rules say that a program prints by itself.
    fn own_output(&self, invocation: &Invocation<'_, '_>) -> Output {
        let (words, matched) = (invocation.words, invocation.matching_rules());
        let longest = matched.first().map_or("", |(pattern, _)| pattern);
        let is_longest =
            |(pattern, _): &&(&str, RuleId)| specificity(pattern) == specificity(longest);
        let deciding =
            matched.iter().take_while(is_longest).map(|(_, id)| self.rules.rule(*id).rule);
        let mut operands = invocation.operands(&words[1..]);
        operands.retain(|operand| longest.split_whitespace().all(|word| word != operand));
        let mut output = Output {
            words: words.to_vec(),
            operands,
            rules: matched.iter().map(|(_, id)| *id).collect(),
            kind: deciding.clone().filter_map(|rule| rule.output).max(),
            rules_out_json: deciding
                .clone()
                .any(|rule| rule.output > Some(Kind::Json) && !rule.may_be_json),
            is_unknown: matched.is_empty(),
            asked: invocation.asked_labels(),
            ..Output::default()
        };
        if output.is_answer() {
            output.kind = output.kind.max(Some(Kind::Listing));
        }
        output
    }
}

/// A word without its quotes. A backslash within them stays, as in `printf '\n'`.
fn unquote(written: &str) -> String {
    let parsed = written.contains('\\').then(|| Unquoted::of(written, false)).flatten();
    parsed.map_or_else(|| unquote_str(written), |word| word.text)
}

/// The most lines that a limiter passes, if its arguments are a count, as `-n 20` is, or ranges, as
/// `10,30p;50p` is. A count of bytes is one of lines too.
fn line_limit(arguments: &[String], files: &[String]) -> Option<usize> {
    let has_digit = |word: &&String| word.contains(|character: char| character.is_ascii_digit());
    let is_count = |word: &&String| !word.starts_with('-') || has_digit(word);
    let mut counts = arguments.iter().filter(|word| !files.contains(word)).filter(is_count);
    let (count, None) = (counts.next()?, counts.next()) else { return None };
    // After a flag, `-5` means all but five.
    if count.starts_with('-') && arguments.first() != Some(count) {
        return None;
    }
    let number = |text: &str| text.parse::<u32>().ok().filter(|_| !text.starts_with('+'));
    let ranges = count.trim_start_matches('-').trim_start_matches('n').split(';');
    let lines = |range: &str| match range.trim().trim_end_matches('p').split_once(',') {
        Some((first, last)) => Some(number(last)?.saturating_sub(number(first)?) as usize + 1),
        None => number(range.trim().trim_end_matches('p')).map(|count| count as usize),
    };
    ranges.map(lines).sum()
}
