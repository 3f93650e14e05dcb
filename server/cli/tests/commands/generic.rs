//! Graphs with type parameters, through the commands.

use crate::npz;
use crate::sandbox::Sandbox;

const ROOT: &str = "sdfg root<T: float32 | float64>(x: T[N], y: T[N]) {\n  y = sqrt(x)\n}\n";

fn messages(text: &str) -> Vec<String> {
    let found = Sandbox::with_text(text).sdfg("check g.sdfgt --format json").json();
    found.as_array().unwrap().iter().map(|it| it["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn every_instance_is_checked_and_each_finding_stands_once() {
    let of = |types: &str, body: &str| {
        messages(&format!("sdfg g<T: {types}>(x: T[N], y: T[N], n: int32[N]) {{\n{body}\n}}"))
    };
    assert_eq!(of("float | int32", "y = T(erf(x))"), ["`erf` is not defined for `T = int32`"]);
    assert_eq!(of("int", "let half = x[0] / 2; y[0] = T(sqrt(half))"), ["`sqrt` is not defined for `T = int8`"]);
    assert_eq!(of("float | int32", "y = T(sqrt(n) + erf(float64(x)) + exp(x * 0.5))"), [""; 0]);
    let [ordered] = &of("float64 | complex128", "y = max(x, y)")[..] else { panic!() };
    assert!(ordered.ends_with(", for `T = complex128`"), "{ordered}");
    assert_eq!(of("complex64", "y = max(T)"), ["`max` is not defined for `complex64`, which has no order"]);
    let [outside] = &of("number", "y[N] = x[0]")[..] else { panic!() };
    assert!(!outside.contains("T ="), "{outside}");
    assert_eq!(of("float", "transient t: float64[N]; t = x; y = t").len(), 1);
    assert_eq!(of("float", "transient t: float64[N]; t = x\ny = t  # allow(lossy-store)"), [""; 0]);
    assert_eq!(of("flaot", "y = x"), ["`flaot` is neither a type of numbers nor a class of them"]);
    assert_eq!(of("number, U: number, V: number", "y = x"), ["a graph can have 256 instances"]);
}

#[test]
fn a_call_takes_its_types_from_its_arguments() {
    let callees =
        "sdfg scale<T: float>(a: T, x: T[K]) { x = a * x }\nsdfg zero<T: float>(x: float32[K]) { x = T(0) }\n";
    let of = |head: &str, body: &str| messages(&format!("{callees}sdfg g{head} {{\n{body}\n}}"));
    let both = "call scale(2, x); call zero(y) with (T = float32)";
    assert_eq!(of("<U: float>(x: U[N], y: float32[N])", both), [""; 0]);
    assert_eq!(of("(x: int32[N], y: float32[N])", both), ["`scale` is not defined for `T = int32`"]);
    let untold = of("(x: float32[N])", "call scale(2, x); call zero(x)");
    assert_eq!(untold, ["no argument tells which number type `T` is"]);
}

#[test]
fn convert_exports_one_instance() {
    let sandbox = Sandbox::with_text(ROOT);
    sandbox.write("plain.sdfgt", "sdfg root(x: float32[N], y: float32[N]) { y = sqrt(x) }");
    sandbox.sdfg("convert g.sdfgt -o g.sdfg").expect(1, &["DaCe has no generic graphs", "-D T=float32"]);
    sandbox.sdfg("convert g.sdfgt -o g.sdfg -D T=int8").expect(2, &["it is one of float32, float64"]);
    sandbox.sdfg("convert plain.sdfgt -o g.sdfg -D T=int8").expect(2, &["not generic"]);
    sandbox.sdfg("convert g.sdfgt -o g.sdfg -D T=float32").expect(0, &[]);
    sandbox.sdfg("diff g.sdfg plain.sdfgt").expect(0, &[]);
    assert_eq!(sandbox.sdfg("convert g.sdfgt -o -").stdout, ROOT);
    sandbox.write("other.sdfgt", ROOT.replace("float64", "float16"));
    sandbox.sdfg("diff g.sdfgt other.sdfgt").expect(1, &["float16"]);
}

#[test]
fn limits_and_derived_types_have_their_values() {
    let sandbox = Sandbox::with_text(
        r#"sdfg g<T: int8 | int64 | uint64 | float16 | float32 | float64>(
          low: T[1], least: T[1], most: T[1], small: T[1], sum: accumulate(T)[1], python: T[1], native: int32[1], folded: T[1]) {
          const top: T = max(T)
          low = lowest(T); least = min(T); most = top; small = tiny(T)
          sum = accumulate(T)(200)
          tasklet () -> (o = python[0]) "half: T = max(T) / 2; o = half"
          tasklet cpp () -> (o = native[0]) "o = sizeof(T);"
          library Reduce(_in = least) -> (_out = folded[0]) @wcr(max) @identity(lowest(T))
        }"#,
    );
    npz::save(&sandbox.path("in.npz"), &[]);
    let least_values = |line: &str| {
        let summary = sandbox.sdfg(&format!("run {line} --inputs in.npz")).expect(0, &[]).stdout;
        let least = |line: &str| Some(line.split_once(" min ")?.1.split(',').next()?.to_owned());
        summary.lines().filter_map(least).collect::<Vec<_>>().join(" ")
    };
    sandbox.sdfg("convert g.sdfgt -o g.sdfg -D T=float64").expect(0, &[]);
    // By name: folded, least, low, most, native, python, small, sum.
    let found = ["int8", "int64", "uint64", "float16", "float32"].map(|it| least_values(&format!("g.sdfgt -D T={it}")));
    let (least, most) = (i64::MIN, i64::MAX);
    let expected = [
        "-128 -128 -128 127 1 63 1 200",
        &format!("{least} {least} {least} {most} 8 {} 1 200", most / 2),
        &format!("0 0 0 {} 8 {most} 1 200", u64::MAX),
        "-65504.0 -65504.0 -inf 65504.0 2 32752.0 5.96046e-8 200.0",
        "-3.40282e38 -3.40282e38 -inf 3.40282e38 4 1.70141e38 1.4013e-45 200.0",
    ];
    assert_eq!(found, expected);
    assert_eq!(least_values("g.sdfg"), "-1.79769e308 -1.79769e308 -inf 1.79769e308 8 8.98847e307 5e-324 200.0");
}

#[test]
fn run_picks_the_instance_from_its_inputs() {
    let sandbox = Sandbox::with_text(ROOT);
    let singles = |values: [f32; 2]| npz::raw("<f4", &[2], values.into_iter().flat_map(f32::to_le_bytes));
    for (x, y) in [(singles([4., 9.]), singles([2., 3.])), (npz::doubles(&[2], [4, 9]), npz::doubles(&[2], [2, 3]))] {
        npz::save(&sandbox.path("in.npz"), &[("x", x)]);
        sandbox.sdfg("run g.sdfgt --inputs in.npz --outputs out.npz").expect(0, &[]);
        assert_eq!(npz::load(&sandbox.path("out.npz"))["y"], y);
    }
    npz::save(&sandbox.path("in.npz"), &[("x", singles([4., 9.])), ("y", npz::doubles(&[2], [0, 0]))]);
    sandbox.sdfg("run g.sdfgt --inputs in.npz").expect(1, &["no instance takes `x` as float32, `y` as float64"]);
    npz::save(&sandbox.path("in.npz"), &[("N", npz::integer(2))]);
    sandbox.sdfg("run g.sdfgt --inputs in.npz").expect(1, &["choose with -D"]);
}
