//! Input at and past the limits, and the time that large input takes.

use std::time::{Duration, Instant};

use sdfg_formats::{LIMIT_EXCEEDED, MAX_BYTES, MAX_NESTING, MAX_TERMS};
use sdfg_syntax::{Tree, format};

use crate::support::{bytes, correct, in_graph, parse, statements};

fn with_stack(test: impl FnOnce() + Send + 'static) {
    sdfg_ir::threads::builder().spawn(test).unwrap().join().unwrap();
}

/// The statement after it is still lowered.
fn assert_refused(body: &str, limit: usize) {
    let (file, errors) = parse(&in_graph(&format!("{body}\nreturn")));
    assert_eq!(errors.iter().map(|error| error.rule).collect::<Vec<_>>(), [&LIMIT_EXCEEDED]);
    assert!(errors[0].message.contains(&limit.to_string()), "{}", errors[0].message);
    assert_eq!(statements(&file).last().unwrap().kind, sdfg_syntax::ast::StatementKind::Return);
}

#[test]
fn nesting() {
    with_stack(|| {
        let nest = |head: &str, levels| head.repeat(levels) + &"}\n".repeat(levels);
        for head in ["map i in 0:N {\n", "nested {\n"] {
            assert!(format(&in_graph(&nest(head, MAX_NESTING))).is_ok());
            assert_refused(&nest(head, MAX_NESTING + 1), MAX_NESTING);
        }
        assert_refused(&nest("if a {\n", 20_000), MAX_NESTING);
        let graphs = "state {\nmap i in 0:N {\nnested {\n".repeat(MAX_NESTING) + "state {}\n";
        correct(&in_graph(&(graphs + &"}\n".repeat(3 * MAX_NESTING))));
    });
}

#[test]
fn terms() {
    with_stack(|| {
        for (before, after) in [("a + ", ""), ("a ** ", ""), ("(a * ", ")"), ("a if b else ", ""), ("max(a, ", ")")] {
            let terms = |count: usize| format!("y = {}a{}", before.repeat(count - 1), after.repeat(count - 1));
            assert!(format(&in_graph(&terms(MAX_TERMS))).is_ok(), "{before}");
            assert_refused(&terms(MAX_TERMS + 1), MAX_TERMS);
        }
        for (before, after) in [("-", ""), ("[", "]"), ("", ".b"), ("A[", "]")] {
            let count = 3 * MAX_TERMS;
            assert_refused(&format!("y = {}a{}", before.repeat(count), after.repeat(count)), MAX_TERMS);
        }
    });
}

#[test]
fn parsing_alone_needs_no_large_stack() {
    let depth = 3 * MAX_TERMS;
    let text = in_graph(&format!("y = {}a{}", "(".repeat(depth), ")".repeat(depth)));
    let tree = Tree::parse(text.as_str().into()).reparse(text.replace('a', "b").into());
    let copy = tree.clone();
    with_stack(move || assert_eq!(copy.file().1[0].rule, &LIMIT_EXCEEDED));
    drop(tree);
}

/// The best of several runs, which other tests disturb.
fn time_to_format(text: &str) -> Duration {
    let time = |_| {
        let start = Instant::now();
        drop(format(text));
        start.elapsed()
    };
    (0..3).map(time).min().unwrap()
}

#[test]
fn time_is_proportional_to_the_input() {
    with_stack(|| {
        for line in [
            "  y[i] = x[i] + 1\n",
            "  y = 1; ",
            "  # note\n",
            "  y = (x +\n",
            "  state {\n",
            "\"\"\"\n",
            "  a\n  \"\"\" b\n",
        ] {
            let [short, long] = [1_000, 16_000].map(|lines| time_to_format(&in_graph(&line.repeat(lines))));
            // A quadratic step would make it 256 times.
            assert!(long < 90 * short + Duration::from_millis(200), "{short:?} and {long:?} for {line:?}");
        }
    });
}

#[test]
fn comments_are_found_in_time_beside_a_long_sum() {
    let text = in_graph(&format!("y = {}1  # note", "1 + ".repeat(10 * MAX_TERMS)));
    let (tree, start) = (Tree::parse(text.as_str().into()), Instant::now());
    let subjects: Vec<_> = tree.comments().iter().map(|comment| bytes(comment.subject.unwrap())).collect();
    // A quadratic step would take minutes.
    assert!(start.elapsed() < Duration::from_secs(20));
    assert_eq!(subjects, Vec::from_iter(text.find("y =").zip(text.find("  #")).map(|(start, end)| start..end)));
}

#[test]
fn a_constant_has_any_length() {
    correct(&in_graph(&format!("const c: int32[N] = [{}]", "1 - 2, ".repeat(2 * MAX_TERMS))));
}

#[test]
fn formatted_text_is_proportional_to_the_input() {
    with_stack(|| {
        let text = in_graph(&format!("y = {}a{}", "(\n".repeat(MAX_TERMS), "\n)".repeat(MAX_TERMS)));
        assert!(format(&text).unwrap().len() < 20 * text.len());
    });
}

#[test]
#[ignore = "takes 2 GiB of memory"]
fn size() {
    let (_, errors) = Tree::parse("x".repeat(MAX_BYTES + 1).into()).file();
    assert_eq!(errors.iter().map(|error| &error.message).collect::<Vec<_>>(), ["the text is past the limit of 1 GiB"]);
}
