//! Every limit, by name. `docs/reference.md` lists the ones that a user can meet.

use std::time::Duration;

const MIB: usize = 1024 * 1024;

pub const BODY_BYTES: usize = MIB;
pub const BODY_TIME: Duration = Duration::from_secs(10);
/// The request bodies in flight share this common budget, which bounds memory under overload.
pub const BODIES_IN_FLIGHT_BYTES: usize = 16 * MIB;
/// One key or person may take this much of the common budget, and has room of its own beside it.
pub const BODIES_SHARE_BYTES: usize = 8 * MIB;
pub const BODIES_OWN_BYTES: usize = 2 * MIB;
/// Bodies up to this size do not count against any budget, so large ones cannot crowd out ordinary checks.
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
/// One call from a gateway may have this many replies, and as many tool calls. OpenAI's `n` goes this far.
pub const GATEWAY_REPLIES: usize = 128;
/// A prompt is kept until its reply comes.
/// These three sizes bound one prompt, one tool result that is not a record, and all the prompts of one key.
pub const PROMPT_BYTES: usize = 400_000;
pub const PROMPT_TOOL_BYTES: usize = 16_000;
pub const PROMPTS_BYTES: u64 = 32 * MIB as u64;
pub const PROMPT_TIME: Duration = Duration::from_secs(15 * 60);
/// An MCP search shows a model a table of this many claims, unless the model asks for more.
pub const MCP_TABLE_ROWS: usize = 20;
/// One message may have this many figures, terms and promises. A message with more is refused as `too_long`.
pub const READ_ITEMS: usize = 1_000;
/// Reading one text may compare words with claims this many times. A text that needs more is refused as `too_long`.
pub const READING_STEPS: usize = 20_000_000;
/// One formula may have this many lines, candidates and adjustments. A figure that would need more is unclear.
pub const FORMULA_PARTS: usize = 400;
/// An entry must be read back, and JSON is read only 128 levels deep.
/// Each level of a formula takes up to four of those.
pub const FORMULA_DEPTH: usize = 20;
/// These three bound the claims that one figure is tied to, those that its answer lists, and those of a whole check.
pub const TIES: usize = 50;
pub const TIES_SHOWN: usize = 20;
pub const TIES_IN_A_CHECK: usize = 1_000;
/// All the formulas of one check may have this many parts together, which bounds the writer's time for the check.
pub const PARTS_IN_A_CHECK: usize = 10_000;
/// This many claims of one name can be told apart by their options. Beyond that, a message must give a SKU.
pub const VARIANTS: usize = 2_000;
/// This many changes of a claim are searched for a stale price.
pub const EARLIER_VALUES: usize = 400;
/// This many other prices are searched for a figure that nothing backs.
pub const ORIGIN_CLAIMS: usize = 100;
pub const UNTIED_LISTED: usize = 10;
/// A backtest lists this many refused messages, and only counts the rest.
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
/// One notice lists this many changed values.
pub const NOTICE_VALUES: usize = 10;
pub const OPEN_DISPUTES: usize = 50;
pub const BULK_CONFIRM: usize = 1_000;
pub const AMOUNT_DIGITS: u32 = 15;
pub const AMOUNT_DECIMALS: u32 = 10;
pub const INTERVAL_YEARS: u32 = 100;

