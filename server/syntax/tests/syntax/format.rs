//! What the formatter changes, and what it keeps.

use sdfg_syntax::format;

use crate::support::{examples, in_graph};

#[track_caller]
fn formats(text: &str, expected: &str) {
    assert_eq!(format(text).unwrap(), expected);
    assert_eq!(format(expected).unwrap(), expected);
}

#[test]
fn the_examples_are_formatted() {
    examples().iter().for_each(|example| formats(example, example));
}

#[test]
fn blocks_lists_and_raw_code_are_indented() {
    let text = r#"sdfg f(
A: float64[N],
B: float64[N],
) {
symbol M,
N: int64
if a {
map i in 0:N { y[i] = 0 }
} else {
tasklet (
a = A[0],
) -> (b = B[0]) """
if a:

    b = 1
"""
nested (
A,
) {
y = 1
}
}
}"#;
    let expected = r#"sdfg f(
  A: float64[N],
  B: float64[N],
) {
  symbol M,
    N: int64
  if a {
    map i in 0:N { y[i] = 0 }
  } else {
    tasklet (
      a = A[0],
    ) -> (b = B[0]) """
      if a:

          b = 1
      """
    nested (
      A,
    ) {
      y = 1
    }
  }
}
"#;
    formats(text, expected);
}

#[test]
fn spacing() {
    for (text, expected) in [
        ("y [ i,j ]+=- x[ 1 : N-1 ,: ]**2", "y[i, j] += -x[1:N - 1, :] ** 2"),
        ("map i in 0 : N,j in 0:M   @unroll{y:={ a@b }}", "map i in 0:N, j in 0:M @unroll { y := {a @ b} }"),
        ("for i=0;i<N;i+=1{ }", "for i = 0; i < N; i += 1 {}"),
        ("for;not(a);{}", "for ; not (a); {}"),
        ("t :tasklet(a:int32=A'x [0])->(b)'b = a'", "t: tasklet (a: int32 = A'x[0]) -> (b) 'b = a'"),
        ("library Gemv (_A=A) @wcr (lambda a,b:a+b)", "library Gemv(_A = A) @wcr(lambda a, b: a + b)"),
        ("call g (x)with(N=1)", "call g(x) with (N = 1)"),
        ("bind v<-S . a", "bind v <- S.a"),
    ] {
        formats(&in_graph(text), &in_graph(&format!("  {expected}")));
    }
}

#[test]
fn comments_stay_and_blank_lines_shrink_to_one() {
    formats(
        "\n\n#a \nsdfg f() { # b\n\n\n      x = 1     # c\ny=22            # d\n# e\n}\n\n\n",
        "#a\nsdfg f() {  # b\n\n  x = 1         # c\n  y = 22        # d\n  # e\n}\n",
    );
    formats(" \n", "");
    formats("\u{feff}format 1     # a", "format 1     # a\n");
}

#[test]
fn a_byte_order_mark_and_other_line_ends_make_no_difference() {
    for example in examples() {
        assert_eq!(format(&format!("\u{feff}{}", example.replace('\n', "\r\n"))).unwrap(), example);
        assert_eq!(format(&example.replace('\n', "\r")).unwrap(), example);
    }
}

#[test]
fn text_with_errors_is_refused() {
    assert_eq!(format(&in_graph("y = ")).unwrap_err()[0].message, "expected an expression after `=`");
    assert_eq!(format(&in_graph("y = 1x")).unwrap_err()[0].message, "`1x` is not a number");
}
