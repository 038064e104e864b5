#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| claims_register::harness::fuzz_json(body));
