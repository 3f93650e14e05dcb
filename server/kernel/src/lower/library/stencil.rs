//! The stencil node: code that reads its fields at constant offsets from a centre.

use sdfg_analysis::names;
use sdfg_formats::{Json, python};
use sdfg_ir::{BinaryOp, Code, ExprKind, Language, Prim};

use super::Ports;
use super::ports::Port;
use crate::lower::properties::expression_of;
use crate::lower::python::{Binding, Locals};
use crate::lower::{Lowerer, Result};
use crate::{Index, Value, Window};

/// What a read outside its field gives.
enum Boundary {
    /// Nothing: the point is not computed.
    Shrink,
    Constant(Value),
    Centre,
}

struct Field<'p> {
    port: Port<'p>,
    /// The axes of the iteration space that it has.
    axes: Vec<usize>,
    /// As the code writes them.
    offsets: Vec<Vec<i64>>,
    boundary: Boundary,
}

impl<'p> Lowerer<'p> {
    /// The offsets of a field of vectors count its numbers, along its last axis.
    fn as_numbers(&mut self, port: &Port<'p>) -> Result<Port<'p>> {
        let lanes = self.variables[port.window.variable()].ty.lanes();
        let Some(lanes) = lanes.filter(|_| port.window.axes.last().is_some_and(|it| it.stride.is(1))) else {
            return Ok(port.clone());
        };
        let numbers = self.unpacked(port.window.clone())?;
        let mut dimensions = numbers.first.layout.dimensions[..port.window.axes.len()].to_vec();
        if let Some(last) = dimensions.last_mut() {
            (last.extent, last.stride) = (last.extent.clone() * i64::from(lanes), 1.into());
        }
        Ok(Port { window: numbers.viewed(dimensions), ..port.clone() })
    }

    pub(super) fn stencil(&mut self, ports: &Ports<'p>) -> Result<()> {
        let mut unpacked = |all: &[Port<'p>]| all.iter().map(|port| self.as_numbers(port)).collect::<Result<_>>();
        let ports = &Ports { inputs: unpacked(&ports.inputs)?, outputs: unpacked(&ports.outputs)?, ..*ports };
        self.numbers_only(ports.windows())?;
        let json = ports.properties.json("code").unwrap_or_default();
        let text = json.get("string_data").unwrap_or(&json).as_str().unwrap_or_default();
        let statements = python::statements(text, self.program.generation).value;
        let code = Code { language: Language::Python, text: text.into(), statements };
        let Some(space) = ports.outputs.iter().map(|port| port.window.extents()).max_by_key(Vec::len) else {
            return self.unsupported("this stencil has no output");
        };
        if code.statements.is_none() {
            return self.unsupported("the code of this stencil is no Python");
        }
        let mut fields = |of: &[Port<'p>]| of.iter().map(|port| self.field(ports, port, &code, space.len())).collect();
        let (inputs, outputs): (Result<Vec<_>>, Result<Vec<_>>) = (fields(&ports.inputs), fields(&ports.outputs));
        let (mut inputs, outputs) = (inputs?, outputs?);
        // The point that is written is the centre, whatever offset the code gives it.
        let centre = outputs[0].offsets.first().cloned().unwrap_or_default();
        if outputs.iter().any(|it| it.axes.len() != space.len() || it.offsets.as_slice() != [centre.clone()]) {
            return self.unsupported("a stencil must write each output at one offset, the same for all");
        }
        for (input, output) in (0..inputs.len()).flat_map(|input| outputs.iter().map(move |it| (input, it))) {
            inputs[input].port.window = self.apart_from(inputs[input].port.window.clone(), &output.port.window)?;
        }
        let (mut before, mut after) = (vec![0; space.len()], vec![0; space.len()]);
        for field in inputs.iter().filter(|field| matches!(field.boundary, Boundary::Shrink)) {
            for (offset, &axis) in field.offsets.iter().flat_map(|offsets| offsets.iter().zip(&field.axes)) {
                before[axis] = before[axis].max(centre[axis] - offset);
                after[axis] = after[axis].max(offset - centre[axis]);
            }
        }
        let extents: Vec<_> = (0..space.len()).map(|axis| space[axis].clone() - (before[axis] + after[axis])).collect();
        self.for_each_index(&extents, |this, at| {
            let point: Vec<_> = at.iter().zip(before).map(|(index, skipped)| index.clone() + skipped).collect();
            let mut locals = Locals::default();
            for field in &inputs {
                let binding = this.neighbours(field, &point, &centre);
                locals.insert(field.port.connector.into(), binding);
            }
            let result =
                |field: &Field| this.local(field.port.connector, this.variables[field.port.window.variable()].ty);
            let results: Vec<_> = outputs.iter().map(result).collect();
            for (field, result) in outputs.iter().zip(&results) {
                locals.insert(field.port.connector.into(), Binding::Neighbours(vec![(centre.clone(), *result)]));
            }
            this.script(&code, locals)?;
            let mut written = outputs.iter().zip(results);
            written.try_for_each(|(it, result)| {
                this.write(it.port.window.at(&point), this.load_scalar(result), it.port.wcr)
            })
        })
    }

    fn field(&mut self, ports: &Ports, port: &Port<'p>, code: &Code, rank: usize) -> Result<Field<'p>> {
        let name = port.connector;
        // DaCe saves an ordered dictionary as a list of dictionaries with one entry each.
        let own = |key| {
            let json = ports.properties.json(key)?;
            json.items().iter().chain([&json]).find_map(|entries| entries.get(name)).cloned()
        };
        let axes: Vec<usize> = match own("iterator_mapping") {
            Some(used) => (0..rank).filter(|axis| used.items().get(*axis) == Some(&Json::Bool(true))).collect(),
            None => (0..rank).collect(),
        };
        let mut accesses = Vec::new();
        names::for_each_expr(code, |expr| {
            expr.walk(&mut |part| match part.kind() {
                ExprKind::Subscript(base, indices) if base.as_name().is_some_and(|it| it == name) => {
                    let offset = |it: &sdfg_ir::Expr| i32::try_from(it.as_int()?).ok().map(i64::from);
                    let offsets = indices.iter().map(offset).collect::<Option<Vec<_>>>();
                    accesses.push(offsets.filter(|offsets| offsets.len() == axes.len()));
                }
                _ => {}
            });
        });
        let Some(mut offsets) = accesses.into_iter().collect::<Option<Vec<_>>>() else {
            return self.unsupported(format!("`{name}` must be indexed by {} constant offsets", axes.len()));
        };
        offsets.sort();
        offsets.dedup();
        let condition = own("boundary_conditions").unwrap_or_default();
        let boundary =
            match (condition.get("btype").and_then(Json::as_str), condition.get("value").and_then(expression_of)) {
                (None | Some("shrink"), _) => Boundary::Shrink,
                (Some("copy"), _) => Boundary::Centre,
                (Some("constant"), Some(value)) => {
                    Boundary::Constant(self.value(&value).and_then(|it| self.number(it))?)
                }
                _ => return self.unsupported(format!("the boundary condition of `{name}` is not understood")),
            };
        let window: Window = self.with_rank(port.window.clone(), axes.len())?;
        Ok(Field { port: Port { window, ..port.clone() }, axes, offsets, boundary })
    }

    /// Loads what the code reads of a field around a point.
    fn neighbours(&mut self, field: &Field, point: &[Index], centre: &[i64]) -> Binding {
        let window = &field.port.window;
        let middle: Vec<_> = field.axes.iter().map(|axis| point[*axis].clone()).collect();
        if middle.is_empty() {
            return Binding::Scalar(self.hold(field.port.connector, self.variables.load(window.first.clone())));
        }
        let mut loaded = Vec::new();
        for offsets in &field.offsets {
            let steps: Vec<_> = offsets.iter().zip(&field.axes).map(|(offset, axis)| offset - centre[*axis]).collect();
            let at: Vec<_> = middle.iter().zip(&steps).map(|(index, step)| index.clone() + *step).collect();
            let moved = at.iter().zip(&window.axes).zip(steps).filter(|(_, step)| *step != 0);
            let is_outside = moved.map(|((index, axis), step)| {
                let (op, edge) = if step < 0 { (BinaryOp::Lt, 0.into()) } else { (BinaryOp::Ge, axis.extent.clone()) };
                Value::binary(op, Value::size(index.clone()), Value::index(edge, Prim::Int64))
            });
            let inside = self.variables.load(window.at(&at));
            let value = match (&field.boundary, is_outside.reduce(|any, next| Value::binary(BinaryOp::Or, any, next))) {
                (Boundary::Constant(value), Some(is_outside)) => {
                    Value::select(is_outside, value.clone().cast(inside.ty), inside)
                }
                (Boundary::Centre, Some(is_outside)) => {
                    Value::select(is_outside, self.variables.load(window.at(&middle)), inside)
                }
                _ => inside,
            };
            loaded.push((offsets.clone(), self.hold(field.port.connector, value)));
        }
        Binding::Neighbours(loaded)
    }
}
