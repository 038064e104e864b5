//! Every limit, by name. `docs/reference.md` lists the ones that a user can meet.

use std::time::Duration;

const MIB: usize = 1024 * 1024;

pub const BODY_BYTES: usize = MIB;
pub const BODY_TIME: Duration = Duration::from_secs(10);
/// Request bodies in flight, all clients together. This bounds memory under overload.
pub const BODIES_IN_FLIGHT_BYTES: usize = 16 * MIB;
/// One key or person may take this much of that, and has room of its own beside it.
pub const BODIES_SHARE_BYTES: usize = 8 * MIB;
pub const BODIES_OWN_BYTES: usize = 2 * MIB;
/// Bodies up to this size do not count against that, so large ones cannot crowd out ordinary checks.
pub const SMALL_BODY_BYTES: usize = 8 * 1024;
pub const HEADER_TIME: Duration = Duration::from_secs(5);
pub const IDLE_CONNECTION_TIME: Duration = Duration::from_secs(75);
pub const STALLED_READER_TIME: Duration = Duration::from_secs(60);
pub const WORKERS: usize = 4;
pub const CONNECTIONS_PER_WORKER: usize = 4096;
pub const SHUTDOWN_TIME: Duration = Duration::from_secs(20);

pub const CITATIONS: usize = 200;
pub const MESSAGE_CHARS: usize = 100_000;
pub const IDENTIFIER_BYTES: usize = 512;
pub const DECLARED_FIGURES: usize = 200;
pub const CONTEXT_TURNS: usize = 500;
/// A gateway sends a model's whole prompt, pictures included.
pub const GATEWAY_BODY_BYTES: usize = 8 * MIB;
/// The replies in one call from a gateway, and its tool calls. OpenAI's `n` goes this far.
pub const GATEWAY_REPLIES: usize = 128;
/// What is kept of a prompt until its reply comes: of one, of a result that is not a record, and of all of one key's.
pub const PROMPT_BYTES: usize = 400_000;
pub const PROMPT_TOOL_BYTES: usize = 16_000;
pub const PROMPTS_BYTES: u64 = 32 * MIB as u64;
pub const PROMPT_TIME: Duration = Duration::from_secs(15 * 60);
/// The claims in the table that an MCP search shows a model, unless it asks for more.
pub const MCP_TABLE_ROWS: usize = 20;
/// The figures, terms and promises of one message. One with more is refused as `too_long`.
pub const READ_ITEMS: usize = 1_000;
/// The comparisons of words with claims that reading one text may take. One that needs more is refused likewise.
pub const READING_STEPS: usize = 20_000_000;
/// The lines, candidates and adjustments of one formula. A figure that would need more is unclear.
pub const FORMULA_PARTS: usize = 400;
/// An entry must be read back, and JSON is read only 128 levels deep. A formula takes up to four for each of its own.
pub const FORMULA_DEPTH: usize = 20;
/// The claims that one figure is tied to, the ones that its answer lists, and those of a whole check.
pub const TIES: usize = 50;
pub const TIES_SHOWN: usize = 20;
pub const TIES_IN_A_CHECK: usize = 1_000;
/// Of all the formulas of one check, which bounds the writer's time for it.
pub const PARTS_IN_A_CHECK: usize = 10_000;
/// The claims of one name that are told apart by their options. Beyond that it takes a SKU.
pub const VARIANTS: usize = 2_000;
/// The changes of a claim that are searched for a stale price.
pub const EARLIER_VALUES: usize = 400;
/// The other prices that are searched for a figure that nothing backs.
pub const ORIGIN_CLAIMS: usize = 100;
pub const UNTIED_LISTED: usize = 10;
/// The refused messages that a backtest lists. The rest are counted.
pub const BACKTEST_ITEMS: usize = 10_000;
pub const RETRY_WINDOW: Duration = Duration::from_secs(24 * 3600);
pub const REFRESH_TIME: Duration = Duration::from_secs(2);

