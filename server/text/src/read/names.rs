//! What names mean where they stand. A nested graph takes in the outer data that it mentions.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::*;

use super::Reader;
use crate::aliases::Aliases;
use crate::layout::passed_inward;
use crate::symbols::declared_type;

#[derive(Clone, PartialEq)]
pub enum Meaning {
    /// By its name in the graph, which differs where two blocks declare one name.
    Data(Name),
    Symbol,
    /// A constant, or a map's parameter.
    Fixed,
}

/// A graph that is being read.
#[derive(Default)]
pub struct Frame {
    pub graph: Graph,
    /// Outermost first. The first holds what has no declaration.
    pub blocks: Vec<FxHashMap<Name, Meaning>>,
    /// It sees the names of the graph around it.
    pub inherits: bool,
    /// It stands for control flow in a map or a state.
    pub is_implicit: bool,
    pub captures: Vec<Capture>,
    /// The data of each open map.
    pub locals: Vec<Vec<Name>>,
    /// Of the symbols that are mapped or set.
    pub value_types: FxHashMap<Name, DType>,
    pub load_operands: bool,
    /// The current state lacks a statement.
    pub damaged: bool,
    pub aliases: Aliases,
    /// The views whose declarations say nothing of strides.
    pub packed_views: FxHashSet<Name>,
    pub open_loops: Vec<Name>,
    /// The mentions of names that were not known where they stand.
    pub unknown: Vec<(Name, TextRange)>,
    counts: FxHashMap<Name, usize>,
}

pub struct Capture {
    pub inner: Name,
    pub outer: Name,
    /// Of its first mention.
    pub range: TextRange,
}

impl Frame {
    pub fn of(graph: Graph) -> Frame {
        Frame { graph, blocks: vec![FxHashMap::default(); 2], ..Frame::default() }
    }

    /// The name itself, unless other data has it.
    pub fn unused(&mut self, name: &Name) -> Name {
        let mut unused = name.clone();
        while self.graph.data.contains_key(&unused) {
            unused = format!("{name}_{}", self.count(name) + 1).into();
        }
        unused
    }

    fn count(&mut self, stem: &str) -> usize {
        *self.counts.entry(stem.into()).and_modify(|count| *count += 1).or_default()
    }
}

impl Reader<'_> {
    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("statements lie in a graph")
    }

    pub(super) fn graph(&self) -> &Graph {
        &self.frames.last().expect("statements lie in a graph").graph
    }

    pub(super) fn graph_mut(&mut self) -> &mut Graph {
        &mut self.frame().graph
    }

    /// The current graph, then those whose names it sees.
    fn visible_frames(&self) -> impl Iterator<Item = (usize, &Frame)> {
        let outermost = self.frames.iter().rposition(|frame| !frame.inherits).unwrap_or(0);
        self.frames.iter().enumerate().skip(outermost).rev()
    }

    /// With the position of the frame that declares it.
    pub(super) fn find(&self, name: &str) -> Option<(usize, &Meaning)> {
        let mut frames = self.visible_frames();
        frames.find_map(|(position, frame)| Some((position, frame.blocks.iter().rev().find_map(|it| it.get(name))?)))
    }

    pub(super) fn is_data(&self, name: &str) -> bool {
        matches!(self.find(name), Some((_, Meaning::Data(_))))
    }

    pub(super) fn doubt(&mut self, name: &Name, range: TextRange) {
        let is_unknown = self.find(name).is_none();
        if let Some(frame) = self.frames.last_mut().filter(|_| is_unknown) {
            if frame.graph.lost_declarations { &mut self.undeclared } else { &mut frame.unknown }
                .push((name.clone(), range));
        }
    }

    /// The name that data has in the current graph.
    pub(super) fn use_data(&mut self, written: &Name, range: TextRange) -> Option<Name> {
        self.doubt(written, range);
        let (home, Meaning::Data(name)) = self.find(written)? else { return None };
        let mut outer = name.clone();
        for position in home + 1..self.frames.len() {
            let descriptor = passed_inward(self.frames[position - 1].graph.data.get(&outer)?);
            let frame = &mut self.frames[position];
            let inner = frame.unused(written);
            frame.graph.data.insert(inner.clone(), descriptor);
            frame.blocks[0].insert(written.clone(), Meaning::Data(inner.clone()));
            frame.captures.push(Capture { inner: inner.clone(), outer, range });
            outer = inner;
        }
        Some(outer)
    }

    /// Reads with a block of names of its own.
    pub(super) fn in_block<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.frame().blocks.push(FxHashMap::default());
        let result = read(self);
        self.frame().blocks.pop();
        result
    }

    pub(super) fn block_names(&mut self) -> &mut FxHashMap<Name, Meaning> {
        self.frame().blocks.last_mut().expect("a frame has blocks")
    }

    /// Of a symbol or a constant.
    pub(super) fn type_of(&self, name: &Name) -> Option<DType> {
        let mut frames = self.visible_frames().map(|(_, frame)| frame);
        frames.find_map(|frame| declared_type(&frame.graph, name).or_else(|| frame.value_types.get(name).cloned()))
    }

    /// A generated name that the file does not use.
    pub(super) fn unwritten(&self, mut name: String) -> Name {
        while self.reserved.contains(&*name) {
            name.push('_');
        }
        name.into()
    }

    /// Another each time within one graph.
    pub(super) fn fresh(&mut self, stem: &str) -> Name {
        let count = self.frame().count(stem);
        self.unwritten(format!("{stem}{count}"))
    }

    /// Its access nodes lie in the current map.
    pub(super) fn add_data(&mut self, name: &Name, data: Data) {
        let frame = self.frame();
        frame.graph.data.insert(name.clone(), data);
        frame.locals.last_mut().into_iter().for_each(|locals| locals.push(name.clone()));
    }
}
