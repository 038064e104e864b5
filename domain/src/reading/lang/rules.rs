//! Reads a language's `rules.txt`, and matches its patterns.
//!
//! ```text
//! @be = is|are|'s
//! plurals: en, n
//!
//! [total.comes-to] result
//!     come{s|} to $, that {@be} $
//!     yes: That comes to £12.
//!     no: Come to us for £12 lunches.
//! ```
//!
//! A heading has the rule's name and what it gives: cues, and any of `unit:day`, `number:50`, `month:3`, `weekday:1`
//! and `means:refund`, by which the words stand for another in names. Patterns have commas between them. In one,
//! `{a|b}` is a choice, `@name` a list from above, `$` a sum of money, `%` a percentage, `#` any other number, `?` any
//! one word, `..` up to four words, `^` the start of a sentence and `!` its end. A pattern with `$`, `%` or `#` gives
//! its cues to its first figure. Any other gives them to all its words but those after a `>` or before a `<`.
//!
//! `plurals` lists the endings, other than `s` and `e`, by which a name in a message may differ from its claim's.

use foldhash::HashMap;

use super::cues::Cue;
use crate::reading::text::words::Word;
use crate::types::measure::Unit;

const LONGEST_GAP: usize = 4;

#[derive(Debug, Default)]
pub struct Rule {
    pub name: &'static str,
    pub cues: Cue,
    pub unit: Option<Unit>,
    pub number: Option<u32>,
    pub month: Option<u32>,
    pub weekday: Option<u32>,
    pub means: Option<Word>,
    #[cfg(test)]
    pub examples: Vec<(&'static str, bool)>,
}

/// What a pattern sees of one piece of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Word(Word),
    Money,
    Percent,
    Number,
    Start,
    End,
    AnyWord,
    Gap,
}

/// The symbols that a pattern is matched against, by their place in the text.
pub trait Symbols {
    /// Returns `None` past the end of the sentence that `start` is in.
    fn symbol(&self, at: usize, start: usize) -> Option<Symbol>;
    /// Returns the word of a number that is spelt out, which a pattern may have in place of `#`.
    fn number_word(&self, at: usize) -> Option<Word>;
    fn starts_a_sentence(&self, at: usize) -> bool;
    /// Returns whether a `?` or a `..` may pass over the piece at `at`.
    fn is_skippable(&self, at: usize) -> bool;
}

pub struct Match {
    pub rule: &'static Rule,
    /// These pieces get the rule's cues.
    pub pieces: std::ops::Range<usize>,
}

#[derive(Default)]
struct PatternNode {
    next: HashMap<Symbol, usize>,
    /// These rules' patterns end here. Each comes with how many pieces at its start and at its end are only context.
    ends: Vec<(usize, usize, usize)>,
    /// A `?`, `..` or `!` leads on from this node. Most nodes have none, and so need one look-up and not four.
    has_wildcards: bool,
}

pub struct Rulebook {
    pub rules: Vec<Rule>,
    pub plural_endings: Vec<&'static str>,
    /// The nodes form a trie of every pattern. The first node is its root.
    nodes: Vec<PatternNode>,
}

/// Returns one pattern for each way to make the choices in `pattern`.
fn expanded(pattern: &str) -> Vec<String> {
    let Some((head, rest)) = pattern.split_once('}') else { return vec![pattern.to_owned()] };
    let (before, choices) = head.rsplit_once('{').unwrap_or((head, ""));
    let mut all: Vec<String> =
        choices.split('|').flat_map(|choice| expanded(&format!("{before}{choice}{rest}"))).collect();
    all.sort_unstable();
    all.dedup();
    all
}

impl Rule {
    /// A word in the heading that is not known is passed over here, and fails a test.
    fn give(&mut self, effect: &str) -> Option<()> {
        match effect.split_once(':') {
            Some(("unit", unit)) => self.unit = Some(unit.parse().ok()?),
            Some(("number", number)) => self.number = Some(number.parse().ok()?),
            Some(("month", month)) => self.month = Some(month.parse().ok()?),
            Some(("weekday", day)) => self.weekday = Some(day.parse().ok()?),
            Some(("means", word)) => {
                self.means = Some(word.strip_prefix('=').map_or_else(|| Word::stem_of(word), Word::of))
            }
            _ => self.cues = self.cues | Cue::named(effect)?,
        }
        Some(())
    }
}

