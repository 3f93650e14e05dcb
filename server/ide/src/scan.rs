//! Words and brackets in a piece of source, whether it is text or a string that holds code.

use sdfg_ir::TextRange;

fn span(start: usize, end: usize) -> TextRange {
    TextRange { start: start as u32, end: end as u32 }
}

pub fn between(start: u32, end: u32) -> TextRange {
    TextRange { start, end }
}

pub fn slice(text: &str, range: TextRange) -> &str {
    text.get(range.start as usize..range.end as usize).unwrap_or_default()
}

pub fn contains(outer: TextRange, inner: TextRange) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The words that could be names, in any language.
pub fn identifiers(text: &str, within: TextRange) -> impl Iterator<Item = TextRange> {
    let words = slice(text, within).split(|character| !is_in_word(character));
    let names = words.filter(|word| word.starts_with(|first: char| !first.is_numeric()));
    names.map(move |name| {
        let start = name.as_ptr().addr() - text.as_ptr().addr();
        span(start, start + name.len())
    })
}

pub fn word_at(text: &str, offset: u32) -> Option<TextRange> {
    let (before, after) = text.split_at_checked(offset as usize)?;
    let end = text.len() - after.trim_start_matches(is_in_word).len();
    Some(span(before.trim_end_matches(is_in_word).len(), end)).filter(|word| word.start < word.end)
}

/// Where a name stands as a word of its own or between backquotes, and is no member, suffix or part of a comment.
pub fn mentions(text: &str, within: TextRange, name: &str) -> Vec<TextRange> {
    words(text, within, name, false)
}

/// What a finding about a name at this place means: its mentions, or else the members of that name.
pub fn meant(text: &str, within: TextRange, name: &str) -> Vec<TextRange> {
    Some(mentions(text, within, name)).filter(|it| !it.is_empty()).unwrap_or_else(|| words(text, within, name, true))
}

fn words(text: &str, within: TextRange, name: &str, are_members: bool) -> Vec<TextRange> {
    let (whole, quoted) = (slice(text, within), sdfg_syntax::quoted_name(name));
    let (mut found, mut offset, mut is_attached) = (Vec::new(), 0, false);
    while let Some(first) = whole[offset..].chars().next() {
        let rest = &whole[offset..];
        let is_word = !name.is_empty() && rest.strip_prefix(name).is_some_and(|after| !after.starts_with(is_in_word));
        let length = match first {
            '`' => quoted_length(rest).unwrap_or(1),
            // Within a string, an escape ends the line.
            '#' => [rest.find(['\n', '\r']), rest.find("\\n")].into_iter().flatten().min().unwrap_or(rest.len()),
            '\\' => rest.chars().take(2).map(char::len_utf8).sum(),
            _ if is_word && is_attached == are_members => name.len(),
            _ if is_in_word(first) => rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let token = &rest[..length];
        if is_attached == are_members && (token == name || token == quoted || token.trim_matches('`') == name) {
            let start = within.start as usize + offset;
            found.push(span(start, start + length));
        }
        is_attached = token == "." || token == "'" && whole[..offset].ends_with(|it| is_in_word(it) || it == '`');
        offset += length;
    }
    found
}

/// Of what the first character quotes, with both quotes. `None` if it is not closed.
pub fn quoted_length(rest: &str) -> Option<usize> {
    let (quote, mut is_escaped) = (rest.chars().next()?, false);
    let mut inside = rest.char_indices().skip(1);
    let end = inside.find(|&(_, character)| {
        !std::mem::replace(&mut is_escaped, false) && {
            is_escaped = character == '\\';
            character == quote
        }
    });
    end.map(|(offset, _)| offset + 1)
}

/// The offset of the first `wanted` from `start` on that is not in a comment.
pub fn next(text: &str, start: u32, wanted: char) -> Option<u32> {
    let mut is_comment = false;
    let is_wanted = |character| {
        is_comment = character == '#' || is_comment && !matches!(character, '\n' | '\r');
        !is_comment && character == wanted
    };
    Some(start + text.get(start as usize..)?.find(is_wanted)? as u32)
}

/// An expression's range lacks the parentheses around its first and last operands. This adds them.
pub fn balanced(text: &str, range: TextRange) -> Option<TextRange> {
    let (mut unopened, mut unclosed) = (0, 0);
    for line in slice(text, range).lines() {
        for character in line.chars().take_while(|character| *character != '#') {
            match character {
                '(' => unclosed += 1,
                ')' if unclosed > 0 => unclosed -= 1,
                ')' => unopened += 1,
                _ => {}
            }
        }
    }
    let (before, after) = (text.get(..range.start as usize)?, text.get(range.end as usize..)?);
    let before = (0..unopened).try_fold(before, |before, _| before.trim_end().strip_suffix('('))?;
    let after = (0..unclosed).try_fold(after, |after, _| after.trim_start().strip_prefix(')'))?;
    Some(span(before.len(), text.len() - after.len()))
}
