//! Bytes to text: UTF-8, UTF-16 with or without its mark, or Windows-1252, with any line ends.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::import::Unreadable;

pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Unreadable> {
    for (magic, what) in [
        (&b"\xd0\xcf\x11\xe0"[..], "an old .xls or a password-protected workbook"),
        (b"%PDF", "a PDF"),
        (b"\x1f\x8b", "compressed with gzip"),
    ] {
        if bytes.starts_with(magic) {
            return Err(Unreadable::because(format!("The file is {what}. Save it as xlsx or CSV.")));
        }
    }
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or_else(|| (unmarked(bytes), 0));
    let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark_length..]);
    if damaged || text.contains('\0') {
        return Err(Unreadable::because(
            "The file is not text in one encoding, or holds a NUL. Save it as CSV in UTF-8, or as xlsx.",
        ));
    }
    // DOS tools end a file with Ctrl-Z.
    Ok(if text.contains(['\r', '\u{1a}']) {
        text.trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text
    })
}

fn unmarked(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ if std::str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    }
}
