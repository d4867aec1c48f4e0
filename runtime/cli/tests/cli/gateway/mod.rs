//! A team's gateway, and the state behind it.
//!
//! Each test of the suite runs on the disk and on Valkey. Those on Valkey are ignored unless asked
//! for, and need `valkey-server`, `valkey-cli` and `openssl` on the `PATH`.

mod access;
mod backends;
mod replicas;
mod servers;

use servers::State;

macro_rules! on_both {
    ($($module:ident::$test:ident),* $(,)?) => {
        mod on_disk {
            $(#[test] fn $test() { super::$module::$test(&super::State::disk()) })*
        }
        mod on_valkey {
            $(#[test] #[ignore = "needs Valkey"] fn $test() { super::$module::$test(&super::State::valkey()) })*
        }
    };
}

on_both! {
    backends::originals_come_back_to_their_tenant_alone,
    backends::the_first_writer_of_a_ledger_wins,
    backends::notes_and_statistics_are_kept_per_tenant,
    backends::the_quota_takes_originals_and_no_ledger,
    replicas::replicas_send_what_one_local_proxy_does,
    replicas::a_tenant_reaches_nothing_of_another,
    replicas::a_laptop_works_through_the_gateway,
}
