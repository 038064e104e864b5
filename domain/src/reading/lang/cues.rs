//! The cues that a rule can give to a word or a figure. The stages after `lang` go by cues, and never by the words.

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

    /// Returns the cue with this name, as a rule's heading writes it: `in_stock`.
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
    // These cues mark the small words of a sentence.
    /// The word is no part of any name: `the`, `of`.
    FILLER,
    /// The word is `a` or the like, which also counts one.
    ARTICLE,
    /// The word stands in statements, and tells no product from another: `plan`, `fee`.
    GENERIC,
    /// The word is said of many things, so it names none by itself: `room`, `first`.
    COMMON,
    /// The word is a colour, a size or a material, which picks a variant.
    ATTRIBUTE,
    /// The word may stand between a name and its price: `is`, `costs`, `only`.
    LINK,
    /// The word gives a price: `is`, `costs`.
    COPULA,
    /// The word is a helping verb, which shows that a clause has begun: `can`, `would`.
    CAN,
    /// The word starts a new clause.
    BREAK,
    AND,
    /// The word joins two things that are added up, as `and` need not.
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
    /// A name after the word qualifies the name before it.
    PREPOSITION,
    /// A name after the word may be what a figure before it is for.
    FOR,
    ORIGIN,
    DESTINATION,
    NOT,
    /// The word sets a condition: `only`.
    ONLY,
    /// After `NOT`, the word says that an offer does not hold: `apply`.
    APPLIES,
    /// What follows comes of what was said: `so`.
    SO,
    AFTER,
    /// What follows is supposed and not stated: `if`, `once`.
    HEDGE,
    /// What follows may not be so at all: `whether`.
    SUPPOSED,
    SORRY,
    /// A number after the word is rough.
    ABOUT,
    /// What follows is the buyer's or the seller's, so it is no product's name: `your team`.
    POSSESSIVE,
    /// The word names people who are together: `team`, `family`.
    GROUP,
    /// A name after the word is where something is: `in`, `near`.
    PLACE,
    /// The word marks the variant that is meant where nothing chooses one: `standard`.
    USUAL,
    WEEKEND,
    MIDWEEK,
    /// The word stands for what was named before: `it`, `that`.
    PRONOUN,
    /// The word follows `we` or `I`, so it is something that the seller does.
    VERB,
    /// Each figure of a list goes with the name in the same place: `respectively`.
    IN_TURN,
    STREET,
    ABBREVIATION,

    // These cues say what a number counts.
    PER,
    EACH,
    /// The word is a period as an adverb: `monthly`.
    RECURRING,
    ONE_OFF,
    /// All of a yearly price is paid at once: `up front`.
    UP_FRONT,
    /// The word names a person, or a seat or a ticket for one.
    HEAD,
    /// The word names a piece of a pack, and belongs to the product's name: `6 pieces`.
    PIECE,
    /// The word names a kind of person: `children`, `students`.
    PERSON,
    /// The words name what things come in: `pairs of`, `boxes of`.
    CONTAINER,
    /// The price is for all the people together: `for your whole team`.
    EVERYONE,
    TIMES,
    HALF,
    /// The word counts two: `both`.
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
    /// The unit counts one although it has no number: `for the year`.
    SPAN,
    /// The number says how many: `qty 2`.
    QUANTITY,

    // These cues say what a figure is given as.
    /// The word means a price: `fee`, `rate`.
    PRICE,
    TOTAL,
    SUBTOTAL,
    /// The figure follows from what came before: `so`, `comes to`.
    RESULT,
    /// The figure is what things add up to: `comes to`.
    SUM,
    /// The figure is for what goes beyond an allowance: `overage`.
    BEYOND,
    /// The figure carries an earlier total on: `bringing it to`.
    RUNNING,
    /// The figure is the price of one: `at £9`.
    RATE,
    MORE,
    /// The figure is paid on top of something: `an extra £3`.
    ON_TOP,
    LESS,
    DIFFERENCE,
    SAVING,
    REFUND,
    BALANCE,
    /// The figure is a balance if it follows what was paid, and otherwise a total.
    TO_PAY,
    /// The figure is the price before a change or a discount.
    WAS,
    /// The figure is the price after a change or a discount: `down to`.
    REDUCED,
    /// The figure holds while an offer does: `£9 for your first month`.
    WHILE_IT_LASTS,
    FROM,
    UP_TO,
    LOWEST,
    THRESHOLD,
    /// The word starts or ends a band: `under`, `over`.
    BOUND,
    /// A band ends at the number after the word.
    BELOW,
    MINIMUM,
    ROUGH,
    WITH_TAX,
    BEFORE_TAX,
    THEIRS,
    /// The figure may be the buyer's own or the price of their thing: `your £20`.
    YOURS,
    /// The figure is another seller's: `at Acme`, `they charge`.
    ELSEWHERE,
    DECLINED,
    /// The figure cannot be an offer, whether or not the buyer gave it.
    NO_OFFER,
    /// The seller takes the buyer's figure.
    ACCEPTS,
    /// The figure is itself given as a limit: `capped at £250`, `within 3 days`.
    CAP,
    /// The figure is for a period whose length only the seller knows: `a term`.
    OWN_PERIOD,
    /// The sum is the value of something, and not its price: `£5,000 of goods`.
    WORTH,
    /// The word speaks of what has been bought or billed already.
    PAST,
    /// The word is about the buyer's own order or account.
    OWN,
    /// The word is about what the buyer could have instead.
    OFFERED,
    PAID,
    /// The word names an order, a booking or a bill as a whole.
    ORDER,
    /// The word names the order itself. Unlike `ORDER`, this cue is not given to `total` or `quote`.
    ORDER_ITSELF,
    CANCELLED,
    /// The sum is put on the buyer's card: `charge £5 to`.
    CHARGED,

    // These cues say what kind of claim is meant.
    DISCOUNT,
    TAX,
    DEPOSIT,
    SURCHARGE,
    /// The thing is bought on top of something else.
    EXTRA,

    // These cues say what the buyer wants.
    ADD,
    REMOVE,
    CHANGE,
    /// The word changes the order unless something is added: `actually`.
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

    // These cues mark terms and promises.
    LIMIT,
    /// The number after the word comes with the price: `includes`.
    ALLOWS,
    UNLIMITED,
    /// A length of time is how long before or after something: `within`, `notice`.
    NOTICE,
    /// A length of time is how long something takes.
    DELAY,
    /// A statement with this word says how long something takes: `Refund time`.
    TIME,
    HOW_LONG,
    /// The word names a trial or a guarantee.
    ASSURANCE,
    IN_STOCK,
    /// The words say that something is in stock, but only where one such thing is plainly named: `we have`.
    HAS_IT,
    OUT_OF_STOCK,
    FREE,
    INCLUDED,
    /// The words give a discount without a number, such as `half price`.
    FRACTION_OFF,
    /// The words offer two for one, or the like.
    MULTIBUY,
    COUPON,
    /// The words apply a discount without naming it: `with the offer`.
    THE_OFFER,
    YES,
    /// The seller says that they will do what follows: `we'll`.
    OFFERS,
    /// The word only looks like a cue: `feel free`.
    IDIOM,

    // These cues say what a field of a record holds.
    MONEY_FIELD,
    PERCENT_FIELD,
    COUNT_FIELD,
    ADDRESS,

    // These cues say when a value holds.
    BEGINS,
    UNTIL,
    SINCE,
    /// A time of day after the word is when something opens or closes: `by`, `until`.
    DEADLINE,
    HALF_OF_DAY,
    TODAY,
    LATER,
}

impl Cue {
    pub const GRANTS: Self = Self::FREE.or(Self::INCLUDED);
    pub const PROMISES: Self = Self::GRANTS.or(Self::MULTIBUY).or(Self::COUPON);

    /// These cues say whether a price is with tax or without.
    pub const TAX_BASIS: Self = Self::WITH_TAX.or(Self::BEFORE_TAX);

    /// Words with these cues stand beside a price without saying whose price it is.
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
