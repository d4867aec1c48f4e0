//! The data of compiled rules. Patterns are not here: tables refer to matchers by index.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::num::NonZeroU8;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::deferred::borrowed;
use crate::{Deferred, LogRole, QuestionWord, ValueWord, WordList};

/// An index into a library's matchers.
pub type MatcherId = usize;

/// What a line is, and so what may be done with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    /// Left out whatever the budget.
    Noise,
    /// Like noise, but the last line of a run stays.
    Progress,
    /// Understood and kept, but the first to go when the budget binds.
    Info,
    /// Something is amiss, but nothing failed.
    Warning,
    /// A line of a stack trace.
    Frame,
    /// The body of a failure.
    Failure,
    /// The name, message or location of a failure.
    Error,
    /// Totals or a closing result.
    Summary,
    /// A CI runner starts a step.
    Step,
    /// A CI runner says that a step failed.
    Verdict,
    /// Source code or a diff hunk: never cleaned or folded.
    Source,
}

impl Class {
    /// The name that rule files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Noise => "noise",
            Self::Progress => "progress",
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Frame => "frame",
            Self::Failure => "failure",
            Self::Error => "error",
            Self::Summary => "summary",
            Self::Step => "step",
            Self::Verdict => "verdict",
            Self::Source => "source",
        }
    }

    /// Whether lines of this class are left out even when everything would fit.
    pub fn is_dropped(self) -> bool {
        matches!(self, Self::Noise | Self::Progress)
    }

    /// Whether a CI runner writes this class, around the output of the tools that it runs.
    pub fn is_runner(self) -> bool {
        matches!(self, Self::Step | Self::Verdict)
    }
}

/// What a whole output is. Later variants must be handled with more care than earlier ones.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Logs, and the output of builds and tests.
    Log,
    /// JSON or JSON Lines.
    Json,
    /// Search hits and lists of files.
    Listing,
    /// Running text.
    Prose,
    /// A patch.
    Diff,
    /// Source code, or any other file that is read to be edited.
    Code,
}

impl Kind {
    /// The name that rule files and the command line use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Log => "log",
            Self::Json => "json",
            Self::Listing => "listing",
            Self::Prose => "prose",
            Self::Diff => "diff",
            Self::Code => "code",
        }
    }
}

/// A way to print a line in fewer tokens without dropping a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// Neighbouring lines with one `heading` field print it once, above their `body` fields.
    Grouped,
    /// Runs of spaces between columns, or before the field `value`, shrink to two.
    Unpadded,
}

/// What matching a pattern does to the open block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effect {
    /// Nothing: the line only gets the pattern's class.
    Classify,
    /// The line starts the rule's block of this index.
    Open(usize),
    /// The block ended before this line.
    CloseBefore,
    /// The block ends with this line.
    CloseAfter,
}

/// How the fields of a matching line are taken apart.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Production {
    /// The production's name in the rule's grammar.
    pub name: String,
    /// Whether a line that does not parse fails to match.
    pub required: bool,
}

/// What one pattern of a [`Scope`] means.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pattern {
    /// What the match does to the open block.
    pub effect: Effect,
    /// The class of the matching line.
    pub class: Class,
    /// An index into [`Rule::labels`].
    pub label: Option<usize>,
    /// The production that gives the line's fields.
    pub production: Option<Production>,
    /// How the line is printed.
    pub layout: Option<Layout>,
    /// The level at which the line heads those after it; 1 is the outermost.
    pub header: Option<NonZeroU8>,
    /// The outermost level of its rule's headers that ends before the line.
    pub ends_header: Option<NonZeroU8>,
    /// The line of the rule file that declares the pattern.
    pub declared_at: usize,
}

/// Patterns that compete for a line; the first declared wins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scope {
    /// Finds the index of the winning pattern.
    pub matcher: MatcherId,
    /// The patterns, in order of declaration.
    pub patterns: Vec<Pattern>,
}

/// A run of lines that belong together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    /// The patterns that apply while the block is open.
    pub scope: Scope,
    /// The meaning of a line that none of them matches.
    pub otherwise: Pattern,
    /// The block ends after this many lines, whatever follows.
    pub max_lines: usize,
}

/// The end of a stack trace at which its innermost frame stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Innermost {
    /// At the top, as on the JVM.
    First,
    /// At the bottom, as in Python.
    Last,
}

/// How to read one form of stack trace in a query.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trace {
    /// The lines that hold a frame or a part of one.
    pub frames: Scope,
    /// Which of the frames is the innermost.
    pub innermost: Innermost,
    /// Lines before which a trace ends.
    pub until: Option<Scope>,
    /// Lines with which a trace ends.
    pub end: Option<Scope>,
    /// Other lines that may stand between two frames.
    pub continues: Option<Scope>,
}

