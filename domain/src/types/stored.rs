//! Reads the values that the register itself has stored.
//!
//! A value was held to the input limits of the release that took it. Those may be tighter today, and an old record
//! must still open. So the types that refuse input accept anything while one of these functions is running.

use std::cell::Cell;
use std::str::FromStr;

use serde::de::DeserializeOwned;

thread_local! {
    // serde gives a `Deserialize` no argument to carry this in. An attribute on each field could be forgotten.
    static IS_BEING_READ: Cell<bool> = const { Cell::new(false) };
}

pub fn from_json<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    without_input_limits(|| serde_json::from_str(json))
}

pub fn from_text<T: FromStr>(text: &str) -> Result<T, T::Err> {
    without_input_limits(|| text.parse())
}

pub(crate) fn is_being_read() -> bool {
    IS_BEING_READ.get()
}

fn without_input_limits<T>(read: impl FnOnce() -> T) -> T {
    /// Restores the flag even after a panic. Otherwise this thread would take any input from then on.
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_BEING_READ.set(self.0);
        }
    }
    let _restore = Restore(IS_BEING_READ.replace(true));
    read()
}
