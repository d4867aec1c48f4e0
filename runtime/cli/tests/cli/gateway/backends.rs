//! What every backend promises.

use squeeze_engine::{Id, Limits, MemoryStore, Store};
use squeeze_state::{Book, Event, Key, LedgerEntry, Record, Scope, Size, Source, Tenant, Topic};

use super::State;

fn tenants() -> [Tenant; 2] {
    ["north", "south"].map(Tenant::named)
}

fn book(state: &State, tenant: Tenant, conversation: u128, limits: Limits) -> Book {
    let scope = Scope { tenant, conversation: Key(conversation) };
    let mut book = Book::new(state.backend().ledger(scope, limits));
    book.catch_up().unwrap();
    book
}

fn record(text: &str) -> [Record; 1] {
    let entry = LedgerEntry { text: Some(text.to_owned()), ..LedgerEntry::default() };
    [Record { key: Key(1), reader: 0, entry }]
}

fn text(book: &Book) -> Option<String> {
    book.get(Key(1), 0)?.text.clone()
}

pub fn originals_come_back_to_their_tenant_alone(state: &State) {
    let [own, other] = tenants().map(|tenant| state.backend().store(tenant, Limits::default()));
    let staged = MemoryStore::default();
    let ids = [&b"first\n"[..], b"\xff\0second"].map(|bytes| staged.keep(bytes).unwrap());
    own.take_over(&staged).unwrap();
    let mut bytes = Vec::new();
    own.open(&ids[1]).unwrap().unwrap().read_to_end(&mut bytes).unwrap();
    assert_eq!(bytes, b"\xff\0second");
    assert_eq!(Id::find(&own, &ids[0].to_string()[..6]).unwrap(), ids[0]);
    assert_eq!((own.missing(&ids).unwrap(), other.missing(&ids).unwrap()), (vec![], ids.to_vec()));
    assert!(other.ids().is_empty() && other.open(&ids[0]).unwrap().is_none());
}

pub fn the_first_writer_of_a_ledger_wins(state: &State) {
    let ([own, other], limits) = (tenants(), Limits::default());
    let [mut first, mut second] = [(); 2].map(|()| book(state, own, 1, limits));
    first.record(&record("first")).unwrap();
    second.record(&record("second")).unwrap();
    assert_eq!(text(&second).as_deref(), Some("first"));
    assert_eq!(
        [text(&book(state, own, 2, limits)), text(&book(state, other, 1, limits))],
        [None, None]
    );
}

pub fn notes_and_statistics_are_kept_per_tenant(state: &State) {
    let ([own, other], notes) = (tenants(), [[1; 8], [2; 8]]);
    state.backend().notes(own).add(Topic::IssuedStandIn, &notes[..1]).unwrap();
    let find = |tenant, topic| Vec::from_iter(state.backend().notes(tenant).find(topic, &notes));
    assert_eq!(find(own, Topic::IssuedStandIn), notes[..1]);
    assert!(
        find(own, Topic::GuardedCall).is_empty() && find(other, Topic::IssuedStandIn).is_empty()
    );

    let journal = |tenant| state.backend().journal(tenant);
    journal(own).record(&[Event::result(Source::Hook, Size::of(b"ok\nok\n"), Size::of(b"ok\n"))]);
    assert_eq!([own, other].map(|tenant| journal(tenant).read().unwrap().events.len()), [1, 0]);
    journal(own).reset().unwrap();
    assert!(journal(own).read().unwrap().events.is_empty());
}

pub fn the_quota_takes_originals_and_no_ledger(state: &State) {
    let ([own, other], limits) = (tenants(), Limits { size: 64 << 10, ..Limits::default() });
    let spared = state.backend().store(other, limits).keep(b"spared").unwrap();
    let long = "x".repeat(40 << 10);
    (1..=3).for_each(|conversation| {
        book(state, own, conversation, limits).record(&record(&long)).unwrap()
    });
    let store = state.backend().store(own, limits);
    let keep = |seed: u8| {
        let mut noise = vec![0; 8 << 10];
        blake3::Hasher::new().update(&[seed]).finalize_xof().fill(&mut noise);
        store.keep(&noise).unwrap()
    };
    let ids: Vec<Id> = (0..40).map(keep).collect();
    assert!(store.missing(&ids).unwrap().len() >= 28 && store.has(&ids[39]));
    assert!(state.backend().store(other, limits).has(&spared));
    assert!((1..=3).all(|conversation| text(&book(state, own, conversation, limits)).is_some()));
}
