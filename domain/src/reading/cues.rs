//! The words that tell the reader what a sentence is doing. They are English, with a few others.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::words::Word;

/// A set of the kinds below.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cue(u32);

impl Cue {
    pub fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }
}

impl std::ops::BitOr for Cue {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

macro_rules! cues {
    ($($(#[$doc:meta])* $name:ident: $words:literal;)+) => {
        #[expect(clippy::upper_case_acronyms, reason = "it only numbers the constants")]
        enum Bit { $($name),+ }

        impl Cue {
            $($(#[$doc])* pub const $name: Self = Self(1 << Bit::$name as u32);)+
        }

        const CUES: &[(Cue, &str)] = &[$((Cue::$name, $words)),+];
    };
}

cues! {
    /// Left out of a name, so that `Hotel & Spa` is `Hotel and Spa`.
    SILENT: "the and";
    FILLER: "the a an and or of for in on at by to with per is are it this that your our we you i from as be \
        each us me my if so all any";
    /// Part of a statement, and no part of what a buyer calls the thing.
    GENERIC: "plan price pricing cost fee rate package tier subscription add addon edition stock availability \
        billed billing usd eur gbp";
    /// Said of many things, so it names none by itself.
    CATEGORY: "hotel inn apartment room suite home house property item product model service option order card \
        set kit pack size color number day month year new";
    PRICE: "price priced pricing cost costing rate rent fee sell retail kostet kosten preis coute prix cuesta \
        precio";
    OFFER: "offer offering do give match accept agree agreed approve approved deal honor honour work";
    TOTAL: "total totaling totalling subtotal altogether sum combined both together come balance due owe net \
        overall bundle amount = insgesamt gesamt summe";
    DIFFERENCE: "difference refund refunded save saving saved more less extra additional cheaper increase decrease \
        back credit credited off discount tax vat gst mwst prorated remaining remain left leave add gap";
    CHANGE: "exchange exchanging upgrade upgrading downgrade switch switching swap change changing";
    THEIRS: "budget limit competitor their they mentioned said saw noted asked requested suggested proposed expected \
        spend spent elsewhere";
    THRESHOLD: "under below above over within than exceed beyond your";
    OURS: "it that this we our i";
    /// The figure is not of the thing that was last described.
    OTHER: "cheapest lowest cheaper expensive alternative other another instead upgraded replacement new start \
        starting";
    ROUGH: "about around roughly approximately approx nearly almost circa ca ballpark ≈";
    NEGATION: "no non not none without never cannot unable unfortunately";
    /// May stand between a name and its price.
    LINK: "is are cost price priced at for just only now currently still today a of will would be you run \
        sell retail rate rent plan available stock in and which that kostet : - = | , ( ) @";
    JOIN: "and plus with + & und";
    CONTRAST: "unlike than instead vs versus compared from but while whereas";
    /// Starts the next figure's clause.
    BREAK: "; and or but while whereas vs versus so then plus instead compared + = und oder";
    PREPOSITION: "in at near on of for with to into from";
    STREET: "street st avenue ave road rd drive dr boulevard blvd lane ln way court ct place terrace circle \
        common parkway highway square plaza strasse";
    LIMIT: "include included including up limit limited come get allow support has offer max maximum cover cap \
        capped give";
    QUANTITY: "your for at need have using use used add adding extra additional another more x × first next last \
        every in after past";
    UNSURE: "if whether when once check checking confirm verify will until unless should may might soon expect \
        expected ? was were";
    DELAY: "arrive appear take post process processed processing ship deliver delivery reach show left \
        remaining ago end valid expire";
    DISCOUNT: "discount promo promotion sale off coupon voucher saving rebate rabatt reduction";
    TAX: "tax vat gst hst mwst tva iva ust surcharge duty";
}

/// Each of a row is read as its first.
const SAME: &str = "s small; m medium; l large litre liter; color colour; gray grey; annual annually yearly; inch \"; \
    seat licence license; hour hr hrs; ft foot feet; lb lbs; minute min";

static KNOWN: LazyLock<HashMap<Word, (Word, Cue)>> = LazyLock::new(|| {
    let mut known: HashMap<Word, (Word, Cue)> = HashMap::default();
    for (cue, words) in CUES {
        for word in words.split(' ').map(Word::of) {
            let (_, cues) = known.entry(word).or_insert((word, Cue::default()));
            *cues = *cues | *cue;
        }
    }
    for row in SAME.split(';') {
        let words: Vec<Word> = row.split_whitespace().map(Word::of).collect();
        let cues = known.get(&words[0]).map(|(_, cues)| *cues).unwrap_or_default();
        known.extend(words.iter().map(|word| (*word, (words[0], cues))));
    }
    known
});

pub fn look_up(text: &str) -> (Word, Cue) {
    let word = Word::of(text);
    KNOWN.get(&word).copied().unwrap_or((word, Cue::default()))
}
