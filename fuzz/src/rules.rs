//! Any rule file.

use std::sync::LazyLock;

use squeeze_compiler::{Checked, check};
use squeeze_engine::{Budget, Kind, Options};
use squeeze_ruleset::{Library, RuleSet, SourceFile};

use crate::trial::Trial;

static BUILT_IN: LazyLock<[Library; 1]> = LazyLock::new(|| [squeeze_rules::library()]);

/// A rule file gives a report that names it, or rules under which the promises hold.
pub fn rules(data: &[u8]) {
    let Ok(text) = str::from_utf8(data) else { return };
    let source = SourceFile { path: "a.toml".into(), text: text.to_owned().into() };
    let library = match check(vec![source], &*BUILT_IN).and_then(Checked::interpret) {
        Ok(library) => library,
        Err(errors) => return assert!(errors.to_string().contains("a.toml"), "{errors}"),
    };
    let command = library.tables.rules[0].commands.lines().next().map(String::from);
    let Ok(rules) = RuleSet::new(vec![library]) else { return };
    // The lines most likely to match the file's patterns are its own strings.
    let output = text.replace(['"', '\''], "\n");
    let options = Options {
        command,
        kind: Some(Kind::Log),
        budget: Budget::Tokens(200),
        ..Options::default()
    };
    Trial::checked(&rules, output.as_bytes(), &options);
}
