//! Tells the text syntax from JSON by content.

/// The words that can open a file in the text syntax.
const OPENING_WORDS: [&str; 5] = ["format", "dace", "structure", "type", "sdfg"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Json,
    Text,
}

impl Notation {
    /// What is neither counts as JSON, whose reader says what else it is.
    pub fn of(text: &str) -> Notation {
        let content = text.trim_start();
        if content.is_empty() || content.starts_with(['{', '[']) {
            return Notation::Json;
        }
        let mut lines =
            content.split(['\n', '\r']).map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let opens_well = |line: &str| {
            let has_misspelt_keyword = line.contains('(') && line.trim_end().ends_with('{');
            has_misspelt_keyword || line.split_whitespace().next().is_some_and(|word| OPENING_WORDS.contains(&word))
        };
        let is_being_typed = !content.trim_end().contains(char::is_whitespace)
            && OPENING_WORDS.iter().any(|word| word.starts_with(content.trim_end()) || content.starts_with(word));
        // A mistake in the first line must not hide the graphs after it.
        let is_text = is_being_typed || lines.next().is_none_or(opens_well) || lines.any(opens_a_graph);
        if is_text { Notation::Text } else { Notation::Json }
    }
}

fn opens_a_graph(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let is_name = |word: &str| word.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '`'));
    words.next() == Some("sdfg") && words.next().is_some_and(is_name) && line.contains('(')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_tells_the_notation() {
        for text in [
            "sd\n",
            "sdfg-g",
            "sdfg f() {}",
            "sdgf f() {\n}",
            "# {\r\n\r\n\tformat\t1",
            "# only a comment",
            "struc\n\nsdfg `a b`() {",
        ] {
            assert_eq!(Notation::of(text), Notation::Text, "{text}");
        }
        let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
        for text in
            [" {\nsdfg f() {", " \n", pointer, "# Python\nimport dace\nsdfg = dace.SDFG('f')", "<<<<<<< HEAD\n{"]
        {
            assert_eq!(Notation::of(text), Notation::Json, "{text}");
        }
    }
}
