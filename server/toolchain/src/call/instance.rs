//! Which instance of a generic graph the inputs are for.

use std::path::Path;

use sdfg_ir::{DType, Instance, NameMap, Prim, Program, listed};

use super::element::Element;
use super::npz::Archive;
use crate::error::{Error, fail};

fn number(dtype: &DType) -> Option<Prim> {
    if let DType::Vector(lane, _) = dtype { lane.prim() } else { dtype.prim() }
}

/// The one that has the type of every array whose type varies. Among several, scalars decide.
pub fn instance_for<'a>(instances: &[(&'a Instance, &Program)], path: &Path) -> Result<&'a Instance, Error> {
    let type_in = |program: &Program, name: &str| number(&program[program.root].data.get(name)?.dtype);
    let (first, mut archive, mut given) = (instances[0].1, Archive::open(path)?, NameMap::default());
    for (name, data) in first[first.root].data.iter().filter(|(_, data)| !data.transient) {
        if instances.iter().any(|(_, other)| type_in(other, name) != type_in(first, name)) {
            given.extend(archive.read(name)?.map(|array| (name.clone(), (array.layout.element, data.is_scalar()))));
        }
    }
    let misfits = |program: &Program, of_scalars: bool| {
        let fits = |name: &str, element: &Element| match (element, type_in(program, name)) {
            (Element::Bytes(bytes), Some(prim)) => {
                prim.is_narrow_float() && prim != Prim::Float16 && prim.bytes() == *bytes
            }
            (_, prim) => element.number() == prim,
        };
        given.iter().filter(|(name, (element, is_scalar))| *is_scalar == of_scalars && !fits(name, element)).count()
    };
    let fitting: Vec<_> = instances.iter().filter(|(_, program)| misfits(program, false) == 0).collect();
    let fewest = fitting.iter().map(|(_, program)| misfits(program, true)).min();
    let best: Vec<_> = fitting.into_iter().filter(|(_, program)| Some(misfits(program, true)) == fewest).collect();
    match best[..] {
        [(instance, _)] => Ok(instance),
        [] if instances.len() == 1 => Ok(instances[0].0),
        [] => {
            let types = listed(given.iter().map(|(name, (element, _))| format!("`{name}` as {element}")));
            let known = listed(instances.iter().take(16).map(|(instance, _)| format!("`{instance}`")));
            fail!("no instance takes {types}; there are {known}")
        }
        _ => fail!("the inputs fit both `{}` and `{}`; choose with -D", best[0].0, best[1].0),
    }
}
