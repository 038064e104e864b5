//! Google Merchant feeds, as RSS or Atom.
//! Only an item's own children count: a price inside `g:shipping` is not its price.

use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::Event;

use super::grid::Grid;
use crate::import::Unreadable;
use domain::limits;

/// Returns whether the text's first element is that of an RSS or Atom feed.
pub fn is_a_feed(text: &str) -> bool {
    let mut reader = Reader::from_str(text.trim_start());
    loop {
        match reader.read_event() {
            Ok(Event::Start(first) | Event::Empty(first)) => {
                return matches!(&*first.local_name().into_inner().to_lowercase(), "rss" | "feed" | "rdf");
            }
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

pub fn read(text: &str) -> Result<Grid, Unreadable> {
    let mut reader = Reader::from_str(text.trim_start());
    let mut grid = Grid::with_named_columns();
    let (mut depth, mut item_depth, mut row) = (0_usize, None, 0);
    let (mut content, mut fields) = (String::new(), Vec::new());
    loop {
        let broken = |error: String| Unreadable::because(format!("The XML is broken after item {row}: {error}."));
        let (is_field, in_field) = item_depth.map_or((false, false), |item| (depth == item + 1, depth > item));
        match reader.read_event().map_err(|error| broken(error.to_string()))? {
            Event::Start(start) => {
                depth += 1;
                let name = start.local_name().into_inner().to_lowercase();
                if item_depth.is_none() && matches!(name.as_str(), "item" | "entry") {
                    (item_depth, row) = (Some(depth), row + 1);
                }
                if in_field {
                    content.push(' ');
                } else {
                    content.clear();
                }
            }
            Event::End(end) => {
                if is_field && fields.len() < limits::IMPORT_COLUMNS {
                    fields.push((
                        end.name().prefix().is_none(),
                        end.local_name().into_inner().to_owned(),
                        content.clone(),
                    ));
                }
                if item_depth == Some(depth) {
                    // The first field of a name counts, so `g:id` is sorted ahead of Atom's own `id`.
                    fields.sort_by_key(|(is_the_feeds_own, ..)| *is_the_feeds_own);
                    fields.drain(..).try_for_each(|(_, name, content)| grid.push_named(row, &name, &content, false))?;
                }
                item_depth = item_depth.filter(|item| *item != depth);
                depth = depth.saturating_sub(1);
            }
            Event::Text(part) if in_field => content.push_str(&part.xml10_content()),
            Event::CData(part) if in_field => content.push_str(&part.xml10_content()),
            // Entities that the file defines for itself are never expanded.
            Event::GeneralRef(reference) if in_field => {
                match reference.resolve_char_ref().map_err(|error| broken(error.to_string()))? {
                    Some(c) => content.push(c),
                    None => {
                        let name = reference.xml10_content();
                        let html = html_escape::decode_html_entities(&format!("&{name};")).into_owned();
                        content.push_str(resolve_predefined_entity(&name).unwrap_or(&html));
                    }
                }
            }
            Event::Eof if depth > 0 => return Err(broken("the file is cut off".into())),
            Event::Eof => return Ok(grid),
            _ => {}
        }
    }
}
