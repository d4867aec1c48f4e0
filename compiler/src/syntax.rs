//! The first stage: a rule file's TOML as typed values that remember where they stand.
//!
//! These types also make the JSON Schema. [`Spanned`] has none, so a field with one says in
//! `#[schemars(with)]` what it wraps. After a change, run `squeeze rules schema` into
//! `docs/rule.schema.json`.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroU8;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use squeeze_ruleset::{
    Action, Checksum, Class, Handling, Innermost, Kind, Layout, Lists, LogRole, Measure, Numbering,
    PlaceRole, QuestionRole, Role, ValueRole,
};
use toml::Spanned;

/// A string and its place in the file.
pub(crate) type Text = Spanned<String>;

/// One pattern or a list of them.
#[derive(Debug, Default)]
pub(crate) struct Patterns(pub Vec<Text>);

/// Per group of features for a query, the weight of each.
pub(crate) type WeightGroups = BTreeMap<Text, BTreeMap<Text, f32>>;

/// The id of the list of the words of logs.
pub(crate) const LOG_WORDS: &str = "log-words";
/// The id of the list of the words of questions.
pub(crate) const QUESTION_WORDS: &str = "question-words";
/// The id of the list of the words that tell of values.
pub(crate) const VALUE_WORDS: &str = "value-words";

/// The syntax of one file, by its `kind`.
#[derive(Debug, JsonSchema)]
#[schemars(untagged)]
pub enum ParsedFile {
    /// A rule.
    Rule(Box<RuleFile>),
    /// The word list `log-words`.
    #[schemars(extend("properties" = { "id": { "const": LOG_WORDS } }))]
    LogWords(WordsFile<LogWords>),
    /// The word list `question-words`.
    #[schemars(extend("properties" = { "id": { "const": QUESTION_WORDS } }))]
    QuestionWords(WordsFile<QuestionWords>),
    /// The word list `value-words`.
    #[schemars(extend("properties" = { "id": { "const": VALUE_WORDS } }))]
    ValueWords(WordsFile<ValueWords>),
    /// Weights, as `squeeze train` writes them.
    Weights(WeightsFile),
}

impl ParsedFile {
    pub(crate) fn id(&self) -> &Text {
        self.heading().0
    }

    /// What the file says that it does.
    pub fn about(&self) -> &str {
        self.heading().1
    }

    /// Its inline tests. Only a rule has any.
    pub fn tests(&self) -> impl Iterator<Item = &Spanned<Test>> {
        self.rule().into_iter().flat_map(|rule| &rule.tests)
    }

    pub(crate) fn rule(&self) -> Option<&RuleFile> {
        match self {
            Self::Rule(rule) => Some(rule),
            _ => None,
        }
    }

    fn heading(&self) -> (&Text, &str) {
        match self {
            Self::Rule(file) => (&file.id, &file.about),
            Self::LogWords(file) => (&file.id, &file.about),
            Self::QuestionWords(file) => (&file.id, &file.about),
            Self::ValueWords(file) => (&file.id, &file.about),
            Self::Weights(file) => (&file.id, &file.about),
        }
    }
}

/// The syntax of a word list.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "{W}File")]
pub struct WordsFile<W> {
    /// The version of the rule language: 1.
    #[serde(rename = "format")]
    _format: Option<u32>,
    #[serde(rename = "kind")]
    #[schemars(extend("const" = "words"))]
    _kind: String,
    /// The list that this file replaces.
    #[schemars(with = "String")]
    pub(crate) id: Text,
    /// What the list is for, in a sentence.
    about: String,
    /// The words. Of the patterns that match one, the first wins.
    pub(crate) words: Vec<W>,
}

/// Words that have one role in a log.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LogWords {
    /// Templates, or regular expressions between slashes, for one word.
    #[serde(rename = "match")]
    pub(crate) patterns: Patterns,
    pub(crate) role: LogRole,
}

