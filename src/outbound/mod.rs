//! The one HTTP client and the one mail client. Nothing else in the program opens a connection but the store.

pub mod chat;
mod guard;
pub mod http;
pub mod mail;

/// `ring` has no post-quantum key exchange, but it is what the database driver uses, and it needs only a C compiler.
#[expect(deprecated, reason = "see above")]
pub fn choose_tls() {
    // Installing fails only if a provider is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}
