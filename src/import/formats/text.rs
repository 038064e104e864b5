//! Turns bytes into text, from any encoding and with any line ends.

use std::borrow::Cow;
use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;

use crate::import::Unreadable;
use domain::limits;

/// The detector is slow, so it is given this much after the first byte that is not ASCII.
const SAMPLE_BYTES: usize = 1 << 16;

pub fn likely_encoding(bytes: &[u8]) -> &'static Encoding {
    let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    // Without a hint, the detector takes a lone `£` for the `Ł` of Windows-1250.
    detector.guess(Some(b"uk"), Utf8Detection::Allow)
}

pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Unreadable> {
    for (magic, what) in
        [(&b"\xd0\xcf\x11\xe0"[..], "an old .xls or a password-protected workbook"), (b"%PDF", "a PDF")]
    {
        if bytes.starts_with(magic) {
            return Err(Unreadable::because(format!("The file is {what}. Save it as xlsx or CSV.")));
        }
    }
    let (text, _, damaged) = likely_encoding(bytes).decode(bytes);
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

/// Unpacks a gzipped file, and returns any other file as it is. Refuses a file that is over the size limit.
pub fn unpacked(bytes: &[u8]) -> Result<Cow<'_, [u8]>, Unreadable> {
    let mut file = Cow::Borrowed(bytes);
    if bytes.starts_with(b"\x1f\x8b") {
        let mut inside = Vec::new();
        let read = MultiGzDecoder::new(bytes).take(limits::IMPORT_BYTES as u64 + 1).read_to_end(&mut inside);
        read.map_err(|error| {
            Unreadable::because(format!("The file is gzipped, and is damaged or cut off ({error}). Fetch it again."))
        })?;
        file = inside.into();
    }
    if file.len() > limits::IMPORT_BYTES { Err(Unreadable::too_many_bytes()) } else { Ok(file) }
}