/// How a tool reports one sort of failure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FailureForm {
    /// The first line of a report.
    pub start: Option<Scope>,
    /// A line that starts a test, whose output is a report if the test fails.
    pub running: Option<Scope>,
    /// Later lines of a report that give fields.
    pub inside: Option<Scope>,
    /// The last line of a name that goes on under the report's first line.
    pub name_end: Option<Scope>,
    /// A report's last line.
    pub end: Option<Scope>,
    /// Lines that only name a failed test.
    pub names: Option<Scope>,
    /// Lines by which a report is no failure of its own.
    pub except: Option<Scope>,
}

/// Whose code a path in a failure holds, where that is not the project's product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PlaceRole {
    /// A dependency, a runtime or a test runner.
    Library,
    /// The project's tests.
    Test,
}

/// Paths of members, each with wildcard patterns for its value.
pub type Conditions = Vec<(String, Vec<String>)>;

/// One sort of JSON object or XML element.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// The names that the element may have. A JSON object has none.
    pub elements: Vec<String>,
    /// All of these hold for it.
    pub when: Conditions,
    /// None of these does.
    pub unless: Conditions,
    /// Its class and label.
    pub pattern: Pattern,
    /// Whether it gives the tool away.
    pub detect: bool,
    /// Paths of the members that go while the rest stays.
    pub routine: Vec<String>,
    /// Paths of members. Other events with the same values there tell of the same failure.
    pub joins: Vec<String>,
}

/// Files and folders that nobody edits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Generated {
    /// Wildcard patterns for the paths of files, which are matched from any slash.
    pub files: Vec<String>,
    /// Paths of folders. One that starts with a slash counts only at the top of a listing.
    pub folders: Vec<String>,
    /// An index into the rule's labels.
    pub label: usize,
}

/// What the lines of a listing are, and so where generated text stands in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Lists {
    /// Files: by path, under a heading for each folder, or drawn as a tree.
    Paths,
    /// Lines of files that a search has found.
    Hits,
    /// A tree of packages, whose deeper levels have the class `info`.
    Dependencies,
}

/// What one rule says of structure.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Structure {
    /// Its records. The first that fits counts.
    pub records: Vec<Record>,
    /// What it knows to be generated.
    pub generated: Vec<Generated>,
    /// What its tool lists.
    pub lists: Option<Lists>,
}

/// What a file is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileKind {
    /// It says how to read output.
    #[default]
    Rule,
    /// It is a word list.
    Words,
    /// It holds fitted weights.
    Weights,
}

/// One file's knowledge of a tool. A word list or a file of weights has only its id and kind here.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Rule {
    /// The unique name.
    pub id: String,
    /// What its file is for.
    pub kind: FileKind,
    /// Command patterns that select the rule, one on each line. Every call reads those of all rules.
    #[serde(deserialize_with = "borrowed")]
    pub commands: Cow<'static, str>,
    /// What the tool prints, where that is more than a log.
    pub output: Option<Kind>,
    /// Whether output that starts as JSON is JSON, whatever `output` says.
    pub may_be_json: bool,
    /// Whether the tool lists things from new to old.
    pub newest_first: bool,
    /// Ids of the rules that apply whenever this one does.
    pub uses: Deferred<Vec<String>>,
    /// The patterns that apply outside blocks.
    pub scope: Deferred<Option<Scope>>,
    /// The blocks that [`Effect::Open`] refers to.
    pub blocks: Deferred<Vec<Block>>,
    /// The forms of the tool's stack traces.
    pub traces: Deferred<Vec<Trace>>,
    /// The forms of its failures.
    pub failures: Deferred<Vec<FailureForm>>,
    /// Wildcard patterns for paths, each with whose code it holds.
    pub places: Deferred<Vec<(String, PlaceRole)>>,
    /// The words that markers use for dropped lines.
    pub labels: Deferred<Vec<String>>,
    /// Its records, and what it knows to be generated.
    pub structure: Deferred<Structure>,
    /// An index into the library's parsers.
    pub parser: Option<usize>,
    /// Whether the tool runs others in steps, as a CI runner does.
    pub is_runner: bool,
    /// Its ambiguous prefixes, which count only where it is selected or detected.
    pub prefixes: Vec<(MatcherId, Prefix)>,
}

/// Patterns of many rules in one matcher, each with an entry that says what it means.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shared<T> {
    /// Absent when there are no entries.
    pub matcher: Option<MatcherId>,
    /// Per pattern: the index of the rule that declares it, and its meaning.
    pub entries: Vec<(usize, T)>,
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self { matcher: None, entries: Vec::new() }
    }
}

