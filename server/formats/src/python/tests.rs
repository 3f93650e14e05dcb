//! What text parses to, and where its mistakes are reported.

use sdfg_ir::{BinaryOp, Expr, ExprKind, Generation, Prim, StatementKind, TextRange};

use super::{Dialect, ProblemKind, expression, statements};
use crate::MAX_TERMS;

fn parse(text: &str, dialect: Dialect, generation: Generation) -> Expr {
    let parsed = expression(text, dialect, generation);
    assert_eq!(parsed.problems, [], "{text}");
    parsed.value
}

fn code(text: &str) -> Expr {
    parse(text, Dialect::Code, Generation::One)
}

fn symbolic(text: &str) -> Expr {
    parse(text, Dialect::Symbolic, Generation::Two)
}

fn covered(text: &str, range: TextRange) -> &str {
    &text[range.start as usize..range.end as usize]
}

fn kinds(text: &str) -> Vec<StatementKind> {
    statements(text, Generation::Two).value.unwrap().iter().map(|statement| statement.kind.clone()).collect()
}

#[test]
fn operators_group_as_in_python() {
    for (text, grouped) in [
        ("a - b - c * d", "(a - b) - (c * d)"),
        ("-a ** -b ** c * d", "(-(a ** (-(b ** c)))) * d"),
        ("not a == b and c or d", "((not (a == b)) and c) or d"),
        ("a | b ^ c & d << e + f < g", "(a | (b ^ (c & (d << (e + f))))) < g"),
        ("a if b else c if d else e + 1", "a if b else (c if d else (e + 1))"),
        ("lambda a, b: a if a else b", "lambda a, b: (a if a else b)"),
        ("a is not None", "a != None"),
        ("A[(i, j)]", "A[i, j]"),
    ] {
        assert_eq!(code(text), code(grouped), "{text}");
    }
    assert_eq!(code("s.a[i, 1:, ::2](x, y=(1,))").to_string(), "s.a[i, 1:, ::2](x, y=(1,))");
}

#[test]
fn chained_comparisons_group_as_in_cpp() {
    assert_eq!(code("a < b < c"), code("(a < b) < c"));
    assert_eq!(code("a == b < c"), code("a == (b < c)"));
}

#[test]
fn rounding_depends_on_generation_and_context() {
    use BinaryOp::{FloorDiv, FloorRem, TruncDiv, TruncRem};

    for (text, dialect, expected) in [
        ("a // b", Dialect::Code, [TruncDiv, FloorDiv]),
        ("A[a // b]", Dialect::Code, [TruncDiv, TruncDiv]),
        ("A[0] // b", Dialect::Code, [TruncDiv, FloorDiv]),
        ("a % b", Dialect::Code, [TruncRem, TruncRem]),
        ("Mod(a, b)", Dialect::Code, [TruncRem, FloorRem]),
        ("FtnModulo(a, b)", Dialect::Code, [FloorRem, FloorRem]),
        ("a // b", Dialect::Symbolic, [TruncDiv, TruncDiv]),
        ("__int_floor($a, $b)", Dialect::Symbolic, [TruncDiv, TruncDiv]),
        ("floor(a/b)", Dialect::Symbolic, [TruncDiv, TruncDiv]),
        ("Mod(a, b)", Dialect::Symbolic, [TruncRem, FloorRem]),
        ("CMod($a, $b)", Dialect::Symbolic, [TruncRem, TruncRem]),
    ] {
        let found = [Generation::One, Generation::Two].map(|generation| {
            let mut ops = Vec::new();
            parse(text, dialect, generation).walk(&mut |expr| {
                if let ExprKind::Binary(op, ..) = expr.kind() {
                    ops.push(*op);
                }
            });
            ops
        });
        assert_eq!(found, expected.map(|op| vec![op]), "{text}");
    }
    assert!(matches!(kinds("a //= 2")[..], [StatementKind::Update { op: FloorDiv, .. }]));
}

