//! What a column may hold, and the headers that say so.

use unicode_normalization::UnicodeNormalization;

use domain::types::serde_text::string_enum;

string_enum! {
    Field {
        Key = "key", Sku = "sku", Id = "id", Handle = "handle", Parent = "parent", Option = "option", Variant = "variant", Statement = "statement",
        Value = "value", SalePrice = "sale_price", SaleStart = "sale_start", SaleEnd = "sale_end", SaleWindow = "sale_window",
        Currency = "currency", Per = "per", Interval = "interval", IntervalCount = "interval_count", Type = "type", Unit = "unit",
        InStock = "in_stock", Quantity = "quantity", Tracked = "tracked", Backorders = "backorders",
        Status = "status", Published = "published", Withdrawn = "withdrawn", StoreView = "store_view", Plan = "payment_plan",
        Owner = "owner", LastChecked = "last_checked", ReviewInterval = "review_interval", CommitWithin = "commit_within",
        ExpiresAt = "expires_at", Subject = "subject", Tags = "tags", EvidenceUrl = "evidence_url", SourceTime = "source_time",
        Aliases = "aliases", Customer = "customer", Use = "use", Tiers = "tiers", TierMode = "tier_mode", AtMost = "at_most",
        AtLeast = "at_least", Tax = "tax", MinQuantity = "min_quantity", AppliesTo = "applies_to", MinOrder = "min_order",
        NextFrom = "next_from", NextValue = "next_value", NextTiers = "next_tiers", NextAnnounced = "next_announced",
        ValidFrom = "valid_from", ValidTo = "valid_to", FromQuantity = "from_quantity", TaxIncluded = "tax_included",
        Attribute = "attribute", Version = "version", ItemId = "item_id", Ignored = "ignore",
    }
}

impl Field {
    /// Returns whether every column that has one of the field's names counts, and not only the best.
    pub fn takes_all(self) -> bool {
        matches!(
            self,
            Self::Option
                | Self::Variant
                | Self::Attribute
                | Self::Value
                | Self::Status
                | Self::Published
                | Self::Withdrawn
                | Self::Plan
                | Self::Ignored
        )
    }
}

