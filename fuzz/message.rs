#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| claims_register::harness::fuzz_message(text));