pub const PAGE_DEFAULT: usize = 100;
pub const PAGE_MAX: usize = 1_000;
/// Exports, searches and `verify` read this many entries at a time.
pub const SCAN_PAGE: usize = 250;
/// One request searches the text of this many checks. It then answers with what it has, and a cursor.
pub const SEARCH_CHECKS: usize = 100_000;
pub const SEARCH_WORDS: usize = 16;
/// A search gives this many of the best matches where no claim has all of its words.
pub const RANKED_CLAIMS: usize = 200;
/// The price list for a prompt may have this many rows, and the next limit bounds its bytes.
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
/// This many errors or warnings are listed for one file, and the rest are counted.
pub const IMPORT_NOTICES: usize = 1_000;
pub const HEADER_SEARCH_ROWS: usize = 50;
/// One Markdown, HTML, JSON or YAML file may have this many tables.
pub const IMPORT_TABLES: usize = 1_000;
/// This size bounds one item of a JSON list, and a whole YAML, Markdown or HTML file.
/// Those take many times their size in memory.
pub const DOCUMENT_BYTES: usize = 4 * MIB;
/// This many rows are sampled to learn what a column with an unknown header holds.
pub const SAMPLED_ROWS: usize = 200;
/// A model is asked to propose claims from at most this much prose.
/// The next limit bounds how many of its answers are kept from a preview to the import.
pub const PROSE_BYTES: usize = 32 * 1024;
pub const PROSE_ANSWERS: u64 = 16;
/// One slice of large work, and so one entry, has this many claims, readings or watches. A check waits for one slice.
pub const ENTRY_CLAIMS: usize = 500;
/// One slice looks at the escalations and watches of this many claims.
pub const SETTLED_KEYS: usize = 100;
/// Large work that nobody waits for must stand still this long before another process carries it on.
pub const WORK_STANDSTILL: Duration = Duration::from_secs(2);
/// Large work is kept this long after its end, so that whoever asked for it can read the result.
pub const ENDED_WORK_KEPT: Duration = Duration::from_secs(3600);
/// Source files over this size take turns to be parsed and applied, which bounds their memory.
pub const SMALL_FILE_BYTES: usize = 256 * 1024;
/// A page, an export or `verify` holds this many bytes of ledger entries at a time. A single entry may be larger.
pub const SCAN_BYTES: u64 = 2 * MIB as u64;
/// A page of checks ends early, with a cursor, once the entries behind it come to this many bytes.
pub const PAGE_BYTES: u64 = 8 * MIB as u64;
/// One person or webhook gets this many messages about unknown claim keys in the time below. More are summed up.
pub const UNKNOWN_KEY_MESSAGES: u64 = 3;
pub const UNKNOWN_KEY_TIME: Duration = Duration::from_secs(15 * 60);
/// A person is mailed about one held reply in this time. Their home page lists the others.
pub const HELD_MAIL_TIME: Duration = Duration::from_secs(15 * 60);
/// A held reply stays on the home page this long. The next limit bounds the latest events that are searched for one.
pub const HELD_LISTED_TIME: Duration = Duration::from_secs(3 * 24 * 3600);
pub const HELD_SEARCHED_EVENTS: u64 = 20_000;
/// The admins are told this long before a key expires.
pub const KEY_WARNING: Duration = Duration::from_secs(14 * 24 * 3600);
/// A key goes on working this long beside the one that has replaced it.
pub const KEY_OVERLAP: Duration = Duration::from_secs(24 * 3600);
pub const KEY_SOURCES: usize = 50;
/// These two bound the number of texts in an action's `metadata`, and each name's bytes.
/// A text may be as long as an id.
pub const METADATA_TEXTS: usize = 16;
pub const METADATA_NAME_BYTES: usize = 64;
/// A person has this long to come back from the sign-on provider.
pub const SIGN_ON_TIME: Duration = Duration::from_secs(10 * 60);
pub const SIGN_ON_ANSWER_BYTES: usize = MIB;
pub const PREVIEW_CHANGES: usize = 20;
pub const EVENT_KEYS: usize = 100;

/// This many of one key's texts are read at a time, or half the cores if that is more.
/// With one thread, a long text would hold up all the rest.
pub const READING_THREADS_PER_KEY: usize = 2;
/// One key takes this many second looks at a time. That is under `CHECK_CONNECTIONS`, so one is left for other keys.
pub const LOOKS_PER_KEY: usize = 2;
/// One key's checks may have this many figures, claims and the like with the writer at a time.
/// A single check may have more, and then goes alone.
pub const WRITER_WEIGHT_PER_KEY: u32 = 1_000;
/// A check of at most this weight does not count against its key's share, since `WRITER_QUEUE_PER_CALLER` bounds those.
pub const LIGHT_CHECK_WEIGHT: u32 = 24;
pub const WRITER_QUEUE: usize = 2_048;
/// One caller may fill only this much of the queue, so that its flood leaves room for the others.
pub const WRITER_QUEUE_PER_CALLER: usize = 512;
pub const WRITER_BATCH: usize = 512;
/// The writer runs ahead of the lock once this many batches in a row have found the ledger as this process left it.
pub const UNDISTURBED_BATCHES: u32 = 8;
/// The writer decides checks this long without taking the lock, which is also when it reads the database's clock.
pub const AHEAD_OF_LOCK: Duration = Duration::from_secs(1);
/// While the writer waits on the database, it is woken only for this many checks.
/// One by one, the waking would cost more than the checks do.
pub const CHECKS_WORTH_WAKING: usize = 8;
/// The writer keeps this many claims between batches. Past this it drops them, and reads those that are cited next.
pub const CACHED_CLAIMS: usize = 4_000;
pub const CACHED_ESCALATIONS: usize = 20_000;
/// A clock that steps back no further than this is simply waited for. Time services correct by less than this.
pub const CLOCK_STEP: Duration = Duration::from_secs(2);
/// `/readyz` fails with less room than this on SQLite's disk.
/// After a failed write, it fails until this much can be written.
pub const READY_BYTES: usize = 256 * 1024;
/// `/readyz` waits this long for the index of names, which takes a while to build after a start.
pub const READY_WAIT: Duration = Duration::from_millis(500);
pub const WRITE_LOCK_WAIT: Duration = Duration::from_secs(30);
/// A frozen replica may hold the write lock this long before PostgreSQL ends its session.
pub const IDLE_TRANSACTION: Duration = Duration::from_secs(5);
/// One statement of a write may take this long before the database counts as down.
pub const WRITE_STATEMENT_TIME: Duration = Duration::from_secs(45);
pub const CONNECT_TIME: Duration = Duration::from_secs(3);
pub const READ_CONNECTIONS: u32 = 5;
/// These further connections serve what a check reads before the writer, so no search or export can hold a check up.
pub const CHECK_CONNECTIONS: u32 = 3;
/// The writer writes on one connection, and meanwhile reads on the other.
pub const WRITER_CONNECTIONS: u32 = 2;

