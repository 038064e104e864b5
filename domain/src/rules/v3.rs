//! Version 3 of the rules: each figure is held to one formula, and a claim may say when it applies.

use super::v2::V2;
use super::{Rules, UnitTables};
use crate::types::measure::Unit;

pub const V3: Rules = Rules { version: 3, formulas: Some(FORMULAS), ..V2 };

pub const FORMULAS: UnitTables = UnitTables {
    unit_words: &[
        (Unit::Second, "second seconds sec secs sekunde sekunden segundo segundos seconde secondes"),
        (Unit::Minute, "minute minutes min mins minuten minuto minutos"),
        (Unit::Hour, "hour hours hr hrs h hourly stunde stunden hora horas heure heures"),
        (
            Unit::Day,
            "day days d daily night nights nightly tag tage tagen nacht nächte día días dia dias noche noches jour jours nuit nuits",
        ),
        (Unit::Week, "week weeks wk wks weekly pw woche wochen semana semanas semaine semaines"),
        (Unit::Fortnight, "fortnight fortnights fortnightly"),
        (Unit::Month, "month months mo mos mth mon monthly pcm monat monate monaten mes meses mois"),
        (Unit::Quarter, "quarter quarters qtr quarterly quartal trimestre trimestres"),
        (
            Unit::Year,
            "year years yr yrs annum yearly annually annual pa jahr jahre jahren año años an ans année années",
        ),
        (Unit::Megabyte, "mb megabyte megabytes"),
        (Unit::Gigabyte, "gb gigabyte gigabytes go"),
        (Unit::Terabyte, "tb terabyte terabytes"),
        (Unit::Gram, "g gram grams gramm gramo gramos gramme grammes"),
        (Unit::Kilogram, "kg kgs kilo kilos kilogram kilograms kilogramm"),
        (Unit::Tonne, "tonne tonnes"),
        (Unit::Ounce, "oz ounce ounces"),
        (Unit::Pound, "lb lbs pound pounds"),
        (Unit::Millilitre, "ml"),
        (Unit::Litre, "l litre litres liter liters litro litros"),
        (Unit::Metre, "metre metres meter meters metro metros mètre mètres"),
        (Unit::Kilometre, "km kms kilometre kilometres kilometer kilometers"),
        (Unit::Mile, "mile miles"),
    ],
    count_words: &[
        (2, "two"),
        (3, "three"),
        (4, "four"),
        (6, "six"),
        (10, "ten"),
        (12, "twelve dozen"),
        (100, "hundred hundert cien cent"),
        (1_000, "k thousand tausend mil mille"),
        (1_000_000, "million millions mio millón millones"),
        (1_000_000_000, "billion bn"),
    ],
    per_words: "per pro por par je",
    first_words: "first erste ersten erster primer primera primeros primeras premier première premiers premières",
    sizes: &[
        &[
            (Unit::Second, 1),
            (Unit::Minute, 60),
            (Unit::Hour, 3_600),
            (Unit::Day, 86_400),
            (Unit::Week, 604_800),
            (Unit::Fortnight, 1_209_600),
        ],
        &[(Unit::Week, 3), (Unit::Fortnight, 6), (Unit::Month, 13), (Unit::Quarter, 39), (Unit::Year, 156)],
        &[(Unit::Day, 1), (Unit::Month, 30), (Unit::Quarter, 90), (Unit::Year, 365)],
        &[(Unit::Megabyte, 1), (Unit::Gigabyte, 1_000), (Unit::Terabyte, 1_000_000)],
        &[(Unit::Gram, 1), (Unit::Kilogram, 1_000), (Unit::Tonne, 1_000_000)],
        &[(Unit::Ounce, 1), (Unit::Pound, 16)],
        &[(Unit::Millilitre, 1), (Unit::Litre, 1_000)],
        &[(Unit::Metre, 1), (Unit::Kilometre, 1_000)],
    ],
};
