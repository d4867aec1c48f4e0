//! Libraries stacked into the one rule set that the engine sees.

use std::ops::Range;

use crate::*;

/// How many signals a rule set may declare, one for each bit of [`Signals`].
pub const MAX_SIGNALS: usize = 64;

/// A set of signals: bit `n` stands for the `n`th of [`RuleSet::signals`].
pub type Signals = u64;

/// An index into a rule set's rules.
pub type RuleId = usize;

/// A rule with the library that holds its matchers.
#[derive(Clone, Copy)]
pub struct RuleRef<'a> {
    /// The rule's place in the set.
    pub id: RuleId,
    /// Its tables.
    pub rule: &'a Rule,
    /// Its file.
    pub source: &'a SourceFile,
    library: &'a Library,
}

impl<'a> RuleRef<'a> {
    /// The first declared pattern of `scope` that matches `line`.
    #[inline]
    pub fn winner(&self, scope: &'a Scope, line: &[u8]) -> Option<&'a Pattern> {
        let hit = self.library.matchers[scope.matcher].first(line)?;
        let pattern = &scope.patterns[hit.pattern];
        let must_parse = pattern.production.as_ref().is_some_and(|it| it.required);
        (!must_parse || self.fields(pattern, line).is_some()).then_some(pattern)
    }

    /// The fields of a line that `pattern` matched.
    pub fn fields(&self, pattern: &Pattern, line: &[u8]) -> Option<Vec<Field>> {
        let production = pattern.production.as_ref().filter(|_| line.len() <= MAX_PARSED_LINE)?;
        self.library.parsers[self.rule.parser?](&production.name, str::from_utf8(line).ok()?)
    }

    /// The rule's ambiguous prefix that `line` starts with, and its length.
    #[inline]
    pub fn prefix_of(&self, line: &[u8]) -> Option<(&'a Prefix, usize)> {
        self.rule.prefixes.iter().find_map(|(matcher, prefix)| {
            Some((prefix, self.library.matchers[*matcher].first(line)?.end))
        })
    }

    /// What a marker calls lines that `pattern` drops.
    pub fn label(&self, pattern: &Pattern) -> Option<&'a str> {
        pattern.label.map(|label| self.rule.labels[label].as_str())
    }
}

struct Layer {
    library: Library,
    /// Per rule of the library: its id in the set, unless a later library replaced it.
    ids: Vec<Option<RuleId>>,
    /// Per signal of the library: its bit, or none if its rule was replaced.
    bits: Vec<Signals>,
}

impl Layer {
    fn matcher<T>(&self, shared: &Shared<T>) -> Option<&Matcher> {
        shared.matcher.map(|id| &self.library.matchers[id])
    }

    fn first<'a, T>(&self, shared: &'a Shared<T>, line: &[u8]) -> Option<(&'a T, usize)> {
        let hit = self.matcher(shared)?.first(line)?;
        let (rule, entry) = &shared.entries[hit.pattern];
        self.ids[*rule].map(|_| (entry, hit.end))
    }

    fn live<'a, T>(&'a self, entries: &'a [(usize, T)]) -> impl Iterator<Item = &'a T> {
        entries.iter().filter(|(rule, _)| self.ids[*rule].is_some()).map(|(_, entry)| entry)
    }
}

/// The rules in force.
///
/// A rule replaces one of the same id in an earlier library, except that its secrets only add to
/// the earlier ones: no rule file can turn masking off.
pub struct RuleSet {
    /// The last library first, so that users' rules take precedence.
    layers: Vec<Layer>,
    /// Per rule: its layer, and its index there.
    places: Vec<(usize, usize)>,
    signals: Vec<Signal>,
    variables: Vec<Variable>,
    lexer: Lexer,
}

