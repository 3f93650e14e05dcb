//! The user's text as a comment or a literal, which nothing in it can end. Names for code come from the namer.

use sdfg_formats::Json;

const PIECE_BYTES: usize = 90;

/// For a line comment of any language: nothing in it can end the line or continue it.
pub fn harmless(text: &str) -> String {
    let is_kept = |c: char| c.is_alphanumeric() || (c.is_ascii_graphic() && !"\\?".contains(c)) || c == ' ';
    text.chars().map(|c| if is_kept(c) { c } else { '_' }).collect()
}

fn escaped(bytes: &[u8]) -> String {
    let spelled = |byte: &u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(*byte)),
        b'\n' => "\\n".into(),
        b' '..=b'~' => char::from(*byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    bytes.iter().map(spelled).collect()
}

/// A string literal of C with the same bytes.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text.as_bytes()))
}

/// As [`quoted`], in pieces that fit a line.
pub fn quoted_in_pieces(text: &str) -> String {
    let pieces: Vec<_> = text.as_bytes().chunks(PIECE_BYTES).map(escaped).collect();
    format!("\"{}\"", pieces.join("\"\n    \""))
}

/// A literal of C that holds a string of JSON, as a trace takes the names of its events.
pub fn quoted_json(text: &str) -> String {
    quoted(&Json::from(text).to_string())
}

/// One word of Tcl, with no substitution in it.
pub fn tcl_word(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        _ if c.is_ascii_alphanumeric() || "._-:,".contains(c) => c.to_string(),
        ' '..='~' => format!("\\{c}"),
        _ => format!("\\u{:04x}", u32::from(c).min(0xfffd)),
    });
    if text.is_empty() { "{}".into() } else { escaped.collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_ends_a_comment_a_literal_or_a_word() {
        assert_eq!(harmless("a\n\r\0\u{85}\u{2028}ö ??/ \\"), "a_____ö __/ _");
        assert_eq!(quoted("\"\\??/\n\r\u{0}1ö"), r#""\"\\\?\?/\n\015\0001\303\266""#);
        assert_eq!(quoted_json("\"\n"), r#""\"\\\"\\n\"""#);
        assert_eq!(tcl_word("[a] $b;{\"\\\n"), r#"\[a\]\ \$b\;\{\"\\\u000a"#);
        assert_eq!(tcl_word(""), "{}");
    }

    #[test]
    fn no_piece_ends_within_an_escape() {
        let filling = "a".repeat(PIECE_BYTES - 1);
        assert_eq!(quoted_in_pieces(&format!("{filling}\\\"")), format!("\"{filling}\\\\\"\n    \"\\\"\""));
    }
}
