//! Gives each element an interface of its own to each bank of global memory that it uses.

use std::collections::BTreeMap;
use std::rc::Rc;

use sdfg_ir::{Diagnostic, UNSUPPORTED};
use sdfg_kernel::{
    Axis, Block, For, Index, Layout, Mode, Place, Port, Reach, Rewrite, Role, Scoping, Space, StatementKind, Use,
    Value, ValueKind, VarId, Variable, Variables, Window,
};

use super::FpgaSettings;
use crate::effects::{VarSet, written_by_name};

/// More than any card has.
const MOST_BANKS: i64 = 256;

pub fn connect(elements: &mut Block, variables: &mut Variables, settings: FpgaSettings) -> Result<(), Box<Diagnostic>> {
    for statement in &mut elements.statements {
        let StatementKind::Scoped(Scoping::Element(element), body) = &mut statement.kind else { continue };
        unroll_over_banks(body, variables);
        let (private, mut connector) = (body.locals_within(), Connector::new(variables));
        body.for_each_variable(&mut |it, _| {
            let is_outer = connector.variables.owners(it).last().is_none_or(|root| !private.contains(&root));
            connector.global.extend((is_outer && connector.variables[it].space == Space::Device).then_some(it));
        });
        if settings.splits_interfaces && !settings.is_opencl {
            connector.split = connector.global.iter().copied().filter(|it| reads_first(body, *it)).collect();
        }
        connector.block(body);
        if let Some(variable) = connector.unresolved {
            let message =
                format!("an access to `{}` here does not stay in one constant bank", variables[variable].name);
            let error = Diagnostic::new(&UNSUPPORTED, statement.origin, message);
            return Err(Box::new(error.label(variables[variable].origin, "its banks")));
        }
        let written = written_by_name(body);
        let marked = |port: Port| Port { is_written: written.contains(&port.variable), ..port };
        element.ports = connector.ports.into_values().map(marked).collect();
    }
    Ok(())
}

fn bank_count(variable: VarId, variables: &Variables) -> i64 {
    variables[variable].banks.as_ref().map_or(1, |banks| banks.count())
}

/// Writes out the loops whose counters choose a bank.
fn unroll_over_banks(block: &mut Block, variables: &Variables) {
    for mut statement in std::mem::take(&mut block.statements) {
        if let StatementKind::For(each) = &mut statement.kind
            && let Some(count @ ..=MOST_BANKS) = each.iterations().as_constant()
            && chooses_bank(&each.body, each.counter, variables)
        {
            block.locals.append(&mut each.body.locals);
            for at in 0..count {
                let mut copy = each.body.clone();
                copy.substitute(each.counter, &(each.step.clone() * at + &each.start));
                unroll_over_banks(&mut copy, variables);
                copy.locals.retain(|local| !block.locals.contains(local));
                block.append(copy);
            }
            continue;
        }
        statement.blocks_mut().into_iter().for_each(|inner| unroll_over_banks(inner, variables));
        block.statements.push(statement);
    }
}

fn chooses_bank(block: &Block, counter: VarId, variables: &Variables) -> bool {
    let mut chooses = false;
    block.for_each_use(&mut |used| match used {
        Use::Memory(place, ..) if bank_count(place.variable, variables) > 1 => {
            chooses |= bank_of(place, variables).is_some_and(|(bank, _)| bank.mentions(&counter));
        }
        _ => {}
    });
    chooses
}

/// The bank of an element, and how many elements a bank has.
fn bank_of(place: &Place, variables: &Variables) -> Option<(Index, Index)> {
    let length = place.layout.size.divided_exactly(&bank_count(place.variable, variables).into())?;
    let (first, layout) = (place.layout.dimensions.first()?, &place.layout);
    if first.stride == length && layout.offset.is(0) {
        return Some((place.indices[0].clone(), length));
    }
    // A view of one whole bank.
    let reach: Index = layout.dimensions.iter().map(|it| (it.extent.clone() - 1) * &it.stride).sum();
    let fits = (&length - &reach).as_constant().is_some_and(|spare| spare > 0);
    let bank = if layout.offset.is(0) { Some(0.into()) } else { layout.offset.divided_exactly(&length) };
    bank.filter(|_| fits).map(|bank| (bank, length))
}

/// Whether no read of the array can need what the block wrote: two interfaces keep no order between them.
fn reads_first(block: &Block, array: VarId) -> bool {
    let mut is_written = false;
    block.statements.iter().all(|statement| {
        let (mut reads, mut writes, mut is_plain) = (false, false, true);
        statement.for_each_variable(&mut |it, mode| {
            (reads, writes) =
                (reads || it == array && mode != Mode::Write, writes || it == array && mode != Mode::Read);
            is_plain &= it != array || matches!(mode, Mode::Read | Mode::Write);
        });
        let is_safe_within = match &statement.kind {
            _ if !(reads && writes) => true,
            StatementKind::For(each) => {
                (each.independent || has_own_elements(each, array)) && reads_first(&each.body, array)
            }
            StatementKind::While(..) | StatementKind::Labelled(_) => false,
            _ => statement.blocks().into_iter().all(|inner| reads_first(inner, array)),
        };
        let is_safe = is_plain && is_safe_within && !(reads && is_written);
        is_written |= writes;
        is_safe
    })
}

