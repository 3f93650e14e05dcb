//! Copies between access nodes.

use sdfg_ir::poly::Op;
use sdfg_ir::{EdgeId, Expr, NodeId, NodeKind, Storage};

use super::dataflow::{End, Flow};
use super::widths::unroll_all;
use super::{Lowerer, Result};
use crate::{Dimension, Index, Layout, Window};

impl<'p> Lowerer<'p> {
    /// A copy into a scope happens at its destination; any other as soon as its source is ready.
    pub(super) fn copies_at(&mut self, flow: &mut Flow<'p>, node: NodeId) -> Result<()> {
        let state = flow.state;
        let is_entry = |node: NodeId| matches!(state.flow[node].kind, NodeKind::Entry(_));
        let entering = state.in_edges(node).into_iter().filter(|edge| is_entry(state.source(*edge)));
        let leaving = state.out_edges(node).into_iter().filter(|edge| !is_entry(state.destination(*edge)));
        self.copies_along(flow, entering.chain(leaving).collect());
        Ok(())
    }

    /// A copy between data outside a scope has no node within it.
    pub(super) fn copies_through(&mut self, flow: &mut Flow<'p>, entry: NodeId) {
        self.copies_along(flow, flow.scopes.edges_through(flow.state, entry));
    }

    fn copies_along(&mut self, flow: &mut Flow<'p>, edges: Vec<EdgeId>) {
        let state = flow.state;
        for edge in edges.into_iter().filter(|edge| state.flow[*edge].memlet.data.is_some()) {
            let (source, destination) = flow.paths.ends(state, edge);
            let is_view_edge = |end: NodeId| {
                let viewing = self.is_view(flow, end).then(|| flow.paths.view_edge(state, end)).flatten();
                viewing.is_some_and(|viewing| flow.paths.ends(state, viewing) == (source, destination))
            };
            let next = state.destination(edge);
            let is_ours = matches!(state.flow[next].kind, NodeKind::Exit { .. }) || !flow.is_foreign(next);
            if is_ours && [source, destination].into_iter().all(|end| flow.data_at(end).is_some() && !is_view_edge(end))
            {
                self.attempt(state.flow[edge].origin, |this| this.copy_along(flow, edge));
            }
        }
    }

    fn copy_along(&mut self, flow: &mut Flow<'p>, edge: EdgeId) -> Result<()> {
        let (from_subset, to_subset) = (flow.subset_at(edge, End::Source), flow.subset_at(edge, End::Destination));
        let from = match flow.passed(edge) {
            Some(consumed) => consumed,
            None => self.side(flow, edge, End::Source).and_then(|from| self.subset(&from, from_subset))?,
        };
        let to = self.side(flow, edge, End::Destination)?;
        if flow.sets_reference(edge) {
            let is_container = self.variables.types.target(self.variables[from.variable()].ty)
                == Some(self.variables[to.window.variable()].ty);
            let address = if is_container { self.variables.load(from.first) } else { self.address(from.first) };
            return self.point(&to.window, address);
        }
        let (whole, to) = (to.window.clone(), self.subset(&to, to_subset)?);
        if flow
            .data_at(flow.end(edge, End::Destination))
            .is_some_and(|it| self.storage(it) == Storage::FpgaShiftRegister)
        {
            self.shift(&whole, &to)?;
        }
        let is_parallel = self.is_parallel_copy(&from, &to);
        let mut loops = self.block_of(|this| this.copy_windows(flow, edge, from, to))?;
        if is_parallel {
            unroll_all(&mut loops);
        }
        self.block.append(loops);
        Ok(())
    }

    fn copy_windows(&mut self, flow: &Flow<'p>, edge: EdgeId, from: Window, to: Window) -> Result<()> {
        let (memlet, from_subset) = (flow.memlet(edge), flow.subset_at(edge, End::Source));
        let wcr = memlet.wcr.as_ref();
        if self.needs_chip(&from, &to) {
            let volume = memlet
                .volume
                .as_ref()
                .filter(|_| !memlet.dynamic && self.streamed(&from).and(self.streamed(&to)).is_some());
            let words = volume.map(|volume| self.size(volume)).transpose()?;
            return self.copy_on_chip(&from, &to, words, wcr);
        }
        if self.streamed(&from).or(self.streamed(&to)).is_some() {
            return self.copy_stream(&from, &to, wcr);
        }
        // The memlet's own subset says how much moves. The other end, if it has none, is filled from its start.
        let named = memlet.subset.as_ref();
        let source_decides = from_subset.zip(named).is_some_and(|(a, b)| std::ptr::eq(a, b));
        let (from, to) = self.lanes_as_elements(from, to)?;
        let (from, to) = if source_decides { (from.clone(), fitted(to, &from)) } else { (fitted(from, &to), to) };
        let extents = if source_decides { from.extents() } else { to.extents() };
        self.copy_elements(from, to, &extents, wcr)
    }

