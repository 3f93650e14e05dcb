//! The values and statements that text is lowered to.

use sdfg_formats::python::{self, Dialect};
use sdfg_ir::{BinaryOp, Expr, ExprKind, Generation};
use sdfg_syntax::ast::{Assignment, Code, Definition, StatementKind, picked};
use sdfg_syntax::quoted_name;

use crate::support::{bytes, correct, examples, in_graph, meaning, parse, statements};

fn statement(text: &str) -> StatementKind {
    statements(&correct(&in_graph(text)))[0].kind.clone()
}

fn value(text: &str) -> Expr {
    let StatementKind::Assign { value, .. } = statement(&format!("y = {text}")) else { panic!("{text}") };
    value
}

#[test]
fn expressions_are_those_of_json() {
    for text in [
        "a + b * c - d / e % f // g",
        "-a ** -b ** c",
        "~a | b ^ c & d << 1 >> 2",
        "a or not b and c < d",
        "a if b else c if d != e else f",
        "A[i, 1:, :N, 0:N:2].b",
        "f(a, key = [1, (2, 3)])",
        "lambda a, b: a + b",
        "0x1F + 1_000 + 1.5e-3 + .5 + 2j + True",
        r#"'a\n\t\\\"\x41\u00e4' "b""#,
    ] {
        assert_eq!(value(text), python::expression(text, Dialect::Code, Generation::Two).value, "{text}");
    }
}

#[test]
fn a_suffix_picks_a_node() {
    assert_eq!(picked(&value("A'`a b`")), Some((&value("A"), "a b")));
    assert_eq!(picked(&value("A.b")), None);
}

#[test]
fn assignment_operators() {
    use Assignment::*;

    for (text, expected) in
        [("=", Plain), (":=", Steps), ("^=", Combine(BinaryOp::BitXor)), ("min=", Min), ("max=", Max)]
    {
        let found = statement(&format!("y {text} 1"));
        assert!(matches!(found, StatementKind::Assign { operator, .. } if operator == expected), "{found:?}");
    }
}

#[test]
fn code_knows_where_its_pieces_are_written() {
    for (written, meant) in [
        (r#""ä = 1\n\"b\"""#, "ä = 1\n\"b\""),
        (r#"r"a\n""#, r"a\n"),
        ("\"\"\"\r\n\tif ä:\r\n\r\n\t\tb = '\\n'\r\n\t\"\"\"", "if ä:\n\n\tb = '\\n'"),
    ] {
        let file = in_graph(&format!("code {written}"));
        let StatementKind::Code(Code { text, pieces, .. }) = statement(&format!("code {written}")) else { panic!() };
        assert_eq!(text, meant);
        for (at, letter) in text.match_indices(char::is_alphabetic) {
            let (in_text, in_file) = pieces.iter().rfind(|(start, _)| *start as usize <= at).unwrap();
            assert!(file[at + (in_file - in_text) as usize..].starts_with(letter), "{written}");
        }
    }
}

#[test]
fn any_name_can_be_written_anywhere() {
    let keywords = include_str!("../../../../grammar/grammar.js").split('\'').filter(|word| word.len() < 12);
    for name in keywords.chain(["", "größe", "a b", "a`b\\", "\n\0\u{85}", "1st", "→", "r", "min", "c64"]) {
        let text = "sdfg X(X: T, stream X: T) {\nsymbol X, X: T\nX[X] max= X\nX max= X.X'X + X\nX: state X2 {}\n\
                    map X in X:X, X in X {}\nfor X = X; X; X += X {}\ncopy X -> X\ntasklet (X = X, X: T) ''\n\
                    set X = X\ngoto X\nexit X\nedge X.X -> X: X\ncall X(X)\nlet X = X\nX.push(X)\n}";
        let text = text.replace("state X2", "state").replace('X', &quoted_name(name));
        let file = correct(&text);
        assert!(matches!(&file.definitions[0], Definition::Graph(graph) if graph.name.name == name));
        assert!(matches!(value(&quoted_name(name)).kind(), ExprKind::Name(found, _) if found == name));
    }
    assert_eq!(quoted_name("größe"), "größe");
}

#[test]
fn a_byte_order_mark_and_other_line_ends_make_no_difference() {
    for example in examples() {
        let saved = format!("\u{feff}{}", example.replace('\n', "\r\n"));
        assert_eq!(meaning(&correct(&saved)), meaning(&correct(&example)));
    }
}

#[test]
fn tabs_are_spaces_outside_strings() {
    for example in examples().iter().filter(|example| !example.contains('"')) {
        assert_eq!(meaning(&correct(&example.replace(' ', "\t"))), meaning(&correct(example)));
    }
}

#[test]
fn the_end_of_a_line_that_lacks_its_brace_is_broken() {
    let (file, errors) = parse(&in_graph("  map i in 0:N { x[i] = 0; y[i] = fac\n  z = 1"));
    assert_eq!(errors.len(), 1);
    let is_broken = statements(&file).into_iter().map(|it| matches!(it.kind, StatementKind::Broken(..)));
    assert_eq!(is_broken.collect::<Vec<_>>(), [false, false, true, false]);
}

#[test]
fn stray_raw_quotes_cost_no_other_line() {
    for stray in ["\"\"\"", "\"\"\"A note.\"\"\"", "\"\"\"\n  A note.\n  \"\"\""] {
        let (file, errors) = parse(&in_graph(&format!("  x = 1\n  y = 1\n  {stray}\n  z = 1")));
        let assignments = statements(&file).into_iter().filter(|it| matches!(it.kind, StatementKind::Assign { .. }));
        assert_eq!((errors.len(), assignments.count()), (1, 3), "{stray}");
    }
}

#[test]
fn a_broken_first_line_keeps_its_words_and_its_body() {
    let text = "\u{feff}sdfg f(A: T, B: , größe: T) {\n  map i in 0:N + {\n    y = 1\n  }\n}";
    let (file, errors) = parse(text);
    assert_eq!(errors.len(), 2);
    let Definition::Graph(graph) = &file.definitions[0] else { panic!() };
    let names: Vec<_> = graph.parameters.iter().map(|parameter| &text[bytes(parameter.names[0].range)]).collect();
    assert_eq!(names, ["A", "größe"]);
    assert_eq!(graph.broken[0].words, ["B"]);
    let StatementKind::Broken(broken, Some(body)) = &graph.body[0].kind else { panic!() };
    assert_eq!(broken.words, ["map", "i", "in", "N"]);
    assert_eq!(&text[bytes(body[0].range)], "y = 1");
}
