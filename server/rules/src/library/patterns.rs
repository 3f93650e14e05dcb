//! The operands of each class, with a letter for each of their dimensions.

use std::fmt;

use sdfg_ir::{Diagnostic, listed};

use super::operands::{Call, Extent, Operand, Strictness, shown, squeezed};
use crate::side::Side;
use crate::wording::dimensions;

/// Inputs and outputs by class. `?` marks an optional one, and `*` stands for any connector. Equal letters after the
/// colon are equal extents, and an operand without a colon has any shape.
const CLASSES: &[(&str, &str, &str)] = &[
    ("MatMul", "_a:mk _b:kn _cin?", "_c:mn"),
    ("BatchedMatMul", "_a:mk _b:kn _cin?", "_c:mn"),
    ("Gemm", "_a:mk _b:kn _c? _cin?", "_c:mn"),
    ("Gemv", "_A:mn _x:n _y?:m", "_y:m"),
    ("Ger", "_A:mn _x:m _y:n", "*:mn"),
    ("Dot", "_x:n _y:n", "_result:"),
    ("Axpy", "_x:n _y:n", "*:n"),
    ("Transpose", "_inp:mn", "*:nm"),
    ("Cholesky", "_a:nn", "_b:nn"),
    ("Inv", "_ain:nn", "_aout:nn"),
    ("Solve", "_ain:nn _bin:nk", "_bout:nk"),
    ("Potrf", "_xin:nn", "_xout _res"),
    ("Getrf", "_xin:mn", "_xout _ipiv _res"),
    ("Getri", "_xin:nn _ipiv", "_xout _res"),
    ("Getrs", "_a:nn _rhs_in _ipiv", "_rhs_out _res"),
    ("CSRMM", "_a_rows:r _a_cols _a_vals _b:kn _cin?:mn", "*:mn"),
    ("CSRMV", "_a_rows:r _a_cols:y _a_vals:z _b:k _cin?:m", "*:m"),
    ("TensorTranspose", "_inp_tensor", "_out_tensor"),
    ("TensorDot", "_left_tensor _right_tensor", "_out_tensor"),
    ("Reduce", "*", "*"),
    ("Gearbox", "*", "*"),
    ("Broadcast", "_src", "_dst"),
    ("CopyLibraryNode", "_cpy_in", "_cpy_out"),
    ("FillLibraryNode", "_fill_val?", "_fill_out"),
    ("MergeLibraryNode", "_mrg_t _mrg_f _mrg_mask", "_mrg_out"),
    ("ArgMin", "_x _mask?", "_idx"),
    ("ArgMax", "_x _mask?", "_idx"),
    ("CShift", "_x", "_out"),
    ("Norm2", "_x", "_out"),
    ("AllNode", "_mask", "_out"),
    ("AnyNode", "_mask", "_out"),
    ("CountLibraryNode", "_cnt_in", "_cnt_out"),
];

pub(super) struct Signature {
    pub ports: Vec<Port>,
    strictness: Strictness,
}

pub struct Port {
    /// Empty for any.
    pub connector: &'static str,
    pub is_input: bool,
    pub is_optional: bool,
    letters: Option<Vec<u8>>,
}

impl Port {
    pub(super) fn side(&self) -> Side {
        if self.is_input { Side::Input } else { Side::Output }
    }
}

/// As in `_A[M, N]`, with a `?` if it is optional.
impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.connector.is_empty() { "data" } else { self.connector })?;
        if let Some(letters) = self.letters.as_ref().filter(|letters| !letters.is_empty()) {
            write!(f, "[{}]", listed(letters.iter().map(|letter| char::from(letter.to_ascii_uppercase()))))?;
        }
        f.write_str(if self.is_optional { "?" } else { "" })
    }
}

/// Those of a class by its last name, inputs first. There are none for a class whose operands are not checked.
pub fn library_ports(class: &str) -> Vec<Port> {
    let port = |text: &'static str, is_input| {
        let (name, letters) = text.split_once(':').map_or((text, None), |(name, letters)| (name, Some(letters)));
        let letters = letters.map(|letters| letters.as_bytes().to_vec());
        Port { connector: name.trim_end_matches(['?', '*']), is_input, is_optional: name.ends_with('?'), letters }
    };
    let Some((_, inputs, outputs)) = CLASSES.iter().find(|row| row.0 == class) else { return Vec::new() };
    inputs.split(' ').map(|it| port(it, true)).chain(outputs.split(' ').map(|it| port(it, false))).collect()
}

