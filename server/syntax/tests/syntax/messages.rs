//! The wording and the place of each syntax error.

use crate::support::{in_graph, parse, place};

/// Each error as `MARKED TEXT: MESSAGE; HELP`.
fn errors(text: &str) -> Vec<String> {
    let shown = |error| {
        let marked = &text[place(&error)];
        [Some(format!("{marked}: {}", error.message)), error.help].into_iter().flatten().collect::<Vec<_>>().join("; ")
    };
    parse(text).1.into_iter().map(shown).collect()
}

#[track_caller]
fn in_body(body: &str, expected: &str) {
    let indented = format!("  {}\n  z = 0", body.replace('\n', "\n  "));
    for text in [in_graph(&indented), in_graph(&indented).replace('\n', "\r\n").replace("  ", "\t")] {
        assert_eq!(errors(&text), [expected], "{text:?}");
    }
}

#[test]
fn a_half_typed_line_says_what_comes_next() {
    in_body("y = x +", "+: expected an expression after `+`");
    in_body("y[i", "i: expected `]`, found the end of the line");
    in_body("y = f(a b)", "b: expected `,` or `)`, found `b`");
    in_body("y = S.", ".: expected a name after `.`");
    in_body("y = a if b", "b: expected `else`, found the end of the line");
    in_body("y = {a, b}", ",: expected `}`, found `,`");
    in_body("y", "y: expected `=`, found the end of the line");
    in_body("transient t", "t: expected `:`, found the end of the line");
    in_body("transient t:", ":: expected a type after `:`");
    in_body("again:", ":: expected a statement after `:`");
    in_body("copy A", "A: expected `->`, found the end of the line");
    in_body("bind v", "v: expected `<-` or `->`, found the end of the line");
    in_body("for", "for: expected a name after `for`");
    in_body("for i in 0 {}", "{: expected `:`, found `{`");
    in_body("map i", "i: expected `in`, found the end of the line");
    in_body("map i in 0:", ":: expected an expression after `:`");
    in_body("tasklet (a) -> (b)", "): expected a string after `)`");
    in_body("y = f(a, b, c, d, lambda p, q, r", "r: expected `:`, found the end of the line");
}

#[test]
fn a_half_typed_attribute() {
    in_body("transient t: float64 @", "@: expected an attribute after `@`");
    in_body("state @ {}", "@: expected an attribute after `@`");
    in_body("map i in 0:N @", "@: expected an attribute or an expression after `@`");
    in_body(
        "transient t: float64 @ Register",
        "@: expected the end of the line, found `@`; an attribute has a space before its `@` and none after it",
    );
}

#[test]
fn code_below_a_half_typed_line_is_not_blamed() {
    let code = "\n  if a:\n    b = 1\n  \"\"\"";
    let opening = "): expected the `\"\"\"` that opens the code below";
    in_body(&format!("tasklet (a) -> (b){code}"), opening);
    in_body(&format!("tasklet (a) -> (b)\n  \"\"\"{code}"), opening);
    in_body(&format!("tasklet (a = x[{code}"), "[: expected an expression after `[`");
}

#[test]
fn a_misspelled_keyword_is_named() {
    in_body("transeint t: float64", "t: expected `=`, found `t`; did you mean `transient`?");
    in_body("Map i in 0:N {}", "i: expected `=`, found `i`; did you mean `map`?");
    in_body("if a {} elsif b {}", "b: expected `=`, found `b`; did you mean `elif`?");
    in_body("call g(x) wiht (N = 1)", "wiht: expected the end of the line, found `wiht`; did you mean `with`?");
    in_body("mat i", "i: expected `=`, found `i`");
    assert_eq!(
        errors("sfdg f() {}"),
        ["sfdg: expected `sdfg`, `structure` or `type`, found `sfdg`; did you mean `sdfg`?"]
    );
}

#[test]
fn what_is_never_closed_is_marked_where_it_opens() {
    in_body("state {\n  y = 1", "{: this `{` is never closed");
    in_body("tasklet \"b = a", "\"b = a: this string is never closed");
    in_body("`my y = 1", "`my y = 1: this name is never closed");
    let raw = r#"""": this string is never closed; the lines of code stand between a `"""` that ends its line and one that starts its line"#;
    in_body("tasklet \"\"\"\n  if a:\n    b = {", raw);
    in_body("state {\n  tasklet \"\"\"\n    b = 1\n}\ntasklet \"\"\"\n  b = 2\n  \"\"\"", raw);
}

#[test]
fn stray_tokens() {
    in_body("y = 1\n}", "}: this `}` closes nothing");
    in_body("state {\n  y = 1\n)", "): expected `}`, found `)`");
    in_body("state {} y = 1", "y: expected the end of the line after `}`, found `y`");
    in_body("else {}", "else: this `else` follows no `if`");
    in_body("y = größe\u{a0}+ 1", "\u{a0}: expected the end of the line, found the character U+00A0");
}

#[test]
fn habits_from_other_languages_get_help() {
    let braces = ":: expected `{`, found `:`; a body stands in braces";
    in_body("for i in 0:N:\n  y[i] = 0", braces);
    in_body("map i in 0:N:\n  y[i] = 0\n  x[i] = 0", braces);
    in_body("if a: y = 0", braces);
    in_body("if a {} else if b {}", "if: expected `{`, found `if`; write `elif`");
    in_body("if a = 1 {}", "=: expected `{`, found `=`; `==` compares");
    in_body("// note", "//: expected a statement, found `//`; a comment starts with `#`");
    in_body(
        "for i in range(N) {}",
        "{: expected `:`, found `{`; write a range as `start:stop` and the body in braces: `i in 0:N { ... }`",
    );
}

#[test]
fn literals_and_raw_code() {
    in_body("y = 12abc", "12abc: `12abc` is not a number");
    in_body("tasklet \"\\xZ\"", "\\x: `\\x` stands for no character");
    in_body(
        "tasklet \"\"\"\nb = 1\n  \"\"\"",
        r#"b = 1: this line does not start with the indentation of the closing `"""`; indent it, or close the code before it with a line of `"""`"#,
    );
}

#[test]
fn statements_without_a_graph_are_one_mistake() {
    let expected = "map: expected `sdfg`, `structure` or `type`, found `map`; statements stand in a graph: `sdfg name(A: float64[N]) { ... }`";
    assert_eq!(errors("map i in 0:N { y[i] = 0 }\ny[0] = 1\nsdfg f() {}"), [expected]);
}

#[test]
fn each_broken_line_has_its_own_message() {
    let found = errors("sdfg f(A: ) {\n  y = \n  y = 1\n  copy\n}\nformat 1");
    let expected = [
        "): expected a type, found `)`",
        "=: expected an expression after `=`",
        "copy: expected a name after `copy`",
        "format 1: `format` belongs at the top of the file",
    ];
    assert_eq!(found, expected);
}
