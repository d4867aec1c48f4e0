//! Checking what a file adds for all output: signals, prefixes, templates, secrets and programs.

use squeeze_ruleset::{
    Class, Keyword, MatcherId, Mode, Prefix, Program, Secret, Shared, Signal, Tables, Variable,
};

use super::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::pattern::{FileContext, Regex};
use crate::syntax::{self, Patterns, RuleFile};

/// Shorter keywords would make the masker stop at nearly every word.
const MIN_KEYWORD: usize = 2;

impl Checker {
    /// Adds a pattern to a matcher that all files share.
    pub(super) fn share<T>(
        &mut self,
        table: impl Fn(&mut Tables) -> &mut Shared<T>,
        mode: Mode,
        regex: Regex,
        entry: (usize, T),
    ) {
        let existing = table(&mut self.tables).matcher;
        let matcher = existing.unwrap_or_else(|| self.matcher(mode, Vec::new()));
        self.matchers[matcher].patterns.push(regex);
        let shared = table(&mut self.tables);
        shared.matcher = Some(matcher);
        shared.entries.push(entry);
    }

    pub(super) fn check_shared(&mut self, file: &FileContext<'_>, syntax: &RuleFile) {
        for signal in &syntax.signal {
            self.signal(file, signal);
        }
        for prefix in &syntax.prefix {
            self.prefix(file, prefix);
        }
        for text in &syntax.templates.0 {
            if let Some(pattern) = self.report(file.line_pattern(text)) {
                let entry = (file.index, text.get_ref().clone().into());
                self.share(|it| &mut it.templates, Mode::First, pattern.anchored(), entry);
            }
        }
        for variable in &syntax.variable {
            self.variable(file, variable);
        }
        for secret in &syntax.secret {
            self.secret(file, secret);
        }
        for program in &syntax.program {
            let program = Program {
                commands: self.commands(file, &program.commands),
                role: program.role,
                value_flags: program.value_flags.clone(),
                operands: program.operands,
                asks_for: program.asks_for.clone(),
                text: program.text,
                numbers: program.numbers,
            };
            self.tables.programs.push((file.index, program));
        }
    }

    pub(super) fn non_empty_regexes(
        &mut self,
        file: &FileContext<'_>,
        texts: &Patterns,
    ) -> Vec<Regex> {
        let checked = texts.0.iter().filter_map(|text| self.report(file.non_empty_regex(text)));
        checked.map(|(regex, _)| regex).collect()
    }

    fn prefix(&mut self, file: &FileContext<'_>, syntax: &syntax::Prefix) {
        let prefix = Prefix {
            shown: syntax.shown || syntax.stream,
            names_stream: syntax.stream,
            has_caret_escapes: syntax.caret_escapes,
        };
        let regexes = self.non_empty_regexes(file, &syntax.regex);
        if syntax.ambiguous {
            let matcher = self.matcher(Mode::First, regexes);
            return self.tables.rules[file.index].prefixes.push((matcher, prefix));
        }
        for regex in regexes {
            self.share(|tables| &mut tables.prefixes, Mode::First, regex, (file.index, prefix));
        }
    }

    fn signal(&mut self, file: &FileContext<'_>, signal: &syntax::Signal) {
        self.declare("signal", file, &signal.name);
        let decides =
            |class: &Class| class.is_runner() || matches!(class, Class::Noise | Class::Source);
        if let Some(class) = signal.class.as_ref().filter(|it| decides(it.get_ref())) {
            let message = "a signal applies to all output, so it can only rank lines";
            self.error(
                Diagnostic::new(Code::Conflict, file.place(class.span()), message)
                    .help("give this class in a `[[line]]` of the tool's own rule"),
            );
        }
        let entry = (file.index, self.tables.signals.len());
        for text in &signal.patterns.0 {
            let Some(pattern) = self.report(file.line_pattern(text)) else { continue };
            if pattern.at_start {
                self.share(|it| &mut it.leading_signal_patterns, Mode::Every, pattern.regex, entry);
            } else {
                self.share(|it| &mut it.signal_patterns, Mode::Anywhere, pattern.regex, entry);
            }
        }
        let class = signal.class.as_ref().map(|it| *it.get_ref());
        let name = signal.name.get_ref().clone();
        self.tables.signals.push((
            file.index,
            Signal { name, class, suggests: signal.suggests, header: signal.header },
        ));
    }

    fn variable(&mut self, file: &FileContext<'_>, variable: &syntax::Variable) {
        self.declare("variable", file, &variable.name);
        for text in &variable.regex.0 {
            let Some((regex, hir)) = self.report(file.non_empty_regex(text)) else { continue };
            if !hir.properties().look_set().is_empty() {
                let message = "a lexer cannot look around";
                self.error(
                    Diagnostic::new(Code::BadPattern, regex.place.clone(), message)
                        .help("remove `^`, `$` and `\\b`; the longest match wins without them"),
                );
            }
            self.tables.variables.push(Variable {
                rule: file.index,
                name: variable.name.get_ref().clone(),
                regex: regex.text.clone(),
                constant: variable.constant,
            });
            // No table refers to this matcher: it puts the pattern under the size limits.
            self.matcher(Mode::Every, vec![regex]);
        }
    }

