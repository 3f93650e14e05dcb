//! The arguments of a generated library's entry points, in DaCe's order.

use sdfg_ir::{DType, Name, Origin, Program};

use crate::Facts;

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// The non-scalar data sorted by name, then the scalars and the free symbols in use sorted together.
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Name,
    pub dtype: DType,
    pub kind: ArgumentKind,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    /// Any data that is not a scalar.
    Array,
    Scalar,
    Symbol,
}

impl Signature {
    pub fn of(program: &Program, facts: &Facts) -> Signature {
        let graph = &program[program.root];
        let data = graph.data.iter().filter(|(_, data)| !data.transient).map(|(name, data)| {
            let kind = if data.is_scalar() { ArgumentKind::Scalar } else { ArgumentKind::Array };
            Argument { name: name.clone(), dtype: data.dtype.clone(), kind, origin: data.origin }
        });
        let symbols = facts.free_symbols(program.root).iter().filter_map(|name| {
            let symbol = graph.symbols.get(name)?;
            let kind = ArgumentKind::Symbol;
            Some(Argument { name: name.clone(), dtype: symbol.dtype.clone(), kind, origin: symbol.origin })
        });
        // DaCe keeps the prefix for values that its runtime supplies.
        let is_passed =
            |argument: &Argument| argument.kind == ArgumentKind::Array || !argument.name.starts_with("__dace");
        let mut arguments: Vec<Argument> = data.chain(symbols).filter(is_passed).collect();
        arguments.sort_by_key(|argument| (argument.kind != ArgumentKind::Array, argument.name.clone()));
        Signature { arguments }
    }

    /// The arguments of `__dace_init`.
    pub fn symbols(&self) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(|argument| argument.kind == ArgumentKind::Symbol)
    }
}