/// A trait that lines of any tool may have, such as the word "error".
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Signal {
    /// The name by which the ranker knows it.
    pub name: String,
    /// The class of a line that has the signal and that no rule understands.
    pub class: Option<Class>,
    /// The kind of output that such lines are evidence for.
    pub suggests: Option<Kind>,
    /// The level at which such a line heads those after it, if no rule understands it.
    pub header: Option<NonZeroU8>,
}

/// Text at the start of a line that is not part of the tool's message.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Prefix {
    /// Whether it is still shown. Patterns never see it.
    pub shown: bool,
    /// Whether it says which of several programs printed the line.
    pub names_stream: bool,
    /// Whether escape characters after it are printed as `^[`.
    pub has_caret_escapes: bool,
}

/// What a line that gives a tool away says of the lines before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Clue {
    /// The tool's output starts with it.
    Banner,
    /// The tool may have printed them too.
    Anywhere,
}

/// One credential format. Its matchers run one after another, starting at a keyword.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Secret {
    /// The name in `[REDACTED:name]`.
    pub id: String,
    /// Whether the keyword must start a word.
    pub word_start: bool,
    /// Words that may not stand right before the keyword, in any ASCII case.
    pub not_preceded_by: Vec<String>,
    /// How many characters of the secret may stand before its keyword.
    pub leading: u8,
    /// Text from the keyword up to the secret.
    pub before: Option<MatcherId>,
    /// The secret.
    pub pattern: MatcherId,
    /// Text that leads from one value to a further one.
    pub between: Option<MatcherId>,
    /// Text that must follow the secret.
    pub after: Option<MatcherId>,
    /// Values that are not secrets after all.
    pub except: Vec<MatcherId>,
    /// Names in which the keyword does not count.
    pub except_name: Vec<MatcherId>,
    /// The least Shannon entropy of a secret, in bits per byte.
    pub entropy: f32,
    /// Whether a value that reads as words or a number is spared.
    pub random: bool,
    /// A check that proves a value to be a secret, whatever else speaks against it.
    pub checksum: Option<Checksum>,
}

/// How the end of a secret follows from the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Checksum {
    /// Six digits of `0-9A-Za-z`: the CRC-32 of what stands between the first `_` and them.
    Crc32Base62,
    /// A separator and eight hexadecimal digits: the CRC-32 of all before, lowest byte first.
    Crc32HexLe,
}

/// A keyword that makes the masker try a secret.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Keyword {
    /// An index into [`Tables::secrets`].
    pub secret: usize,
    /// The keyword's length in bytes.
    pub len: usize,
}

impl Keyword {
    /// The length of the longest keyword that a rule may have.
    pub const MAX_LEN: usize = 64;
}

/// A part of a log line that varies between lines of one template.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    /// The index of the rule that declares it.
    pub rule: usize,
    /// What templates call it.
    pub name: String,
    /// Its pattern, from which a lexer is made when users add variables.
    pub regex: String,
    /// Whether the text is constant after all, and only shields its parts from other variables.
    pub constant: bool,
}

/// What a program does on a command line, apart from printing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Runs the command that follows it.
    Wrapper,
    /// Runs its next argument as a script.
    Shell,
    /// Joins the words that follow, and runs them as a script.
    Remote,
    /// Trims its input or passes it on, so that the lines are still those of the stage before.
    Filter,
    /// A filter whose first number, or range of numbers, says how many lines it passes at most.
    Limiter,
    /// A filter that also writes its input to the files that it names.
    Copier,
    /// Picks from its input what the reader wants, so that no line of it is noise.
    Selector,
    /// Prints its arguments.
    Printer,
    /// Prints nothing unless it fails.
    Silent,
}

/// What a program does with the text of its arguments and its input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Handling {
    /// May put it into a file.
    #[default]
    Saves,
    /// Looks for its arguments, and may print its input.
    Searches,
    /// At most prints it.
    Shows,
    /// Makes it a message for people, such as a commit's.
    Comments,
}

/// How a program or a tool numbers the lines of a file that it shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Numbering {
    /// A number that is padded to six columns, and then a tab or an arrow.
    Padded,
    /// A number and a colon before a search's hit, and a number and a hyphen before its context.
    Hits,
    /// Every line of the file has a number, and then a tab, an arrow, a colon or a bar.
    EveryLine,
}

/// How to read a program's command line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    /// Command patterns.
    pub commands: Vec<String>,
    /// What it does with other commands.
    pub role: Option<Role>,
    /// Flags that take the next word as their value.
    pub value_flags: Vec<String>,
    /// How many words it takes before the command that it runs, or the files that it reads.
    pub operands: usize,
    /// The labels of the noise that such a command is run for. `*` stands for all its output.
    pub asks_for: Vec<String>,
    /// What it does with the text that it is given.
    pub text: Option<Handling>,
    /// How it numbers lines.
    pub numbers: Option<Numbering>,
}

