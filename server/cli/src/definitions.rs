//! `-D NAME=VALUE`.

use sdfg_ir::{Instance, Name, Prim};

#[derive(Clone)]
pub enum Definition {
    Symbol(Name, i64),
    Type(Name, Prim),
}

pub fn definition(text: &str) -> Result<Definition, String> {
    let (name, value) = text.split_once('=').ok_or("expected a name and a value, such as N=64 or T=float32")?;
    let (name, value) = (name.trim().into(), value.trim());
    match (value.parse(), Prim::from_name(value)) {
        (Ok(value), _) => Ok(Definition::Symbol(name, value)),
        (_, Some(prim)) => Ok(Definition::Type(name, prim)),
        (Err(cause), _) => Err(format!("the value must be a 64-bit integer, or a type such as float32: {cause}")),
    }
}

pub fn type_definition(text: &str) -> Result<Definition, String> {
    let found = definition(text).ok().filter(|it| matches!(it, Definition::Type(..)));
    found.ok_or("expected a type parameter and a type, such as T=float32".into())
}

pub fn symbols(defined: &[Definition]) -> Vec<(Name, i64)> {
    let symbol =
        |it: &Definition| if let Definition::Symbol(name, value) = it { Some((name.clone(), *value)) } else { None };
    defined.iter().filter_map(symbol).collect()
}

pub fn types(defined: &[Definition]) -> Instance {
    let chosen =
        |it: &Definition| if let Definition::Type(name, prim) = it { Some((name.clone(), *prim)) } else { None };
    Instance(defined.iter().filter_map(chosen).collect())
}
