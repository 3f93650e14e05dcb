//! Memory that is reached through pointers: references, structures, arrays of containers, and views of another type.

use sdfg_ir::{Data, DataKind, DataRole, Name};

use super::data::Array;
use super::{Lowerer, Result, unsupported_at};
use crate::{Layout, Place, Role, Space, Ty, Value, ValueKind, VarId, Variable, Window};

impl Lowerer<'_> {
    pub(super) fn address(&mut self, place: Place) -> Value {
        Value::new(self.variables.types.pointer_to(self.variables[place.variable].ty), ValueKind::Address(place))
    }

    /// The value is about to be stored, and with it the addresses in it.
    pub(super) fn escape(&mut self, value: &Value) {
        if value.ty.lane().is_none() {
            value.walk(&mut |part| {
                if let ValueKind::Address(place) = &part.kind {
                    self.variables.expose(place.variable);
                }
            });
        }
    }

    fn reached_through(&mut self, owner: VarId, role: Role, name: Name, ty: Ty) -> VarId {
        let origin = self.variables[owner].origin;
        let variable = self.variables.add(Variable::new(name, ty, true, role, origin));
        self.variables.expose(owner);
        self.variables.expose(variable);
        variable
    }

    /// The array to which a variable of one element points.
    pub(super) fn target_of(&mut self, pointer: VarId, element: Ty) -> VarId {
        self.reached_through(pointer, Role::Target(pointer), self.variables[pointer].name.clone(), element)
    }

    /// The array to which a pointer points now.
    pub(super) fn pointee(&mut self, name: &str, pointer: Value, element: Ty) -> Result<VarId> {
        let ty = self.variables.types.pointer_to(element);
        let mut space = Space::Own;
        if let ValueKind::Address(place) = &pointer.kind {
            space = self.variables[place.variable].space;
        }
        let pointer = self.convert(pointer, ty)?;
        let held = self.hold(name, pointer);
        let target = self.target_of(held, element);
        (self.variables[target].space, self.variables[target].is_placed) = (space, space != Space::Own);
        Ok(target)
    }

    /// What a pointer points to, as a descriptor sees it.
    pub(super) fn followed(&mut self, name: &str, pointer: Value, data: &Data) -> Result<Window> {
        let element = self.element_type(name, data)?;
        let variable = self.pointee(name, pointer, element)?;
        self.laid_out(variable, data)
    }

    /// Elements from a place on, of which nothing says how many there are.
    pub(super) fn unbounded(&mut self, variable: VarId) -> Window {
        let extent = self.unknown_size();
        Window::whole(variable, Layout::row_major(vec![extent]))
    }

    /// `base` as the descriptor of a view or of a nested graph's argument sees it.
    pub(super) fn reinterpreted(&mut self, base: &Window, name: &str, data: &Data) -> Result<Window> {
        let (ty, stored) = (self.element_type(name, data)?, self.variables[base.variable()].ty);
        let types = &self.variables.types;
        if ty == stored || types.streamed(ty).is_some_and(|element| types.streamed(stored) == Some(element)) {
            return Ok(base.viewed(self.dimensions(data)?));
        }
        if types.streamed(ty).or(types.streamed(stored)).is_some() {
            let (stored, ty) = (self.describe(stored), self.describe(ty));
            return unsupported_at(data.origin, format!("`{name}` takes `{stored}` for `{ty}`"));
        }
        // An element of an array of containers stands for the container that it points to.
        let is_container = types.is_pointer(stored) && types.target(stored).is_none_or(|target| target == ty);
        let pointer =
            if is_container { self.variables.load(base.first.clone()) } else { self.address(base.first.clone()) };
        self.followed(name, pointer, data)
    }

    /// A member of the structure that is the window's first element.
    pub(super) fn member(&mut self, owner: &Window, name: &str, data: &Data) -> Result<Array> {
        let (mut first, mut ty) = (owner.first.clone(), self.variables[owner.variable()].ty);
        if let Some(target) = self.variables.types.target(ty) {
            let variable = self.pointee("structure", self.variables.load(first), target)?;
            (first, ty) = (Place::only_element(variable), target);
        }
        let Some(field) = self.variables.types.field(ty, name) else {
            return self.unsupported(format!("`{}` has no member `{name}`", self.describe(ty)));
        };
        let mut holder = first.variable;
        if !self.variables[holder].is_array || !first.position().is(0) || !first.layout.size.is(1) {
            let address = self.address(first);
            holder = self.pointee("structure", address, ty)?;
        }
        let slot = self.reached_through(holder, Role::Member(holder), name.into(), field);
        let element = self.element_type(name, data)?;
        let variable = match field {
            _ if field == element && data.is_scalar() => slot,
            _ if self.variables.types.target(field) == Some(element) => self.target_of(slot, element),
            _ => self.pointee(name, self.variables.load(Place::only_element(slot)), element)?,
        };
        Ok(Array { window: self.laid_out(variable, data)?, offsets: self.sizes(&data.offset)? })
    }

    /// Follows a path such as `inner.values` from the data called `name`.
    pub(super) fn members(&mut self, mut array: Array, name: &str, path: &str) -> Result<Array> {
        let mut name = name.to_owned();
        for member in path.split('.') {
            name = format!("{name}.{member}");
            array = self.member(&array.window, member, self.descriptor(&name)?)?;
        }
        Ok(array)
    }

    /// Gives each array among a transient structure's members memory of its own.
    pub(super) fn allocate_members(&mut self, structure: &Window, data: &Data, persists: bool) -> Result<()> {
        let DataKind::Structure { members } = &data.kind else { return Ok(()) };
        for (name, member) in members.iter().filter(|(_, it)| !it.is_scalar() && it.role == DataRole::Owned) {
            let mut is_assigned = false;
            member
                .total_size
                .walk(&mut |it| is_assigned |= it.as_name().is_some_and(|it| self.frame.assigned.contains(it)));
            if is_assigned {
                return unsupported_at(
                    member.origin,
                    format!("the size of the member `{name}` is set while the graph runs"),
                );
            }
            // The sizes of members in use are arguments.
            if !matches!(member.kind, DataKind::Structure { .. }) {
                let size = self.size(&member.total_size)?;
                if !self.variables.can_evaluate(&size) {
                    continue;
                }
            }
            let variable = self.allocate(name, member, true, persists)?;
            let memory = self.laid_out(variable, member)?;
            self.allocate_members(&memory, member, persists)?;
            let (pointer, address) = (self.member(structure, name, member)?, self.address(memory.first));
            self.point(&pointer.window, address)?;
        }
        Ok(())
    }

    /// Makes a reference, or a structure's member, start at an address.
    pub(super) fn point(&mut self, reference: &Window, address: Value) -> Result<()> {
        let Role::Target(pointer) = self.variables[reference.variable()].role else {
            return self.unsupported("this edge sets what is no reference of its own graph");
        };
        let place =
            if self.variables[pointer].is_array { Place::only_element(pointer) } else { Place::scalar(pointer) };
        self.write(place, address, None)
    }
}
