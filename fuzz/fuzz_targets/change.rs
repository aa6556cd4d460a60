#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| truegreen_properties::change(bytes));