pub(super) fn signature(call: &Call) -> Option<Signature> {
    let mut ports = Some(library_ports(call.class)).filter(|ports| !ports.is_empty())?;
    let (transpose_a, transpose_b) = match call.library.product() {
        Some(it) => (it.transpose_a, it.transpose_b),
        None => (call.property("transA") == Some("true"), call.property("transB") == Some("true")),
    };
    for Port { connector, letters, .. } in ports.iter_mut().filter(|port| port.is_input) {
        if transpose_a && matches!(*connector, "_a" | "_A") || transpose_b && *connector == "_b" {
            letters.iter_mut().for_each(|letters| letters.reverse());
        }
    }
    // DaCe compares the extents of these by value, or not at all, and those of the others as expressions.
    let strictness = match call.class {
        "MatMul" | "BatchedMatMul" | "Gemm" | "Cholesky" | "Potrf" | "Getri" => Strictness::NeverEqual,
        _ => Strictness::NotAlwaysEqual,
    };
    Some(Signature { ports, strictness })
}

/// An operand, its letters, and each way to give it a dimension for every letter.
struct Choices<'c> {
    operand: &'c Operand<'c>,
    letters: &'c [u8],
    shapes: Vec<Vec<Extent>>,
}

pub(super) fn mismatch(call: &Call, signature: &Signature) -> Option<Diagnostic> {
    let mut all = Vec::new();
    for port in &signature.ports {
        let (Some(operand), Some(letters)) = (call.operand(port.connector, port.side()), &port.letters) else {
            continue;
        };
        let shapes = with_rank(&operand.shape, letters.len());
        // Only these take a vector for a matrix.
        let is_short = operand.shape.len() < letters.len() && !matches!(call.class, "MatMul" | "Solve");
        if shapes.is_empty() || is_short && letters.len() > 1 {
            let needed = if letters.is_empty() { "one element".into() } else { dimensions(letters.len()) };
            let problem = format!("`{}` gives {}, but must have {needed}", operand.data, shown(&operand.shape));
            return Some(call.misfit(problem, "pass another subset, or a view with the right dimensions"));
        }
        all.push(Choices { operand, letters, shapes });
    }
    let pair = conflict(&all, &mut Vec::new(), signature.strictness)?;
    let problem = pair.map(|it| format!("`{}` of `{}`", it.extent, it.operand.data)).join(" meets ");
    Some(call.misfit(problem, "pass subsets whose extents agree"))
}

/// The shape with extents of 1 dropped or added, as it is written first. No operand has more than two letters.
fn with_rank(shape: &[Extent], rank: usize) -> Vec<Vec<Extent>> {
    let (long, one) = (squeezed(shape), Extent::from(1));
    let mut shapes = match (&long[..], rank) {
        _ if long.len() > rank => return Vec::new(),
        ([extent], 2) => vec![vec![extent.clone(), one.clone()], vec![one, extent.clone()]],
        ([], _) => vec![vec![one; rank]],
        _ => vec![long],
    };
    shapes.sort_by_key(|candidate| candidate != shape);
    shapes
}

/// The extent that an operand gives a letter.
#[derive(Clone, Copy)]
struct Bound<'c> {
    letter: u8,
    extent: &'c Extent,
    operand: &'c Operand<'c>,
    is_as_written: bool,
}

/// `None` if some choice of shapes fits. Otherwise the most telling pair of extents that do not.
fn conflict<'c>(
    remaining: &'c [Choices<'c>],
    bound: &mut Vec<Bound<'c>>,
    strictness: Strictness,
) -> Option<[Bound<'c>; 2]> {
    let (Choices { operand, letters, shapes }, remaining) = remaining.split_first()?;
    let clash = |a: &Bound, b: &Bound| {
        // A 1 that was put there by choice cannot stand for a symbol.
        let is_forced = a.extent.is(1) != b.extent.is(1) && !(a.is_as_written && b.is_as_written);
        a.letter == b.letter && (is_forced || strictness.rejects(a.extent, b.extent))
    };
    let (before, mut conflicts) = (bound.len(), Vec::new());
    for shape in shapes {
        let mut pair = None;
        for (&letter, extent) in letters.iter().zip(shape) {
            let next = Bound { letter, extent, operand, is_as_written: *shape == operand.shape };
            pair = pair.or(bound.iter().find(|earlier| clash(earlier, &next)).map(|&earlier| [earlier, next]));
            bound.push(next);
        }
        conflicts.push(pair.or_else(|| conflict(remaining, bound, strictness))?);
        bound.truncate(before);
    }
    conflicts.into_iter().min_by_key(|pair| pair.iter().filter(|it| it.extent.is(1) && !it.is_as_written).count())
}
