//! The API's messages in the words that the forms use.

use domain::types::interval::Interval;

/// Each pair is a field's name in the API and its label on the forms.
const LABELS: [(&str, &str); 23] = [
    ("review_interval", "Review interval"),
    ("every", "Read every"),
    ("commit_within", "Commit within"),
    ("expires_at", "Expires"),
    ("last_checked_at", "Last checked"),
    ("last_checked", "Last checked"),
    ("min_quantity", "Charge for at least"),
    ("min_order", "Only on orders from"),
    ("applies_to", "Only on"),
    ("at_least", "from price"),
    ("at_most", "ceiling"),
    ("use", "Use it as"),
    ("type", "Kind"),
    ("url", "Address"),
    ("dispute_over", "Dispute a move over"),
    ("date_order", "Date order"),
    ("decimal", "Decimal mark"),
    ("time_zone", "Time zone"),
    ("currency", "Currency"),
    ("columns", "Columns"),
    ("sheet", "Sheet"),
    ("skip_rows", "Skip rows"),
    ("hand_over_to", "Hand all of them over to"),
];

/// Rewords what a message has between backticks: a field's name becomes its label, and an interval is put in words.
/// Anything else is kept, in quotation marks if `quotes_all` is set.
pub fn in_the_forms_words(message: &str, quotes_all: bool) -> String {
    let reworded = |(place, part): (usize, &str)| {
        let label = LABELS.iter().find(|(name, _)| *name == part).map(|(_, label)| *label);
        let interval = part.parse::<Interval>().ok().filter(|_| part.starts_with('P'));
        match (label, interval) {
            _ if place % 2 == 0 => part.to_owned(),
            (Some(label), _) => format!("“{label}”"),
            (_, Some(interval)) => interval.in_words(),
            _ if quotes_all => format!("“{part}”"),
            _ => part.to_owned(),
        }
    };
    message.split('`').enumerate().map(reworded).collect::<String>().replace("” option", "” field")
}
