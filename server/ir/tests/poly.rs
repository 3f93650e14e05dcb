//! The integer reasoning against plain evaluation.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sdfg_ir::poly::{Bounds, Op, Poly};
use sdfg_ir::{BinaryOp, Expr, Name};

#[derive(Clone, Debug)]
enum Tree {
    Number(i64),
    Variable(usize),
    Sum(Box<[Tree; 2]>),
    Difference(Box<[Tree; 2]>),
    Op(Op, Box<[Tree; 2]>),
}

impl Tree {
    fn poly(&self) -> Poly<usize> {
        match self {
            Tree::Number(number) => (*number).into(),
            Tree::Variable(variable) => Poly::variable(*variable),
            Tree::Sum(sides) => sides[0].poly() + sides[1].poly(),
            Tree::Difference(sides) => sides[0].poly() - sides[1].poly(),
            Tree::Op(op, sides) => Poly::op(*op, sides[0].poly(), sides[1].poly()),
        }
    }

    fn value(&self, values: [i64; 3]) -> Option<i64> {
        let both = |sides: &[Tree; 2]| sides[0].value(values).zip(sides[1].value(values));
        match self {
            Tree::Number(number) => Some(*number),
            Tree::Variable(variable) => Some(values[*variable]),
            Tree::Sum(sides) => both(sides).map(|(a, b)| a + b),
            Tree::Difference(sides) => both(sides).map(|(a, b)| a - b),
            Tree::Op(op, sides) => {
                let (a, b) = both(sides)?;
                let floor = || (b != 0).then(|| (a as f64 / b as f64).floor() as i64);
                match op {
                    Op::Mul => Some(a * b),
                    Op::TruncDiv => a.checked_div(b),
                    Op::TruncRem => a.checked_rem(b),
                    Op::FloorDiv => floor(),
                    Op::FloorRem => Some(a - floor()? * b),
                    Op::Min => Some(a.min(b)),
                    Op::Max => Some(a.max(b)),
                    _ => Some((a < b).into()),
                }
            }
        }
    }
}

const OPS: &[Op] =
    &[Op::Mul, Op::Mul, Op::TruncDiv, Op::TruncRem, Op::FloorDiv, Op::FloorRem, Op::Min, Op::Max, Op::Less];

