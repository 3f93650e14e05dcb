//! The expressions that name memory or a part of a value: names, subscripts and attributes.

use sdfg_ir::{Data, DataKind, Expr, ExprKind, Name, named_constant};

use super::data::Array;
use super::python::{Binding, Locals};
use super::{Lowerer, Result};
use crate::{Index, Place, Selector, Ty, Value, ValueKind, Window};

/// What an expression that can be assigned to stands for.
pub(super) struct Slot {
    pub place: Place,
    /// Leads to a field or a lane of the place.
    pub path: Vec<Selector>,
    pub ty: Ty,
}

impl<'p> Lowerer<'p> {
    /// The data that an expression names as a whole, with its descriptor where it has one.
    pub(super) fn memory(&mut self, expr: &Expr, locals: &Locals) -> Result<Option<(Array, Option<&'p Data>)>> {
        let graph = self.frame.graph;
        Ok(match expr.kind() {
            ExprKind::Name(name, _) => match locals.get(name) {
                Some(Binding::Memory { window, data, .. }) => {
                    Some((window.clone().into(), data.as_ref().and_then(|data| graph.find_data(data))))
                }
                None if self.is_memory(name) && self.symbol(name)?.is_none() => {
                    Some((self.array(name)?, graph.find_data(name)))
                }
                _ => None,
            },
            ExprKind::Attribute(base, name) => match self.memory(base, locals)? {
                Some((owner, Some(Data { kind: DataKind::Structure { members }, .. })))
                    if members.contains_key(name) =>
                {
                    Some((self.member(&owner.window, name, &members[name])?, Some(&members[name])))
                }
                _ => None,
            },
            ExprKind::Subscript(base, subscripts) => match self.memory(base, locals)? {
                Some((array, Some(Data { kind: DataKind::Containers { element: Some(element) }, .. }))) => {
                    let indices = self.subscripts(subscripts, locals)?;
                    let pointer = self.variables.load(self.indexed(array, &indices, expr)?);
                    Some((self.followed("container", pointer, element)?.into(), Some(&**element)))
                }
                _ => None,
            },
            _ => None,
        })
    }

    fn is_memory(&self, name: &Name) -> bool {
        self.frame.graph.data.contains_key(name) || self.frame.constants.contains_key(name)
    }

    /// One element is its value, and a stream gives its next. An array or a structure is its address.
    fn value_of_memory(&mut self, window: Window, data: Option<&Data>) -> Value {
        let is_structure = data.is_some_and(|data| matches!(data.kind, DataKind::Structure { .. }));
        if window.is_one_element() && !is_structure { self.read(window.first) } else { self.address(window.first) }
    }

    pub(super) fn read(&mut self, place: Place) -> Value {
        if self.streamed_at(&place).is_none() {
            return self.variables.load(place);
        }
        let element = self.pop(&place, "element");
        self.load_scalar(element)
    }

    pub(super) fn named_value(&mut self, expr: &Expr, name: &Name, locals: &Locals) -> Result<Value> {
        match locals.get(name) {
            Some(Binding::Value(value)) => return Ok(value.clone()),
            Some(Binding::Scalar(variable)) => return Ok(self.load_scalar(*variable)),
            Some(Binding::Lambda(..)) => return self.unsupported(format!("the lambda `{name}` can only be called")),
            Some(Binding::Neighbours(_)) => return self.unsupported(format!("the field `{name}` needs its offsets")),
            Some(Binding::Memory { .. }) => {}
            None => {
                if let Some(value) = self.symbol(name)? {
                    return Ok(value);
                }
            }
        }
        if let Some((array, data)) = self.memory(expr, locals)? {
            return Ok(self.value_of_memory(array.window, data));
        }
        match named_constant(name) {
            Some(constant) => Ok(Value::float(constant)),
            None if self.is_declared_in_cpp(name) => Ok(self.foreign_name(name)),
            None => self.unsupported(format!("`{name}` has no value here")),
        }
    }

    pub(super) fn attribute(&mut self, whole: &Expr, base: &Expr, member: &Name, locals: &Locals) -> Result<Value> {
        let is_own = base.as_name().is_some_and(|name| locals.contains_key(name) || self.is_memory(name));
        if let Some(constant) = whole.dotted_name().filter(|_| !is_own).and_then(|name| named_constant(&name)) {
            return Ok(Value::float(constant));
        }
        if let Some(coordinate) = whole.dotted_name().filter(|_| !is_own).and_then(|it| self.thread_coordinate(&it)) {
            return Ok(coordinate);
        }
        if let Some((array, data)) = self.memory(whole, locals)? {
            return Ok(self.value_of_memory(array.window, data));
        }
        let mut owner = self.value_in(base, locals)?;
        if owner.ty.lane().is_some() && matches!(member.as_str(), "real" | "imag") {
            return self.call(&Expr::name(member.clone()), std::slice::from_ref(base), locals);
        }
        if self.variables.types.is_pointer(owner.ty) {
            let place = self.dereferenced(owner, 0.into())?;
            owner = self.variables.load(place);
        }
        let ty = self.field_type(owner.ty, member)?;
        Ok(Value::new(ty, ValueKind::Part(Box::new(owner), Selector::Field(member.clone()))))
    }

    fn field_type(&self, owner: Ty, name: &str) -> Result<Ty> {
        let types = &self.variables.types;
        let is_foreign = owner == Ty::Deduced || matches!(types.compound(owner), Some(crate::Compound::Opaque(_)));
        match types.field(owner, name) {
            Some(ty) => Ok(ty),
            None if is_foreign && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') => Ok(Ty::Deduced),
            None => self.unsupported(format!("`{}` has no member `{name}`", self.describe(owner))),
        }
    }

