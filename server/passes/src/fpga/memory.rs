//! Decides what lies on the chip, and what in global memory.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sdfg_ir::{Diagnostic, UNSUPPORTED};
use sdfg_kernel::{
    Axis, Block, Chip, Fabric, Index, Kernel, Mode, Place, Rewrite, Role, Scoping, Space, Statement, StatementKind,
    VarId, Variables,
};

use super::FpgaSettings;
use crate::effects::VarSet;
use crate::offload::ability::{for_each_outer, is_movable};
use crate::offload::sizes;

/// A temporary that asks for no storage goes to global memory if it is larger.
const MOST_UNASKED_BYTES: i64 = 64 << 10;
/// More than the largest chips have.
const MOST_CHIP_BYTES: i64 = 60 << 20;

struct Placer<'a> {
    variables: &'a mut Variables,
    settings: FpgaSettings,
    moved: BTreeSet<VarId>,
    errors: Vec<Diagnostic>,
}

/// Gives arrays the sizes that the host, or the compiler, can know.
struct Resize(BTreeMap<VarId, Index>);

impl Rewrite for Resize {
    fn place(&mut self, place: &mut Place, _: &mut [Axis]) {
        if let Some(size) = self.0.get(&place.variable).filter(|size| **size != place.layout.size) {
            Rc::make_mut(&mut place.layout).size = size.clone();
        }
    }
}

/// Returns the variables that must now live in global memory.
pub fn place(kernel: &mut Kernel, settings: FpgaSettings) -> Result<Vec<VarId>, Vec<Diagnostic>> {
    for variable in carried_between_launches(kernel) {
        kernel.variables[variable].chip = None;
    }
    let mut placer = Placer { variables: &mut kernel.variables, settings, moved: BTreeSet::new(), errors: Vec::new() };
    placer.host(&mut kernel.body);
    let mut used = VarSet::default();
    kernel.body.for_each_variable(&mut |variable, _| used.extend([variable]));
    // Callers pass the host's memory, whatever storage the graph gives an argument.
    for &argument in &kernel.arguments {
        if std::mem::take(&mut placer.variables[argument].space) == Space::Device && used.contains(&argument) {
            match placer.variables[argument].span {
                Some(_) => _ = placer.moved.insert(argument),
                None => placer.refuse(argument, "cannot be copied to the FPGA, as no argument gives its size"),
            }
        }
    }
    if placer.errors.is_empty() { Ok(placer.moved.into_iter().collect()) } else { Err(placer.errors) }
}

/// The chip forgets its memory after a launch. These may be read in one before they are written, after another.
fn carried_between_launches(kernel: &Kernel) -> Vec<VarId> {
    fn visit(block: &Block, repeats: bool, variables: &Variables, found: &mut BTreeMap<VarId, (usize, bool)>) {
        let repeats = repeats || block.statements.iter().any(|it| matches!(it.kind, StatementKind::Labelled(_)));
        for statement in &block.statements {
            if !matches!(statement.kind, StatementKind::Scoped(Scoping::Fabric(_), _)) {
                let repeats = repeats || matches!(statement.kind, StatementKind::For(_) | StatementKind::While(..));
                statement.blocks().into_iter().for_each(|inner| visit(inner, repeats, variables, found));
                continue;
            }
            let mut first_uses = BTreeMap::new();
            for_each_outer(statement, |variable, mode| _ = first_uses.entry(variable).or_insert(mode));
            for (variable, mode) in first_uses {
                if matches!(variables[variable].chip, Some(Chip::Ram | Chip::Registers))
                    && !variables[variable].is_zeroed
                {
                    let (launches, is_carried) = found.entry(variable).or_default();
                    *is_carried |= mode != Mode::Write && (repeats || *launches > 0);
                    *launches += 1;
                }
            }
        }
    }
    let mut found = BTreeMap::new();
    visit(&kernel.body, false, &kernel.variables, &mut found);
    found.into_iter().filter(|(_, (_, is_carried))| *is_carried).map(|(variable, _)| variable).collect()
}

