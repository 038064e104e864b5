//! The schema.org offer on a page, from JSON-LD or microdata. Several different offers are ambiguous, never a guess.

mod markup;
mod price;
mod products;
pub mod tags;
#[cfg(test)]
mod tests;

use domain::records::source::SourceItem;
use domain::types::currency::Currency;
use domain::types::prose::excerpt;
use domain::types::time::Time;
use markup::Markup;
use price::{OfferPrice, OfferReader};
use products::{Offer, Offers};
use url::Url;

/// What is known of a page apart from its bytes.
#[derive(Clone, Debug, Default)]
pub struct PageHints {
    /// This is the charset that the server named.
    pub charset: Option<String>,
    /// This currency applies if the page names none.
    pub currency: Option<Currency>,
    /// This is the SKU, name or address of the offer to take.
    pub offer: Option<String>,
    pub url: Option<Url>,
}

/// Reads the page's offer. Returns `None` if the page says that its product is discontinued.
pub fn read(page: &[u8], hints: &PageHints, now: Time) -> Result<Option<SourceItem>, String> {
    let markup = Markup::of(&tags::decode(page, hints.charset.as_deref()));
    let offers = Offers::in_markup(&markup);
    let chosen = match &hints.offer {
        Some(wanted) => offers.called(wanted),
        None => offers.of_the_pages_own_product(hints.url.as_ref()),
    };
    if !chosen.is_empty()
        && chosen.iter().all(|offer| products::is_one_of(&offer.node["availability"], &["Discontinued"]))
    {
        return Ok(None);
    }
    let pricing = OfferReader { links: &offers.links, currency: hints.currency, now };
    let mut prices: Vec<(&Offer, OfferPrice)> = Vec::new();
    for offer in chosen.iter().copied() {
        for price in pricing.of(offer.node)? {
            match prices.iter_mut().find(|(_, seen)| seen.value == price.value) {
                Some((_, seen)) => seen.until = seen.until.into_iter().chain(price.until).min(),
                None => prices.push((offer, price)),
            }
            if prices.len() > LISTED {
                return Err(ambiguous(&prices));
            }
        }
    }
    match &prices[..] {
        [(offer, price)] => Ok(Some(SourceItem {
            statement: offer.title(hints.offer.is_some()).and_then(|title| title.parse().ok()),
            expires_at: price.until,
            ..price.item()
        })),
 [] if !chosen.is_empty() => {
            Err("The page's offer has no price that anyone can pay today: it is missing, for bulk, for later, or 0 while out of stock.".into())
        }
        [] => Err(why_none(&markup, &offers, hints.offer.as_deref())),
        several => Err(ambiguous(several)),
    }
}

/// An error names at most this many offers.
const LISTED: usize = 5;

fn ambiguous(prices: &[(&Offer, OfferPrice)]) -> String {
    let shown = |(offer, price): &(&Offer, OfferPrice)| match offer.label() {
        Some(label) => format!("{} for `{}`", price.value, excerpt(&label)),
        None => price.value.to_string(),
    };
    let shown: Vec<String> = prices.iter().take(LISTED).map(shown).collect();
    format!(
        "The page has several different offers ({}), so its price is ambiguous. Give `offer`: the SKU, name or URL of one.",
        shown.join(", ")
    )
}

fn why_none(markup: &Markup, offers: &Offers, wanted: Option<&str>) -> String {
    let labels = offers.all.iter().filter_map(Offer::label).take(LISTED);
    let labels = labels.map(|label| format!("`{}`", excerpt(&label))).collect::<Vec<_>>().join(", ");
    match (&markup.fault, wanted) {
        (Some(fault), _) => fault.clone(),
        _ if offers.all.is_empty() => {
            "The page has no schema.org offer with a price. It may be asking to sign in.".into()
        }
        (None, Some(wanted)) => {
            format!("No offer on the page has the SKU, name or URL `{}`. It has: {labels}.", excerpt(wanted))
        }
        (None, None) => format!(
            "The page's own product has no offer. It lists other products: {labels}. To read one of those, give `offer`."
        ),
    }
}
