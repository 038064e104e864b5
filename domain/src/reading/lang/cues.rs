//! What a rule can say about a word or a figure. The stages after `lang` go by these, and never by the words.

/// A set of cues.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cue([u64; 3]);

impl Cue {
    pub const NONE: Self = Self([0; 3]);

    const fn bit(place: usize) -> Self {
        let mut bits = [0; 3];
        bits[place / 64] = 1 << (place % 64);
        Self(bits)
    }

    pub fn has(self, any: Self) -> bool {
        (self.0[0] & any.0[0]) | (self.0[1] & any.0[1]) | (self.0[2] & any.0[2]) != 0
    }

    pub const fn or(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1], self.0[2] | other.0[2]])
    }

    pub fn only(self, other: Self) -> Self {
        Self(std::array::from_fn(|place| self.0[place] & other.0[place]))
    }

    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|place| self.0[place] & !other.0[place]))
    }

    /// As a rule's heading writes it: `in_stock`.
    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, cue)| *cue)
    }
}

impl std::ops::BitOr for Cue {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.or(other)
    }
}

macro_rules! cues {
    ($($(#[$doc:meta])* $name:ident,)+) => {
        #[expect(clippy::upper_case_acronyms, non_camel_case_types, reason = "it only numbers the constants")]
        enum Bit { $($name),+ }

        impl Cue {
            $($(#[$doc])* pub const $name: Self = Self::bit(Bit::$name as usize);)+
        }

        const NAMES: &[(&str, Cue)] = &[$((stringify!($name), Cue::$name)),+];
    };
}

cues! {
    // These are the small words of a sentence.
    /// It is no part of any name: `the`, `of`.
    FILLER,
    /// `a`, which also counts one.
    ARTICLE,
    /// It stands in statements, and tells no product from another: `plan`, `fee`.
    GENERIC,
    /// It is said of many things, so it names none by itself: `room`, `first`.
    COMMON,
    /// A colour, a size or a material, which picks a variant.
    ATTRIBUTE,
    /// It may stand between a name and its price: `is`, `costs`, `only`.
    LINK,
    /// It gives a price: `is`, `costs`.
    COPULA,
    /// A helping verb, which shows that a clause has begun: `can`, `would`.
    CAN,
    /// It starts a new clause.
    BREAK,
    AND,
    /// It joins two things that are added up, as `and` need not.
    PLUS,
    OR,
    WITH,
    /// What follows is put with what was there: `with`, `adding`.
    ADDING,
    /// What follows is offered in place of what came before: `whereas`, `if you prefer`.
    ALTERNATIVE,
    /// What follows is set against what came before: `whereas`, `than`.
    CONTRAST,
    /// What follows is what something is compared with: `than`.
    THAN,
    /// A name after it qualifies the name before it.
    PREPOSITION,
    /// A name after it may be what a figure before it is for.
    FOR,
    ORIGIN,
    DESTINATION,
    NOT,
    /// It sets a condition: `only`.
    ONLY,
    /// With `NOT` before it, it says that an offer does not hold: `apply`.
    APPLIES,
    /// What follows comes of what was said: `so`.
    SO,
    AFTER,
    /// What follows is supposed and not stated: `if`, `once`.
    HEDGE,
    /// What follows may not be so at all: `whether`.
    SUPPOSED,
    SORRY,
    /// A number after it is rough.
    ABOUT,
    /// It is spoken of as the buyer's or the seller's, so it is no product's name: `your team`.
    POSSESSIVE,
    /// People who are together: `team`, `family`.
    GROUP,
    /// A name after it is where something is: `in`, `near`.
    PLACE,
    /// The variant that is meant where nothing chooses: `standard`.
    USUAL,
    WEEKEND,
    MIDWEEK,
    /// It stands for what was named before: `it`, `that`.
    PRONOUN,
    /// It follows `we` or `I`, so it is something that the seller does.
    VERB,
    /// Each figure of a list goes with the name in the same place: `respectively`.
    IN_TURN,
    STREET,
    ABBREVIATION,

    // These say what a number counts.
    PER,
    EACH,
    /// A period as an adverb: `monthly`.
    RECURRING,
    ONE_OFF,
    /// All of a yearly price is paid at once: `up front`.
    UP_FRONT,
    /// A person, or a seat or a ticket for one.
    HEAD,
    /// A piece of a pack, which belongs to the name: `6 pieces`.
    PIECE,
    /// A kind of person: `children`, `students`.
    PERSON,
    /// `pairs of`, `boxes of`.
    CONTAINER,
    /// The price is for all the people together: `for your whole team`.
    EVERYONE,
    TIMES,
    HALF,
    /// `both`, which counts two.
    PAIR,
    ORDINAL,
    /// The number is no count: a time, an age, a reference.
    ASIDE,
    /// A number with no sign is a price here.
    UNSIGNED,
    /// The number starts a tier: `from 10`, `10 or more`.
    TIER_FROM,
    /// The tier starts after the number: `more than 19`.
    TIER_ABOVE,
    FIRST,
    NEXT,
    /// A part of a period is charged.
    PRORATED,
    /// The number is a part of the next: `10 of 30 days`.
    OUT_OF,
    /// A unit that counts one although it has no number: `for the year`.
    SPAN,
    /// The number says how many: `qty 2`.
    QUANTITY,

    // These say what a figure is given as.
    /// A word for a price: `fee`, `rate`.
    PRICE,
    TOTAL,
    SUBTOTAL,
    /// It follows from what came before: `so`, `comes to`.
    RESULT,
    /// It is what things add up to: `comes to`.
    SUM,
    /// It is for what goes beyond an allowance: `overage`.
    BEYOND,
    /// It carries an earlier total on: `bringing it to`.
    RUNNING,
    /// It is the price of one: `at £9`.
    RATE,
    MORE,
    /// It is paid on top of something: `an extra £3`.
    ON_TOP,
    LESS,
    DIFFERENCE,
    SAVING,
    REFUND,
    BALANCE,
    /// It is a balance if it follows what was paid, and otherwise a total.
    TO_PAY,
    /// It is the price before a change or a discount.
    WAS,
    /// It is the price after one: `down to`.
    REDUCED,
    /// It holds while an offer does: `£9 for your first month`.
    WHILE_IT_LASTS,
    FROM,
    UP_TO,
    LOWEST,
    THRESHOLD,
    /// It starts or ends a band: `under`, `over`.
    BOUND,
    /// A band ends at the number after it.
    BELOW,
    MINIMUM,
    ROUGH,
    WITH_TAX,
    BEFORE_TAX,
    THEIRS,
    /// `your £20`, which may be the buyer's figure or the price of their thing.
    YOURS,
    /// It is another seller's: `at Acme`, `they charge`.
    ELSEWHERE,
    DECLINED,
    /// It cannot be an offer, whether or not the buyer gave it.
    NO_OFFER,
    /// The seller takes the buyer's figure.
    ACCEPTS,
    /// It is given as a limit itself: `capped at £250`, `within 3 days`.
    CAP,
    /// It is a period whose length only the seller knows: `a term`.
    OWN_PERIOD,
    /// It follows a sum that is the value of something, and not its price: `£5,000 of goods`.
    WORTH,
    /// It speaks of what has been bought or billed already.
    PAST,
    /// It is about the buyer's own order or account.
    OWN,
    /// It is about what the buyer could have instead.
    OFFERED,
    PAID,
    /// An order, a booking or a bill as a whole.
    ORDER,
    /// The same, but for the word `total`.
    ORDER_ITSELF,
    CANCELLED,
    /// It is put on the buyer's card: `charge £5 to`.
    CHARGED,

    // These say what kind of claim is meant.
    DISCOUNT,
    TAX,
    DEPOSIT,
    SURCHARGE,
    /// It is bought on top of something else.
    EXTRA,

    // These say what the buyer wants.
    ADD,
    REMOVE,
    CHANGE,
    /// It changes the order unless something is added: `actually`.
    RETHINKS,
    /// The buyer asks for something, and not about it: `can I have`.
    ORDERS,
    ANYTHING_ELSE,
    HOW_MANY,
    ASKS_PRICE,
    /// What follows is asked about: `what about`.
    ASKS_ABOUT,
    /// The buyer proposes a price.
    PROPOSES,

    // These mark terms and promises.
    LIMIT,
    /// The number after it comes with the price: `includes`.
    ALLOWS,
    UNLIMITED,
    /// A length of time is how long before or after something: `within`, `notice`.
    NOTICE,
    /// A length of time is how long something takes.
    DELAY,
    /// A statement with it says how long something takes: `Refund time`.
    TIME,
    HOW_LONG,
    /// A trial or a guarantee.
    ASSURANCE,
    IN_STOCK,
    /// It says that something is in stock only where it plainly names one such thing: `we have`.
    HAS_IT,
    OUT_OF_STOCK,
    FREE,
    INCLUDED,
    /// A discount in words, such as `half price`.
    FRACTION_OFF,
    /// Two for one, and the like.
    MULTIBUY,
    COUPON,
    /// It applies a discount without naming it: `with the offer`.
    THE_OFFER,
    YES,
    /// The seller says that they will do what follows: `we'll`.
    OFFERS,
    /// The word only looks like a cue: `feel free`.
    IDIOM,

    // These say what a field of a record holds.
    MONEY_FIELD,
    PERCENT_FIELD,
    COUNT_FIELD,
    ADDRESS,

    // These say when a value holds.
    BEGINS,
    UNTIL,
    SINCE,
    /// A time of day after it is when something opens or closes: `by`, `until`.
    DEADLINE,
    HALF_OF_DAY,
    TODAY,
    LATER,
}

impl Cue {
    pub const GRANTS: Self = Self::FREE.or(Self::INCLUDED);
    pub const PROMISES: Self = Self::GRANTS.or(Self::MULTIBUY).or(Self::COUPON);

    /// It says whether a price is with tax or without.
    pub const TAX_BASIS: Self = Self::WITH_TAX.or(Self::BEFORE_TAX);

    /// The words that stand beside a price without saying whose it is.
    pub const OF_MONEY: Self = Self::PRICE
        .or(Self::TOTAL)
        .or(Self::SUBTOTAL)
        .or(Self::MINIMUM)
        .or(Self::LOWEST)
        .or(Self::MONEY_FIELD)
        .or(Self::REFUND)
        .or(Self::DISCOUNT)
        .or(Self::TAX)
        .or(Self::OWN)
        .or(Self::OFFERED)
        .or(Self::ASKS_PRICE)
        .or(Self::BREAK)
        .or(Self::CONTRAST)
        .or(Self::PREPOSITION)
        .or(Self::TAX_BASIS);
}
