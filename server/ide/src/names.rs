//! What each name in a text stands for, and where else it stands.
//!
//! The reader resolves names too, but keeps only the graph. This follows its rules of scope on the tree, so it also
//! covers broken lines and graphs that nothing calls.

mod calls;
mod code;
mod declarations;
mod expressions;
mod nodes;
mod resolver;
mod statements;

use std::collections::{HashMap, HashSet};

use sdfg_ir::{Name, TextRange};
use sdfg_syntax::ast;

use self::resolver::Resolver;

/// A position in [`Names::entities`].
pub type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Graph,
    Type,
    Member,
    /// Of a graph, named or nested.
    Argument,
    Data,
    Constant,
    Symbol,
    /// A map's parameter or a loop's variable.
    Counter,
    Connector,
    /// Of a tasklet's code or of a lambda.
    Local,
    Label,
}

impl NameKind {
    pub fn is_data(self) -> bool {
        matches!(self, Self::Argument | Self::Data)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Write,
    Read,
    Neither,
}

#[derive(Debug)]
pub struct Entity {
    pub name: Name,
    pub kind: NameKind,
    /// Of its name. The symbol of a shape may have none.
    pub declaration: Option<TextRange>,
    /// Of its type, if that is written.
    pub written_type: Option<TextRange>,
    /// The structure that it is, or holds.
    pub structure: Option<Id>,
    pub is_stream: bool,
    /// For each dimension, its size if that is a name alone.
    sizes: Vec<Option<Id>>,
    /// A structure's members, a graph's parameters, or a node's connectors.
    pub parts: Vec<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    Sure,
    /// A word in a broken line or in a property that is not known. It brings no name into being.
    Likely,
    /// A word in code that is not parsed, which therefore cannot be rewritten.
    Foreign,
}

#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub range: TextRange,
    pub entity: Id,
    pub access: Access,
    pub declares: bool,
    pub certainty: Certainty,
}

/// `alias` is another name for `source`: in a nested graph, in a called one, or as a view.
#[derive(Clone, Copy, Debug)]
struct Link {
    alias: Id,
    source: Id,
    /// They share their name, and are renamed together.
    is_tied: bool,
}

/// A part of the text that has names of its own.
#[derive(Debug)]
struct Block {
    range: TextRange,
    parent: Option<usize>,
    /// The block of the graph, named or nested, that it lies in.
    graph: usize,
    /// Each with the offset from which it is known.
    names: HashMap<Name, (Id, u32)>,
}

#[derive(Debug, Default)]
pub struct Names {
    pub entities: Vec<Entity>,
    /// Ascending and apart.
    pub mentions: Vec<Mention>,
    links: Vec<Link>,
    /// Parents come first.
    blocks: Vec<Block>,
}

impl Names {
    pub fn of(file: &ast::File, text: &str) -> Names {
        Resolver::resolve(file, text)
    }

    /// The cursor may stand at either end of it.
    pub fn at(&self, offset: u32) -> Option<&Mention> {
        let started = &self.mentions[..self.mentions.partition_point(|it| it.range.start <= offset)];
        started.last().filter(|mention| offset <= mention.range.end)
    }

    pub fn mentions_of<'a>(&'a self, entities: &[Id]) -> impl Iterator<Item = &'a Mention> + use<'a> {
        let wanted: HashSet<Id> = entities.iter().copied().collect();
        self.mentions.iter().filter(move |mention| wanted.contains(&mention.entity))
    }

    /// Where it is declared, or else first mentioned.
    pub fn origin(&self, entity: Id) -> Option<TextRange> {
        self.entities[entity].declaration.or_else(|| Some(self.mentions_of(&[entity]).next()?.range))
    }

    /// The entity, then what it is another name for, nearest first.
    pub fn sources(&self, entity: Id) -> Vec<Id> {
        reached(vec![entity], self.links.iter().map(|link| (link.alias, link.source)))
    }

    /// All names of the same data or value. Two arrays that are passed to one parameter stay apart.
    pub fn family(&self, entity: Id) -> Vec<Id> {
        reached(self.sources(entity), self.links.iter().map(|link| (link.source, link.alias)))
    }

    /// The entities that must keep one name.
    pub fn tied(&self, entity: Id) -> Vec<Id> {
        reached(vec![entity], self.ties())
    }

    /// For each entity, the first of those that are tied to it.
    pub fn tied_groups(&self) -> Vec<Id> {
        let (mut groups, mut steps): (Vec<Id>, _) = ((0..self.entities.len()).collect(), Steps::of(self.ties()));
        for first in 0..groups.len() {
            if groups[first] == first {
                steps.follow(vec![first]).into_iter().for_each(|entity| groups[entity] = first);
            }
        }
        groups
    }

    fn ties(&self) -> impl Iterator<Item = (Id, Id)> {
        let tied = self.links.iter().filter(|link| link.is_tied);
        tied.flat_map(|link| [(link.alias, link.source), (link.source, link.alias)])
    }

    /// What names mean at an offset, innermost first.
    pub fn visible_at(&self, offset: u32) -> Vec<Id> {
        let around = self.blocks.iter().enumerate().filter(|(_, it)| (it.range.start..=it.range.end).contains(&offset));
        let innermost = around.max_by_key(|(position, block)| (block.range.start, *position)).map(|it| it.0);
        let (mut visible, mut seen) = (Vec::new(), HashSet::new());
        for block in std::iter::successors(innermost, |&block| self.blocks[block].parent) {
            let names = self.blocks[block].names.iter();
            let known = names.filter(|(name, (_, from))| *from <= offset && seen.insert(*name));
            let first = visible.len();
            visible.extend(known.map(|(_, (entity, _))| *entity));
            visible[first..].sort_unstable();
        }
        visible
    }

    /// What `A.b.c` means at an offset.
    pub fn follow(&self, path: &[&str], offset: u32) -> Option<Id> {
        let (first, members) = path.split_first()?;
        let whole = self.visible_at(offset).into_iter().find(|&entity| self.entities[entity].name == *first)?;
        members.iter().try_fold(whole, |whole, member| self.part(self.entities[whole].structure?, member))
    }

    pub fn of_kind(&self, kind: NameKind) -> impl Iterator<Item = Id> {
        (0..self.entities.len()).filter(move |&entity| self.entities[entity].kind == kind)
    }

    pub fn part(&self, whole: Id, name: &str) -> Option<Id> {
        self.entities[whole].parts.iter().copied().find(|&part| self.entities[part].name == name)
    }
}

fn reached(from: Vec<Id>, steps: impl Iterator<Item = (Id, Id)>) -> Vec<Id> {
    Steps::of(steps).follow(from)
}

struct Steps(HashMap<Id, Vec<Id>>);

impl Steps {
    fn of(steps: impl Iterator<Item = (Id, Id)>) -> Steps {
        let mut next: HashMap<Id, Vec<Id>> = HashMap::new();
        steps.for_each(|(from, to)| next.entry(from).or_default().push(to));
        Steps(next)
    }

    /// Breadth first. It uses up the steps that it takes.
    fn follow(&mut self, mut found: Vec<Id>) -> Vec<Id> {
        let (mut seen, mut position): (HashSet<Id>, _) = (found.iter().copied().collect(), 0);
        while let Some(entity) = found.get(position) {
            found.extend(self.0.remove(entity).into_iter().flatten().filter(|&other| seen.insert(other)));
            position += 1;
        }
        found
    }
}
