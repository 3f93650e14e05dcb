//! Gives FIFOs constant indices where they need them: Intel's channels, and the streams between Xilinx's kernels.

use std::collections::{BTreeMap, BTreeSet};

use sdfg_ir::BinaryOp;
use sdfg_kernel::{
    Axis, Block, Fabric, Index, Layout, Place, Rewrite, Scoping, Statement, StatementKind, Use, Value, ValueKind,
    VarId, Variable, Variables, Window,
};

use super::FpgaSettings;
use crate::effects::VarSet;

pub fn fix_indices(fabric: &mut Fabric, elements: &mut Block, variables: &mut Variables, settings: FpgaSettings) {
    let mut arrays: BTreeMap<_, _> = fabric.fifos.iter().copied().filter(|(it, _)| variables[*it].is_array).collect();
    if !settings.is_opencl {
        let external = between_kernels(elements);
        arrays.retain(|fifo, _| external.contains(fifo));
    }
    for statement in &mut elements.statements {
        let StatementKind::Scoped(Scoping::Element(element), body) = &mut statement.kind else { continue };
        let fixed = element.replicas.iter().map(|it| it.counter).collect();
        Dispatcher { arrays: &arrays, fixed, sees_unrolling: settings.is_opencl }.block(body);
    }
    if !settings.is_opencl {
        let mut separate = Separate { arrays: &arrays, variables, singles: BTreeMap::new() };
        separate.block(elements);
        fabric.fifos.retain(|(fifo, _)| !arrays.contains_key(fifo));
        fabric.fifos.extend(separate.singles.into_values().map(|single| (single, 1)));
    }
}

/// The variables that more than one kernel uses. A circuit is a kernel of its own.
fn between_kernels(elements: &Block) -> VarSet {
    let mut kernels: BTreeMap<VarId, BTreeSet<Option<usize>>> = BTreeMap::new();
    for (element, body, _) in elements.elements() {
        body.for_each_use(&mut |used| {
            if let Use::Memory(place, ..) = used {
                kernels.entry(place.variable).or_default().insert(element.circuit.is_none().then_some(element.kernel));
            }
        });
    }
    kernels.into_iter().filter(|(_, it)| it.len() > 1 || it.contains(&None)).map(|(variable, _)| variable).collect()
}

struct Dispatcher<'a> {
    arrays: &'a BTreeMap<VarId, i64>,
    /// The counters that the vendor's compiler turns into constants.
    fixed: VarSet,
    sees_unrolling: bool,
}

impl Dispatcher<'_> {
    fn block(&mut self, block: &mut Block) {
        for statement in &mut block.statements {
            if let StatementKind::For(each) = &statement.kind
                && self.sees_unrolling
                && each.requests.staging.is_unrolled
                && each.bounds().iter().all(|bound| self.is_fixed(bound))
            {
                self.fixed.insert(each.counter);
            }
            statement.blocks_mut().into_iter().for_each(|inner| self.block(inner));
            if let Some(mut chain) = self.chain(statement).filter(|chain| !chain.is_empty()) {
                *statement = chain.statements.remove(0);
            }
        }
    }

    fn is_fixed(&self, index: &Index) -> bool {
        !index.any_variable(|it| !self.fixed.contains(it))
    }

    /// A branch for each FIFO that the statement may mean.
    fn chain(&self, statement: &Statement) -> Option<Block> {
        let StatementKind::Invoke(invocation) = &statement.kind else { return None };
        let place = invocation.fifo()?;
        let (count, position) = (*self.arrays.get(&place.variable)?, place.position());
        let all = Window::whole(place.variable, Layout::row_major(vec![count.into()]));
        let branch = |otherwise: Block, at: i64| {
            let mut chosen = invocation.clone();
            chosen.arguments[0].kind = ValueKind::Address(all.at(&[at.into()]));
            let is_meant = Value::compare(BinaryOp::Eq, position.clone(), at.into());
            let then = StatementKind::Invoke(chosen).at(statement.origin).into();
            StatementKind::If(is_meant, then, otherwise).at(statement.origin).into()
        };
        (!self.is_fixed(&position)).then(|| (0..count).rfold(Block::default(), branch))
    }
}

/// Makes each FIFO of an array a variable, as it is a port of its own.
struct Separate<'a> {
    arrays: &'a BTreeMap<VarId, i64>,
    variables: &'a mut Variables,
    singles: BTreeMap<(VarId, i64), VarId>,
}

impl Rewrite for Separate<'_> {
    fn place(&mut self, place: &mut Place, _: &mut [Axis]) {
        let Some(at) = self.arrays.get(&place.variable).and(place.position().as_constant()) else { return };
        let single = self.singles.entry((place.variable, at)).or_insert_with(|| {
            let mut single: Variable = self.variables[place.variable].clone();
            (single.name, single.is_array) = (format!("{}_{at}", single.name).into(), false);
            self.variables.add(single)
        });
        *place = Place::scalar(*single);
    }
}