impl Rulebook {
    pub fn parse(files: &[&'static str]) -> Self {
        let mut book = Self { rules: Vec::new(), plural_endings: Vec::new(), nodes: vec![PatternNode::default()] };
        let mut lists: Vec<(&str, String)> = Vec::new();
        let lines = files.iter().flat_map(|file| file.lines()).map(str::trim);
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with("//")) {
            let with_lists =
                |text: &str| lists.iter().rev().fold(text.to_owned(), |text, (name, list)| text.replace(name, list));
            if let Some((name, list)) = line.split_once(" = ").filter(|_| line.starts_with('@')) {
                lists.push((name, with_lists(list)));
            } else if let Some(endings) = line.strip_prefix("plurals: ") {
                book.plural_endings.extend(endings.split(", "));
            } else if let Some((name, effects)) = line.strip_prefix('[').and_then(|heading| heading.split_once(']')) {
                let mut rule = Rule { name, ..Rule::default() };
                let unknown = effects.split_whitespace().filter(|effect| rule.give(effect).is_none()).count();
                debug_assert_eq!(unknown, 0, "{line}");
                book.rules.push(rule);
            } else if let Some((_verdict @ ("yes" | "no"), _example)) = line.split_once(": ") {
                #[cfg(test)]
                book.rules.last_mut().unwrap().examples.push((_example, _verdict == "yes"));
            } else {
                let patterns = with_lists(line);
                patterns.split(", ").flat_map(expanded).for_each(|pattern| book.add(&pattern));
            }
        }
        book
    }

    fn add(&mut self, pattern: &str) {
        let (mut node, mut count, mut lead, mut trail_from) = (0, 0, 0, None);
        for part in pattern.replace('\'', " '").split_whitespace() {
            let symbol = match part {
                "<" | ">" => {
                    (lead, trail_from) = if part == "<" { (count, trail_from) } else { (lead, Some(count)) };
                    continue;
                }
                "$" => Symbol::Money,
                "%" => Symbol::Percent,
                "#" => Symbol::Number,
                "^" => Symbol::Start,
                "!" => Symbol::End,
                "?" => Symbol::AnyWord,
                ".." => Symbol::Gap,
                "comma" => Symbol::Word(Word::of(",")),
                word => Symbol::Word(Word::of(word)),
            };
            count += usize::from(!matches!(symbol, Symbol::Start | Symbol::End));
            self.nodes[node].has_wildcards |= matches!(symbol, Symbol::AnyWord | Symbol::Gap | Symbol::End);
            let fresh = self.nodes.len();
            node = *self.nodes[node].next.entry(symbol).or_insert(fresh);
            self.nodes.extend((node == fresh).then(PatternNode::default));
        }
        let end = (self.rules.len().saturating_sub(1), lead, trail_from.map_or(0, |from| count - from));
        if !self.nodes[node].ends.contains(&end) {
            self.nodes[node].ends.push(end);
        }
    }

    pub fn single_words(&self) -> impl Iterator<Item = Word> {
        let whole = self.nodes[0].next.iter().filter(|(_, node)| !self.nodes[**node].ends.is_empty());
        whole.filter_map(|(symbol, _)| if let Symbol::Word(word) = symbol { Some(*word) } else { None })
    }

    /// Returns the cues that this word has wherever it stands.
    pub fn cues_of(&self, word: Word) -> Cue {
        let ends = self.nodes[0].next.get(&Symbol::Word(word)).map_or(&[][..], |node| &self.nodes[*node].ends);
        ends.iter().fold(Cue::NONE, |cues, (rule, ..)| cues | self.rules[*rule].cues)
    }

    /// Gives each match that starts at this piece. Patterns are short, so this takes bounded time.
    pub fn matches(&'static self, text: &impl Symbols, start: usize, found: &mut impl FnMut(Match)) {
        self.follow(text, 0, start..start, None, found);
        if let Some(node) = text.starts_a_sentence(start).then(|| self.nodes[0].next.get(&Symbol::Start)).flatten() {
            self.follow(text, *node, start..start, None, found);
        }
    }

    fn follow(
        &'static self,
        text: &impl Symbols,
        node: usize,
        taken: std::ops::Range<usize>,
        figure: Option<usize>,
        found: &mut impl FnMut(Match),
    ) {
        let (PatternNode { next, ends, has_wildcards }, at) = (&self.nodes[node], taken.end);
        for (rule, lead, trail) in ends {
            let pieces = figure.map_or(taken.start + lead..at - trail, |figure| figure..figure + 1);
            found(Match { rule: &self.rules[*rule], pieces });
        }
        if next.is_empty() {
            return;
        }
        let symbol = text.symbol(at, taken.start);
        let spelt_out = symbol.filter(|symbol| *symbol == Symbol::Number).and_then(|_| text.number_word(at));
        for (symbol, node) in symbol
            .into_iter()
            .chain(spelt_out.map(Symbol::Word))
            .filter_map(|symbol| Some((symbol, next.get(&symbol)?)))
        {
            let figure = if matches!(symbol, Symbol::Word(_)) { figure } else { figure.or(Some(at)) };
            self.follow(text, *node, taken.start..at + 1, figure, found);
        }
        if !has_wildcards {
            return;
        }
        let skippable = (at..at + LONGEST_GAP)
            .take_while(|at| text.symbol(*at, taken.start).is_some() && text.is_skippable(*at))
            .count();
        for (wildcard, lengths) in [
            (Symbol::AnyWord, 1..1 + skippable.min(1)),
            (Symbol::Gap, 0..skippable + 1),
            (Symbol::End, 0..usize::from(symbol.is_none())),
        ] {
            if let Some(node) = next.get(&wildcard) {
                lengths.for_each(|length| self.follow(text, *node, taken.start..at + length, figure, found));
            }
        }
    }
}
