//! The nodes of DaCe's standard library that copy, select or search, most of which are Fortran's intrinsics.

use sdfg_ir::poly::Op;
use sdfg_ir::{BinaryOp, Expr, Function, Prim, UnaryOp};

use super::product::broadcast;
use super::{Operands, Ports};
use crate::lower::{Lowerer, Result};
use crate::{Axis, Block, Fold, Index, Place, StatementKind, Ty, Value, Window};

pub(super) type Expansion<'p> = fn(&mut Lowerer<'p>, &Ports<'p>) -> Result<()>;

pub(super) fn expansion<'p>(class: &str) -> Option<Expansion<'p>> {
    Some(match class {
        "CopyLibraryNode" => Lowerer::copy_node,
        "FillLibraryNode" => Lowerer::fill_node,
        "MergeLibraryNode" => Lowerer::merge,
        "Broadcast" => Lowerer::spread,
        "CShift" => Lowerer::rotate,
        "AllNode" | "AnyNode" | "CountLibraryNode" | "Norm2" => Lowerer::summarize,
        "ArgMin" | "ArgMax" => Lowerer::locate_extreme,
        _ => return None,
    })
}

/// An input, cut into the lines along which a node reduces it.
struct Lines {
    /// The axis of the lines, or `None` if the whole input is one.
    axis: Option<usize>,
    /// The extents of the other axes.
    across: Vec<Index>,
    along: Vec<Index>,
}

impl Lines {
    fn indices(&self, across: &[Index], along: &[Index]) -> Vec<Index> {
        let at = self.axis.unwrap_or(0);
        [&across[..at], along, &across[at..]].concat()
    }
}

impl<'p> Lowerer<'p> {
    fn copy_node(&mut self, ports: &Ports<'p>) -> Result<()> {
        let operands = self.operands(ports)?;
        self.copy(self.input(&operands, "_cpy_in")?, operands.output, operands.wcr)
    }

    fn fill_node(&mut self, ports: &Ports<'p>) -> Result<()> {
        let operands = self.operands(ports)?;
        let value = match operands.find("_fill_val") {
            Some(given) => self.variables.load(given.first),
            None => self.value(&ports.properties.expression("value").unwrap_or(Expr::int(0)))?,
        };
        let value = self.named_once(value);
        self.for_each_index(&operands.output.extents(), |this, at| {
            this.write(operands.output.at(at), value, operands.wcr)
        })
    }

    /// An input that NumPy's rule stretches to the output.
    fn stretched(&mut self, operands: &Operands, connector: &str) -> Result<Window> {
        let mut input = self.element_wise_input(operands, connector)?;
        if input.axes.len() > operands.output.axes.len() {
            input = self.with_rank(input, operands.output.axes.len())?;
        }
        Ok(input)
    }

    fn merge(&mut self, ports: &Ports<'p>) -> Result<()> {
        self.numbers_only(ports.windows())?;
        let operands = self.operands(ports)?;
        let [mask, then, otherwise] = ["_mrg_mask", "_mrg_t", "_mrg_f"].map(|name| self.stretched(&operands, name));
        let inputs = [mask?, then?, otherwise?];
        self.for_each_index(&operands.output.extents(), |this, at| {
            let [mask, then, otherwise] = inputs.map(|it| this.variables.load(it.at(&broadcast(&it, at, 0))));
            this.write(operands.output.at(at), Value::select(mask, then, otherwise), operands.wcr)
        })
    }

    /// The axis that `dim` names, which counts from 1.
    fn fortran_axis(&self, dim: i64, rank: usize) -> Result<usize> {
        let axis = usize::try_from(dim).ok().and_then(|dim| dim.checked_sub(1)).filter(|axis| *axis < rank);
        axis.map_or_else(|| self.unsupported(format!("`dim` is {dim}, and the operand has {rank} dimensions")), Ok)
    }

    fn spread(&mut self, ports: &Ports<'p>) -> Result<()> {
        let operands = self.operands(ports)?;
        let (mut input, rank) = (self.stretched(&operands, "_src")?, operands.output.axes.len());
        let dim = ports.properties.json("dim").map_or(Some(1), |_| ports.properties.integer("dim"));
        if let Some(dim) = dim.filter(|_| !input.is_one_element()) {
            let axis = self.fortran_axis(dim, rank)?;
            input = self.with_rank(input, rank - 1)?;
            input.axes.insert(axis, Axis { extent: 1.into(), stride: 1.into(), along: None });
        }
        self.for_each_index(&operands.output.extents(), |this, at| {
            this.write(operands.output.at(at), this.variables.load(input.at(&broadcast(&input, at, 0))), operands.wcr)
        })
    }

    fn rotate(&mut self, ports: &Ports<'p>) -> Result<()> {
        let operands = self.operands(ports)?;
        let input = self.safe_input(&operands, "_x")?;
        let output = self.with_rank(operands.output.clone(), input.axes.len())?;
        let axis = self.fortran_axis(ports.properties.integer("dim").unwrap_or(1), input.axes.len())?;
        let Some(shift) = ports.properties.expression("shift") else {
            return self.unsupported("this node does not say by how much to shift");
        };
        let is_numpy = ports.properties.choice("direction").is_some_and(|it| it.eq_ignore_ascii_case("numpy"));
        let shift = self.index(&shift)? * if is_numpy { -1 } else { 1 };
        self.for_each_index(&input.extents(), |this, at| {
            let mut from = at.to_vec();
            from[axis] = Index::op(Op::FloorRem, &at[axis] + &shift, input.axes[axis].extent.clone());
            this.write(output.at(at), this.variables.load(input.at(&from)), operands.wcr)
        })
    }

