//! The walk's state: open blocks and graphs, and what a name means in them.

use std::collections::{HashMap, HashSet};

use sdfg_ir::{Name, TextRange, named_constant};
use sdfg_syntax::ast::{self, Definition, Word};

use super::calls::Callee;
use super::nodes::Wiring;
use super::{Access, Block, Certainty, Entity, Id, Link, Mention, NameKind, Names, reached};
use crate::statements::graphs;

/// A graph that is being walked. Its symbols belong to all of it, and are the names of its outermost block.
#[derive(Default)]
pub struct Frame {
    /// The symbols that it gives a value itself. It takes the others from outside.
    pub bound: HashSet<Name>,
    pub loop_variables: Vec<Id>,
}

#[derive(Default)]
pub struct Resolver<'a> {
    pub text: &'a str,
    pub names: Names,
    pub block: usize,
    pub frames: Vec<Frame>,
    pub callees: HashMap<Name, Callee<'a>>,
    /// With the symbols of their shapes, which are those of whichever graph uses them.
    pub types: HashMap<Name, (Id, Vec<Id>)>,
    /// Those of the current named graph.
    pub type_parameters: HashMap<Name, Id>,
    pub wiring: Wiring<'a>,
    /// The mentions that are arguments of calls, with their parameters.
    pub passed: Vec<(usize, Id)>,
    /// What a nested graph's symbol has turned out to be.
    forwarded: HashMap<Id, Id>,
}

impl<'a> Resolver<'a> {
    pub fn resolve(file: &'a ast::File, text: &'a str) -> Names {
        let mut resolver = Resolver { text, ..Resolver::default() };
        for definition in &file.definitions {
            match definition {
                Definition::Graph(graph) => resolver.announce(graph),
                Definition::Type(declaration) => resolver.named_type(declaration),
                Definition::Structure(structure) => resolver.structure(structure),
                Definition::Broken(_) => {}
            }
        }
        graphs(file).for_each(|graph| resolver.walk_callee(&graph.name.name));
        resolver.finish()
    }

    pub fn entity(&mut self, name: &Name, kind: NameKind) -> Id {
        let name = name.clone();
        let entity = Entity {
            name,
            kind,
            declaration: None,
            written_type: None,
            structure: None,
            is_stream: false,
            sizes: Vec::new(),
            parts: Vec::new(),
        };
        self.names.entities.push(entity);
        self.names.entities.len() - 1
    }

    pub fn mention(&mut self, entity: Id, range: TextRange, access: Access, certainty: Certainty) {
        self.names.mentions.push(Mention { range, entity, access, declares: false, certainty });
    }

    /// Notes a declaration, of which an entity may have several.
    pub fn declaration(&mut self, entity: Id, range: TextRange, access: Access) {
        self.names.entities[entity].declaration.get_or_insert(range);
        self.names.mentions.push(Mention { range, entity, access, declares: true, certainty: Certainty::Sure });
    }

    /// An entity that no block knows.
    pub fn define(&mut self, word: &Word, kind: NameKind, access: Access) -> Id {
        let entity = self.entity(&word.name, kind);
        self.declaration(entity, word.range, access);
        entity
    }

    /// An entity of the current block.
    pub fn declare(&mut self, word: &Word, kind: NameKind, access: Access) -> Id {
        let entity = self.define(word, kind, access);
        self.make_known(entity, 0);
        entity
    }

    pub fn make_known(&mut self, entity: Id, from: u32) {
        self.names.blocks[self.block].names.insert(self.names.entities[entity].name.clone(), (entity, from));
    }

    pub fn link(&mut self, alias: Id, source: Id, may_tie: bool) {
        let is_tied = may_tie && self.names.entities[alias].name == self.names.entities[source].name;
        self.names.links.push(Link { alias, source, is_tied });
    }

    /// With whether it belongs to the current graph.
    pub fn find(&self, name: &str) -> Option<(Id, bool)> {
        let blocks = &self.names.blocks;
        let mut outward = std::iter::successors(Some(&blocks[self.block]), |block| Some(&blocks[block.parent?]));
        outward.find_map(|block| Some((block.names.get(name)?.0, block.graph == blocks[self.block].graph)))
    }

    /// A nested graph sees outer data, but has symbols of its own until it is known which it sets.
    pub fn lookup(&mut self, name: &Name) -> Id {
        match self.find(name) {
            Some((entity, is_own)) if is_own || self.names.entities[entity].kind.is_data() => entity,
            _ => self.wiring.inner_data.get(name).copied().unwrap_or_else(|| self.symbol(name)),
        }
    }