/// Words that have one role in a question.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct QuestionWords {
    /// Templates, or regular expressions between slashes, for one word in lower case.
    #[serde(rename = "match")]
    pub(crate) patterns: Patterns,
    pub(crate) role: QuestionRole,
    /// Words of one meaning stand for each other, and for the class or signal of that name.
    #[schemars(with = "Option<String>")]
    pub(crate) meaning: Option<Text>,
}

/// Words that say one thing of values.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ValueWords {
    /// Templates, or regular expressions between slashes, for one word or two joined.
    #[serde(rename = "match")]
    pub(crate) patterns: Patterns,
    pub(crate) role: ValueRole,
    /// What sort of value they are about.
    pub(crate) measure: Option<Measure>,
    /// The number that they stand for. With several, each pattern has its own.
    #[serde(default)]
    pub(crate) values: Vec<f64>,
}

/// The syntax of a file of weights.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WeightsFile {
    /// The version of the rule language: 1.
    #[serde(rename = "format")]
    _format: Option<u32>,
    #[serde(rename = "kind")]
    #[schemars(extend("const" = "weights"))]
    _kind: String,
    /// The file's name: lower-case letters, digits and hyphens.
    #[schemars(with = "String")]
    pub(crate) id: Text,
    /// What the weights were fitted on, in a sentence.
    about: String,
    /// The trees that rank lines under a budget.
    #[schemars(with = "Option<Ranker>")]
    pub(crate) ranker: Option<Spanned<Ranker>>,
    /// Per group of features for a query, the weight of each.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, BTreeMap<String, f32>>")]
    pub(crate) weights: WeightGroups,
}

