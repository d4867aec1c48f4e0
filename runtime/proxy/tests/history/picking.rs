//! What the model fallback is asked, and what becomes of its answer.

use std::sync::Mutex;

use squeeze_engine::{Candidate, Picker};
use squeeze_proxy::history::Context;

use crate::support::{Chat, Home, token, unknown_log};

/// Picks one line, and keeps each text that it is shown.
#[derive(Default)]
struct Spy(Mutex<Vec<String>>);

impl Picker for Spy {
    fn capacity(&self) -> usize {
        100_000
    }

    fn pick(&self, lines: &[Candidate], _: Option<&str>) -> Vec<u64> {
        self.0.lock().unwrap().push(lines.iter().map(|it| &*it.text).collect());
        vec![701]
    }
}

fn scene(spy: &Spy) -> (Context<'_>, Chat) {
    let mut chat = Chat::new();
    chat.run("./rebalance", &(unknown_log(1500) + &token()));
    (Context { picker: Some(spy), ..Context::default() }, chat)
}

#[test]
fn a_new_result_is_picked_from_once_and_masked() {
    let (home, spy) = (Home::new(), Spy::default());
    let (context, chat) = scene(&spy);
    assert!(!Home::new().start().send(&chat)[0].contains("shard 700 "));
    let first = home.start().send_in(&chat, &context).results();
    assert!(first[0].contains("shard 700 "));
    assert_eq!(home.start().send_in(&chat, &context).results(), first);
    let [seen] = &spy.0.lock().unwrap()[..] else { panic!("it is asked once") };
    assert!(seen.contains("[REDACTED:github-token]") && !seen.contains(&token()));
}

#[test]
fn nothing_is_asked_in_a_dry_run_or_without_masking() {
    let spy = Spy::default();
    let (context, chat) = scene(&spy);
    Home::new().start_with(|it| it.redact.value = false).rewrite(&chat, &context);
    Home::new().start().rewrite(&chat, &Context { dry_run: true, ..context });
    assert_eq!(spy.0.lock().unwrap().len(), 0);
}
