//! What the bindings share: a parameter as all instances have it, and which symbols a caller need not pass.

mod cpp;
mod fortran;
mod go;
mod haskell;

use std::collections::BTreeSet;

use sdfg_analysis::ArgumentKind;
use sdfg_ir::poly::Poly;
use sdfg_ir::{Name, listed};

use crate::Binding;
use crate::escape::harmless;
use crate::launch::{Description, Element, Parameter, Size, size_text};
use crate::namer::joined_words;

/// A path and its text.
pub type Text = (String, String);

/// Fails with a message if a call could not say which instance it means.
pub fn files(library: &str, kernels: &[&Description], bindings: &[Binding]) -> Result<Vec<Text>, String> {
    let types = |kernel: &Description| {
        kernel.parameters.iter().filter(|it| !it.is_size()).map(|it| it.element).collect::<Vec<_>>()
    };
    let names =
        |kernel: &Description| kernel.parameters.iter().map(|it| (it.name.clone(), it.rank())).collect::<Vec<_>>();
    for (at, kernel) in kernels.iter().enumerate().filter(|_| !bindings.is_empty()) {
        let both = |other: &Description| format!("`{}` and `{}`", other.instance, kernel.instance);
        if let Some(twin) = kernels[..at].iter().find(|other| types(other) == types(kernel)) {
            return Err(format!("bindings cannot tell {} apart, as their arguments have the same types", both(twin)));
        }
        if names(kernel) != names(kernels[0]) {
            return Err(format!("bindings need the same arguments for {}", both(kernels[0])));
        }
    }
    let wanted = Binding::ALL.into_iter().filter(|binding| bindings.contains(binding));
    let files = wanted.flat_map(|binding| match binding {
        Binding::Cpp => vec![cpp::file(library, kernels)],
        Binding::Fortran => vec![fortran::file(library, kernels)],
        Binding::Go => vec![go::file(library, kernels)],
        Binding::Haskell => haskell::files(library, kernels),
    });
    Ok(files.collect())
}

/// How much a language's arrays know of themselves.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrays {
    Shaped,
    /// Only their length.
    Flat,
}

/// How a binding takes a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Passing {
    /// It does not: the launch solves it.
    Solved,
    /// As the language's usual integer.
    Size,
    Value,
    Array,
    /// The address of something that is no number.
    Address,
}

fn passings(kernel: &Description, arrays: Arrays) -> Vec<Passing> {
    let is_array = |it: &Parameter| it.kind == ArgumentKind::Array && it.prim().is_some();
    let mut equations: Vec<&Size> = Vec::new();
    for layout in kernel.parameters.iter().filter(|it| is_array(it)).map(|it| &it.layout) {
        match arrays {
            Arrays::Shaped => equations.extend(layout.shape.iter().chain(&layout.strides)),
            Arrays::Flat => equations.push(&layout.total),
        }
    }
    let mut open: BTreeSet<&Name> = kernel.parameters.iter().filter(|it| it.is_size()).map(|it| &it.name).collect();
    // A symbol is told by a size that is linear in it, once all others in that size are.
    let mut tellers: Vec<(Name, &Poly<Name>)> = Vec::new();
    for size in equations.into_iter().flatten() {
        size.for_each_variable(&mut |name| {
            let slope = size.linear_in(name).and_then(|(slope, _)| slope.as_constant());
            tellers.extend(slope.filter(|slope| *slope != 0).map(|_| (name.clone(), size)));
        });
    }
    // One that is given may let the arrays tell the next, but which to leave out would then be arbitrary.
    let mut count = usize::MAX;
    while open.len() < count {
        count = open.len();
        for (name, size) in &tellers {
            if !size.any_variable(|other| other != name && open.contains(other)) {
                open.remove(name);
            }
        }
    }
    let passing = |it: &Parameter| match (it.element, it.is_size()) {
        (_, true) if open.contains(&it.name) => Passing::Size,
        (_, true) => Passing::Solved,
        (Element::Number(_), _) if is_array(it) => Passing::Array,
        (Element::Number(_), _) => Passing::Value,
        _ => Passing::Address,
    };
    kernel.parameters.iter().map(passing).collect()
}

/// Whether a language tells names apart by their case.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Case {
    Counts,
    Ignored,
}

/// A name of letters, digits and single `_` for each, that is none of `taken`. `spell` gives the language's style.
fn names<'a>(
    wanted: impl IntoIterator<Item = &'a str>,
    taken: &str,
    case: Case,
    spell: impl Fn(&str) -> String,
) -> Vec<String> {
    const LONGEST: usize = 40;
    let key = |name: &str| if case == Case::Ignored { name.to_lowercase() } else { name.to_owned() };
    let mut used: BTreeSet<String> = taken.split_whitespace().map(key).collect();
    let name = |wanted: &str| {
        let mut stem = joined_words(wanted);
        if wanted.starts_with("__return") {
            stem = stem.replacen("return", "result", 1);
        }
        stem.drain(..stem.len().saturating_sub(LONGEST));
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem.insert(0, 'v');
        }
        let stem = spell(&stem);
        let mut candidates = (1..).map(|count| if count == 1 { stem.clone() } else { format!("{stem}{count}") });
        candidates.find(|it| used.insert(key(it))).expect("numbers do not run out")
    };
    wanted.into_iter().map(name).collect()
}

fn parameter_names(kernel: &Description) -> impl Iterator<Item = &str> {
    kernel.parameters.iter().map(|it| it.name.as_str())
}

/// `two_words` as `TwoWords`.
fn capitalized(name: &str) -> String {
    name.split('_').filter(|word| !word.is_empty()).map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

/// `two_words` as `twoWords`, and `NX` as `nx`.
fn camel_case(name: &str) -> String {
    let name = capitalized(&if name.contains(char::is_lowercase) { name.to_owned() } else { name.to_lowercase() });
    name[..1].to_lowercase() + &name[1..]
}

/// What a caller must know of a parameter beyond its type, such as `[M, N], written`.
fn remark(parameter: &Parameter) -> String {
    let shape = listed(parameter.layout.shape.iter().map(size_text));
    let is_unusual = parameter.rank() > 1 && !is_row_major(parameter);
    let strides = listed(parameter.layout.strides.iter().map(size_text));
    let parts = [
        (parameter.prim().is_none(), format!("the address of {}", parameter.written_type)),
        (parameter.prim().is_some() && parameter.rank() > 0, format!("[{shape}]")),
        (is_unusual, format!("with the strides [{strides}]")),
        (parameter.is_written, "written".into()),
        (parameter.is_on_gpu, "in the GPU's memory".into()),
    ];
    harmless(&listed(parts.into_iter().filter(|it| it.0).map(|it| it.1)))
}

/// Whether it has no gaps, and its last index is the fastest.
fn is_row_major(Parameter { layout, .. }: &Parameter) -> bool {
    is_dense(layout.shape.iter().zip(&layout.strides).rev())
}

fn is_column_major(Parameter { layout, .. }: &Parameter) -> bool {
    is_dense(layout.shape.iter().zip(&layout.strides))
}

/// `axes` has each extent with its stride, the fastest first.
fn is_dense<'a>(mut axes: impl Iterator<Item = (&'a Size, &'a Size)>) -> bool {
    let next = |stride: Poly<Name>, (extent, own): (&Size, &Size)| {
        (own.as_ref() == Some(&stride)).then_some(stride * extent.clone()?)
    };
    axes.try_fold(1.into(), next).is_some()
}