pub const KEY_CHARS: usize = 200;
pub const LABEL_CHARS: usize = 200;
pub const STATEMENT_CHARS: usize = 1_000;
pub const NOTE_CHARS: usize = 4_000;
pub const TEXT_VALUE_CHARS: usize = 10_000;
pub const URL_BYTES: usize = 2_000;
pub const TAGS: usize = 50;
pub const ALIASES: usize = 20;
pub const TIERS: usize = 20;
/// Changed values that one notice lists.
pub const NOTICE_VALUES: usize = 10;
pub const OPEN_DISPUTES: usize = 50;
pub const BULK_CONFIRM: usize = 1_000;
pub const AMOUNT_DIGITS: u32 = 15;
pub const AMOUNT_DECIMALS: u32 = 10;
pub const INTERVAL_YEARS: u32 = 100;

pub const PAGE_DEFAULT: usize = 100;
pub const PAGE_MAX: usize = 1_000;
/// Entries read at a time by exports, searches and `verify`.
pub const SCAN_PAGE: usize = 250;
/// Checks that one request searches the text of. It then answers with what it has, and a cursor.
pub const SEARCH_CHECKS: usize = 100_000;
pub const SEARCH_WORDS: usize = 16;
/// The best matches that a search gives where no claim has all of its words.
pub const RANKED_CLAIMS: usize = 200;
/// The rows of the price list for a prompt, and its bytes.
pub const PRICE_LIST_ROWS: usize = 500;
pub const PRICE_LIST_BYTES: usize = 64 * 1024;
pub const CARD_CLAIMS: usize = 50;
pub const WAIT: Duration = Duration::from_secs(60);
pub const DEFAULT_PERIOD: Duration = Duration::from_secs(30 * 24 * 3600);

pub const IMPORT_BYTES: usize = 64 * MIB;
pub const IMPORT_ROWS: usize = 200_000;
pub const IMPORT_COLUMNS: usize = 1_000;
/// A preview carries a file up to this size in its page. A larger one is chosen again.
pub const PREVIEW_CARRIES_BYTES: usize = 4 * MIB;
pub const IMPORT_TIME: Duration = Duration::from_secs(300);
/// Errors or warnings listed for one file; the rest are counted.
pub const IMPORT_NOTICES: usize = 1_000;
pub const HEADER_SEARCH_ROWS: usize = 50;
/// The tables of one Markdown, HTML, JSON or YAML file.
pub const IMPORT_TABLES: usize = 1_000;
/// One item of a JSON list, and a whole YAML, Markdown or HTML file. These take many times their size in memory.
pub const DOCUMENT_BYTES: usize = 4 * MIB;
/// The rows whose cells show what a column with an unknown header holds.
pub const SAMPLED_ROWS: usize = 200;
/// The prose that a model is asked to propose claims from, and its answers that are kept from a preview to the import.
pub const PROSE_BYTES: usize = 32 * 1024;
pub const PROSE_ANSWERS: u64 = 16;
/// The claims, readings or watches of one slice of large work, and so of one ledger entry. A check waits for one slice.
pub const ENTRY_CLAIMS: usize = 500;
/// The claims whose escalations and watches one slice looks at.
pub const SETTLED_KEYS: usize = 100;
/// How long large work that nobody waits for must stand still before another process carries it on.
pub const WORK_STANDSTILL: Duration = Duration::from_secs(2);
/// How long large work is kept after its end, for whoever asked for it to read the result.
pub const ENDED_WORK_KEPT: Duration = Duration::from_secs(3600);
/// Source files over this size take turns to be parsed and applied, which bounds their memory.
pub const SMALL_FILE_BYTES: usize = 256 * 1024;
/// Of ledger entries that a page, an export or `verify` holds at a time. One entry may be larger.
pub const SCAN_BYTES: u64 = 2 * MIB as u64;
/// Of the entries behind one page of checks. The page then ends early, with a cursor.
pub const PAGE_BYTES: u64 = 8 * MIB as u64;
/// Messages about keys that are not in the register, to one person or webhook in this time. More are summed up.
pub const UNKNOWN_KEY_MESSAGES: u64 = 3;
pub const UNKNOWN_KEY_TIME: Duration = Duration::from_secs(15 * 60);
/// A person is mailed about one held reply in this time. Their home page lists the others.
pub const HELD_MAIL_TIME: Duration = Duration::from_secs(15 * 60);
/// How long a held reply stays on the home page, and the latest events that are searched for those.
pub const HELD_LISTED_TIME: Duration = Duration::from_secs(3 * 24 * 3600);
pub const HELD_SEARCHED_EVENTS: u64 = 20_000;
/// How long before a key expires the admins are told.
pub const KEY_WARNING: Duration = Duration::from_secs(14 * 24 * 3600);
/// How long a key goes on working beside the one that has replaced it.
pub const KEY_OVERLAP: Duration = Duration::from_secs(24 * 3600);
pub const KEY_SOURCES: usize = 50;
/// The texts in an action's `metadata`, and the bytes of a name there. A text may be as long as an id.
pub const METADATA_TEXTS: usize = 16;
pub const METADATA_NAME_BYTES: usize = 64;
/// From leaving for the sign-on provider to coming back.
pub const SIGN_ON_TIME: Duration = Duration::from_secs(10 * 60);
pub const SIGN_ON_ANSWER_BYTES: usize = MIB;
pub const PREVIEW_CHANGES: usize = 20;
pub const EVENT_KEYS: usize = 100;

