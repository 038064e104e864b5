#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// With the allocator's default delay, a second, one large file's memory would be kept while the next file is read.
const RETURN_FREED_MEMORY_AFTER_MS: std::ffi::c_long = 10;

fn main() -> std::process::ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, RETURN_FREED_MEMORY_AFTER_MS);
    claims_register::main()
}
