//! The library nodes that the graph's IR has no operation for.

use crate::harness::{Case, check_all, text};

fn node(parameters: &str, line: &str) -> Case {
    text(&format!("sdfg NAME({parameters}) {{ library {line} }}"))
}

#[test]
fn blas_routines_on_vectors() {
    check_all([
        node("x: float64[3], y: float64[3]", r#"Axpy(_x = x, _y = y) -> (_res = y) @a("1/2") @n(3)"#)
            .given("x", [2, 4, 6])
            .expect("y", [72, 73, 74]),
        node("x: float64[2], y: float64[3], A: float64[2, 3]", "Ger(_x = x, _y = y, _A = A) -> (_res = A) @alpha(2)")
            .given("x", [1, 10])
            .given("y", 1..=3)
            .expect("A", [73, 75, 77, 91, 111, 131]),
        node("x: complex128[2], r: complex128[1]", "Dot(_x = x, _y = x) -> (_result = r) @conjugate")
            .given("x", 1..=4)
            .expect("r", [30, 0]),
    ]);
}

#[test]
fn contractions_sum_over_the_axes_that_they_drop() {
    let einsum = |formula: &str, shapes: [&str; 3], options: &str| {
        let parameters = format!("A: float64[{}], B: float64[{}], C: float64[{}]", shapes[0], shapes[1], shapes[2]);
        node(&parameters, &format!(r#"Einsum(b = B, a = A) -> (c = C) @einsum_str("{formula}") {options}"#))
    };
    let (a, b) = (|at: i32| at + 1, |at: i32| at * at - 7);
    // C[l, i] is the sum over j and k of A[i, j, k] * B[k, l, j].
    let contracted =
        (0..6).map(|at| (0..4).map(|s| a(at % 3 * 4 + s) * b(s % 2 * 4 + at / 3 * 2 + s / 2)).sum::<i32>());
    check_all([
        einsum("ijk,klj->li", ["3, 2, 2", "2, 2, 2", "2, 3"], "")
            .given("A", (0..12).map(a))
            .given("B", (0..8).map(b))
            .expect("C", contracted.clone()),
        node(
            "A: float64[3, 2, 2], B: float64[2, 2, 2], C: float64[2, 3]",
            "TensorDot(_left_tensor = A, _right_tensor = B) -> (_out_tensor = C) @left_axes(1, 2) @right_axes(2, 0) @permutation(1, 0)",
        )
        .given("A", (0..12).map(a))
        .given("B", (0..8).map(b))
        .expect("C", contracted),
        einsum("ii,i", ["2, 2", "2", "1"], "@alpha(2) @beta(-1)").given("A", 1..=4).given("B", [10, 100]).expect("C", [749]),
    ]);
}

#[test]
fn lapack_factors_solves_and_reports() {
    let solving = "sdfg NAME(A: float64[N, N], b: float64[N], pivots: int32[N], status: int32[2]) {
      transient lu: float64[N, N]
      lu = A
      state {
        library Getrf(_xin = lu) -> (_xout = lu, _ipiv = pivots, _res = status[0])
        library Getrs(_a = lu, _ipiv = pivots, _rhs_in = b) -> (_rhs_out = b, _res = status[1])
      }
    }";
    // Row i is largest in column i + 1, so that each step takes the last row.
    let entry = |at: i32| if at % 40 == (at / 40 + 1) % 40 { 90 } else { at % 3 };
    let products = (0..40).map(|row| (0..40).map(|column| entry(40 * row + column) * column).sum::<i32>());
    let potrf = |options: &str| {
        node("A: float64[2, 2], status: int32[1]", &format!("Potrf(_xin = A) -> (_xout = A, _res = status) {options}"))
    };
    check_all([
        text(solving)
            .with("N", 40)
            .given("A", (0..1600).map(entry))
            .given("b", products)
            .expect("b", 0..40)
            .expect("pivots", [40; 40])
            .expect("status", [0, 0]),
        node(
            "A: float64[2, 3], pivots: int32[2], status: int32[1]",
            "Getrf(_xin = A) -> (_xout = A, _ipiv = pivots, _res = status)",
        )
        .given("A", [1, 2, 3, 2, 4, 8])
        .expect("A", [2.0, 4.0, 8.0, 0.5, 0.0, -1.0])
        .expect("pivots", [2, 2])
        .expect("status", [2]),
        potrf("").given("A", [4, 99, 2, 10]).expect("A", [2, 99, 1, 3]).expect("status", [0]),
        potrf("@lower(False)").given("A", [4, 2, 99, 10]).expect("A", [2, 1, 99, 3]).expect("status", [0]),
        potrf("").given("A", [4, 0, 4, 1]).expect("A", [2, 0, 2, 1]).expect("status", [2]),
        node("A: float64[2, 2], B: float64[2, 2]", "Inv(_ain = A) -> (_aout = B)")
            .given("A", 1..=4)
            .expect("B", [-2.0, 1.0, 1.5, -0.5]),
    ]);
}

#[test]
fn fourier_transforms_of_any_length_are_the_sums_that_define_them() {
    let transform = |class: &str, n: i32, options: &str, sign: f64, factor: f64| {
        let x = |at: i32| f64::from(at * at % 7) - 2.0;
        let term =
            move |k: i32, at: i32| (sign * std::f64::consts::TAU * f64::from(k * at % n) / f64::from(n)).sin_cos();
        let sum =
            move |k| (0..n).fold([0.0; 2], |[re, im], at| [re + x(at) * term(k, at).1, im + x(at) * term(k, at).0]);
        node("x: float64[N], y: complex128[N]", &format!("{class}(_inp = x) -> (_out = y) {options}"))
            .with("N", n)
            .given("x", (0..n).map(x))
            .expect("y", (0..n).flat_map(sum).map(|part| factor * part))
    };
    check_all([transform("FFT", 16, "", -1.0, 1.0), transform("IFFT", 21, r#"@factor("1/N")"#, 1.0, 1.0 / 21.0)]);
}

#[test]
fn sparse_products_take_rows_in_compressed_form() {
    let product = |class: &str, dense: &str, options: &str| {
        let parameters = format!("rows: int32[4], columns: int32[3], values: float64[3], {dense}");
        node(&parameters, &format!("{class}(_a_rows = rows, _a_cols = columns, _a_vals = values, _b = b{options}"))
            .given("rows", [0, 2, 2, 3])
            .given("columns", [0, 1, 1])
            .given("values", 1..=3)
    };
    check_all([
        product("CSRMV", "b: float64[2], c: float64[3]", ", _cin = c) -> (_c = c) @alpha(2) @beta(-1)")
            .given("b", [10, 100])
            .expect("c", [349, -71, 529]),
        product("CSRMM", "b: float64[2, 2], c: float64[3, 2]", ") -> (_c = c) @transB")
            .given("b", 1..=4)
            .expect("c", [5, 11, 0, 0, 6, 12]),
    ]);
}

#[test]
fn a_product_reads_its_operands_before_it_overwrites_them() {
    let sparse = "CSRMV(_a_rows = r, _a_cols = k, _a_vals = v, _b = v, _cin = c[0:2]) -> (_c = c[1:3]) @beta(1)";
    check_all([
        node("A: float64[2, 2], B: float64[2, 2]", "Gemm(_a = A, _b = B, _c = B) -> (_c = A) @beta(1)")
            .given("A", 1..=4)
            .given("B", 5..=8)
            .expect("A", [24, 28, 50, 58]),
        node("A: float64[2, 2, 2], B: float64[2, 2, 2]", "MatMul(_a = B, _b = A[0, :, :]) -> (_c = A)")
            .given("A", 1..=8)
            .given("B", 1..=8)
            .expect("A", [7, 10, 15, 22, 23, 34, 31, 46]),
        node(
            "A: float64[2, 2], x: float64[2], y: float64[3]",
            "Gemv(_A = A, _x = x, _y = y[0:2]) -> (_y = y[1:3]) @beta(1)",
        )
        .given("A", 1..=4)
        .given("x", [1, 1])
        .given("y", [10, 20, 30])
        .expect("y", [10, 13, 27]),
        node("r: int32[3], k: int32[2], v: float64[2], c: float64[3]", sparse)
            .given("r", 0..=2)
            .given("k", [0, 1])
            .given("v", [2, 3])
            .given("c", [10, 20, 30])
            .expect("c", [10, 14, 29]),
    ]);
}

#[test]
fn a_stencil_follows_the_boundary_condition_of_each_field() {
    let stencil = |options: &str| {
        let code = r#"@code(string_data = "b[0] = 10 * a[-1] + a[1]", language = "Python")"#;
        node("x: float64[4], y: float64[4]", &format!("Stencil(a = x) -> (b = y) {code} {options}")).given("x", 1..=4)
    };
    check_all([
        stencil("").expect("y", [71, 13, 24, 71]),
        stencil(r#"@boundary_conditions(a = dict(btype = "constant", value = 0.5))"#)
            .expect("y", [7.0, 13.0, 24.0, 30.5]),
        stencil(r#"@boundary_conditions(dict(b = dict(btype = "shrink")), dict(a = dict(btype = "copy")))"#)
            .expect("y", [12, 13, 24, 34]),
    ]);
}

#[test]
fn the_standard_nodes_select_shift_and_search() {
    let on_matrix =
        |output: &str, line: &str| node(&format!("x: float64[2, 3], y: {output}"), line).given("x", [3, 0, 4, 4, 0, 0]);
    check_all([
        on_matrix("float64[3, 2]", "CopyLibraryNode(_cpy_in = x) -> (_cpy_out = y)").expect("y", [3, 0, 4, 4, 0, 0]),
        on_matrix("float64[2]", "FillLibraryNode(_fill_val = x[0, 2]) -> (_fill_out = y)").expect("y", [4, 4]),
        on_matrix("float64[2]", "FillLibraryNode() -> (_fill_out = y) @value(-1.5)").expect("y", [-1.5; 2]),
        on_matrix(
            "float64[2, 3]",
            "MergeLibraryNode(_mrg_mask = x, _mrg_t = x[0, 0], _mrg_f = x[0, :]) -> (_mrg_out = y)",
        )
        .expect("y", [3, 0, 3, 3, 0, 4]),
        on_matrix("float64[2, 3]", "CShift(_x = x) -> (_out = y) @dim(2) @shift(-1)").expect("y", [4, 3, 0, 0, 4, 0]),
        node("x: float64[2], y: float64[2, 3]", "Broadcast(_src = x) -> (_dst = y) @dim(2)")
            .given("x", [1, 2])
            .expect("y", [1, 1, 1, 2, 2, 2]),
        on_matrix("float64[2]", "Norm2(_x = x) -> (_out = y) @dim(2)").expect("y", [5, 4]),
        on_matrix("bool[3]", "AllNode(_mask = x) -> (_out = y) @dim(1)").expect("y", [1, 0, 0]),
        on_matrix("bool[3]", "AnyNode(_mask = x) -> (_out = y) @dim(1)").expect("y", [1, 0, 1]),
        on_matrix("int32[1]", "CountLibraryNode(_cnt_in = x) -> (_cnt_out = y)").expect("y", [3]),
        on_matrix("int32[2]", "ArgMax(_x = x) -> (_idx = y)").expect("y", [1, 3]),
        on_matrix("int32[2]", "ArgMax(_x = x) -> (_idx = y) @back @one_based(False)").expect("y", [1, 0]),
        on_matrix("int32[2]", "ArgMin(_x = x, _mask = x) -> (_idx = y) @dim(2)").expect("y", [1, 1]),
    ]);
}
