//! The arguments of the outermost graph.

use sdfg_analysis::{ArgumentKind, Signature};
use sdfg_ir::{DataKind, Prim};

use super::Lowerer;
use super::names::Store;
use crate::{Index, Role, Ty, Value, VarId, Variable, holds_all};

impl Lowerer<'_> {
    pub(super) fn define_arguments(&mut self, signature: &Signature) -> Vec<VarId> {
        let mut arguments = Vec::new();
        for argument in &signature.arguments {
            self.attempt(argument.origin, |this| {
                let (name, origin) = (argument.name.clone(), argument.origin);
                let data = this.frame.graph.data.get(&name);
                let declared = match data {
                    Some(data) => this.element_type(&name, data)?,
                    None => this.ty(&argument.dtype, &name, origin)?,
                };
                // Sizes arrive as 64-bit numbers, so that indices need no casts.
                let is_size = argument.kind == ArgumentKind::Symbol
                    && holds_all(Prim::Int64.into(), declared)
                    && declared.is_integer()
                    && !this.frame.assigned.contains(&name);
                let (ty, is_array) =
                    (if is_size { Prim::Int64.into() } else { declared }, argument.kind == ArgumentKind::Array);
                if this.variables.types.streamed(ty).is_some() {
                    return this.unsupported(format!("the stream `{name}` is an argument, which no caller can pass"));
                }
                if matches!(ty, Ty::Vectors(..)) {
                    return this.unsupported(format!(
                        "the argument `{name}` holds vectors of vectors, as only a transient can"
                    ));
                }
                let variable = this.variables.add(Variable::new(name.clone(), ty, is_array, Role::Argument, origin));
                if data.is_some_and(|data| data.may_alias || matches!(data.kind, DataKind::Structure { .. })) {
                    this.variables.expose(variable);
                }
                arguments.push(variable);
                if data.is_some() {
                    this.frame.data.insert(name, Store::Own(variable));
                } else if is_size {
                    this.frame.symbols.insert(name, Value::index(Index::variable(variable), declared));
                } else {
                    this.frame.symbols.insert(name, this.load_scalar(variable));
                }
                Ok(())
            });
        }
        arguments
    }

    /// Notes where each array that the caller passes lies, and how far it reaches.
    pub(super) fn place_arguments(&mut self, arguments: &[VarId]) {
        for &argument in arguments {
            let name = self.variables[argument].name.clone();
            let data = self.frame.graph.data.get(&name).filter(|data| data.kind == DataKind::Array);
            let Some(data) = data.filter(|_| self.variables[argument].is_array) else { continue };
            self.place_as(argument, &name);
            let Ok(dimensions) = self.dimensions(data) else { continue };
            let last: Index = dimensions.iter().map(|it| (it.extent.clone() - 1) * &it.stride).sum();
            let is_known = !last.any_variable(|it| !arguments.contains(it))
                && dimensions.iter().all(|it| it.stride.as_constant().is_none_or(|stride| stride >= 0));
            self.variables[argument].span = is_known.then(|| last + 1);
        }
    }
}
