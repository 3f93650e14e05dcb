//! Text that an editor shows in a notification.

/// VS Code makes a link of `[text](command:...)` there, and a name, a label or a file's name may hold one.
pub fn without_links(text: &str) -> String {
    let starts_target = |rest: &str| {
        let has = |scheme: &str| rest.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
        ["command:", "file:", "http:", "https:"].into_iter().any(has)
    };
    let mut pieces = text.split("](");
    let mut plain = String::from(pieces.next().unwrap_or_default());
    pieces.for_each(|piece| plain.extend([if starts_target(piece) { "] (" } else { "](" }, piece]));
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_never_becomes_a_link_and_code_keeps_its_brackets() {
        assert_eq!(without_links("[a](Command:b) f[0](é) [c](https://d)"), "[a] (Command:b) f[0](é) [c] (https://d)");
    }
}
