//! The stretch of time that a price is for.

use super::serde_text::string_enum;

string_enum! {
    Period { Hour = "hour", Day = "day", Week = "week", Month = "month", Quarter = "quarter", Year = "year" }
}

impl Period {
    pub fn contradicts(one: Option<Self>, other: Option<Self>) -> bool {
        one.zip(other).is_some_and(|(one, other)| one != other)
    }
}