    /// The current graph's symbol or constant.
    pub fn symbol(&mut self, name: &Name) -> Id {
        let graph = self.names.blocks[self.block].graph;
        self.names.blocks[graph].names.get(name).map(|known| known.0).unwrap_or_else(|| {
            let symbol = self.entity(name, NameKind::Symbol);
            self.names.blocks[graph].names.insert(name.clone(), (symbol, 0));
            symbol
        })
    }

    pub fn bind(&mut self, name: &Name) {
        self.frames.last_mut().into_iter().for_each(|frame| _ = frame.bound.insert(name.clone()));
    }

    pub fn in_block<T>(&mut self, range: TextRange, walk: impl FnOnce(&mut Self) -> T) -> T {
        let (parent, graph) = (self.block, self.names.blocks[self.block].graph);
        self.names.blocks.push(Block { range, parent: Some(parent), graph, names: HashMap::new() });
        self.within(self.names.blocks.len() - 1, walk)
    }

    pub fn within<T>(&mut self, block: usize, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.block, block);
        let result = walk(self);
        self.block = outer;
        result
    }

    /// Walks a graph, and gives its block and the symbols that it takes from outside.
    pub fn in_graph(&mut self, range: TextRange, is_nested: bool, walk: impl FnOnce(&mut Self)) -> (usize, Vec<Id>) {
        let graph = self.names.blocks.len();
        self.names.blocks.push(Block { range, parent: is_nested.then_some(self.block), graph, names: HashMap::new() });
        self.frames.push(Frame::default());
        self.within(graph, |resolver| resolver.in_block(range, walk));
        let Frame { bound, loop_variables } = self.frames.pop().unwrap_or_default();
        for variable in loop_variables {
            if let Some(&(symbol, _)) = self.names.blocks[graph].names.get(&self.names.entities[variable].name) {
                self.link(variable, symbol, true);
            }
        }
        let free = self.names.blocks[graph].names.iter().filter(|(name, _)| !bound.contains(*name));
        let mut free: Vec<Id> = free.map(|(_, known)| known.0).collect();
        free.sort_unstable();
        (graph, free)
    }

    pub fn in_nested_graph(&mut self, range: TextRange, walk: impl FnOnce(&mut Self)) {
        let (graph, free) = self.in_graph(range, true, walk);
        for inner in free {
            let name = self.names.entities[inner].name.clone();
            let outer = self.lookup(&name);
            if self.names.entities[inner].declaration.is_some() {
                self.link(inner, outer, true);
            } else {
                self.forwarded.insert(inner, outer);
                self.names.blocks[graph].names.remove(&name);
            }
        }
    }

    fn finish(self) -> Names {
        let Resolver { mut names, forwarded, passed, .. } = self;
        let last = |entity| std::iter::successors(Some(entity), |it| forwarded.get(it).copied()).last();
        let ends = names.links.iter_mut().flat_map(|link| [&mut link.alias, &mut link.source]);
        for entity in ends.chain(names.mentions.iter_mut().map(|mention| &mut mention.entity)) {
            *entity = last(*entity).unwrap_or(*entity);
        }
        let written = names.mentions.iter().filter(|it| it.access == Access::Write).map(|it| it.entity).collect();
        let written: HashSet<Id> =
            reached(written, names.links.iter().map(|link| (link.alias, link.source))).into_iter().collect();
        for (argument, _) in passed.into_iter().filter(|(_, parameter)| written.contains(parameter)) {
            names.mentions[argument].access = Access::Write;
        }
        drop_mere_words(&mut names);
        // A value that several names share is walked once for each.
        names.mentions.sort_by_key(|mention| (mention.range.start, !mention.declares));
        names.mentions.dedup_by_key(|mention| mention.range.start);
        names
    }
}

/// Forgets the symbols that only unparsed words suggested, and constants such as `pi`.
fn drop_mere_words(names: &mut Names) {
    let is_real = |mention: &&Mention| {
        let Entity { name, declaration, .. } = &names.entities[mention.entity];
        declaration.is_some() || mention.certainty == Certainty::Sure && named_constant(name).is_none()
    };
    let real = names.mentions.iter().filter(is_real).map(|mention| mention.entity).collect();
    let real: HashSet<Id> = reached(real, names.ties()).into_iter().collect();
    names.mentions.retain(|mention| real.contains(&mention.entity));
    names.blocks.iter_mut().for_each(|block| block.names.retain(|_, (entity, _)| real.contains(entity)));
}
