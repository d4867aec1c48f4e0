//! Checking word lists.

use squeeze_ruleset::{
    Class, FileKind, LogRole, Mode, QuestionRole, QuestionWord, ValueWord, WordList,
};

use super::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::parse::parse_name;
use crate::pattern::FileContext;
use crate::syntax::{
    LOG_WORDS, LogWords, Patterns, QUESTION_WORDS, QuestionWords, RuleFile, Text, ValueWords,
};

/// A filler is not looked for, so it has no synonyms. These meanings steer the question.
const FILLER_MEANINGS: [&str; 4] = ["cause", "every", "negation", "joint"];

impl Checker {
    pub(super) fn check_log_words(&mut self, file: &FileContext<'_>, tables: &[LogWords]) {
        let senses = tables.iter().map(|words| (&words.patterns, words.role));
        self.tables.log_words = Some(self.word_list(file, senses).into());
    }

    pub(super) fn check_question_words(
        &mut self,
        file: &FileContext<'_>,
        tables: &[QuestionWords],
    ) {
        let fillers = tables.iter().filter(|words| words.role == QuestionRole::Filler);
        for meaning in fillers.filter_map(|words| words.meaning.as_ref()) {
            if !FILLER_MEANINGS.contains(&meaning.get_ref().as_str()) {
                let message = format!("a filler cannot mean `{meaning}`");
                self.error(
                    Diagnostic::new(Code::UnknownKey, file.place(meaning.span()), message)
                        .suggest(meaning.get_ref(), FILLER_MEANINGS),
                );
            }
        }
        let senses = tables.iter().map(|words| {
            let meaning = words.meaning.as_ref().map(|meaning| meaning.get_ref().clone());
            (&words.patterns, QuestionWord { role: words.role, meaning })
        });
        self.tables.question_words = Some(self.word_list(file, senses).into());
    }

    pub(super) fn check_value_words(&mut self, file: &FileContext<'_>, tables: &[ValueWords]) {
        let mut each = Vec::new();
        for words in tables {
            let ValueWords { patterns, role, measure, values } = words;
            if values.len() != patterns.0.len() * usize::from(role.has_value()) {
                let help = "give `values` one number for each pattern, if the role has any";
                let place = file.place(patterns.0[0].span());
                self.error(
                    Diagnostic::new(Code::Conflict, place, "the values do not fit").help(help),
                );
            }
            each.extend(patterns.0.iter().enumerate().map(|(at, text)| {
                let value = values.get(at).copied().unwrap_or(0.0);
                (Patterns(vec![text.clone()]), ValueWord { role: *role, measure: *measure, value })
            }));
        }
        let senses = each.iter().map(|(pattern, sense)| (pattern, *sense));
        self.tables.value_words = Some(self.word_list(file, senses).into());
    }

    /// A rule that has the id of a word list replaces that list. Its lines are the words, and
    /// their labels and classes give the roles.
    pub(super) fn read_lines_as_words(&mut self, file: &FileContext<'_>, rule: &RuleFile) {
        let listed = &self.tables.rules[file.index];
        let matcher = listed.scope.as_ref().map(|scope| scope.matcher);
        let patterns = listed.scope.iter().flat_map(|scope| &scope.patterns);
        let labelled =
            patterns.map(|pattern| (pattern.class, pattern.label.map(|at| &listed.labels[at])));
        match listed.id.as_str() {
            LOG_WORDS => {
                let role =
                    |label: &String| parse_name(file.index, &Text::new(0..0, label.clone())).ok();
                let roles =
                    labelled.map(|(_, label)| label.and_then(role).unwrap_or(LogRole::Plain));
                self.tables.log_words = Some(WordList { matcher, senses: roles.collect() }.into());
                for label in rule.line.iter().filter_map(|line| line.get_ref().label.as_ref()) {
                    self.report(parse_name::<LogRole>(file.index, label));
                }
            }
            QUESTION_WORDS => {
                let senses = labelled.map(|(class, label)| QuestionWord {
                    role: role_of(class),
                    meaning: label.cloned(),
                });
                self.tables.question_words =
                    Some(WordList { matcher, senses: senses.collect() }.into());
            }
            _ => return,
        }
        self.tables.rules[file.index].kind = FileKind::Words;
    }

    fn word_list<'a, T: Clone>(
        &mut self,
        file: &FileContext<'_>,
        tables: impl IntoIterator<Item = (&'a Patterns, T)>,
    ) -> WordList<T> {
        let (mut regexes, mut senses) = (Vec::new(), Vec::new());
        for (patterns, sense) in tables {
            let checked = patterns.0.iter().filter_map(|text| self.report(file.line_pattern(text)));
            regexes.extend(checked.map(|pattern| pattern.anchored()));
            senses.resize(regexes.len(), sense);
        }
        let matcher = (!regexes.is_empty()).then(|| {
            let matcher = self.matcher(Mode::First, regexes);
            self.matchers[matcher].must_win = (0..senses.len()).collect();
            matcher
        });
        WordList { matcher, senses }
    }
}

fn role_of(class: Class) -> QuestionRole {
    match class {
        Class::Noise => QuestionRole::Filler,
        Class::Error => QuestionRole::Failure,
        Class::Info => QuestionRole::Hint,
        _ => QuestionRole::Subject,
    }
}
