//! Where variables live: in registers, on the stack, or in the handle.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use sdfg_ir::{Device, listed};
use sdfg_kernel::{Index, Place, Role, Space, Ty, UserCode, VarId};

use super::{Printer, Side, Threading};
use crate::namer::Namer;
use crate::types::TypeNames;
use crate::writer::Writer;

/// An array of constant size up to this lives on the stack.
const MOST_STACK_BYTES: i64 = 2048;
const CACHE_LINE_BYTES: u32 = 64;

#[derive(Default)]
pub struct Fields {
    namer: Namer,
    names: FxHashMap<VarId, String>,
    declarations: Vec<String>,
    /// The name of the one that timers record in.
    pub trace: Option<String>,
}

impl Fields {
    pub fn beside(users_fields: &[UserCode], types: &TypeNames, device: Device) -> Self {
        let mut fields = Self::default();
        let (taken, declaration): (&[&str], _) = match device {
            Device::Host => (&[], None),
            Device::Gpu => (&["gpu", "blas", "solver"], Some("sdfg::gpu::Device gpu;")),
            Device::Fpga => (&["fpga", "sdfg_image"], Some("sdfg::fpga::Device fpga{sdfg_image};")),
        };
        taken.iter().for_each(|name| fields.namer.reserve(name));
        fields.declarations.extend(declaration.map(String::from));
        types.taken().for_each(|name| fields.namer.reserve(name));
        let words = users_fields.iter().flat_map(|field| field.text.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.for_each(|word| fields.namer.reserve(word));
        fields
    }

    pub fn trace(&mut self) -> String {
        let Self { namer, declarations, trace, .. } = self;
        let name = trace.get_or_insert_with(|| {
            let name = namer.fresh("trace");
            declarations.push(format!("sdfg::Trace {name};"));
            name
        });
        name.clone()
    }

    pub fn print(&self, out: &mut Writer, libraries: &BTreeSet<&str>, users_fields: &[UserCode]) {
        if self.declarations.is_empty() && users_fields.is_empty() {
            return out.line("struct State {};");
        }
        out.open("struct State");
        self.declarations.iter().for_each(|declaration| out.line(declaration));
        libraries.iter().for_each(|declaration| out.line(declaration));
        users_fields.iter().for_each(|field| out.foreign(field));
        out.close(";");
    }
}

impl Printer<'_> {
    /// The member of the handle that holds the variable.
    pub(super) fn field(&mut self, variable: VarId, holder: &str, is_far: bool) -> String {
        let declared = &self.kernel.variables[variable];
        let ty = self.ty(declared.ty);
        self.found.get_mut().uses_state = true;
        if declared.is_array && !is_far {
            self.include("buffer.h");
        }
        let banks = self.design.filter(|_| is_far).map(|design| self.banks_of(design, variable));
        let Fields { namer, names, declarations, .. } = &mut self.fields;
        let name = names.entry(variable).or_insert_with(|| {
            let name = namer.fresh(&declared.name);
            declarations.push(if let Some(banks) = banks {
                format!("sdfg::fpga::Buffer<{ty}> {name}{{{banks}}};")
            } else if is_far {
                format!(
                    "sdfg::gpu::Buffer<{ty}{}> {name};",
                    if declared.space == Space::Pinned { ", true" } else { "" }
                )
            } else if declared.is_array {
                let alignment =
                    declared.alignment.filter(|bytes| *bytes > CACHE_LINE_BYTES).map(|bytes| format!(", {bytes}"));
                format!("sdfg::{holder}<{ty}{}> {name};", listed(alignment))
            } else {
                format!("{ty} {name};")
            });
            name
        });
        format!("state.{name}")
    }

    /// Constant arrays, and what persists from call to call.
    pub(super) fn declare_globals(&mut self) {
        let kernel = self.kernel;
        for (id, variable) in kernel.variables.iter() {
            if let (Role::Constant(values), true) = (&variable.role, self.usage.contains_key(&id)) {
                let (name, ty) = (self.declare_name(id), self.ty(variable.ty));
                let values = listed(values.iter().map(|value| self.value(value)));
                let constness = if self.is_written(id) { "" } else { "const " };
                let start = self.out.position();
                // An FPGA's kernels have a copy of their own.
                let unused = if self.design.is_some() { "[[maybe_unused]] " } else { "" };
                self.out.line(&format!("{unused}static {constness}{ty} {name}[] = {{{values}}};"));
                self.out.trace(start, [variable.origin]);
            }
        }
        for &variable in &kernel.statics {
            if !self.usage.contains_key(&variable) {
                continue;
            }
            if kernel.variables[variable].is_array || self.is_far(variable) {
                self.declare(variable);
            } else {
                let field = self.field(variable, "", false);
                let (name, ty) = (self.declare_name(variable), self.ty(kernel.variables[variable].ty));
                self.out.line(&format!("{ty}& {name} = {field};"));
            }
        }
    }