impl Placer<'_> {
    fn refuse(&mut self, variable: VarId, problem: &str) {
        let declared = &self.variables[variable];
        let error = Diagnostic::new(&UNSUPPORTED, declared.origin, format!("`{}` {problem}", declared.name));
        if !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    fn host(&mut self, block: &mut Block) {
        block.locals.retain(|local| self.variables[*local].chip.is_none());
        for statement in &mut block.statements {
            if let StatementKind::Scoped(Scoping::Fabric(fabric), elements) = &mut statement.kind {
                self.share(fabric, elements);
                elements.statements.iter_mut().for_each(|element| block.locals.extend(self.element(element)));
                continue;
            }
            for variable in crate::effects::own_variables(statement) {
                if self.variables[variable].chip.is_some() {
                    self.refuse(variable, "is on an FPGA's chip, and the host's code uses it");
                }
            }
            statement.blocks_mut().into_iter().for_each(|inner| self.host(inner));
        }
    }

    /// Memory on the chip goes to the one element that uses it, or else to the top of their kernel.
    fn share(&mut self, fabric: &mut Fabric, elements: &mut Block) {
        let mut users: BTreeMap<VarId, BTreeSet<(usize, usize)>> = BTreeMap::new();
        for (at, (element, _, statement)) in elements.elements().enumerate() {
            for_each_outer(statement, |variable, _| {
                if matches!(self.variables[variable].chip, Some(Chip::Ram | Chip::Registers)) {
                    users.entry(variable).or_default().insert((element.kernel, at));
                }
            });
        }
        let mut sizes = FxHashMap::default();
        elements.for_each_use(&mut |used| {
            if let sdfg_kernel::Use::Memory(place, ..) = used {
                sizes.insert(place.variable, place.layout.size.clone());
            }
        });
        for (variable, users) in users {
            let ((kernel, first), (last_kernel, _)) =
                (users.first().expect("it has a user"), users.last().expect("it has a user"));
            if users.len() == 1 {
                elements.statements[*first].blocks_mut()[0].locals.push(variable);
            } else if self.settings.is_opencl {
                self.refuse(
                    variable,
                    "is on the chip, where Intel's processing elements cannot share memory; use a stream",
                );
            } else if kernel != last_kernel {
                self.refuse(variable, "is on the chip, where two kernels cannot share memory; use a stream");
            } else {
                self.put_on_chip(variable, &sizes.remove(&variable).unwrap_or(1.into()));
                fabric.shared.push((variable, *kernel));
            }
        }
    }

    fn bytes(&self, variable: VarId, size: &Index) -> Option<i64> {
        // The size of a struct is not known here.
        Some(size.as_constant()?.saturating_mul(self.variables[variable].ty.bytes().unwrap_or(64) as i64))
    }

    fn put_on_chip(&mut self, variable: VarId, size: &Index) {
        match self.bytes(variable, size) {
            None => self.refuse(variable, "is on the chip, so its size must be constant"),
            Some(MOST_CHIP_BYTES..) => self.refuse(variable, "is larger than any chip; store it in `FPGA_Global`"),
            Some(_) => {}
        }
        let declared = &mut self.variables[variable];
        (declared.space, declared.span) = (Space::Own, Some(size.clone()));
        declared.chip.get_or_insert(Chip::Ram);
    }

    /// Returns the element's own arrays that the host must allocate.
    fn element(&mut self, statement: &mut Statement) -> Vec<VarId> {
        let Some(sizes) = sizes::of_private_arrays(statement, self.variables) else {
            let message = "this kernel has a temporary array whose size the host cannot know before the launch";
            self.errors.push(Diagnostic::new(&UNSUPPORTED, statement.origin, message));
            return Vec::new();
        };
        let mut hoisted = Vec::new();
        for (&variable, size) in &sizes {
            let declared = &self.variables[variable];
            let is_small = self.bytes(variable, size).is_some_and(|bytes| bytes <= MOST_UNASKED_BYTES);
            let is_replicated =
                matches!(&statement.kind, StatementKind::Scoped(Scoping::Element(it), _) if it.replicas.is_some());
            if declared.chip.is_some() || is_replicated || is_small && declared.space == Space::Own {
                self.put_on_chip(variable, size);
            } else {
                self.variables[variable].space = Space::Device;
                hoisted.push(variable);
            }
        }
        let (body, gone): (_, VarSet) = (&mut *statement.blocks_mut().remove(0), hoisted.iter().copied().collect());
        body.for_each_block(&mut |block| block.locals.retain(|local| !gone.contains(local)));
        Resize(sizes).block(body);
        let private = crate::offload::ability::private_to(statement);
        let mut outer = BTreeMap::new();
        for_each_outer(statement, |variable, mode| *outer.entry(variable).or_default() |= mode != Mode::Read);
        for (variable, is_written) in outer {
            if self.variables.owners(variable).last().is_none_or(|root| !private.contains(&root)) {
                self.reach(variable, is_written);
            }
        }
        hoisted
    }

    /// A kernel gets a scalar that it only reads by value, and keeps a constant array to itself.
    fn reach(&mut self, variable: VarId, is_written: bool) {
        let declared = &self.variables[variable];
        let is_value = !is_written && (!declared.is_array || matches!(declared.role, Role::Constant(_)));
        if declared.chip.is_some() || declared.space == Space::Device {
        } else if self.variables.types.is_pointer(declared.ty) || !is_value && !is_movable(variable, self.variables) {
            self.refuse(variable, "cannot be copied to the FPGA, as it may alias or no argument gives its size");
        } else if !is_value {
            self.moved.insert(variable);
        }
    }
}
