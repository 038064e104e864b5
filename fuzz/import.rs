#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| claims_register::harness::fuzz_import(file));
