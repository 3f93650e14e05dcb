//! Copies within an FPGA's kernel: through FIFOs, into shift registers, and between vectors of different widths.

use sdfg_ir::poly::Op;
use sdfg_ir::{BinaryOp, Expr};

use super::copy::paired;

use super::{Lowerer, Result};
use crate::{Block, Chip, For, Index, Place, Selector, StatementKind, Ty, Value, ValueKind, Window};

/// How many elements of a type a number of lanes makes.
pub(super) fn count_as(lanes: Index, ty: Ty) -> Index {
    Index::op(Op::TruncDiv, lanes, ty.width().into())
}

/// The path to one number of a vector, or of a vector of vectors.
fn path_to(ty: Ty, lane: Index) -> Vec<Index> {
    match ty {
        Ty::Vectors(_, lanes, _) => {
            [Op::TruncDiv, Op::TruncRem].map(|op| Index::op(op, lane.clone(), i64::from(lanes).into())).into()
        }
        Ty::Vector(..) => vec![lane],
        _ => Vec::new(),
    }
}

fn lane_of(value: &Value, lane: Index) -> Value {
    path_to(value.ty, lane).into_iter().fold(value.clone(), Value::lane)
}

impl Lowerer<'_> {
    fn carried(&self, window: &Window) -> Ty {
        self.streamed(window).unwrap_or(self.variables[window.variable()].ty)
    }

    pub(super) fn lanes_in(&self, window: &Window) -> Index {
        window.element_count() * self.carried(window).width()
    }

    /// Whether [`Self::copy_on_chip`] is the way to copy between them.
    pub(super) fn needs_chip(&self, from: &Window, to: &Window) -> bool {
        let widths = [from, to].map(|it| self.carried(it).width());
        [from, to].iter().any(|it| self.variables.is_fifo(it.variable()))
            || self.is_in_fabric() && widths[0] != widths[1] && self.streamed(from).or(self.streamed(to)).is_none()
    }

    /// A FIFO gives or takes what the other end holds. Between two of them, `words` of the wider type move.
    pub(super) fn copy_on_chip(
        &mut self,
        from: &Window,
        to: &Window,
        words: Option<Index>,
        wcr: Option<&Expr>,
    ) -> Result<()> {
        let (source, target) = (self.carried(from), self.carried(to));
        let (wide, narrow) = if source.width() > target.width() { (source, target) } else { (target, source) };
        if wide.width() % narrow.width() != 0 || wide.width() != narrow.width() && matches!(narrow, Ty::Vectors(..)) {
            return self.unsupported(format!(
                "`{}` cannot be divided into `{}`",
                self.describe(wide),
                self.describe(narrow)
            ));
        }
        let factor = wide.width() / narrow.width();
        let is_queue = |it: &Window| self.streamed(it).is_some() && it.is_one_element();
        let sized: Vec<_> = [from, to].into_iter().filter(|it| !is_queue(it)).collect();
        let (reads_queue, writes_queue) = (is_queue(from), is_queue(to));
        if factor == 1 {
            let memory = sized.iter().find(|it| self.streamed(it).is_none()).or(sized.first());
            let extents = memory.map_or(vec![words.unwrap_or(1.into())], |it| (*it).clone().squeezed().extents());
            return self.for_each_index(&extents, |this, indices| {
                let value = this.read(nth(from, &extents, indices));
                this.write(nth(to, &extents, indices), value, wcr)
            });
        }
        let lanes = sized.iter().map(|it| self.lanes_in(it)).reduce(|a, b| Index::op(Op::Min, a, b));
        let words = lanes.map_or(words.unwrap_or(1.into()), |lanes| count_as(lanes, wide));
        let [from, to] = [from, to].map(|it| it.flattened().unwrap_or(it.clone()));
        let parts = [words.clone() * factor];
        let held = Place::scalar(self.local("wide", wide));
        self.for_each_index(std::slice::from_ref(&words), |this, word| {
            let whole = |window: &Window| nth(window, std::slice::from_ref(&words), word);
            let part = |window: &Window, at: &Index| nth(window, &parts, &[word[0].clone() * factor + at]);
            if source == wide {
                let fetch = this.block_of(|this| {
                    let value = this.read(whole(&from));
                    this.write(held.clone(), value, None)
                })?;
                this.for_each_part(factor, writes_queue, [fetch, Block::default()], |this, at| {
                    let value = this.part_of(held.clone(), narrow, at);
                    this.write(part(&to, at), value, wcr)
                })
            } else {
                let deliver = this.block_of(|this| this.write(whole(&to), this.variables.load(held.clone()), wcr))?;
                this.for_each_part(factor, reads_queue, [Block::default(), deliver], |this, at| {
                    let value = this.read(part(&from, at));
                    this.set_part(&held, at, value)
                })
            }
        })
    }

    /// A FIFO moves one part in each cycle. The nest is then kept perfect, so that it becomes one pipeline.
    fn for_each_part(
        &mut self,
        count: i64,
        is_serial: bool,
        [before, after]: [Block; 2],
        each: impl FnOnce(&mut Self, &Index) -> Result<()>,
    ) -> Result<()> {
        let counter = self.variables.counter("part", self.origin);
        let at = Index::variable(counter);
        let mut body = self.block_of(|this| each(this, &at))?;
        let mut outside = [before, after];
        if is_serial {
            let mut only_at = |number: i64, side: usize| {
                let is_there = Value::compare(BinaryOp::Eq, at.clone(), number.into());
                let block = Some(std::mem::take(&mut outside[side])).filter(|it| !it.is_empty());
                block.map(|block| StatementKind::If(is_there, block, Block::default()).at(self.origin))
            };
            body.statements.splice(..0, only_at(0, 0));
            body.statements.extend(only_at(count - 1, 1));
        }
        let mut parts = For::over(counter, &count.into(), body);
        parts.requests.staging.is_unrolled = !is_serial;
        let [before, after] = outside;
        self.block.append(before);
        self.emit(StatementKind::For(Box::new(parts)));
        self.block.append(after);
        Ok(())
    }

    fn part_of(&self, wide: Place, ty: Ty, at: &Index) -> Value {
        let wide = self.variables.load(wide);
        let lane = |lane: i64| lane_of(&wide, at.clone() * ty.width() + lane);
        match (wide.ty, ty) {
            (Ty::Vectors(_, inner, _), Ty::Vector(_, lanes)) if inner == lanes => wide.lane(at.clone()),
            (_, Ty::Vector(prim, _)) => {
                Value::new(ty, ValueKind::Compose((0..ty.width()).map(|at| lane(at).cast(prim)).collect()))
            }
            _ => lane(0),
        }
    }

    fn set_part(&mut self, wide: &Place, at: &Index, value: Value) -> Result<()> {
        let (ty, value) = (self.variables[wide.variable].ty, self.named_once(value));
        let Some(prim) = ty.innermost() else { return self.unsupported("only vectors of numbers can be packed") };
        for lane in 0..value.ty.width() {
            let path = path_to(ty, at.clone() * value.ty.width() + lane).into_iter().map(Selector::Lane).collect();
            let number = self.convert(lane_of(&value, lane.into()), prim.into())?;
            self.emit(StatementKind::AssignPart(wide.clone(), path, number));
        }
        Ok(())
    }

    /// Makes room at the end of a shift register for what is about to be written into `part` of it.
    pub(super) fn shift(&mut self, register: &Window, part: &Window) -> Result<()> {
        let Some(register) = register.flattened() else {
            return self.unsupported("the elements of a shift register must lie side by side");
        };
        let by = part.element_count();
        let kept = &register.axes[0].extent - &by;
        let mut moves = self.block_of(|this| {
            this.for_each_index(&[kept], |this, at| {
                let value = this.variables.load(register.at(&[&at[0] + &by]));
                this.write(register.at(at), value, None)
            })
        })?;
        unroll_all(&mut moves);
        self.block.append(moves);
        Ok(())
    }

    /// A copy's loops are unrolled if either end is in registers, and the other is no FIFO.
    pub(super) fn is_parallel_copy(&self, from: &Window, to: &Window) -> bool {
        let ends = [from, to].map(|it| self.variables[it.variable()].chip);
        ends.contains(&Some(Chip::Registers)) && !ends.iter().any(|it| matches!(it, Some(Chip::Fifo { .. })))
    }
}

pub(super) fn unroll_all(block: &mut Block) {
    block.for_each_block(&mut |block| {
        for statement in &mut block.statements {
            if let StatementKind::For(each) = &mut statement.kind {
                each.requests.staging.is_unrolled = true;
            }
        }
    });
}

/// The window's element that is as far along as `indices` are in `extents`. One element stands for all.
fn nth(window: &Window, extents: &[Index], indices: &[Index]) -> Place {
    let window = window.clone().squeezed();
    window.at(&paired(&window, extents, indices))
}
