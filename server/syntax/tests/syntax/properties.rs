//! What holds for any text, tried on random edits of the samples.

use fastrand::Rng;
use sdfg_syntax::{Tree, format};

use crate::support::{bytes, correct, meaning, parse, place, samples, statements, tokens};

const FRAGMENTS: &[&str] = &[
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "\n",
    "\r\n",
    "\r",
    " ",
    "\t",
    ";",
    ",",
    ":",
    ".",
    "=",
    "+",
    "-",
    "->",
    " @",
    "@",
    "'",
    "\"",
    "\"\"\"",
    "\"\"\"\n",
    "\n\"\"\"",
    "`",
    "\\",
    "#",
    "x",
    "r",
    "1",
    "ä",
    "→",
    "\0",
    "\u{feff}",
    "\x0c",
    "if ",
    " else ",
    "elif ",
    "for ",
    " in ",
    "map ",
    "lambda ",
    "not ",
    "tasklet ",
    "structure ",
    "sdfg ",
    "type ",
    "format 1",
];

const SPACES: &[&str] = &["", " ", "     ", "\t", "\n", "\n\n\n", "\r\n", " # c\n", "     # ä  \n", ";", ",\n"];

/// `SDFG_TEST_SCALE` multiplies the rounds.
fn seeded(rounds: u64, mut property: impl FnMut(&mut Rng, &[String])) {
    let (samples, scale) = (samples(), std::env::var("SDFG_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap()));
    (0..rounds * scale).for_each(|seed| property(&mut Rng::with_seed(seed), &samples));
}

fn one_of<'a>(rng: &mut Rng, texts: &'a [impl AsRef<str>]) -> &'a str {
    texts[rng.usize(..texts.len())].as_ref()
}

fn part(rng: &mut Rng, text: &str, most: usize) -> std::ops::Range<usize> {
    let start = text.floor_char_boundary(rng.usize(..=text.len()));
    start..text.floor_char_boundary(start + rng.usize(..=most))
}

fn edit(rng: &mut Rng, text: &mut String, samples: &[String]) {
    let most = [0, 1, 5, 60][rng.usize(..4)];
    let other = one_of(rng, samples);
    let typed = match rng.u8(..4) {
        0 => "",
        1 => &other[part(rng, other, 80)],
        _ => one_of(rng, FRAGMENTS),
    };
    text.replace_range(part(rng, text, most), typed);
}

/// Correct text in a layout that nobody would choose.
fn scrambled(rng: &mut Rng, samples: &[String]) -> String {
    // The grammar takes some text that is refused later, such as a chain of comparisons.
    let drawn = std::iter::repeat_with(|| one_of(rng, samples).to_string());
    let mut parsed = drawn.map(|text| (Tree::parse(text.as_str().into()), text));
    let (mut tree, mut text) = parsed.find(|(tree, _)| tree.file().1.is_empty()).unwrap();
    for _ in 0..40 {
        let (tokens, mut changed) = (tokens(&text), text.clone());
        if rng.u8(..4) == 0 || tokens.len() < 2 {
            edit(rng, &mut changed, samples);
        } else {
            let at = rng.usize(1..tokens.len());
            changed.replace_range(tokens[at - 1].end..tokens[at].start, one_of(rng, SPACES));
        }
        tree = tree.reparse(changed.as_str().into());
        if tree.file().1.is_empty() {
            text = changed;
        }
    }
    text
}

#[test]
fn formatting_is_idempotent_and_keeps_the_tree_and_the_comments() {
    seeded(100, |rng, samples| {
        let text = scrambled(rng, samples);
        let formatted = format(&text).unwrap_or_else(|errors| panic!("{}: {text:?}", errors[0].message));
        assert_eq!(meaning(&correct(&formatted)), meaning(&correct(&text)), "{text:?}");
        assert_eq!(format(&formatted).unwrap(), formatted, "{text:?}");
        let printed = |text: &str| text.trim_start_matches('\u{feff}').split_whitespace().collect::<String>();
        assert_eq!(printed(&formatted), printed(&text));
        let comments = |text: &str| -> Vec<String> {
            let rests = text.split(['\r', '\n']).filter_map(|line| line.rsplit_once('#'));
            rests.map(|(_, rest)| rest.split_whitespace().collect()).collect()
        };
        assert_eq!(comments(&formatted), comments(&text));
    });
}

#[test]
fn an_incremental_parse_equals_a_fresh_one() {
    seeded(200, |rng, samples| {
        let mut history = vec![one_of(rng, samples).to_string()];
        let mut tree = Tree::parse(history[0].as_str().into());
        for _ in 0..12 {
            // Going back makes the text correct again now and then.
            history.truncate(rng.usize(1..=history.len()));
            let mut text = history[history.len() - 1].clone();
            if rng.u8(..4) > 0 {
                edit(rng, &mut text, samples);
            }
            let before = tree.text().clone();
            tree = tree.reparse(text.as_str().into());
            // The equality of expressions ignores their ranges.
            assert_eq!(format!("{:?}", tree.file()), format!("{:?}", parse(&text)), "{before:?} to {text:?}");
            history.push(text);
        }
    });
}

#[test]
fn any_text_gives_a_file_with_places_in_the_text() {
    seeded(1500, |rng, samples| {
        let mut text = if rng.bool() { one_of(rng, samples).to_string() } else { "sdfg f() {\n\n}".into() };
        (0..rng.u8(1..20)).for_each(|_| edit(rng, &mut text, samples));
        let Ok((file, errors)) = std::panic::catch_unwind(|| parse(&text)) else { panic!("{text:?}") };
        let ranges = statements(&file).into_iter().flat_map(|statement| [statement.range, statement.keyword]);
        for range in errors.iter().map(place).chain(ranges.map(bytes)) {
            assert!(text.get(range).is_some(), "{text:?}");
        }
        let is_given_up = errors.iter().any(|error| error.message == "the text cannot go on like this");
        assert!(!is_given_up, "{text:?}");
    });
}