/// The syntax of a rule.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct RuleFile {
    /// The version of the rule language: 1.
    #[serde(rename = "format")]
    _format: Option<u32>,
    #[serde(rename = "kind")]
    #[schemars(extend("const" = "rule"))]
    _kind: Option<String>,
    /// The rule's name: lower-case letters, digits and hyphens.
    #[schemars(with = "String")]
    pub(crate) id: Text,
    /// What the rule keeps and drops, in a sentence.
    about: String,
    /// The commands that select the rule, such as `cargo test`.
    #[serde(default)]
    pub(crate) commands: Patterns,
    /// The kind of output that the tool prints.
    pub(crate) output: Option<Kind>,
    /// Whether output that starts as JSON is JSON, whatever `output` says. The default is `true`,
    /// but for `diff` and `code`.
    pub(crate) may_be_json: Option<bool>,
    /// What the tool lists, so that generated text can be found in it.
    pub(crate) lists: Option<Lists>,
    /// Whether the tool lists things from new to old, so that a budget keeps the start.
    #[serde(default)]
    pub(crate) newest_first: bool,
    /// Lines that give the tool away.
    #[serde(default)]
    pub(crate) detect: Patterns,
    /// Lines that give the tool away, and before which it prints nothing.
    #[serde(default)]
    pub(crate) banner: Patterns,
    /// Ids of rules that apply whenever this one does.
    #[serde(default, rename = "use")]
    pub(crate) uses: Patterns,
    /// The file's own holes, as regular expressions.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, String>")]
    pub(crate) holes: BTreeMap<String, Text>,
    /// PEG productions, in pest's syntax.
    #[schemars(with = "Option<String>")]
    pub(crate) grammar: Option<Text>,
    #[serde(default)]
    #[schemars(with = "Vec<Line>")]
    pub(crate) line: Vec<Spanned<Line>>,
    #[serde(default)]
    #[schemars(with = "Vec<Block>")]
    pub(crate) block: Vec<Spanned<Block>>,
    #[serde(default)]
    #[schemars(with = "Vec<Trace>")]
    pub(crate) trace: Vec<Spanned<Trace>>,
    #[serde(default)]
    #[schemars(with = "Vec<Failure>")]
    pub(crate) failure: Vec<Spanned<Failure>>,
    #[serde(default)]
    pub(crate) place: Vec<Places>,
    #[serde(default)]
    #[schemars(with = "Vec<Record>")]
    pub(crate) record: Vec<Spanned<Record>>,
    #[serde(default)]
    #[schemars(with = "Vec<Generated>")]
    pub(crate) generated: Vec<Spanned<Generated>>,
    #[serde(default)]
    pub(crate) signal: Vec<Signal>,
    #[serde(default)]
    pub(crate) prefix: Vec<Prefix>,
    #[serde(default)]
    pub(crate) variable: Vec<Variable>,
    #[serde(default)]
    pub(crate) templates: Patterns,
    #[serde(default)]
    pub(crate) secret: Vec<Secret>,
    #[serde(default)]
    pub(crate) program: Vec<Program>,
    #[serde(default)]
    pub(crate) agent_tool: Vec<AgentTool>,
    #[serde(default)]
    pub(crate) language: Vec<Language>,
    /// As in a file of the kind `weights`, where it belongs.
    #[schemars(with = "Option<Ranker>")]
    pub(crate) ranker: Option<Spanned<Ranker>>,
    /// As in a file of the kind `weights`, where they belong.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, BTreeMap<String, f32>>")]
    pub(crate) weights: WeightGroups,
    /// The inline tests.
    #[serde(default, rename = "test")]
    #[schemars(with = "Vec<Test>")]
    pub(crate) tests: Vec<Spanned<Test>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Line {
    /// Templates, or regular expressions between slashes.
    #[serde(rename = "match")]
    pub patterns: Patterns,
    pub class: Class,
    /// What a marker calls these lines. Required for `noise` and `progress`.
    #[schemars(with = "Option<String>")]
    pub label: Option<Text>,
    /// Whether such a line gives the tool away.
    #[serde(default)]
    pub detect: bool,
    /// The production of `grammar` that takes the line apart.
    #[schemars(with = "Option<String>")]
    pub parse: Option<Text>,
    #[schemars(with = "Option<Layout>")]
    pub layout: Option<Spanned<Layout>>,
    /// The level at which such a line heads those after it; 1 is the outermost.
    pub header: Option<NonZeroU8>,
    /// The rule's headers of this level and deeper end before such a line.
    pub ends_header: Option<NonZeroU8>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Block {
    /// Patterns for the first line.
    pub start: Patterns,
    /// Patterns for the first line after the block.
    #[serde(default)]
    pub until: Patterns,
    /// Patterns for the block's last line.
    #[serde(default)]
    pub end: Patterns,
    /// Patterns for the lines that continue it.
    #[serde(default, rename = "while")]
    pub continues: Patterns,
    pub class: Class,
    pub start_class: Option<Class>,
    pub end_class: Option<Class>,
    #[schemars(with = "Option<String>")]
    pub label: Option<Text>,
    #[serde(default)]
    pub detect: bool,
    pub max_lines: Option<usize>,
    /// The level at which the first line heads those after it, even past the block's end.
    pub header: Option<NonZeroU8>,
    /// The rule's headers of this level and deeper end before the first line.
    pub ends_header: Option<NonZeroU8>,
    /// Lines that apply only inside the block.
    #[serde(default)]
    #[schemars(with = "Vec<Line>")]
    pub line: Vec<Spanned<Line>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Record {
    /// The names of an XML element. Without them, it is a JSON object.
    #[serde(default)]
    pub element: Patterns,
    /// Members, each with wildcard patterns of which its value must fit one.
    #[serde(default)]
    pub when: BTreeMap<String, Patterns>,
    /// The same, for what must not hold.
    #[serde(default)]
    pub unless: BTreeMap<String, Patterns>,
    pub class: Class,
    /// What a marker calls it or its routine members. Required with `noise` and with `routine`.
    #[schemars(with = "Option<String>")]
    pub label: Option<Text>,
    /// Whether it gives the tool away.
    #[serde(default)]
    pub detect: bool,
    /// Members that go while the rest stays.
    #[serde(default)]
    pub routine: Patterns,
    /// Members by which events of the class `info` belong to this one, and take its class.
    #[serde(default)]
    pub joins: Patterns,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Generated {
    /// Wildcard patterns for files.
    #[serde(default)]
    pub files: Patterns,
    /// Paths of folders. One that starts with a slash counts only at the top of a listing.
    #[serde(default)]
    pub folders: Patterns,
    /// What a marker calls their text. Required.
    #[schemars(with = "Option<String>")]
    pub label: Option<Text>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Trace {
    /// Patterns for its frames, with the fields `path`, `line`, `function`, `called` and `folder`.
    #[serde(rename = "match")]
    pub patterns: Patterns,
    /// The production of `grammar` that takes those lines apart.
    #[schemars(with = "Option<String>")]
    pub parse: Option<Text>,
    pub innermost: Innermost,
    /// Patterns for lines before which a trace ends.
    #[serde(default)]
    pub until: Patterns,
    /// Patterns for a trace's last line.
    #[serde(default)]
    pub end: Patterns,
    /// Patterns for other lines that may stand between two frames.
    #[serde(default, rename = "while")]
    pub continues: Patterns,
}

/// Its patterns may have the fields `test`, `message`, `code`, `path`, `line` and `column`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Failure {
    /// Patterns for the first line of a failure's report.
    #[serde(default)]
    pub start: Patterns,
    /// Patterns for a line that starts a test, whose output is a report if the test fails.
    #[serde(default)]
    pub running: Patterns,
    /// Patterns for later lines of a report that give fields.
    #[serde(default)]
    pub inside: Patterns,
    /// Patterns for the last line of a name that goes on under `start`.
    #[serde(default)]
    pub name_end: Patterns,
    /// Patterns for a report's last line.
    #[serde(default)]
    pub end: Patterns,
    /// Patterns for lines that only name a failed test, as in a closing list.
    #[serde(default)]
    pub names: Patterns,
    /// Patterns for lines by which a report is no failure of its own.
    #[serde(default)]
    pub except: Patterns,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Places {
    /// Wildcard patterns for paths, which are matched from any slash.
    pub paths: Patterns,
    pub role: PlaceRole,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Signal {
    #[schemars(with = "String")]
    pub name: Text,
    #[serde(rename = "match")]
    pub patterns: Patterns,
    #[schemars(with = "Option<Class>")]
    pub class: Option<Spanned<Class>>,
    pub suggests: Option<Kind>,
    /// The level at which such a line heads those after it, if no rule understands it.
    pub header: Option<NonZeroU8>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Prefix {
    pub regex: Patterns,
    /// Whether it stays in cleaned output.
    #[serde(default)]
    pub shown: bool,
    /// Whether it names a stream, whose lines are read apart from others. It is then shown.
    #[serde(default)]
    pub stream: bool,
    /// Whether it counts only where its rule is selected or detected.
    #[serde(default)]
    pub ambiguous: bool,
    /// Whether escape characters after it are printed as `^[`.
    #[serde(default)]
    pub caret_escapes: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Variable {
    #[schemars(with = "String")]
    pub name: Text,
    pub regex: Patterns,
    #[serde(default)]
    pub constant: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Secret {
    #[schemars(with = "String")]
    pub id: Text,
    pub keywords: Patterns,
    #[serde(default)]
    pub word_start: bool,
    #[serde(default)]
    pub not_preceded_by: Patterns,
    #[schemars(with = "Option<u8>")]
    pub leading: Option<Spanned<u8>>,
    #[serde(default)]
    pub before: Patterns,
    pub regex: Patterns,
    #[serde(default)]
    pub between: Patterns,
    #[serde(default)]
    pub after: Patterns,
    #[serde(default)]
    pub except: Patterns,
    #[serde(default)]
    pub except_name: Patterns,
    #[schemars(with = "Option<f32>")]
    pub entropy: Option<Spanned<f32>>,
    #[serde(default)]
    pub random: bool,
    pub checksum: Option<Checksum>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Program {
    pub commands: Patterns,
    pub role: Option<Role>,
    #[serde(default)]
    pub value_flags: Vec<String>,
    #[serde(default)]
    pub operands: usize,
    /// The labels of the noise that such a command is run for. `*` stands for all its output.
    #[serde(default)]
    pub asks_for: Vec<String>,
    pub text: Option<Handling>,
    /// How it numbers lines.
    pub numbers: Option<Numbering>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct AgentTool {
    /// Wildcard patterns for the tool's name, in any case.
    pub names: Patterns,
    #[schemars(with = "Action")]
    pub does: Spanned<Action>,
    /// The input fields that may hold its command line or its file.
    #[serde(default)]
    pub fields: Patterns,
    /// Input fields, each with wildcard patterns of which its value must fit one.
    #[serde(default)]
    pub when: BTreeMap<String, Patterns>,
    /// A command that prints what this tool does, and whose rules apply.
    pub like: Option<String>,
    /// How it numbers lines.
    pub numbers: Option<Numbering>,
    /// Wildcard patterns for command lines that may change the files that they name.
    #[serde(default)]
    pub edits: Patterns,
    /// The same, for command lines that may also save any of their own text.
    #[serde(default)]
    pub writes: Patterns,
    /// Wildcard patterns for the input fields whose text the tool saves in no file.
    #[serde(default)]
    pub unsaved: Patterns,
    /// For an agent that edits through its text: the lines that open a block, each with its closing.
    #[serde(default)]
    pub fences: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Language {
    #[schemars(with = "String")]
    pub name: Text,
    #[serde(default)]
    pub files: Patterns,
    #[serde(default)]
    pub detect: Patterns,
    #[serde(default)]
    pub outline: Patterns,
    #[serde(default)]
    pub definitions: Patterns,
    #[serde(default)]
    pub statements: Patterns,
    #[serde(default)]
    pub tests: Patterns,
    #[serde(default)]
    pub strings: Patterns,
    #[serde(default)]
    pub directives: Patterns,
    pub comments: Patterns,
    #[serde(default)]
    pub unsure: Patterns,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ranker {
    #[schemars(with = "Vec<Tree>")]
    pub trees: Vec<Spanned<Tree>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tree {
    #[schemars(with = "Vec<(String, u8)>")]
    pub above: Vec<(Text, u8)>,
    pub leaves: Vec<i16>,
}

/// An inline test: some output, and what must be true of it once shrunk.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Test {
    /// The name of one of squeeze's own captures.
    pub capture: Option<String>,
    /// A file of output, relative to the rule file.
    pub file: Option<String>,
    /// The output itself.
    pub input: Option<String>,
    /// The command that printed it, if not the capture's own.
    pub command: Option<String>,
    /// A budget in tokens, in place of the default.
    pub budget: Option<usize>,
    /// Text that must be in the result.
    #[serde(default)]
    pub keeps: Vec<String>,
    /// Text of the input that must not be in the result.
    #[serde(default)]
    pub drops: Vec<String>,
    /// The least percentage of tokens saved.
    pub saves: Option<u8>,
    /// Whether the result must equal the input.
    #[serde(default)]
    pub unchanged: bool,
}

enum OneOrMany {
    One(String),
    Many(Vec<Text>),
}

impl<'de> Deserialize<'de> for OneOrMany {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = OneOrMany;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string or a list of strings")
            }

            fn visit_str<E>(self, text: &str) -> Result<OneOrMany, E> {
                Ok(OneOrMany::One(text.to_owned()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<OneOrMany, A::Error> {
                let texts = Vec::deserialize(de::value::SeqAccessDeserializer::new(items))?;
                if texts.is_empty() {
                    return Err(de::Error::invalid_length(0, &"at least one string"));
                }
                Ok(OneOrMany::Many(texts))
            }
        }
        deserializer.deserialize_any(Either)
    }
}

impl<'de> Deserialize<'de> for Patterns {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Spanned::<OneOrMany>::deserialize(deserializer)?;
        let span = value.span();
        Ok(Self(match value.into_inner() {
            OneOrMany::One(text) => vec![Spanned::new(span, text)],
            OneOrMany::Many(texts) => texts,
        }))
    }
}