    fn dereferenced(&mut self, pointer: Value, index: Index) -> Result<Place> {
        let Some(target) = self.variables.types.target(pointer.ty) else {
            return self.unsupported(format!("cannot index a value of the type `{}`", self.describe(pointer.ty)));
        };
        let array = self.pointee("pointer", pointer, target)?;
        Ok(self.unbounded(array).at(&[index]))
    }

    pub(super) fn subscripted(&mut self, expr: &Expr, locals: &Locals) -> Result<Value> {
        let ExprKind::Subscript(base, subscripts) = expr.kind() else { unreachable!("it is a subscript") };
        if let (Some(Binding::Value(value)), [lane]) = (base.as_name().and_then(|it| locals.get(it)), &subscripts[..])
            && value.ty.part().is_some()
        {
            return Ok(value.clone().lane(self.index_in(lane, locals)?));
        }
        let Slot { place, path, .. } = self.slot(expr, locals)?;
        let mut value = self.read(place);
        for selector in path {
            value = match selector {
                Selector::Lane(lane) => value.lane(lane),
                Selector::Field(name) => Value::new(
                    self.field_type(value.ty, &name)?,
                    ValueKind::Part(Box::new(value), Selector::Field(name)),
                ),
            };
        }
        Ok(value)
    }

    fn whole_slot(&self, place: Place) -> Slot {
        Slot { ty: self.variables[place.variable].ty, place, path: Vec::new() }
    }

    /// The element, field or lane that `a`, `A[i, j]` or `A[i].x` names.
    pub(super) fn slot(&mut self, expr: &Expr, locals: &Locals) -> Result<Slot> {
        match expr.kind() {
            ExprKind::Subscript(base, subscripts) => self.element(expr, base, subscripts, locals),
            ExprKind::Name(name, _) if let Some(Binding::Scalar(variable)) = locals.get(name) => {
                Ok(self.whole_slot(Place::scalar(*variable)))
            }
            _ if let Some((array, _)) = self.memory(expr, locals)? => Ok(self.whole_slot(array.window.first)),
            ExprKind::Attribute(base, member) => {
                let mut owner = self.slot(base, locals)?;
                if self.variables.types.is_pointer(owner.ty) {
                    let pointer = self.value_in(base, locals)?;
                    let place = self.dereferenced(pointer, 0.into())?;
                    owner = self.whole_slot(place);
                }
                owner.ty = self.field_type(owner.ty, member)?;
                owner.path.push(Selector::Field(member.clone()));
                Ok(owner)
            }
            _ => self.unsupported(format!("`{expr}` is no variable, and has no elements")),
        }
    }

    fn element(&mut self, expr: &Expr, base: &Expr, subscripts: &[Expr], locals: &Locals) -> Result<Slot> {
        let indices = self.subscripts(subscripts, locals)?;
        if let Some(Binding::Neighbours(known)) = base.as_name().and_then(|name| locals.get(name)) {
            let found = known.iter().find(|(offsets, _)| offsets.iter().map(|it| Index::from(*it)).eq(indices.clone()));
            return match found {
                Some((_, held)) => Ok(self.whole_slot(Place::scalar(*held))),
                None => self.unsupported(format!("only an assertion of this stencil reads `{expr}`")),
            };
        }
        if let Some((array, data)) = self.memory(base, locals)? {
            let ty = self.variables[array.window.variable()].ty;
            let is_one_pointer = data.is_some_and(Data::is_scalar) && self.variables.types.is_pointer(ty);
            if !is_one_pointer {
                let place = self.indexed(array, &indices, expr)?;
                return Ok(self.whole_slot(place));
            }
        }
        let is_variable = base.as_name().is_none_or(|name| matches!(locals.get(name), Some(Binding::Scalar(_))));
        let (steps, value) = self.capture(|this| this.value_in(base, locals))?;
        match indices.as_slice() {
            [index] if self.variables.types.is_pointer(value.ty) => {
                self.block.append(steps);
                let place = self.dereferenced(value, index.clone())?;
                Ok(self.whole_slot(place))
            }
            [lane] if let Some(part) = value.ty.part() => {
                let mut vector = self.slot(base, locals)?;
                vector.path.push(Selector::Lane(lane.clone()));
                Ok(Slot { ty: part, ..vector })
            }
            _ if is_variable && indices.iter().all(|index| index.is(0)) => self.slot(base, locals),
            _ => self.unsupported(format!("`{base}` is one number, and cannot be indexed")),
        }
    }

    fn subscripts(&mut self, subscripts: &[Expr], locals: &Locals) -> Result<Vec<Index>> {
        subscripts.iter().map(|it| self.index_in(it, locals)).collect()
    }

    fn indexed(&self, mut array: Array, indices: &[Index], expr: &Expr) -> Result<Place> {
        // Axes of one element may go without an index.
        if array.window.axes.len() != indices.len() && array.offsets.iter().all(|offset| offset.is(0)) {
            array = array.window.squeezed().into();
        }
        match array.window.axes.len() {
            rank if rank == indices.len() => Ok(array.at(indices)),
            _ if array.window.is_one_element() && indices.iter().all(|index| index.is(0)) => Ok(array.window.first),
            rank => self.unsupported(format!("`{expr}` has {} indices, and its array needs {rank}", indices.len())),
        }
    }
}