/// The headers are written as `squeezed` gives them. Where two columns claim a field, the earlier name here wins.
/// After the English names come WooCommerce's in French, German, Spanish, Italian, Dutch, Portuguese and Polish.
const NAMES: &[(Field, &str)] = &[
    (Field::Key, "key claimkey claim"),
    (
        Field::Sku,
        "sku variantsku productsku itemsku skucode productcode itemcode itemnumber itemno articlenumber partnumber partno code \
      lookupkey ugs artikelnummer cod",
    ),
    (Field::Id, "id priceid productid itemid offerid"),
    (Field::Handle, "handle urlhandle"),
    (Field::Parent, "parent ubergeordnetesprodukt superior genitore hoofd ascendente nadrzedny"),
    (
        Field::Option,
        "option1value option2value option3value variantoption1value variantoption2value variantoption3value",
    ),
    (Field::Variant, "variant variantname varianttitle variation variationname size color colour material pattern"),
    (
        Field::Statement,
        "statement title name productname producttitle itemname product item plan planname service label description \
      nom nombre nome naam nazwa",
    ),
    (
        Field::Value,
        "value price variantprice regularprice unitprice amount unitamount rate \
      tarifregulier prixregulier prix regularerpreis preis precionormal precio prezzodilistino prezzo reguliereprijs prijs preconormal preco cena",
    ),
    (
        Field::SalePrice,
        "saleprice specialprice discountprice discountedprice promoprice promotionalprice \
      tarifpromo prixpromo angebotspreis preciorebajado prezzoinofferta actieprijs precopromocional cenapromocyjna",
    ),
    (
        Field::SaleStart,
        "datesalepricestarts salestart salestarts specialpricefromdate specialfromdate datededebutdepromo \
      datumandemangebotspreisbeginnt datumandemderangebotspreisbeginnt diaenqueempiezaelpreciorebajado \
      datadipartenzadelprezzoinsaldo startdatumactieprijs datadeprecopromocionalcomecaem datarozpoczeciapromocji",
    ),
    (
        Field::SaleEnd,
        "datesalepriceends saleend saleends specialpricetodate specialtodate datedefindepromo \
      datumandemangebotspreisendet datumandemderangebotspreisendet diaenqueterminaelpreciorebajado \
      dataincuiterminalofferta terminedatadelprezzodivendita einddatumactieprijs datadeprecopromocionalterminaem datazakonczeniapromocji",
    ),
    (Field::SaleWindow, "salepriceeffectivedate"),
    (
        Field::Currency,
        "currency currencycode ccy amountcurrency pricecurrency pricecurrencycode currencyiso wahrung devise moneda valuta moeda waluta",
    ),
    (
        Field::Per,
        "per period billingperiod billinginterval billingcycle billingfrequency recurringinterval billing frequency",
    ),
    (Field::Interval, "interval"),
    (Field::IntervalCount, "intervalcount recurringintervalcount"),
    (Field::Type, "type"),
    (Field::Unit, "unit uom unitofmeasure priceunit"),
    (
        Field::InStock,
        "instock isinstock availability available stockstatus enstock vorratig existencias eninventario opvoorraad emestoque emstock",
    ),
    (
        Field::Quantity,
        "variantinventoryqty inventoryquantity stock stockquantity inventory quantity qty \
      bestand lager inventario magazzino voorraad estoque",
    ),
    (Field::Tracked, "variantinventorytracker inventorytracker"),
    (Field::Backorders, "variantinventorypolicy continuesellingwhenoutofstock backordersallowed allowbackorders"),
    (Field::Status, "status productstatus itemstatus listingstatus poststatus lifecycle visibility"),
    (
        Field::Published,
        "published publishedononlinestore productonline active isactive enabled visible forsale sellable public ispublic \
      publie veroffentlicht publicado pubblicato gepubliceerd opublikowano",
    ),
    (
        Field::Withdrawn,
        "discontinued archived isarchived hidden draft private deleted isdeleted internal deletedat archivedat",
    ),
    (Field::StoreView, "storeviewcode"),
    (Field::Plan, "subscriptioncost installment instalment"),
    (Field::Owner, "owner owneremail"),
    (
        Field::LastChecked,
        "lastchecked lastcheckedat lastcheckedon datechecked checked checkedon checkedat lastverified lastreviewed",
    ),
    (Field::ReviewInterval, "reviewinterval reviewevery"),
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
    (Field::AtLeast, "atleast"),
    (Field::Tax, "tax"),
    (Field::MinQuantity, "minquantity"),
    (Field::AppliesTo, "appliesto"),
    (Field::MinOrder, "minorder"),
    (Field::ValidFrom, "validfrom effectivefrom effectivedate effective pricevalidfrom pricestartdate gultigab"),
    (
        Field::ValidTo,
        "validupto validto validtill validthrough effectiveto effectiveuntil pricevaliduntil priceenddate gultigbis",
    ),
    (
        Field::FromQuantity,
        "minqty minimumqty minimumquantity fromqty fromquantity qtyfrom quantityfrom qtybreak quantitybreak",
    ),
    (
        Field::TaxIncluded,
        "taxbehavior taxincluded taxinclusive includestax pricesincludetax priceincludestax vatincluded includesvat \
      pricesincludevat priceincludesvat vatinclusive",
    ),
    (Field::Version, "version"),
    (Field::NextFrom, "nextfrom"),
    (Field::NextValue, "nextvalue"),
    (Field::NextTiers, "nexttiers"),
    (Field::NextAnnounced, "nextannounced"),
    (Field::EvidenceUrl, "evidenceurl evidence link url"),
    (Field::SourceTime, "updatedat"),
    (Field::ItemId, "variantid"),
    // `GET /claims.csv` and `GET /claims` derive these columns, so an import ignores them.
    (Field::Ignored, "state reasons dueat checkedby doubt display source sourcetime disputes changedat retiredat"),
];

/// Returns the name in lower case, without accents, spaces, punctuation or a feed's `g:` prefix.
pub fn squeezed(name: &str) -> String {
    name.trim().trim_start_matches("g:").nfd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Returns the field that has this squeezed name, and the name's rank, of which 0 is the best.
pub fn named(name: &str) -> Option<(Field, usize)> {
    NAMES.iter().find_map(|(field, names)| Some((*field, names.split(' ').position(|known| known == name)?)))
}

/// Returns whether the name, once squeezed, is one of these words.
pub fn is_among(words: &str, name: &str) -> bool {
    let name = squeezed(name);
    words.split(' ').any(|word| word == name)
}