#[test]
fn symbolic_functions_become_what_they_stand_for() {
    for (text, plain) in [
        ("-1 + $N*$lambda_", "-1 + N * lambda_"),
        ("SymExpr(Min($N, 4), 4)", "Min(N, 4)"),
        ("Subscript(Attr($s, $a), $i, 0)", "s.a[i, 0]"),
        ("Attr(s, a(i))", "s.a[i]"),
        ("__left_shift(1, __bitwise_invert($k))", "1 << ~k"),
        ("floor(1/4*$N*$M)", "N * M // 4"),
        ("floor(N/2 + M)", "floor(N / 2 + M)"),
        ("ipow($N, $k)", "N ** k"),
        ("Is($A, NoneSymbol)", "A == None"),
    ] {
        assert_eq!(symbolic(text), code(plain), "{text}");
    }
    let typed = symbolic("symbol($in, dtype=dace.uint8, positive=True)");
    let ExprKind::Name(name, traits) = typed.kind() else { panic!("{typed}") };
    assert_eq!((&**name, traits.dtype), ("in", Some(Prim::UInt8)));
    assert_eq!(traits.assumptions, [("positive".into(), true)]);
}

#[test]
fn literals_have_their_values_and_types() {
    for (text, expected) in [
        ("1_000", ExprKind::Int(1000, None)),
        ("0xFe", ExprKind::Int(254, None)),
        ("0x1f32", ExprKind::Int(0x1f32, None)),
        ("18446744073709551615u64", ExprKind::Int(u64::MAX.into(), Some(Prim::UInt64))),
        ("1.", ExprKind::Float(1.0, None)),
        (".5e-1f32", ExprKind::Float(0.05, Some(Prim::Float32))),
        ("2bf16", ExprKind::Float(2.0, Some(Prim::BFloat16))),
        ("1.5e5m2", ExprKind::Float(1.5, Some(Prim::Float8E5M2))),
        ("1e309", ExprKind::Float(f64::INFINITY, None)),
        ("2.5j", ExprKind::Complex(0.0, 2.5, None)),
        ("(-1.0 - 2.0j)c64", ExprKind::Complex(-1.0, -2.0, Some(Prim::Complex64))),
        ("$?", ExprKind::Undefined),
        (r#"'a\n\x41\101\q' r'\n' """'""""#, ExprKind::Str("a\nAA\\q\\n'".into())),
    ] {
        assert_eq!(symbolic(text).kind(), &expected, "{text}");
    }
}

#[test]
fn blocks_follow_indentation() {
    let text =
        "# note\nif a:\r\n\tb = c = 1; d += 2\n\nelif (e and\n  f): pass\nelse:\n  for i, j in x:\n    break\ng: int";
    let parsed = statements(text, Generation::Two).value.unwrap();
    let mut found = Vec::new();
    parsed.iter().for_each(|statement| statement.walk(&mut |inner| found.push(covered(text, inner.range))));
    let elif = "elif (e and\n  f): pass\nelse:\n  for i, j in x:\n    break";
    assert_eq!(found[1..], ["b = c = 1", "d += 2", elif, "pass", "for i, j in x:\n    break", "break", "g: int"]);
    assert!(matches!(parsed[1].kind, StatementKind::Declare { value: None, .. }));
}

#[test]
fn statements_without_a_form_are_kept() {
    for (text, keyword) in [
        ("def f(x):\n  if x:\n    return 1\n  return 2", "def"),
        ("@a\n@b\nclass C: pass", "@"),
        ("try:\n  a\nexcept E:\n  b\nelse:\n  c\nfinally:\n  d", "try"),
        ("while a:\n  b\nelse:\n  c", "else"),
        ("match a:\n  case 1: pass", "match"),
        ("assert a in b, 'c'", "assert"),
    ] {
        let found = kinds(&format!("{text}\nmatch = 1"));
        assert!(matches!(found[..], [StatementKind::Other(word), StatementKind::Assign { .. }] if word == keyword));
    }
}

#[test]
fn an_expression_without_a_form_costs_only_itself() {
    for value in ["{1: 2}", "[i for i in a]", "f'{a}'", "1 + (a not in b)", "f(*a)", "lambda a=1: a", "(a := 1)"] {
        let parsed = statements(&format!("x = {value}; y = 1"), Generation::Two);
        assert!(matches!(&parsed.problems[..], [problem] if problem.kind == ProblemKind::Unsupported), "{value}");
        let kept = StatementKind::Assign { targets: vec![code("x")], value: ExprKind::Error(value.into()).into() };
        let parsed = parsed.value.unwrap();
        assert_eq!((&parsed[0].kind, parsed.len()), (&kept, 2));
    }
}

#[test]
fn syntax_errors_name_the_place_and_the_cause() {
    for (text, place, message) in [
        ("b = a + * 2", "*", "expected an expression, found `*`"),
        ("b = a c", "c", "expected an operator or the end of the statement, found `c`"),
        ("b = f(a", "(", "this `(` is never closed"),
        ("b = A[i)", ")", "this `)` closes a `[`"),
        ("b = 'é", "'", "this string is never closed"),
        ("b = $N", "$", "unexpected character `$`"),
        ("b = 1.0f", "1.0f", "`1.0f` is not a number"),
        ("a + 1 = b", "a + 1", "this cannot be assigned to"),
        ("if a:\nb", "b", "expected an indented block, found `b`"),
        ("if a:\n    b\n  c", "", "this line is not indented like any block around it"),
    ] {
        let parsed = statements(text, Generation::Two);
        let [problem] = &parsed.problems[..] else { panic!("{text}") };
        assert_eq!(
            (problem.kind, covered(text, problem.range), &*problem.message),
            (ProblemKind::Syntax, place, message)
        );
        assert_eq!(parsed.value, None);
    }
}

#[test]
fn any_piece_of_a_text_is_parsed_or_reported_within_it() {
    let text = "if é[1:, ...]:\n\tx: a.b = {'''\\\n''': (1+2j)c64}, rb'\\é' \\\n\nelse: symbol($?, k=0x)\nfor *a, b in c:\n try:\n  d";
    let boundaries: Vec<_> = (0..=text.len()).filter(|at| text.is_char_boundary(*at)).collect();
    for (index, &start) in boundaries.iter().enumerate() {
        for piece in boundaries[index..].iter().map(|&end| &text[start..end]) {
            let as_symbolic = expression(piece, Dialect::Symbolic, Generation::Two).problems;
            for problem in statements(piece, Generation::Two).problems.iter().chain(&as_symbolic) {
                assert!(piece.get(problem.range.start as usize..problem.range.end as usize).is_some(), "{piece:?}");
            }
        }
    }
}

#[test]
fn expressions_work_up_to_the_limit_and_are_refused_past_it() {
    let shapes: [fn(usize) -> String; 5] = [
        |terms| format!("A[0]{}", " + A[i]".repeat(terms - 1)),
        |terms| format!("{}a{}", "(".repeat(terms - 1), " + a)".repeat(terms - 1)),
        |terms| format!("{}a{}", "(a + ".repeat(terms - 1), ")".repeat(terms - 1)),
        |terms| format!("{}a{}", "Max(a, ".repeat(terms - 1), ")".repeat(terms - 1)),
        |terms| format!("{}a", "a if b else ".repeat(terms - 1)),
    ];
    let refused = |text: &str| {
        expression(text, Dialect::Code, Generation::Two)
            .problems
            .iter()
            .any(|problem| problem.kind == ProblemKind::Limit)
    };
    let check = move || {
        for shape in shapes {
            assert!(!code(&shape(MAX_TERMS)).has_error());
            assert!(refused(&shape(MAX_TERMS + 1)));
        }
        for (before, after) in [("-", ""), ("[", "]"), ("f(", ")"), ("A[", "]"), ("", ".a"), ("lambda: ", "")] {
            assert!(refused(&format!("{}a{}", before.repeat(100_000), after.repeat(100_000))), "{before}{after}");
        }
    };
    sdfg_ir::threads::builder().spawn(check).unwrap().join().unwrap();
}
