//! Finds the memory behind a name: views and the arguments of nested graphs stand for parts of other data.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use sdfg_ir::{BlockId, Data, DataKind, DataRole, EdgeId, Expr, Name, NodeId, Subset};

use super::builder::{Builder, Names};
use super::{Elements, Layout, Span, Value};
use crate::context::InState;

/// Views that look at each other are refused elsewhere.
const MOST_VIEWS: usize = 16;

/// The depth of the frame of each open scope's members.
pub(super) type Depths = FxHashMap<Option<NodeId>, usize>;

#[derive(Clone)]
pub(super) struct Alias<'a> {
    /// Its spans hold where the alias starts.
    root: Elements<'a>,
    /// For each dimension of the root, the alias's dimension that runs along it.
    along: Vec<Option<usize>>,
    pub home: usize,
    pub paths: Vec<(BlockId, EdgeId)>,
    /// A memlet further out resolves conflicts.
    pub accumulates: bool,
}

impl<'a> Alias<'a> {
    pub fn elements(&self, spans: &[Option<Span>]) -> Elements<'a> {
        let span = |(start, along): (&Option<Span>, &Option<usize>)| match along {
            Some(along) => Some(spans.get(*along)?.as_ref()?.shifted(&start.as_ref()?.start)),
            None => start.clone(),
        };
        self.root.with(self.root.spans.iter().zip(&self.along).map(span).collect())
    }

    /// The alias of `inner`, which lies over a part of `outer`, the data that this alias is of.
    pub fn narrowed(self, outer: (&Elements, &Names), inner: (&Data, &Names)) -> Self {
        let starts: Vec<_> = outer.0.spans.iter().map(|it| Some(Span::index(it.as_ref()?.start.clone()))).collect();
        let mut root = self.elements(&starts);
        let inner_along = matched_dimensions(outer, inner).unwrap_or_else(|| {
            root.spans.fill(None);
            Vec::new()
        });
        let along = self.along.iter().map(|outer| *inner_along.get((*outer)?)?).collect();
        Self { root, along, ..self }
    }
}

/// For each outer dimension, the inner one with its stride. `None` if the inner data is laid out in another way.
fn matched_dimensions(
    (outer, outside): (&Elements, &Names),
    (inner, inside): (&Data, &Names),
) -> Option<Vec<Option<usize>>> {
    let mut along = vec![None; outer.data.rank()];
    for (dimension, (extent, stride)) in inner.shape.iter().zip(&inner.strides).enumerate() {
        let extent = inside.value(extent)?;
        if extent.is(1) {
            continue;
        }
        let stride = inside.value(stride)?;
        let fits = |&at: &usize| {
            let count = outer.spans[at].as_ref().map(|it| Value::count(&it.start, &it.last, &it.step));
            let room = outer.layout.extents[at].as_ref().and_then(|whole| (whole - &extent).as_constant());
            along[at].is_none()
                && (count.as_ref() == Some(&extent) || room.is_some_and(|room| room >= 0) && count != Some(1.into()))
                && outside.value(&outer.data.strides[at]).as_ref() == Some(&stride)
        };
        let at = (0..along.len()).find(fits)?;
        along[at] = Some(dimension);
    }
    (inner.dtype == outer.data.dtype).then_some(along)
}

impl<'a> Builder<'a> {
    /// `None` unless the data is an array or a scalar. Without a subset of its rank, the spans are unknown.
    pub fn elements(&mut self, name: &Name, subset: Option<&Subset>) -> Option<Elements<'a>> {
        let at = self.names.at;
        let data = at.graph.data.get(name).filter(|data| matches!(data.kind, DataKind::Array | DataKind::Scalar))?;
        let layout = self.layout(name, data);
        let spans = match subset.filter(|subset| subset.rank() == data.rank()) {
            Some(subset) => {
                let span =
                    |(range, offset): (_, &Option<Value>)| Some(self.names.span(range)?.shifted(offset.as_ref()?));
                subset.0.iter().zip(&layout.offsets).map(span).collect()
            }
            None => vec![None; data.rank()],
        };
        Some(Elements { id: (at.id, name.clone()), data, spans, layout })
    }

    pub fn all_elements(&mut self, name: &Name) -> Option<Elements<'a>> {
        let elements = self.elements(name, None)?;
        let span = |extent: &Option<Value>| Some(Span { start: 0.into(), last: extent.clone()? - 1, step: 1.into() });
        Some(Elements { spans: elements.layout.extents.iter().map(span).collect(), ..elements })
    }

    fn layout(&mut self, name: &Name, data: &Data) -> Rc<Layout> {
        if let Some(layout) = self.names.layouts.get(name) {
            return layout.clone();
        }
        let mut changes = false;
        for expr in data.shape.iter().chain(&data.offset) {
            let is_fixed = |name| self.names.get(name).is_some() && !self.names.changing.contains(name);
            expr.walk(&mut |inner| changes |= inner.as_name().is_some_and(|name| !is_fixed(name)));
        }
        let values = |exprs: &[Expr]| exprs.iter().map(|expr| self.names.value(expr)).collect();
        let layout = Rc::new(Layout { extents: values(&data.shape), offsets: values(&data.offset) });
        if !changes {
            self.names.layouts.insert(name.clone(), layout.clone());
        }
        layout
    }

    /// Of data that is no view. A transient is private to the frames up to `depth`.
    pub fn alias_of_name(&mut self, name: &Name, depth: usize) -> Option<Alias<'a>> {
        if let Some(bound) = self.names.bound.get(name) {
            return bound.clone();
        }
        let root = self.elements(name, None).filter(|root| root.data.role == DataRole::Owned)?;
        let (rank, home) = (root.data.rank(), if root.data.transient { depth } else { self.names.depth });
        let root = Elements { spans: vec![Some(Span::index(0.into())); rank], ..root };
        let along = (0..rank).map(Some).collect();
        Some(Alias { root, along, home, paths: Vec::new(), accumulates: false })
    }

    pub fn alias_at(&mut self, state: &InState<'a>, access: NodeId, depths: &Depths) -> Option<Alias<'a>> {
        let mut views = Vec::new();
        let mut node = access;
        while state.data_at(node)?.1.is_view() && !self.names.bound.contains_key(state.data_at(node)?.0) {
            let edge = state.paths.view_edge(state.state, node).filter(|_| views.len() < MOST_VIEWS)?;
            let viewed = state.paths.viewed(state.state, node)?;
            views.push((state.data_at(node)?.1, edge, state.data_at(viewed)?.0));
            node = viewed;
        }
        let depth = state.scopes.parent(node).and_then(|scope| depths.get(&Some(scope)).copied());
        let mut alias = self.alias_of_name(state.data_at(node)?.0, depth.unwrap_or(self.names.depth))?;
        for (view, edge, viewed) in views.into_iter().rev() {
            let memlet = &state.state.flow[edge].memlet;
            let subset = if memlet.data.as_ref() == Some(viewed) { &memlet.subset } else { &memlet.other_subset };
            let outer = self.elements(viewed, subset.as_ref())?;
            alias = alias.narrowed((&outer, &self.names), (view, &self.names));
            alias.accumulates |= memlet.wcr.is_some();
            alias.paths.extend([state.paths.first(edge), state.paths.last(edge)].map(|edge| (state.block, edge)));
        }
        Some(alias)
    }
}
