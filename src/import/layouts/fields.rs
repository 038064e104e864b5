//! What a column may hold, and the headers that say so.

use crate::domain::types::serde_text::string_enum;

string_enum! {
    Field {
        Key = "key", Sku = "sku", Id = "id", Handle = "handle", Option = "option", Statement = "statement",
        Value = "value", SalePrice = "sale_price", SaleStart = "sale_start", SaleEnd = "sale_end", SaleWindow = "sale_window",
        Currency = "currency", Per = "per", Type = "type", Unit = "unit",
        InStock = "in_stock", Quantity = "quantity", Tracked = "tracked", Backorders = "backorders",
        Owner = "owner", LastChecked = "last_checked", ReviewInterval = "review_interval", CommitWithin = "commit_within",
        ExpiresAt = "expires_at", Subject = "subject", Tags = "tags", EvidenceUrl = "evidence_url", SourceTime = "source_time",
        Aliases = "aliases", Customer = "customer", Use = "use", Tiers = "tiers", TierMode = "tier_mode", AtMost = "at_most",
        NextFrom = "next_from", NextValue = "next_value", NextTiers = "next_tiers", NextAnnounced = "next_announced",
        Ignored = "ignore",
    }
}

/// Headers without case, spaces or punctuation. Where two columns claim a field, the earlier name here wins.
pub const NAMES: &[(Field, &str)] = &[
    (Field::Key, "key claimkey claim"),
    (
        Field::Sku,
        "sku variantsku productsku itemsku skucode productcode itemcode itemnumber itemno articlenumber partnumber partno code",
    ),
    (Field::Id, "id productid itemid offerid"),
    (Field::Handle, "handle urlhandle"),
    (Field::Option, "option1value option2value option3value"),
    (Field::Statement, "statement title name productname producttitle itemname product item plan label description"),
    (Field::Value, "value price variantprice regularprice unitprice amount rate"),
    (Field::SalePrice, "saleprice"),
    (Field::SaleStart, "datesalepricestarts salestart salestarts"),
    (Field::SaleEnd, "datesalepriceends saleend saleends"),
    (Field::SaleWindow, "salepriceeffectivedate"),
    (Field::Currency, "currency currencycode ccy"),
    (Field::Per, "per period billingperiod"),
    (Field::Type, "type"),
    (Field::Unit, "unit"),
    (Field::InStock, "instock availability available stockstatus"),
    (Field::Quantity, "variantinventoryqty inventoryquantity stock stockquantity inventory quantity qty"),
    (Field::Tracked, "variantinventorytracker inventorytracker"),
    (Field::Backorders, "variantinventorypolicy continuesellingwhenoutofstock backordersallowed"),
    (Field::Owner, "owner owneremail"),
    (
        Field::LastChecked,
        "lastchecked lastcheckedat lastcheckedon datechecked checked checkedon checkedat lastverified lastreviewed",
    ),
    (Field::ReviewInterval, "reviewinterval reviewevery interval"),
    (Field::CommitWithin, "commitwithin"),
    (Field::ExpiresAt, "expiresat expires expiry validuntil expirationdate"),
    (Field::Subject, "subject"),
    (Field::Tags, "tags"),
    (Field::Aliases, "aliases"),
    (Field::Customer, "customer"),
    (Field::Use, "use"),
    (Field::Tiers, "tiers"),
    (Field::TierMode, "tiermode"),
    (Field::AtMost, "atmost"),
    (Field::NextFrom, "nextfrom"),
    (Field::NextValue, "nextvalue"),
    (Field::NextTiers, "nexttiers"),
    (Field::NextAnnounced, "nextannounced"),
    (Field::EvidenceUrl, "evidenceurl evidence link url"),
    (Field::SourceTime, "updatedat"),
    // What `GET /claims.csv` and `GET /claims` derive.
    (Field::Ignored, "state reasons dueat checkedby version display source sourcetime disputes changedat retiredat"),
];