impl RuleSet {
    /// Stacks libraries, each over those before it.
    pub fn new(libraries: Vec<Library>) -> Result<Self, String> {
        limit_peg_calls();
        let (mut layers, mut places) = (Vec::<Layer>::new(), Vec::new());
        let (mut signals, mut variables) = (Vec::new(), Vec::new());
        for library in libraries.into_iter().rev() {
            let later = || layers.iter().flat_map(|layer| &layer.library.tables.rules);
            let mut ids = Vec::with_capacity(library.tables.rules.len());
            for (index, rule) in library.tables.rules.iter().enumerate() {
                let live = later().all(|other| other.id != rule.id);
                ids.push(live.then_some(places.len()));
                places.extend(live.then_some((layers.len(), index)));
            }
            let mut bits = Vec::new();
            for (rule, signal) in &library.tables.signals {
                let live = ids[*rule].is_some();
                if live && signals.len() == MAX_SIGNALS {
                    return Err(format!("the rules declare more than {MAX_SIGNALS} signals"));
                }
                bits.push(if live { 1 << signals.len() } else { 0 });
                signals.extend(live.then(|| signal.clone()));
            }
            let live = library.tables.variables.iter().filter(|it| ids[it.rule].is_some());
            variables.extend(live.cloned());
            layers.push(Layer { library, ids, bits });
        }
        let lexer = lexer_for(&layers, &variables)?;
        Ok(Self { layers, places, signals, variables, lexer })
    }