/// One key's texts that are read at a time, or half the cores if that is more. With one, a long text would hold up all the rest.
pub const READING_THREADS_PER_KEY: usize = 2;
/// One key's second looks at a time. It is under `CHECK_CONNECTIONS`, so one of those is left for other keys.
pub const LOOKS_PER_KEY: usize = 2;
/// The figures, claims and the like of one key's checks that are with the writer. One check may have more, and goes alone.
pub const WRITER_WEIGHT_PER_KEY: u32 = 1_000;
/// A check with no more than this does not count, since `WRITER_QUEUE_PER_CALLER` bounds those.
pub const LIGHT_CHECK_WEIGHT: u32 = 24;
pub const WRITER_QUEUE: usize = 2_048;
/// One caller's part of the queue, so that its flood leaves room for the others.
pub const WRITER_QUEUE_PER_CALLER: usize = 512;
pub const WRITER_BATCH: usize = 512;
/// Batches in a row that must find the ledger as this process left it, before it bets on the next one doing so.
pub const UNDISTURBED_BATCHES: u32 = 8;
/// How long the writer decides checks without taking the lock, which is also when it reads the database's clock.
pub const AHEAD_OF_LOCK: Duration = Duration::from_secs(1);
/// Checks that are worth waking the writer for while it waits on the database. One by one, the waking costs more than they do.
pub const CHECKS_WORTH_WAKING: usize = 8;
/// Claims that the writer keeps between batches. Past this it drops them, and reads those that are cited next.
pub const CACHED_CLAIMS: usize = 4_000;
pub const CACHED_ESCALATIONS: usize = 20_000;
/// How far the clock may step back and simply be waited for. Time services correct by less than this.
pub const CLOCK_STEP: Duration = Duration::from_secs(2);
/// `/readyz` fails with less room than this on SQLite's disk. After a failed write, it fails until this much can be written.
pub const READY_BYTES: usize = 256 * 1024;
/// How long `/readyz` waits for the index of names, which takes a while to build after a start.
pub const READY_WAIT: Duration = Duration::from_millis(500);
pub const WRITE_LOCK_WAIT: Duration = Duration::from_secs(30);
/// How long a frozen replica may hold the write lock before PostgreSQL ends its session.
pub const IDLE_TRANSACTION: Duration = Duration::from_secs(5);
/// How long one statement of a write may take before the database counts as down.
pub const WRITE_STATEMENT_TIME: Duration = Duration::from_secs(45);
pub const CONNECT_TIME: Duration = Duration::from_secs(3);
pub const READ_CONNECTIONS: u32 = 5;
/// Apart from those, for what a check reads before the writer. So no search or export can hold one up.
pub const CHECK_CONNECTIONS: u32 = 3;
/// One to write on, and one for the writer to read on meanwhile.
pub const WRITER_CONNECTIONS: u32 = 2;