    /// Between vectors and numbers, or vectors of other lengths, a copy moves lanes.
    fn lanes_as_elements(&mut self, from: Window, to: Window) -> Result<(Window, Window)> {
        if self.variables[from.variable()].ty.width() == self.variables[to.variable()].ty.width() {
            return Ok((from, to));
        }
        let (from, to) = (self.unpacked(from)?, self.unpacked(to)?);
        let (Some(mut from_row), Some(mut to_row)) = (from.flattened(), to.flattened()) else { return Ok((from, to)) };
        // Transformations leave subsets that count lanes where they should count vectors.
        let count = Index::op(Op::Min, from_row.axes[0].extent.clone(), to_row.axes[0].extent.clone());
        if self.variables.can_evaluate(&count) {
            (from_row.axes[0].extent, to_row.axes[0].extent) = (count.clone(), count);
        }
        Ok((from_row, to_row))
    }

    /// A window of vectors as one of numbers, with a last axis for the lanes.
    pub(super) fn unpacked(&mut self, window: Window) -> Result<Window> {
        let ty = self.variables[window.variable()].ty;
        let (Some(lane), lanes) = (ty.part().and(ty.innermost()), ty.width()) else { return Ok(window) };
        let axes =
            window.axes.iter().map(|it| Dimension { extent: it.extent.clone(), stride: it.stride.clone() * lanes });
        let dimensions = axes.chain([Dimension { extent: lanes.into(), stride: 1.into() }]).collect();
        let size = (&window.first.layout.size - &window.first.position()) * lanes;
        let address = self.address(window.first);
        let variable = self.pointee("lanes", address, lane.into())?;
        Ok(Window::whole(variable, Layout { dimensions, offset: 0.into(), size }))
    }

    pub(super) fn copy(&mut self, from: Window, to: Window, wcr: Option<&Expr>) -> Result<()> {
        let extents = from.extents();
        self.copy_elements(from, to, &extents, wcr)
    }

    /// Pairs the elements of both windows in row-major order, as many as `extents` hold.
    fn copy_elements(&mut self, from: Window, to: Window, extents: &[Index], wcr: Option<&Expr>) -> Result<()> {
        let extents: Vec<_> = extents.iter().filter(|extent| !extent.is(1)).cloned().collect();
        let (mut from, to) = (from.squeezed(), to.squeezed());
        if self.may_overlap(&from, &to) && !extents.is_empty() {
            let staged = self.temporary("staged", self.variables[from.variable()].ty, extents.clone());
            self.variables[staged.variable()].space = self.variables[from.variable()].space;
            self.copy_apart(from, staged.clone(), &extents, None)?;
            from = staged;
        }
        self.copy_apart(from, to, &extents, wcr)
    }

    pub(super) fn copy_apart(&mut self, from: Window, to: Window, extents: &[Index], wcr: Option<&Expr>) -> Result<()> {
        if !extents.is_empty() && self.crosses_bus(&from, &to) {
            return self.transfer(from, to, extents, wcr);
        }
        self.for_each_index(extents, |this, indices| {
            let value = this.variables.load(from.at(&paired(&from, extents, indices)));
            this.write(to.at(&paired(&to, extents, indices)), value, wcr)
        })
    }
}

/// Of a window with the rank of `model` and more room, the corner with the model's extents.
fn fitted(window: Window, model: &Window) -> Window {
    let squeezed = (window.clone().squeezed(), model.clone().squeezed());
    let (mut window, model) = match squeezed {
        _ if window.element_count() == model.element_count() => return window,
        (window, model) if window.axes.len() == model.axes.len() => (window, model),
        _ if window.axes.len() == model.axes.len() => (window, model.clone()),
        _ => return window,
    };
    window.axes.iter_mut().zip(model.axes).for_each(|(axis, like)| axis.extent = like.extent);
    window
}

/// The indices of the window's element that is as far along as `indices` are in `extents`.
pub(super) fn paired(window: &Window, extents: &[Index], indices: &[Index]) -> Vec<Index> {
    let own = window.extents();
    if own.len() == extents.len() && own.iter().zip(extents).skip(1).all(|(a, b)| a == b) {
        return indices.to_vec();
    }
    let mut position = indices.iter().zip(extents).fold(Index::from(0), |all, (index, extent)| all * extent + index);
    let mut found = vec![Index::from(0); own.len()];
    for (at, extent) in own.iter().enumerate().skip(1).rev() {
        found[at] = Index::op(Op::TruncRem, position.clone(), extent.clone());
        position = Index::op(Op::TruncDiv, position, extent.clone());
    }
    if let Some(first) = found.first_mut() {
        *first = position;
    }
    found
}