    /// The rule with this id.
    #[inline]
    pub fn rule(&self, id: RuleId) -> RuleRef<'_> {
        let (layer, index) = self.places[id];
        let library = &self.layers[layer].library;
        RuleRef { id, rule: &library.tables.rules[index], source: &library.sources[index], library }
    }

    /// Every rule, in order of precedence.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = RuleRef<'_>> {
        (0..self.places.len()).map(|id| self.rule(id))
    }

    /// The rule with this name.
    pub fn find(&self, name: &str) -> Option<RuleRef<'_>> {
        self.rules().find(|it| it.rule.id == name)
    }

    /// A rule, then the rules that it uses, depth first and each once.
    pub fn with_fragments(&self, id: RuleId) -> Vec<RuleId> {
        let (mut found, mut pending) = (Vec::new(), vec![id]);
        while let Some(id) = pending.pop() {
            if !found.contains(&id) {
                found.push(id);
                let used = self.rule(id).rule.uses.iter().rev();
                pending.extend(used.filter_map(|name| self.find(name)).map(|it| it.id));
            }
        }
        found
    }

    /// Calls `found` with each rule that `line` gives away.
    #[inline]
    pub fn detect(&self, line: &[u8], mut found: impl FnMut(RuleId, Clue)) {
        for layer in &self.layers {
            let detect = &layer.library.tables.detect;
            let Some(matcher) = layer.matcher(detect) else { continue };
            matcher.each(line, |hit| {
                let (rule, clue) = detect.entries[hit.pattern];
                if let Some(id) = layer.ids[rule] {
                    found(id, clue);
                }
            });
        }
    }

    /// The declared signals, in order of their bits.
    pub fn signals(&self) -> &[Signal] {
        &self.signals
    }

    /// The signals that `line` has.
    pub fn signals_of(&self, line: &[u8]) -> Signals {
        let mut signals = [0];
        self.add_signals(&[line], &mut signals);
        signals[0]
    }

    /// The signals of each of `lines`. Many at once take less time than one by one.
    pub fn signals_of_many(&self, lines: &[&[u8]]) -> Vec<Signals> {
        let mut signals = vec![0; lines.len()];
        self.add_signals(lines, &mut signals);
        signals
    }

    fn add_signals(&self, lines: &[&[u8]], signals: &mut [Signals]) {
        for layer in &self.layers {
            let tables = &layer.library.tables;
            for patterns in [&tables.leading_signal_patterns, &tables.signal_patterns] {
                let Some(matcher) = layer.matcher(patterns) else { continue };
                matcher.each_of_many(lines, |line, hit| {
                    signals[line] |= layer.bits[patterns.entries[hit.pattern].1];
                });
            }
        }
    }

    /// The prefix that `line` starts with, and its length. Ambiguous ones do not count.
    #[inline]
    pub fn prefix_of(&self, line: &[u8]) -> Option<(&Prefix, usize)> {
        self.layers.iter().find_map(|layer| layer.first(&layer.library.tables.prefixes, line))
    }

    /// The declared template that `line` fits.
    #[inline]
    pub fn template_of(&self, line: &[u8]) -> Option<&str> {
        let mut layers = self.layers.iter();
        let found = layers.find_map(|layer| layer.first(&layer.library.tables.templates, line));
        found.map(|(template, _)| template.as_str())
    }

    /// Calls `found` with each varying part of `line`, from left to right.
    #[inline]
    pub fn variables_of<'a>(&'a self, line: &[u8], mut found: impl FnMut(&'a str, Range<usize>)) {
        self.lexer.lex(line, &mut |index, range| {
            let variable = &self.variables[index];
            if !variable.constant {
                found(&variable.name, range);
            }
        });
    }

    /// How to read command lines.
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.layers.iter().flat_map(|layer| layer.live(&layer.library.tables.programs))
    }

    /// How to read agents' tool calls, in order of precedence.
    pub fn agent_tools(&self) -> impl Iterator<Item = &AgentTool> {
        self.layers.iter().flat_map(|layer| layer.live(&layer.library.tables.agent_tools))
    }

    /// The programming languages, each with its rule and the library that holds its matchers.
    pub fn languages(&self) -> impl Iterator<Item = (RuleId, &Language, &Library)> {
        self.layers.iter().flat_map(|layer| {
            let languages = layer.library.tables.languages.iter();
            languages.filter_map(|(rule, it)| Some((layer.ids[*rule]?, it, &layer.library)))
        })
    }

    /// The words of logs, from the last library that has that list. `None` if it is empty.
    pub fn log_words(&self) -> Option<WordListRef<'_, LogRole>> {
        self.word_list(|tables| tables.log_words.as_deref())
    }

    /// The same for the words of questions.
    pub fn question_words(&self) -> Option<WordListRef<'_, QuestionWord>> {
        self.word_list(|tables| tables.question_words.as_deref())
    }

    /// The same for the words that tell of values.
    pub fn value_words(&self) -> Option<WordListRef<'_, ValueWord>> {
        self.word_list(|tables| tables.value_words.as_deref())
    }

    fn word_list<T>(
        &self,
        list: fn(&Tables) -> Option<&WordList<T>>,
    ) -> Option<WordListRef<'_, T>> {
        self.libraries().find_map(|library| Some(list(&library.tables)?.with(&library.matchers)))?
    }

    /// The weights of the last library that has any.
    pub fn ranker(&self) -> Option<&Ranker> {
        self.libraries().find_map(|library| library.tables.ranker.as_deref())
    }

    /// The weight of a feature, from the last library that has its group; 0 if that lacks it.
    pub fn weight(&self, group: &str, feature: &str) -> f32 {
        debug_assert!(
            features::of_group(group).is_some_and(|names| names.contains(&feature)),
            "no weight can name `{feature}`: add it to the features of `{group}`"
        );
        let weights = self.libraries().find_map(|library| library.tables.weights.get(group));
        weights.and_then(|it| it.get(feature)).copied().unwrap_or(0.0)
    }

    /// Every library, the last one first.
    pub fn libraries(&self) -> impl Iterator<Item = &Library> {
        self.layers.iter().map(|layer| &layer.library)
    }
}

/// The generated lexer, if it was made for exactly these variables; otherwise a lazy one.
fn lexer_for(layers: &[Layer], variables: &[Variable]) -> Result<Lexer, String> {
    let patterns: Vec<&str> = variables.iter().map(|it| it.regex.as_str()).collect();
    fn meaning(variable: &Variable) -> (&str, bool) {
        (&variable.regex, variable.constant)
    }
    let generated = layers.iter().map(|layer| &layer.library).find_map(|library| {
        let same = library.tables.variables.iter().map(meaning).eq(variables.iter().map(meaning));
        library.lexer.filter(|_| same)
    });
    match generated {
        Some(lex) => Ok(Lexer::Generated(lex)),
        None => Matcher::lazy(Mode::Every, &patterns).map(Lexer::Interpreted),
    }
}
