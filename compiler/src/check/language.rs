//! Checking what a file says of programming languages.

use squeeze_ruleset::{Language, MatcherId, Mode, Token};

use super::Checker;
use crate::pattern::FileContext;
use crate::syntax::{self, Patterns};

impl Checker {
    pub(super) fn check_language(&mut self, file: &FileContext<'_>, language: &syntax::Language) {
        self.declare("language", file, &language.name);
        let (mut regexes, mut tokens) = (Vec::new(), Vec::new());
        for (texts, token) in [
            (&language.strings, Token::Kept),
            (&language.directives, Token::Kept),
            (&language.comments, Token::Comment),
            (&language.unsure, Token::Unsure),
        ] {
            regexes.extend(self.non_empty_regexes(file, texts));
            tokens.resize(regexes.len(), token);
        }
        let language = Language {
            files: language.files.0.iter().map(|it| it.get_ref().clone()).collect(),
            detect: self.line_matcher(file, &language.detect),
            outline: self.line_matcher(file, &language.outline),
            definitions: self.line_matcher(file, &language.definitions),
            statements: self.line_matcher(file, &language.statements),
            tests: self.line_matcher(file, &language.tests),
            lexer: self.matcher(Mode::First, regexes),
            tokens,
        };
        self.tables.languages.push((file.index, language));
    }

    fn line_matcher(&mut self, file: &FileContext<'_>, texts: &Patterns) -> Option<MatcherId> {
        let checked = texts.0.iter().filter_map(|text| self.report(file.line_pattern(text)));
        let regexes: Vec<_> = checked.map(|pattern| pattern.anchored()).collect();
        (!regexes.is_empty()).then(|| self.matcher(Mode::First, regexes))
    }
}