fn trees() -> impl Strategy<Value = Tree> {
    let leaves = prop_oneof![(-4i64..5).prop_map(Tree::Number), (0usize..3).prop_map(Tree::Variable)];
    leaves.prop_recursive(3, 12, 2, |inner| {
        let sides = [inner.clone(), inner].prop_map(Box::new);
        prop_oneof![
            sides.clone().prop_map(Tree::Sum),
            sides.clone().prop_map(Tree::Difference),
            (proptest::sample::select(OPS), sides).prop_map(|(op, sides)| Tree::Op(op, sides)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_normal_form_keeps_the_value(tree in trees(), values in [-6i64..7, -6i64..7, -6i64..7]) {
        if let Some(value) = tree.value(values) {
            prop_assert_eq!(tree.poly().evaluate(&|variable| Some(values[*variable])), Some(value));
        }
    }

    #[test]
    fn what_is_proved_never_negative_never_is(tree in trees(), margin in 0i64..4) {
        if (tree.poly() + margin).is_never_negative(&|variable| [Some(1), Some(0), None][*variable]) {
            let points = (1..7).flat_map(|a| (0..7).flat_map(move |b| (-6..7).map(move |c| [a, b, c])));
            prop_assert_eq!(points.flat_map(|at| tree.value(at)).find(|value| value + margin < 0), None);
        }
    }

    #[test]
    fn bounds_hold_in_a_triangle(tree in trees(), size in 0i64..5) {
        let mut bounds = Bounds::default();
        bounds.push(1, (-2).into(), Poly::variable(0));
        bounds.push(2, Poly::variable(1) + 1, Poly::variable(0) * 2);
        let limit = |bound: Option<Poly<usize>>| bound?.evaluate(&|variable| (*variable == 0).then_some(size));
        let (least, greatest) = (limit(bounds.least(&tree.poly())), limit(bounds.greatest(&tree.poly())));
        for value in (-2..=size).flat_map(|i| (i + 1..=2 * size).map(move |j| [size, i, j])).flat_map(|at| tree.value(at)) {
            prop_assert!(least.is_none_or(|least| least <= value) && greatest.is_none_or(|greatest| value <= greatest));
        }
    }
}

#[test]
fn neighbouring_tiles_are_proved_apart_and_overlapping_ones_are_not() {
    let [i, later, size] = ["i", "later", "N"].map(Poly::variable);
    let mut bounds = Bounds::default();
    bounds.push("i", 0.into(), size.clone());
    bounds.push("later", i.clone() + 1, size);
    assert!(bounds.proves_less(&(i.clone() * 4 + 3), &(later.clone() * 4)));
    assert!(!bounds.proves_less(&(i * 4 + 4), &(later * 4)));
}

#[test]
fn signs_are_proved_through_division_minima_and_remainders() {
    let [n, m] = ["N", "M"].map(Poly::variable);
    let half = Poly::op(Op::FloorDiv, n.clone(), 2.into());
    let tight = [
        half * 2 + 1 - &n,
        n.clone() - Poly::op(Op::Min, n.clone(), m.clone()),
        n.clone() - 1 - Poly::op(Op::FloorRem, m.clone(), n.clone()),
        n.clone() * m - n,
    ];
    for poly in tight {
        assert!(poly.is_never_negative(&|_| Some(1)), "{poly}");
        assert!(!(poly.clone() - 1).is_never_negative(&|_| Some(1)), "{poly}");
    }
}

#[test]
fn a_sum_of_fractions_is_rounded_once() {
    let sixteenth = |numerator| Expr::binary(BinaryOp::Div, numerator, Expr::int(16));
    let sum =
        Poly::of_names(&Expr::binary(BinaryOp::Add, sixteenth(Expr::name("N")), sixteenth(Expr::int(1)))).unwrap();
    assert_eq!([14, 15].map(|n| sum.evaluate(&|_: &Name| Some(n))), [Some(0), Some(1)]);
}

#[test]
fn an_expression_whose_normal_form_explodes_has_none() {
    let cubed = |expr, _| Expr::binary(BinaryOp::Pow, Expr::binary(BinaryOp::Add, expr, Expr::int(1)), Expr::int(3));
    assert!(Poly::of_names(&(0..2).fold(Expr::name("N"), cubed)).is_some());
    assert!(Poly::of_names(&(0..40).fold(Expr::name("N"), cubed)).is_none());
}

#[test]
fn a_huge_product_stays_small_and_right() {
    let sums = (0..40usize).map(|at| Poly::variable(2 * at) + Poly::variable(2 * at + 1));
    let product: Poly<usize> = sums.product();
    assert!(product.parts(10_000) <= 10_000);
    assert_eq!(product.evaluate(&|_| Some(1)), Some(1 << 40));
}

#[test]
fn denominators_never_wrap() {
    let sum = |divisors: &[i64]| {
        let parts = divisors.iter().map(|by| Expr::binary(BinaryOp::Div, Expr::name("N"), Expr::int(*by)));
        Poly::of_names(&parts.reduce(|left, right| Expr::binary(BinaryOp::Add, left, right)).unwrap())
    };
    let halves = sum(&Vec::from_iter((1..=20).map(|power| 1i64 << power))).unwrap();
    assert_eq!(halves.evaluate(&|_| Some(1 << 30)), Some((1 << 30) - (1 << 10)));
    assert_eq!(sum(&[(1 << 40) + 1, (1 << 40) + 3]), None);
}

#[test]
fn nothing_is_above_the_greatest_integer() {
    let (name, greatest) = (Expr::name("N"), Expr::int(i64::MAX));
    for test in [Expr::binary(BinaryOp::Le, name.clone(), greatest.clone()), Expr::binary(BinaryOp::Ge, greatest, name)]
    {
        assert_eq!(Poly::of_names(&test), Some(1.into()));
    }
}