    fn secret(&mut self, file: &FileContext<'_>, secret: &syntax::Secret) {
        self.declare("secret", file, &secret.id);
        for keyword in &secret.keywords.0 {
            let (word, place) = (keyword.get_ref(), file.place(keyword.span()));
            if !(MIN_KEYWORD..=Keyword::MAX_LEN).contains(&word.len()) {
                let message =
                    format!("a keyword is {MIN_KEYWORD} to {} bytes long", Keyword::MAX_LEN);
                let help = "give the fixed text that the secret, or `before`, starts with";
                self.error(Diagnostic::new(Code::BadPattern, place, message).help(help));
                continue;
            }
            let regex = Regex { text: word.clone(), place };
            let entry =
                (file.index, Keyword { secret: self.tables.secrets.len(), len: word.len() });
            self.share(|it| &mut it.keywords, Mode::Words, regex, entry);
        }
        if let Some(entropy) =
            secret.entropy.as_ref().filter(|it| !(0.0..=8.0).contains(it.get_ref()))
        {
            let message = "entropy is from 0 to 8 bits per byte";
            self.error(
                Diagnostic::new(Code::Syntax, file.place(entropy.span()), message)
                    .help("3.0 tells most random keys from words"),
            );
        }
        if let Some(leading) = secret.leading.as_ref().filter(|_| !secret.before.0.is_empty()) {
            let message = "a secret cannot start both before its keyword and after it";
            self.error(
                Diagnostic::new(Code::Syntax, file.place(leading.span()), message)
                    .help("remove `leading` or `before`"),
            );
        }
        let words = &secret.not_preceded_by.0;
        if let Some(empty) = words.iter().find(|word| word.get_ref().is_empty()) {
            let message = "an empty word precedes every keyword, so nothing would be masked";
            self.error(
                Diagnostic::new(Code::BadPattern, file.place(empty.span()), message)
                    .help("remove it"),
            );
        }
        let regexes = self.with_holes(file, &secret.regex);
        let regexes = self.non_empty_regexes(file, &regexes);
        let secret = Secret {
            id: secret.id.get_ref().clone(),
            word_start: secret.word_start,
            not_preceded_by: words.iter().map(|word| word.get_ref().clone()).collect(),
            leading: secret.leading.as_ref().map_or(0, |it| *it.get_ref()),
            before: self.optional_matcher(file, &secret.before),
            pattern: self.secret_matcher(regexes),
            between: self.optional_matcher(file, &secret.between),
            after: self.optional_matcher(file, &secret.after),
            except: self.exceptions(file, &secret.except),
            except_name: self.exceptions(file, &secret.except_name),
            entropy: secret.entropy.as_ref().map_or(0.0, |it| *it.get_ref()),
            random: secret.random,
            checksum: secret.checksum,
        };
        self.tables.secrets.push(secret.into());
    }

    fn with_holes(&mut self, file: &FileContext<'_>, texts: &Patterns) -> Patterns {
        Patterns(texts.0.iter().filter_map(|text| self.report(file.with_holes(text))).collect())
    }

    fn regexes_with_holes(&mut self, file: &FileContext<'_>, texts: &Patterns) -> Vec<Regex> {
        let texts = self.with_holes(file, texts);
        let checked = texts.0.iter().filter_map(|text| self.report(file.regex(text)));
        checked.map(|(regex, _)| regex).collect()
    }

    fn optional_matcher(&mut self, file: &FileContext<'_>, texts: &Patterns) -> Option<MatcherId> {
        let regexes = self.regexes_with_holes(file, texts);
        (!regexes.is_empty()).then(|| self.secret_matcher(regexes))
    }

    /// A matcher for each pattern, since one DFA for them all would have the product of their states.
    fn exceptions(&mut self, file: &FileContext<'_>, texts: &Patterns) -> Vec<MatcherId> {
        let anywhere =
            |regex: Regex| Regex { text: format!("(?s:.)*?(?:{})", regex.text), ..regex };
        let regexes = self.regexes_with_holes(file, texts);
        regexes.into_iter().map(|regex| self.secret_matcher(vec![anywhere(regex)])).collect()
    }

    /// A matcher that all secrets with the same patterns share.
    fn secret_matcher(&mut self, regexes: Vec<Regex>) -> MatcherId {
        let texts: Vec<String> = regexes.iter().map(|regex| regex.text.clone()).collect();
        let known = self.secret_matchers.get(&texts).copied();
        let matcher = known.unwrap_or_else(|| self.matcher(Mode::First, regexes));
        self.secret_matchers.insert(texts, matcher);
        matcher
    }
}
