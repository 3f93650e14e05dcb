//! Makes a kernel of each stretch of the host's code that an FPGA can run.

use sdfg_ir::Name;
use sdfg_kernel::{
    Block, Element, Fabric, Kernel, KernelPlan, Mode, Role, Scoping, Statement, StatementKind, Use, Variables,
};

use super::FpgaSettings;
use super::obstacles::obstacle;
use crate::effects::{VarSet, add_unguarded};
use crate::offload::ability::{for_each_outer, runs_on_device};

struct Former<'a> {
    variables: &'a Variables,
    name: &'a Name,
    settings: FpgaSettings,
    /// The scalars that give arrays their sizes, which only the host can act on.
    sizes: VarSet,
}

pub fn form(kernel: &mut Kernel, settings: FpgaSettings) {
    let (variables, mut sizes) = (&kernel.variables, VarSet::default());
    kernel.body.for_each_use(&mut |used| match used {
        Use::Memory(place, ..) if matches!(variables[place.variable].role, Role::Local | Role::Static) => {
            place.layout.size.for_each_variable(&mut |it| sizes.extend([*it]));
        }
        _ => {}
    });
    Former { variables, name: &kernel.name, settings, sizes }.block(&mut kernel.body, true);
}

impl Former<'_> {
    fn block(&self, block: &mut Block, is_outermost: bool) {
        let mut run = Block::default();
        for mut statement in std::mem::take(&mut block.statements) {
            if self.fits(&statement) {
                run.statements.push(statement);
                continue;
            }
            self.close(&mut run, block, false);
            if !matches!(statement.kind, StatementKind::Scoped(Scoping::Team(_) | Scoping::Fabric(_), _)) {
                statement.blocks_mut().into_iter().for_each(|inner| self.block(inner, false));
            }
            block.statements.push(statement);
        }
        let is_everything = is_outermost && block.is_empty();
        self.close(&mut run, block, is_everything);
    }

    fn fits(&self, statement: &Statement) -> bool {
        let mut sets_size = false;
        for_each_outer(statement, |variable, mode| sets_size |= mode != Mode::Read && self.sizes.contains(&variable));
        !sets_size
            && !self.guards_memory(statement)
            && runs_on_device(statement, self.variables, false)
            && !statement.any(|it| obstacle(it, self.variables, self.settings).is_some())
    }

    /// The host allocates before the launch, and behind a branch a size can be huge or divide by zero.
    fn guards_memory(&self, statement: &Statement) -> bool {
        let (mut certain, mut guards) = (VarSet::default(), false);
        add_unguarded(statement, self.variables, &mut certain);
        statement.for_each_use(&mut |used| match used {
            Use::Memory(place, ..) if matches!(self.variables[place.variable].role, Role::Local | Role::Static) => {
                let size = &place.layout.size;
                guards |= size.as_constant().is_none() && !(size.is_total() && certain.contains(&place.variable));
            }
            _ => {}
        });
        guards
    }

    /// Code without a loop is not worth a launch, unless there is nothing else.
    fn close(&self, run: &mut Block, block: &mut Block, is_everything: bool) {
        let mut loops = Vec::new();
        run.walk(&mut |it| {
            loops.extend(matches!(it.kind, StatementKind::For(_) | StatementKind::While(..)).then_some(it))
        });
        let Some(origin) =
            loops.first().copied().or(run.statements.first().filter(|_| is_everything)).map(|it| it.origin)
        else {
            return block.append(std::mem::take(run));
        };
        let element = Element { name: "compute".into(), ..Element::default() };
        let element = StatementKind::Scoped(Scoping::Element(Box::new(element)), std::mem::take(run)).at(origin);
        let kernels = vec![KernelPlan { name: self.name.clone(), ..KernelPlan::default() }];
        let fabric = Fabric { title: self.name.clone(), kernels, ..Fabric::default() };
        block.statements.push(StatementKind::Scoped(Scoping::Fabric(Box::new(fabric)), element.into()).at(origin));
    }
}