    fn lines(&self, ports: &Ports, input: &Window) -> Result<Lines> {
        let dim = ports.properties.integer("dim").filter(|dim| *dim != -1);
        let axis = dim.map(|dim| self.fortran_axis(dim, input.axes.len())).transpose()?;
        let mut across = input.extents();
        let along = axis.map_or_else(|| std::mem::take(&mut across), |_| Vec::new());
        let along = axis.map_or(along, |axis| vec![across.remove(axis)]);
        Ok(Lines { axis, across, along })
    }

    fn summarize(&mut self, ports: &Ports<'p>) -> Result<()> {
        self.numbers_only(ports.windows())?;
        let operands = self.operands(ports)?;
        let (connector, fold, ty) = match ports.class {
            "AllNode" => ("_mask", Fold::And, Some(Prim::Bool)),
            "AnyNode" => ("_mask", Fold::Or, Some(Prim::Bool)),
            "CountLibraryNode" => ("_cnt_in", Fold::Sum, Some(Prim::Int64)),
            _ => ("_x", Fold::Sum, None),
        };
        let input = self.safe_input(&operands, connector)?;
        let (is_norm, lines) = (ty.is_none(), self.lines(ports, &input)?);
        let ty = ty.map_or_else(|| Value::zero(self.variables[input.variable()].ty).widened().ty, Ty::from);
        let output = self.with_rank(operands.output.clone(), lines.across.len())?;
        self.for_each_index(&lines.across, |this, across| {
            let total = this.hold("total", fold.identity(ty));
            this.for_each_index(&lines.along, |this, along| {
                let element = this.variables.load(input.at(&lines.indices(across, along)));
                let part = if is_norm {
                    Value::binary(BinaryOp::Mul, element.clone(), element)
                } else {
                    element.cast(Prim::Bool)
                };
                this.emit(StatementKind::Update(Place::scalar(total), fold, part.cast(ty)));
                Ok(())
            })?;
            let total = this.load_scalar(total);
            let result = if is_norm { Value::call(Function::Sqrt, vec![total]) } else { total };
            this.write(output.at(across), result, operands.wcr)
        })
    }

    /// Where no element counts, the position is the one past the end, or before the start when searching from the back.
    fn locate_extreme(&mut self, ports: &Ports<'p>) -> Result<()> {
        self.numbers_only(ports.windows())?;
        let operands = self.operands(ports)?;
        let input = self.safe_input(&operands, "_x")?;
        let ty = self.variables[input.variable()].ty;
        if ty.is_complex() {
            return self.unsupported("complex numbers have no least or greatest");
        }
        let mask = operands.find("_mask").map(|_| self.safe_input(&operands, "_mask")).transpose()?;
        let mask = mask.map(|mask| self.with_rank(mask, input.axes.len())).transpose()?;
        let (lines, is_back) = (self.lines(ports, &input)?, ports.properties.flag("back") == Some(true));
        let base = i64::from(ports.properties.flag("one_based").unwrap_or(true));
        let (fold, beats) = if ports.class == "ArgMin" { (Fold::Min, BinaryOp::Lt) } else { (Fold::Max, BinaryOp::Gt) };
        let output =
            self.with_rank(operands.output.clone(), if lines.axis.is_some() { lines.across.len() } else { 1 })?;
        let nowhere = Value::size(if is_back { (-1).into() } else { lines.along.iter().cloned().product() });
        self.for_each_index(&lines.across, |this, across| {
            let (best, found) = (this.hold("best", fold.identity(ty)), this.hold("position", nowhere.clone()));
            this.for_each_index(&lines.along, |this, along| {
                let at = lines.indices(across, along);
                let element = this.variables.load(input.at(&at));
                let compared = |op| Value::binary(op, element.clone(), this.load_scalar(best));
                let mut ties = compared(BinaryOp::Eq);
                if !is_back {
                    let is_set = Value::binary(BinaryOp::Ne, this.load_scalar(found), nowhere);
                    ties = Value::binary(BinaryOp::And, ties, Value::unary(UnaryOp::Not, is_set));
                }
                let wins = Value::binary(BinaryOp::Or, compared(beats), ties);
                let counts = mask.iter().map(|mask| this.variables.load(mask.at(&at)));
                let wins = counts.fold(wins, |wins, counts| Value::binary(BinaryOp::And, counts, wins));
                let position =
                    along.iter().zip(&lines.along).fold(Index::from(0), |all, (at, extent)| all * extent + at);
                let record = this.block_of(|this| {
                    this.write(Place::scalar(best), element, None)?;
                    this.write(Place::scalar(found), Value::size(position), None)
                })?;
                this.emit(StatementKind::If(wins, record, Block::default()));
                Ok(())
            })?;
            let mut position = Index::variable(found);
            if lines.axis.is_some() {
                return this.write(output.at(across), Value::size(position + base), operands.wcr);
            }
            for (axis, extent) in lines.along.iter().enumerate().rev() {
                let extent = Index::op(Op::Max, extent.clone(), 1.into());
                let index = Index::op(Op::TruncRem, position.clone(), extent.clone()) + base;
                this.write(output.at(&[(axis as i64).into()]), Value::size(index), operands.wcr)?;
                position = Index::op(Op::FloorDiv, position, extent);
            }
            Ok(())
        })
    }
}
