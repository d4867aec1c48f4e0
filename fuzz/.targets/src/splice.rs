#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| squeeze_fuzz::splice(data));
