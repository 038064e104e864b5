//! Where to look for what a figure is about, once its own clause has been read.

use super::Scene;
use super::clause::Clause;
use crate::reading::text::{Place, within};

/// Of the lines and sentences on each side.
const NEIGHBOURS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    /// The rest of its row, the head of its column, or the lines under its own.
    Own,
    /// A sentence or an item beside it that has no figure.
    Neighbour,
    Heading,
    /// Words that describe another figure. They give the thing, and not the variant.
    Spent,
}

pub struct Surrounding {
    pub place: Place,
    pub relation: Relation,
}

impl Scene<'_> {
    /// On a card the price may come first, with nothing but the name on the next line.
    fn name_under_card(&self, index: usize, clause: &Clause) -> Option<Place> {
        let (line, next) = (&self.layout.lines[index], self.layout.lines.get(index + 1)?);
        let (own, under) = (self.layout.place_of(line), self.layout.place_of(next));
        let names = |place: &Place| self.mentions_in(place).iter().any(|mention| mention.is_sure());
        let opens_a_card = (index == 0 || line.follows_blank) && clause.anchor.start <= own.start + 1 && !names(&own);
        let is_headed = line.parent.is_some_and(|above| names(&self.layout.place_of(&self.layout.lines[above])));
        let is_a_name = !next.follows_blank
            && self.mentions_in(&under).iter().any(|mention| mention.place.len() + 1 >= under.len());
        (opens_a_card && !is_headed && is_a_name && names(&under)).then_some(under)
    }

    /// The nearest first.
    pub fn surroundings(&self, anchors: &[Place], clause: &Clause) -> Vec<Surrounding> {
        let layout = self.layout;
        let index = layout.block_at(clause.anchor.start);
        let (block, mut found) = (&layout.blocks[index], Vec::new());
        let line = &layout.lines[block.line];
        let is_free = |place: &Place| within(anchors, place, |anchor| anchor).is_empty();
        let mut add = |place: Place, relation| {
            let relation = if is_free(&place) { relation } else { Relation::Spent };
            found.push(Surrounding { place: place.start.max(place.end.saturating_sub(200))..place.end, relation });
        };
        add(block.place.start..clause.lead.start, Relation::Spent);
        if line.header.is_some() {
            let row =
                layout.blocks[line.blocks.clone()].iter().take(NEIGHBOURS).filter(|cell| cell.column != block.column);
            row.chain(layout.column_head(block)).for_each(|cell| add(cell.place.clone(), Relation::Own));
        } else {
            let places = |lines: &mut dyn Iterator<Item = usize>| -> Vec<Place> {
                lines.take(NEIGHBOURS).map(|line| layout.place_of(&layout.lines[line])).collect()
            };
            self.name_under_card(block.line, clause)
                .filter(is_free)
                .into_iter()
                .for_each(|place| add(place, Relation::Heading));
            let later = block.line + 1..layout.lines.len();
            let children = places(
                &mut later.clone().take_while(|below| line.is_list_item() && layout.lines[*below].depth > line.depth),
            );
            children.into_iter().take_while(is_free).for_each(|place| add(place, Relation::Own));

            let is_beside = |other: &usize| {
                let (other, next) = (layout.blocks[*other].line, layout.blocks[*other + 1].line);
                other == next || (layout.lines[other].depth == line.depth && !layout.lines[next].follows_blank)
            };
            let earlier: Vec<Place> = (0..index)
                .rev()
                .take(NEIGHBOURS)
                .take_while(is_beside)
                .map(|at| layout.blocks[at].place.clone())
                .collect();
            earlier.iter().take_while(|place| is_free(place)).for_each(|place| add(place.clone(), Relation::Neighbour));

            // A list with one figure describes one thing, wherever the figure stands in it.
            let in_list = |below: &usize| {
                line.is_list_item() && layout.lines[*below].depth == line.depth && !layout.lines[*below].follows_blank
            };
            let following = places(&mut later.take_while(in_list));
            if earlier.iter().chain(&following).all(is_free) {
                following.into_iter().for_each(|place| add(place, Relation::Neighbour));
            }
        }
        let headings = std::iter::successors(line.parent, |above| layout.lines[*above].parent).take(3);
        headings.for_each(|heading| add(layout.place_of(&layout.lines[heading]), Relation::Heading));
        found
    }
}