/// Whether one index, which is the same in every access, tells the iterations apart.
fn has_own_elements(each: &For, array: VarId) -> bool {
    let (mut places, mut changing) = (Vec::new(), each.body.locals_within());
    changing.extend(written_by_name(&each.body));
    each.body.for_each_use(&mut |used| match used {
        Use::Memory(place, reach, _) if place.variable == array => {
            places.push(matches!(reach, Reach::Element).then_some(place));
        }
        _ => {}
    });
    let Some(Some(first)) = places.first() else { return false };
    let separates = first.layout.separating();
    first.indices.iter().enumerate().any(|(at, index)| {
        let slope = index.linear_in(&each.counter).and_then(|(slope, _)| slope.as_constant());
        slope.is_some_and(|slope| slope != 0)
            && separates(at)
            && !index.any_variable(|it| *it != each.counter && changing.contains(it))
            && places.iter().all(|it| it.is_some_and(|it| it.layout == first.layout && it.indices[at] == *index))
    })
}

struct Connector<'a> {
    variables: &'a mut Variables,
    global: VarSet,
    /// Those whose reads have interfaces of their own.
    split: VarSet,
    /// By the memory, the bank, and whether it is such an interface.
    ports: BTreeMap<(VarId, i64, bool), Port>,
    unresolved: Option<VarId>,
}

impl<'a> Connector<'a> {
    fn new(variables: &'a mut Variables) -> Self {
        let (global, split, ports, unresolved) = Default::default();
        Self { variables, global, split, ports, unresolved }
    }

    fn port(&mut self, memory: VarId, bank: i64, offset: Index, is_for_reads: bool) -> VarId {
        let variables = &mut *self.variables;
        let port = self.ports.entry((memory, bank, is_for_reads)).or_insert_with(|| {
            let Variable { name, ty, is_array, origin, .. } = &variables[memory];
            let bank_name = if bank_count(memory, variables) > 1 { format!("_bank{bank}") } else { String::new() };
            let name = format!("{name}{bank_name}{}", if is_for_reads { "_in" } else { "" });
            let variable = variables.add(Variable::new(name, *ty, *is_array, Role::Argument, *origin));
            variables[variable].space = Space::Device;
            let all = Window::whole(memory, Layout::row_major(vec![offset.clone() + 1]));
            let start = if variables[memory].is_array { all.at(&[offset]) } else { Place::scalar(memory) };
            Port { variable, start, bank, is_written: false }
        });
        port.variable
    }

    fn redirect(&mut self, place: &mut Place, is_for_reads: bool) {
        let (memory, count) = (place.variable, bank_count(place.variable, self.variables));
        if count == 1 {
            place.variable = self.port(memory, 0, 0.into(), is_for_reads);
            return;
        }
        let found = bank_of(place, self.variables).and_then(|(bank, length)| Some((bank.as_constant()?, length)));
        let Some((bank, length)) = found.filter(|(bank, _)| (0..count).contains(bank)) else {
            return self.unresolved = Some(memory);
        };
        let layout = Rc::make_mut(&mut place.layout);
        if layout.dimensions[0].stride == length && layout.offset.is(0) {
            (layout.dimensions[0].extent, place.indices[0]) = (1.into(), 0.into());
        }
        (layout.offset, layout.size) = (0.into(), length.clone());
        place.variable = self.port(memory, bank, length * bank, is_for_reads);
    }
}

impl Rewrite for Connector<'_> {
    fn variable(&mut self, variable: VarId) -> Option<Index> {
        let is_for_reads = self.split.contains(&variable);
        self.global.contains(&variable).then(|| Index::variable(self.port(variable, 0, 0.into(), is_for_reads)))
    }

    fn place(&mut self, place: &mut Place, _: &mut [Axis]) {
        if self.global.contains(&place.variable) && !self.split.contains(&place.variable) {
            self.redirect(place, false);
        }
    }

    fn value(&mut self, value: &mut Value) {
        if let ValueKind::Load(place) = &mut value.kind
            && self.split.contains(&place.variable)
        {
            self.redirect(place, true);
        }
    }

    fn block(&mut self, block: &mut Block) {
        for statement in &mut block.statements {
            self.own_parts(statement);
            let written = match &mut statement.kind {
                StatementKind::Assign(place, _) => Some(place),
                StatementKind::Invoke(invocation) => invocation.result.as_mut(),
                _ => None,
            };
            if let Some(place) = written.filter(|place| self.split.contains(&place.variable)) {
                self.redirect(place, false);
            }
            statement.blocks_mut().into_iter().for_each(|inner| self.block(inner));
        }
    }
}
