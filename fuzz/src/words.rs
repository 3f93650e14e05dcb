//! Changes text by words and lines, after which a graph is often still valid and reaches code generation.

use fastrand::Rng;

const NUMBERS: [&str; 12] = [
    "0",
    "1",
    "2",
    "-1",
    "64",
    "0.5",
    "N",
    "2147483647",
    "4294967296",
    "4611686018427387904",
    "9223372036854775807",
    "(-9223372036854775807 - 1)",
];
const OPERATORS: [&str; 12] = ["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "<", "=="];

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Words, and single other characters.
fn tokens(text: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()).max(first.len_utf8());
        tokens.push(rest.split_at(length).0);
        rest = &rest[length..];
    }
    tokens
}

/// Replaces a word, or computes with it. New words come from `donor`.
pub fn change_word(text: &str, donor: &str, random: &mut Rng) -> Option<String> {
    let mut own = tokens(text);
    let at = random.choice((0..own.len()).filter(|at| own[*at].starts_with(is_in_word)).collect::<Vec<_>>())?;
    // A word that follows the same one, such as `@`, is likely of the same kind.
    let before = own[..at].iter().rfind(|it| **it != " ");
    let given: Vec<_> = tokens(donor).into_iter().filter(|it| *it != " ").collect();
    let alike = given.windows(2).filter(|pair| Some(&pair[0]) == before && pair[1].starts_with(is_in_word));
    let word = random.choice(alike.map(|pair| pair[1]).collect::<Vec<_>>()).filter(|_| random.u8(..3) > 0);
    let word = word.or(random.choice(NUMBERS))?;
    let computed = format!("({} {} {word})", own[at], random.choice(OPERATORS)?);
    own[at] = if random.u8(..3) == 0 { &computed } else { word };
    Some(own.concat())
}

/// Removes a line, or inserts one or two of `donor`.
pub fn change_line(text: &str, donor: &str, random: &mut Rng) -> Option<String> {
    let (mut own, given): (Vec<_>, Vec<_>) = (text.lines().collect(), donor.lines().collect());
    let (at, from) = (random.choice(0..own.len())?, random.choice(0..given.len())?);
    let inserted = given[from..].iter().take(random.usize(..3)).copied();
    own.splice(at..at + usize::from(inserted.len() == 0), inserted);
    Some(own.join("\n"))
}
