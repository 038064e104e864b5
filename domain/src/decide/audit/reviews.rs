//! Recording whether a check's verdict was right.

use crate::decide::{Command, Context, Decided, record_with};
use crate::ledger::entry::{Change, EntryType, Personal};
use crate::ledger::needs::Needs;
use crate::records::review::Review;
use crate::types::names::Note;

pub struct ReviewCheck {
    pub review: Review,
    pub note: Option<Note>,
}

impl Command for ReviewCheck {
    fn needs(&self, needs: &mut Needs) {
        needs.is_erased(self.review.check_seq);
    }

    fn decide(&self, cx: &Context) -> Decided {
        // A note may repeat the buyer's words, so none is kept once those have been erased.
        let is_erased = *cx.state.is_erased.get(&self.review.check_seq)?;
        let note = self.note.clone().filter(|_| !is_erased);
        let change = Change { review: Some(self.review.clone()), ..Change::default() };
        record_with(EntryType::CheckReviewed, change, note.is_some().then(|| Personal { note, ..Personal::default() }))
    }
}