    /// Without optimization, what nothing reads is still computed.
    pub(super) fn attributes(&self, variable: VarId) -> &'static str {
        if self.usage[&variable].reads == 0 && self.side == Side::Host { "[[maybe_unused]] " } else { "" }
    }

    /// A declaration that comes before the variable's first value.
    pub(super) fn declare(&mut self, variable: VarId) {
        let declared = &self.kernel.variables[variable];
        if self.side != Side::Host && declared.ty != Ty::Deduced {
            let start = self.out.position();
            self.declare_on_chip(variable);
            return self.out.trace(start, [declared.origin]);
        }
        let (name, ty, start) = (self.declare_name(variable), self.ty(declared.ty), self.out.position());
        if declared.ty == Ty::Deduced {
            self.found.get_mut().without_type.insert(variable);
        } else if declared.is_array {
            self.out.line(&format!("{ty}* {name} = nullptr;"));
        } else if self.is_far(variable) {
            let memory = self.reserved(variable, "1");
            self.out.line(&format!("{ty}* const {name} = {memory};"));
        } else {
            self.out.line(&format!("{}{ty} {name}{{}};", self.attributes(variable)));
        }
        self.out.trace(start, [declared.origin]);
    }

    pub(super) fn declare_with(&mut self, variable: VarId, value: &str) {
        let (name, ty) = (self.declare_name(variable), self.type_of(variable));
        let ty = match self.usage[&variable].writes {
            1 if ty.ends_with('*') => ty + " const",
            1 => format!("const {ty}"),
            _ => ty,
        };
        self.out.line(&format!("{}{ty} {name} = {value};", self.attributes(variable)));
    }

    pub(super) fn fits_stack(&self, place: &Place) -> bool {
        let variables = &self.kernel.variables;
        let ty = variables[place.variable].ty;
        // One struct is small enough. A stream owns memory, which only a buffer frees.
        let most = ty.bytes().map_or(1, |bytes| MOST_STACK_BYTES / bytes as i64);
        self.usage[&place.variable].reservations == 1
            && !self.is_far(place.variable)
            && variables.types.streamed(ty).is_none()
            && place.layout.size.as_constant().is_some_and(|size| size <= most)
    }

    /// The first reservation of a local array, in the block that it belongs to.
    pub(super) fn declare_reserved(&mut self, place: &Place) {
        let (variable, size) = (place.variable, &place.layout.size);
        let declared = &self.kernel.variables[variable];
        let (name, ty) = (self.declare_name(variable), self.ty(declared.ty));
        if self.fits_stack(place) {
            let length = size.as_constant().unwrap_or(1).max(1);
            let alignment = declared.alignment.unwrap_or(0).max(CACHE_LINE_BYTES);
            let start = if declared.ty.lane().is_none() { "{}" } else { "" };
            return self
                .out
                .line(&format!("{}alignas({alignment}) {ty} {name}[{length}]{start};", self.attributes(variable)));
        }
        let restrict = if self.usage[&variable].reservations == 1 && !declared.may_alias() && !self.is_far(variable) {
            " __restrict"
        } else {
            ""
        };
        let memory = self.reserved(variable, &self.size(place));
        self.out.line(&format!("{ty}*{restrict} {name} = {memory};"));
    }

    pub(super) fn reserve(&mut self, place: &Place) {
        let memory = self.reserved(place.variable, &self.size(place));
        self.out.line(&format!("{} = {memory};", self.name(place.variable)));
    }

    fn reserved(&mut self, variable: VarId, size: &str) -> String {
        if self.is_far(variable) {
            return format!("{}.reserve({}, {size})", self.field(variable, "Buffer", true), self.device());
        }
        let holder = match self.threading {
            Threading::Outside => self.field(variable, "Buffer", false),
            Threading::Inside => self.field(variable, "ThreadBuffers", false) + ".mine()",
            Threading::Serial => self.field(variable, "ThreadBuffers", false) + ".first()",
        };
        format!("{holder}.reserve({size})")
    }

    /// As the product of the extents, where it is that.
    fn size(&self, place: &Place) -> String {
        let extents: Vec<_> = place.layout.dimensions.iter().map(|dimension| dimension.extent.clone()).collect();
        let is_dense = extents.iter().cloned().product::<Index>() == place.layout.size;
        if is_dense { self.product(&extents) } else { self.index(&place.layout.size) }
    }
}