/// What an agent's tool does, and so what may be done to its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    /// Runs a command line, which selects the rules.
    Shell,
    /// Shows a file.
    Read,
    /// Lists files or search hits.
    Search,
    /// Changes a file.
    Edit,
    /// Gives running text, as a subagent does.
    Report,
    /// Gives back what squeeze left out.
    Expand,
    /// None of these. Its results are treated as those of an unknown tool.
    Other,
}

/// How to read a call to one of an agent's tools.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AgentTool {
    /// Wildcard patterns for its name.
    pub names: Vec<String>,
    /// What it does.
    pub does: Action,
    /// The input fields that may hold its command line or its file.
    pub fields: Vec<String>,
    /// Input fields, each with wildcard patterns of which its value must fit one.
    pub when: Vec<(String, Vec<String>)>,
    /// A command that prints what this tool does, and whose rules apply.
    pub like: Option<String>,
    /// How it numbers lines.
    pub numbers: Option<Numbering>,
    /// Wildcard patterns for command lines that may change the files that they name.
    pub edits: Vec<String>,
    /// The same, for command lines that may also save any of their own text.
    pub writes: Vec<String>,
    /// Wildcard patterns for the input fields whose text the tool saves in no file.
    pub unsaved: Vec<String>,
    /// For an agent that edits through its text: the lines that open a block, each with its closing.
    pub fences: Vec<(String, String)>,
}

/// What a stretch of source code is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Token {
    /// A string, or a comment that tools act on. It stays, and no comment starts inside it.
    Kept,
    /// A comment.
    Comment,
    /// Something that the patterns cannot follow, so that no line is known to be a comment.
    Unsure,
}

/// The comments, strings and declarations of a programming language.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Language {
    /// Wildcard patterns for the names of its files.
    pub files: Vec<String>,
    /// Lines that give the language away.
    pub detect: Option<MatcherId>,
    /// Imports and signatures.
    pub outline: Option<MatcherId>,
    /// Matches a line that starts a definition, up to its name.
    pub definitions: Option<MatcherId>,
    /// Lines that neither start nor end a definition, however they are indented.
    pub statements: Option<MatcherId>,
    /// Lines that mark a definition as the tests of the code around it.
    pub tests: Option<MatcherId>,
    /// Finds the index in `tokens` of what a text starts with.
    pub lexer: MatcherId,
    /// Per pattern of the lexer, what it matches.
    pub tokens: Vec<Token>,
}

/// Boosted decision trees that score a line. Each level of a tree asks all its nodes one question.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ranker {
    /// The names of the features that the trees ask about.
    pub features: Vec<String>,
    /// The number of questions in each tree.
    pub depth: usize,
    /// Tree after tree: whether the feature of this index is above this threshold.
    pub questions: Vec<(u16, u8)>,
    /// Tree after tree: the score in thousandths, indexed by the answers as bits, the first highest.
    pub leaves: Vec<i16>,
}

/// Groups of named weights.
pub type Weights = BTreeMap<String, BTreeMap<String, f32>>;

/// Everything that a set of rule files declares.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Tables {
    /// One rule per file.
    pub rules: Vec<Rule>,
    /// Lines that show a rule's tool to be running.
    pub detect: Shared<Clue>,
    /// Per pattern for anywhere in a line, an index into `signals`.
    pub signal_patterns: Shared<usize>,
    /// The same for patterns for the start of a line, which would multiply the states of the others.
    pub leading_signal_patterns: Shared<usize>,
    /// The signals, each with the index of its rule.
    pub signals: Vec<(usize, Signal)>,
    /// Line prefixes.
    pub prefixes: Shared<Prefix>,
    /// Known log templates, as written.
    pub templates: Shared<Deferred<String>>,
    /// Keywords of secrets.
    pub keywords: Shared<Keyword>,
    /// Credential formats.
    pub secrets: Vec<Deferred<Secret>>,
    /// The varying parts of log lines, in order of precedence.
    pub variables: Vec<Variable>,
    /// Programs, each with the index of its rule.
    pub programs: Deferred<Vec<(usize, Program)>>,
    /// Agents' tools, each with the index of its rule.
    pub agent_tools: Deferred<Vec<(usize, AgentTool)>>,
    /// Programming languages, each with the index of its rule.
    pub languages: Deferred<Vec<(usize, Language)>>,
    /// The list `log-words`.
    pub log_words: Option<Deferred<WordList<LogRole>>>,
    /// The list `question-words`.
    pub question_words: Option<Deferred<WordList<QuestionWord>>>,
    /// The words that tell of values, if the library has that list.
    pub value_words: Option<Deferred<WordList<ValueWord>>>,
    /// The fitted weights.
    pub ranker: Option<Deferred<Ranker>>,
    /// Per group of features for a query, the fitted weight of each.
    pub weights: Deferred<Weights>,
}