pub const PASSWORD_MIN_CHARS: usize = 8;
pub const PASSWORD_MAX_BYTES: usize = 1_024;
pub const SECRET_MIN_CHARS: usize = 32;
pub const SIGN_IN_LIFE: Duration = Duration::from_secs(12 * 3600);
/// A browser's sign-in lasts long, because an owner who must first find their password does not confirm in ten seconds.
pub const BROWSER_SIGN_IN_LIFE: Duration = Duration::from_secs(30 * 24 * 3600);
pub const SIGN_IN_WINDOW: Duration = Duration::from_secs(15 * 60);
pub const SIGN_IN_FAILURES_PER_EMAIL: i64 = 10;
pub const SIGN_IN_FAILURES_PER_ADDRESS: i64 = 100;
pub const SIGN_INS_WAITING: usize = 64;
/// A sign-in that would wait longer than this for its turn gets 503.
pub const SIGN_IN_WAIT: Duration = Duration::from_millis(6400);
pub const SIGN_IN_SPACING: Duration = Duration::from_millis(100);
/// This spacing applies while the writer has `BUSY_WRITER_JOBS` unanswered.
/// Ten password hashes a second would slow the checks.
pub const SIGN_IN_SPACING_WHEN_BUSY: Duration = Duration::from_millis(500);
pub const BUSY_WRITER_JOBS: usize = 8;
pub const LINK_LIFE: Duration = Duration::from_secs(7 * 24 * 3600);
/// This time is under the two seconds in which a revocation must reach every replica.
pub const CREDENTIAL_CACHE_TIME: Duration = Duration::from_secs(1);
pub const CREDENTIAL_CACHE_SIZE: usize = 10_000;

// Stored columns are derived from these two, so a change to either needs a migration.
pub const DUE_SOON: Duration = Duration::from_secs(7 * 24 * 3600);
pub const ESCALATION_PATIENCE: Duration = Duration::from_secs(24 * 3600);
/// This many ended keys of one name are listed. The ledger has them all.
pub const EARLIER_KEYS: usize = 50;
/// Answers to forms are kept for a reload or a double tap. These three say how many, how large and for how long.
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
/// A read waits this long in all for one page that is answered with 429.
pub const RATE_LIMIT_WAIT: Duration = Duration::from_secs(60);
pub const SKIPPED_KEYS_SHOWN: usize = 10;
pub const SOURCE_HEADERS: usize = 20;
pub const REVISIT_CARDS: usize = 100;

/// These two bound what a model is shown as second reader.
/// A longer message or conversation is left to the built-in reader.
pub const READER_MESSAGE_BYTES: usize = 16 << 10;
pub const READER_CONVERSATION_BYTES: usize = 64 << 10;
/// A model is shown this much of a tool's result, and of a claim's text.
pub const READER_TOOL_BYTES: usize = 2 << 10;
/// A model is shown all of a register this small, and otherwise the likeliest claims.
pub const READER_WHOLE_REGISTER: usize = 150;
pub const READER_CLAIMS: usize = 60;
/// A model reads a message with at most this many figures, and at most this many terms and promises together.
pub const READER_ITEMS: usize = 100;
/// One process may have this many calls to the model open. A backtest takes only some, so that checks have room.
pub const READER_CALLS: usize = 32;
pub const READER_CALLS_OF_A_BACKTEST: usize = 8;
pub const READER_ANSWER_TOKENS: u32 = 16_000;
pub const READER_ANSWER_BYTES: usize = 1 << 20;
/// This many bytes of the model's answers are remembered, so that the same question is asked once.
pub const READER_CACHE_BYTES: u64 = 16 << 20;
/// A `Retry-After` keeps calls to the model from being made for at most this long.
pub const READER_PAUSE: Duration = Duration::from_secs(60);
