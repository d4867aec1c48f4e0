//! What a compiled squeeze rule set is: plain tables, and the matchers that they point to.
//!
//! The compiler makes a [`Library`] from rule files, at build time or at run time. A [`RuleSet`]
//! stacks libraries, later ones over earlier ones, and is what the engine is handed.

mod deferred;
mod embedded;
pub mod features;
mod fields;
mod hit;
mod lexer;
mod library;
mod matcher;
mod set;
mod sparse;
mod tables;
mod walk;
mod word_list;
mod words;

pub use deferred::Deferred;
pub use embedded::table_of;
pub use fields::{
    Field, FieldParser, MAX_PARSED_LINE, Productions, collect_fields, limit_peg_calls,
};
pub use hit::Hit;
pub use lexer::{LexFn, Lexer};
pub use library::{Library, SourceFile};
pub use matcher::{Matcher, Mode, nfa_of};
pub use set::{MAX_SIGNALS, RuleId, RuleRef, RuleSet, Signals};
pub use sparse::share_rows;
pub use tables::*;
pub use word_list::{
    LogRole, Measure, QuestionRole, QuestionWord, ValueRole, ValueWord, WordList, WordListRef,
};
pub use words::table_of_words;
