//! Pipeline scopes: one flat loop, which steps the scope's parameters itself.

use sdfg_ir::{BinaryOp, Expr, Name, NameMap, NodeId, Prim, Scope, UnaryOp};

use super::dataflow::Flow;
use super::properties::Properties;
use super::{Lowerer, Result};
use crate::{Block, For, Index, Place, Staging, StatementKind, Value, VarId};

impl<'p> Lowerer<'p> {
    pub(super) fn pipeline(
        &mut self,
        flow: &mut Flow<'p>,
        (entry, scope): (NodeId, &'p Scope),
        phases: [&Expr; 2],
        iterators: &NameMap<Expr>,
    ) -> Result<()> {
        let node = &flow.state.flow[entry];
        let (mut total, mut counters) = (Index::from(1), Vec::new());
        for (name, range) in scope.parameters.iter().zip(&scope.ranges.0) {
            let [start, last, step] = self.bounds(name, range)?;
            total = total * &Index::op(sdfg_ir::poly::Op::Max, Index::count(&start, &last, &step), 0.into());
            counters.push((self.hold(name.clone(), Value::size(start.clone())), [start, last, step]));
        }
        let mut names: Vec<(Name, VarId)> =
            scope.parameters.iter().cloned().zip(counters.iter().map(|it| it.0)).collect();
        for (name, first) in iterators {
            let first = self.index(first)?;
            let iterator = self.hold(name.clone(), Value::size(first));
            self.iterators.insert(iterator);
            self.data_scalars.insert(iterator);
            names.push((name.clone(), iterator));
        }
        let [init, drain] = phases.map(|size| self.index(size));
        let (init, drain) = (init?, drain?);
        let overlaps = ["init_overlap", "drain_overlap"].map(|key| Properties(&node.extras).flag(key).unwrap_or(true));
        for (size, _) in [&init, &drain].into_iter().zip(overlaps).filter(|(_, overlaps)| !overlaps) {
            total = total + size;
        }
        let (flat, total) = (format!("__{}", scope.parameters.concat()), self.frozen(total));
        let cycle = self.variables.counter("cycle", self.origin);
        let now = Value::size(Index::variable(cycle));
        let is_in_phase = [
            Value::binary(BinaryOp::Lt, now.clone(), Value::size(init.clone())),
            Value::binary(BinaryOp::Ge, now.clone(), Value::size(&total - &drain)),
        ];
        let named = names.into_iter().map(|(name, variable)| (name, self.variables.load(Place::scalar(variable))));
        self.frame.parameters.extend(named.chain([(flat.clone().into(), now)]));
        let resolutions = self.resolutions;
        let body = self.block_of(|this| {
            let mut advances = None;
            for (at, (phase, size)) in [("init", &init), ("drain", &drain)].into_iter().enumerate() {
                let held = this.hold(format!("is_{phase}"), is_in_phase[at].clone());
                this.frame.parameters.push((format!("{flat}_{phase}").into(), this.load_scalar(held)));
                let is_outside = Value::unary(UnaryOp::Not, this.load_scalar(held));
                let all = advances.take().into_iter().chain((!overlaps[at] && !size.is(0)).then_some(is_outside));
                advances = all.reduce(|first, second| Value::binary(BinaryOp::And, first, second));
            }
            this.scope(flow, Some(entry));
            let step = this.next_point(&counters);
            match advances {
                Some(condition) => this.emit(StatementKind::If(condition, step, Block::default())),
                None => this.block.append(step),
            }
            Ok(())
        })?;
        let mut each = For { title: node.label.clone(), ..For::over(cycle, &total, body) };
        let has_no_dependence = self.resolutions == resolutions;
        each.requests.staging = Staging { is_pipelined: true, has_no_dependence, is_unrolled: false };
        self.emit(StatementKind::For(Box::new(each)));
        Ok(())
    }

    /// Steps the last counter, and carries into those before it.
    fn next_point(&self, counters: &[(VarId, [Index; 3])]) -> Block {
        counters.iter().fold(Block::default(), |carry, (counter, [start, last, step])| {
            let set = |to: Index| {
                StatementKind::Assign(Place::scalar(*counter), Value::index(to, Prim::Int64)).at(self.origin)
            };
            let next = Index::variable(*counter) + step;
            let mut wrap = Block::from(set(start.clone()));
            wrap.append(carry);
            let is_past = Value::compare(BinaryOp::Gt, next.clone(), last.clone());
            StatementKind::If(is_past, wrap, set(next).into()).at(self.origin).into()
        })
    }
}