pub const PASSWORD_MIN_CHARS: usize = 8;
pub const PASSWORD_MAX_BYTES: usize = 1_024;
pub const SECRET_MIN_CHARS: usize = 32;
pub const SIGN_IN_LIFE: Duration = Duration::from_secs(12 * 3600);
/// Long, because an owner who must first find their password does not confirm in ten seconds.
pub const BROWSER_SIGN_IN_LIFE: Duration = Duration::from_secs(30 * 24 * 3600);
pub const SIGN_IN_WINDOW: Duration = Duration::from_secs(15 * 60);
pub const SIGN_IN_FAILURES_PER_EMAIL: i64 = 10;
pub const SIGN_IN_FAILURES_PER_ADDRESS: i64 = 100;
pub const SIGN_INS_WAITING: usize = 64;
/// One that would wait longer for its turn gets 503.
pub const SIGN_IN_WAIT: Duration = Duration::from_millis(6400);
pub const SIGN_IN_SPACING: Duration = Duration::from_millis(100);
/// While the writer has `BUSY_WRITER_JOBS` unanswered. Ten password hashes a second would slow the checks.
pub const SIGN_IN_SPACING_WHEN_BUSY: Duration = Duration::from_millis(500);
pub const BUSY_WRITER_JOBS: usize = 8;
pub const LINK_LIFE: Duration = Duration::from_secs(7 * 24 * 3600);
/// Under the two seconds in which a revocation must reach every replica.
pub const CREDENTIAL_CACHE_TIME: Duration = Duration::from_secs(1);
pub const CREDENTIAL_CACHE_SIZE: usize = 10_000;

// Stored columns are derived from these two, so a change to either needs a migration.
pub const DUE_SOON: Duration = Duration::from_secs(7 * 24 * 3600);
pub const ESCALATION_PATIENCE: Duration = Duration::from_secs(24 * 3600);
/// The revoked keys of one name that are listed. The ledger has them all.
pub const EARLIER_KEYS: usize = 50;
/// The answers to forms that are kept for a reload or a double tap: how many, how large, and for how long.
pub const FORM_ANSWERS: u64 = 256;
pub const FORM_ANSWER_BYTES: usize = 128 * 1024;
pub const FORM_ANSWER_TIME: Duration = Duration::from_secs(600);
pub const WEBHOOKS: usize = 50;
pub const DELIVERY_TIME: Duration = Duration::from_secs(15);
pub const DELIVERIES_KEPT: Duration = Duration::from_secs(30 * 24 * 3600);
pub const REDIRECTS: usize = 5;
pub const FETCH_TIME: Duration = Duration::from_secs(30);
pub const SOURCE_READ_TIME: Duration = Duration::from_secs(300);
pub const SOURCE_PAGE_BYTES: usize = 16 * MIB;
/// Shopify serves 25,000 products at most: 100 pages of 250.
pub const SHOPIFY_PAGES: usize = 100;
pub const STRIPE_PAGES: usize = 500;
/// In all, for one page that is answered with 429.
pub const RATE_LIMIT_WAIT: Duration = Duration::from_secs(60);
pub const SKIPPED_KEYS_SHOWN: usize = 10;
pub const SOURCE_HEADERS: usize = 20;
pub const REVISIT_CARDS: usize = 100;

/// What a model is shown as second reader. A longer message or conversation is left to the built-in reader.
pub const READER_MESSAGE_BYTES: usize = 16 << 10;
pub const READER_CONVERSATION_BYTES: usize = 64 << 10;
/// Of a tool's result, and of a claim's text.
pub const READER_TOOL_BYTES: usize = 2 << 10;
/// A model is shown all of a register this small, and otherwise the likeliest claims.
pub const READER_WHOLE_REGISTER: usize = 150;
pub const READER_CLAIMS: usize = 60;
/// The figures of one message, and likewise its terms and promises together.
pub const READER_ITEMS: usize = 100;
/// The calls that one process has open. A backtest takes only some of them, so that checks have room.
pub const READER_CALLS: usize = 32;
pub const READER_CALLS_OF_A_BACKTEST: usize = 8;
pub const READER_ANSWER_TOKENS: u32 = 16_000;
pub const READER_ANSWER_BYTES: usize = 1 << 20;
/// The answers that are remembered, so that the same question is asked once.
pub const READER_CACHE_BYTES: u64 = 16 << 20;
/// The longest that a `Retry-After` keeps calls from being made.
pub const READER_PAUSE: Duration = Duration::from_secs(60);
