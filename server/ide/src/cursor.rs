//! The statement that is being typed, as far as the cursor. No tree holds it yet, so it is read as tokens.

use crate::scan::{is_in_word, quoted_length};

/// Brackets that stay open for longer belong to a mistake further up.
const MOST_LINES: usize = 200;

/// A bracket that is still open.
#[derive(Clone, Copy, Debug)]
pub struct Open {
    /// Its position among the tokens.
    pub token: usize,
    pub commas: usize,
    /// The position of the first token after its last comma.
    pub item: usize,
}

#[derive(Debug, Default)]
pub struct Cursor<'a> {
    /// Without a label and without `prefix`. An attribute's name is one token with its `@`.
    pub tokens: Vec<&'a str>,
    /// Outermost first.
    pub open: Vec<Open>,
    /// The part of a word that ends at the cursor.
    pub prefix: &'a str,
    /// The comment or the string that is still open, from its first character.
    pub unclosed: Option<&'a str>,
    /// The prefix follows the `@` of an attribute.
    pub is_in_attribute_name: bool,
    /// The statement starts after a `}` of its line.
    pub follows_block: bool,
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first == '`' || is_in_word(first) && !first.is_ascii_digit())
}

/// Whether an operator could come next.
pub fn ends_operand(token: &str) -> bool {
    let is_operator = ["and", "or", "not", "in", "if", "elif", "else", "while", "is", "lambda"].contains(&token);
    !is_operator && token.ends_with(|last| is_in_word(last) || matches!(last, ')' | ']' | '}' | '`' | '"' | '?'))
}

pub fn unquoted(token: &str) -> &str {
    token.trim_matches('`')
}

/// A line may go on after a comma, an opening bracket or an operator.
fn statement_start(before: &str) -> usize {
    let mut lines = before.rsplit('\n').take(MOST_LINES);
    let own = lines.next().unwrap_or_default().len();
    let goes_on = |line: &&str| {
        line.split('#').next().unwrap_or_default().trim_end().ends_with([',', '(', '[', '+', '-', '*', '/'])
    };
    before.len() - own - lines.take_while(goes_on).map(|line| line.len() + 1).sum::<usize>()
}

/// `None` for a comment or a string that reaches the end.
fn token_length(rest: &str, follows_word: bool) -> Option<usize> {
    let word = |from: usize| from + rest[from..].find(|it| !is_in_word(it)).unwrap_or(rest.len() - from);
    match rest.chars().next()? {
        '#' => rest.find('\n'),
        '\'' if follows_word => Some(word(1)),
        '"' | '\'' | '`' => quoted_length(rest),
        '@' if !follows_word && !rest[1..].starts_with(' ') => Some(word(1)),
        '-' if rest.starts_with("->") => Some(2),
        first if is_in_word(first) => Some(word(0)),
        first => Some(first.len_utf8()),
    }
}

impl<'a> Cursor<'a> {
    /// `before` is the text up to the cursor.
    pub fn after(before: &'a str) -> Cursor<'a> {
        let (mut cursor, mut offset) = (Cursor::default(), statement_start(before));
        let stem = before.trim_end_matches(is_in_word);
        cursor.prefix = &before[stem.len().max(offset)..];
        while offset < stem.len() {
            let follows_word = stem[..offset].ends_with(|last| is_in_word(last) || matches!(last, '`' | ']'));
            let Some(length) = token_length(&stem[offset..], follows_word) else {
                cursor.unclosed = Some(&before[offset..]);
                break;
            };
            cursor.push(&stem[offset..offset + length]);
            offset += length;
        }
        cursor.is_in_attribute_name = stem.strip_suffix('@').is_some_and(|rest| rest.ends_with(char::is_whitespace));
        cursor
    }

    fn push(&mut self, token: &'a str) {
        let position = self.tokens.len();
        let opens_value = self.tokens.last().is_some_and(|last| !ends_operand(last) && *last != "else");
        match token {
            "\n" if self.open.is_empty() && self.last() != "," => return self.restart(false),
            _ if token.trim().is_empty() || token.starts_with('#') => return,
            "{" if self.open.is_empty() && !opens_value => return self.restart(false),
            "}" if self.open.is_empty() => return self.restart(true),
            ";" if self.first() != "for" => return self.restart(false),
            "(" | "[" | "{" => self.open.push(Open { token: position, commas: 0, item: position + 1 }),
            ")" | "]" | "}" => _ = self.open.pop(),
            "," => self.open.last_mut().into_iter().for_each(|it| (it.commas, it.item) = (it.commas + 1, position + 1)),
            _ => {}
        }
        self.tokens.push(token);
    }

    fn restart(&mut self, follows_block: bool) {
        *self = Cursor { prefix: self.prefix, follows_block, ..Cursor::default() };
    }

    /// Takes away `LABEL:`.
    pub fn drop_label(&mut self) {
        if matches!(self.tokens[..], [label, ":", ..] if is_name(label)) && self.tokens.get(2) != Some(&"=") {
            self.tokens.drain(..2);
            self.open.iter_mut().for_each(|it| (it.token, it.item) = (it.token - 2, it.item - 2));
        }
    }

    pub fn first(&self) -> &'a str {
        self.tokens.first().copied().unwrap_or_default()
    }

    pub fn last(&self) -> &'a str {
        self.tokens.last().copied().unwrap_or_default()
    }

    /// The token before a bracket.
    pub fn before(&self, open: &Open) -> &'a str {
        self.tokens[..open.token].last().copied().unwrap_or_default()
    }

    /// The names in square brackets, each once.
    pub fn indices(&self) -> Vec<&'a str> {
        let (mut names, mut depth) = (Vec::new(), 0usize);
        for &token in &self.tokens {
            depth = (depth + usize::from(token == "[")).saturating_sub(usize::from(token == "]"));
            if depth > 0 && is_name(token) && !names.contains(&token) {
                names.push(token);
            }
        }
        names
    }

    /// The names of `A.b.c`, which ends before this token.
    pub fn path_before(&self, mut end: usize) -> Vec<&'a str> {
        let mut path = Vec::new();
        while let [rest @ .., name] = &self.tokens[..end]
            && is_name(name)
        {
            path.insert(0, unquoted(name));
            end = if rest.last() == Some(&".") { end - 2 } else { 0 };
        }
        path
    }

    /// The tokens since the last comma or opening bracket, without those in brackets that have closed.
    pub fn item(&self) -> Vec<&'a str> {
        let (mut item, mut depth) = (Vec::new(), 0usize);
        for &token in &self.tokens[self.open.last().map_or(0, |open| open.item)..] {
            depth = depth.saturating_sub(usize::from(matches!(token, ")" | "]" | "}")));
            item.extend((depth == 0).then_some(token));
            depth += usize::from(matches!(token, "(" | "[" | "{"));
        }
        item
    }
}
