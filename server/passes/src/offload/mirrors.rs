//! Moves variables to the device. What the caller or the source holds gets a copy there for the whole call.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use sdfg_ir::Origin;
use sdfg_kernel::{
    Axis, Block, Call, Index, Kernel, Layout, Place, Rewrite, Role, Routine, Space, StatementKind, VarId, Variable,
    Variables, Window,
};

use super::coverage::overwritten;
use crate::effects::written_by_name;

/// For each variable, the one that takes its place, with its size if it is an array.
#[derive(Default)]
pub struct Mirrors(FxHashMap<VarId, (VarId, Option<Index>)>);

impl Rewrite for Mirrors {
    fn variable(&mut self, variable: VarId) -> Option<Index> {
        self.0.get(&variable).map(|(mirror, _)| Index::variable(*mirror))
    }

    fn place(&mut self, place: &mut Place, _: &mut [Axis]) {
        let Some((mirror, size)) = self.0.get(&place.variable) else { return };
        place.variable = *mirror;
        if let Some(size) = size.as_ref().filter(|size| **size != place.layout.size) {
            Rc::make_mut(&mut place.layout).size = size.clone();
        }
    }
}

impl Mirrors {
    /// Runs `body` on copies in `space` of the variables, which come with their sizes.
    pub fn around(
        mut body: Block,
        originals: Vec<(VarId, Option<Index>)>,
        (space, suffix): (Space, &str),
        variables: &mut Variables,
        origin: Origin,
    ) -> Block {
        let (mut mirrors, mut block, mut back) = (Self::default(), Block::default(), Vec::new());
        let (written, overwritten) = (written_by_name(&body), overwritten(&body, variables));
        for (original, size) in originals {
            let Variable { name, ty, is_array, role, .. } = &variables[original];
            let is_written = written.contains(&original) && !matches!(role, Role::Constant(_));
            let name = format!("{name}_{suffix}");
            let mirror = variables.add(Variable::new(name, *ty, *is_array, Role::Local, variables[original].origin));
            (variables[mirror].space, variables[mirror].banks) = (space, variables[original].banks.clone());
            block.locals.push(mirror);
            if !size.clone().is_some_and(|size| overwritten.contains(&(original, size))) {
                block.statements.push(copy(original, mirror, size.as_ref(), variables).at(origin));
            }
            // A scalar argument is the callee's own.
            if is_written && (size.is_some() || variables[original].role != Role::Argument) {
                back.push(copy(mirror, original, size.as_ref(), variables).at(origin));
            }
            mirrors.0.insert(original, (mirror, size));
        }
        mirrors.block(&mut body);
        block.append(body);
        block.statements.extend(back);
        block
    }
}

fn copy(from: VarId, to: VarId, size: Option<&Index>, variables: &Variables) -> StatementKind {
    let Some(size) = size else { return StatementKind::Assign(Place::scalar(to), variables.load(Place::scalar(from))) };
    let [from, output] = [from, to].map(|variable| Window::whole(variable, Layout::row_major(vec![size.clone()])));
    StatementKind::Call(Box::new(Call { routine: Routine::Transfer, inputs: vec![from], output, scalars: Vec::new() }))
}

pub fn move_to_device(kernel: &mut Kernel, moved: &[VarId], device: &str) {
    let mut originals = Vec::new();
    for &variable in moved {
        match &kernel.variables[variable].role {
            Role::Argument => originals.push((variable, kernel.variables[variable].span.clone())),
            Role::Constant(values) => originals.push((variable, Some((values.len() as i64).into()))),
            _ => kernel.variables[variable].space = Space::Device,
        }
    }
    let body = std::mem::take(&mut kernel.body);
    kernel.body = Mirrors::around(body, originals, (Space::Device, device), &mut kernel.variables, kernel.origin);
}
