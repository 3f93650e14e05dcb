//! Programs, graphs and their control flow.

use std::ops::Index;

use la_arena::{Arena, Idx};
use rustc_hash::FxHashMap;

use crate::{Code, Constant, DType, Data, Expr, Extras, Name, NameMap, Origin, State};

pub type GraphId = Idx<Graph>;
pub type BlockId = Idx<Block>;

/// A graph with all that are nested in it.
#[derive(Clone, Debug)]
pub struct Program {
    pub graphs: Arena<Graph>,
    /// The blocks of every graph.
    pub blocks: Arena<Block>,
    pub root: GraphId,
    pub generation: Generation,
}

/// The DaCe that wrote a file. It selects that release's rules of promotion and validation, and never what a graph
/// computes: readers spell those differences out in the IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Generation {
    /// 1.x and older.
    One,
    Two,
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub origin: Origin,
    pub name: Name,
    /// The arguments in the order that the user declared them; may be empty.
    pub argument_names: Vec<Name>,
    pub data: NameMap<Data>,
    pub symbols: NameMap<Symbol>,
    pub constants: NameMap<Constant>,
    pub body: Region,
    /// C++ by the file that it belongs to; `frame` is the host's.
    pub global_code: NameMap<Code>,
    pub init_code: NameMap<Code>,
    pub exit_code: NameMap<Code>,
    /// The reader reported a part that may have declared names, so a check must not report that one is undeclared.
    pub lost_declarations: bool,
    /// It comes from JSON for DaCe 2.0.0b2, which refuses some forms that the writer would otherwise rebuild for it.
    pub is_in_release_form: bool,
    pub extras: Extras,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub origin: Origin,
    pub dtype: DType,
    /// SymPy's assumptions, such as `positive`, sorted.
    pub assumptions: Vec<(Name, bool)>,
}

/// A state machine.
#[derive(Clone, Debug, Default)]
pub struct Region {
    pub blocks: Vec<BlockId>,
    /// `None` if there are no blocks, or if the file leaves open which is first.
    pub start: Option<BlockId>,
    /// In the file's order, which is the order that their conditions are tried in.
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub origin: Origin,
    pub source: BlockId,
    pub destination: BlockId,
    /// `None` if it is always taken.
    pub condition: Option<Expr>,
    pub assignments: Vec<(Name, Expr)>,
    pub extras: Extras,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub origin: Origin,
    pub label: Name,
    pub kind: BlockKind,
    pub extras: Extras,
}

#[derive(Clone, Debug)]
pub enum BlockKind {
    State(State),
    Loop(Box<Loop>),
    /// Runs the first branch whose condition holds.
    Conditional(Vec<Branch>),
    /// Blocks that only belong together, with DaCe's name for the type of region.
    Region(Name, Region),
    Break,
    Continue,
    Return,
    /// A type of block that the reader does not know. Its properties are the extras.
    Unknown(Name),
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub variable: Option<Name>,
    pub init: Option<Code>,
    pub condition: Expr,
    pub update: Option<Code>,
    /// The body runs before the condition is first tested.
    pub inverted: bool,
    /// In an inverted loop: the update runs before each test, not after it.
    pub update_before_condition: bool,
    pub body: Region,
}

#[derive(Clone, Debug)]
pub struct Branch {
    /// Of the branch's region; [`Part::Condition`](crate::Part::Condition) locates the condition.
    pub origin: Origin,
    pub label: Name,
    /// `None` for `else`.
    pub condition: Option<Expr>,
    pub body: Region,
    pub extras: Extras,
}

impl Graph {
    /// As data, a symbol or a constant.
    pub fn declares(&self, name: &str) -> bool {
        self.data.contains_key(name) || self.symbols.contains_key(name) || self.constants.contains_key(name)
    }

    /// Finds data by its name, which is dotted for a structure's member.
    pub fn find_data(&self, name: &str) -> Option<&Data> {
        self.data.get(name).or_else(|| {
            let (root, members) = name.split_once('.')?;
            members.split('.').try_fold(self.data.get(root)?, Data::member)
        })
    }
}

impl Region {
    /// The transitions by their source, in the order that they are tried.
    pub fn leaving(&self) -> FxHashMap<BlockId, Vec<&Transition>> {
        let mut leaving = FxHashMap::<_, Vec<_>>::default();
        self.transitions.iter().for_each(|transition| leaving.entry(transition.source).or_default().push(transition));
        leaving
    }
}

impl Transition {
    /// One that is always taken, and assigns nothing.
    pub fn plain(origin: Origin, source: BlockId, destination: BlockId) -> Self {
        Self { origin, source, destination, condition: None, assignments: Vec::new(), extras: Extras::new() }
    }
}

impl Block {
    pub fn state(&self) -> Option<&State> {
        match &self.kind {
            BlockKind::State(state) => Some(state),
            _ => None,
        }
    }

    pub fn state_mut(&mut self) -> Option<&mut State> {
        match &mut self.kind {
            BlockKind::State(state) => Some(state),
            _ => None,
        }
    }

    /// The regions directly within it.
    pub fn regions(&self) -> Vec<&Region> {
        match &self.kind {
            BlockKind::Loop(repeated) => vec![&repeated.body],
            BlockKind::Conditional(branches) => branches.iter().map(|branch| &branch.body).collect(),
            BlockKind::Region(_, region) => vec![region],
            _ => Vec::new(),
        }
    }
}

impl Program {
    /// Every block of a region at any depth, parents first, without entering nested graphs.
    pub fn blocks_within(&self, region: &Region) -> Vec<BlockId> {
        let mut found = Vec::new();
        let mut pending: Vec<BlockId> = region.blocks.iter().rev().copied().collect();
        while let Some(block) = pending.pop() {
            found.push(block);
            pending.extend(self[block].regions().iter().flat_map(|region| &region.blocks).rev());
        }
        found
    }

    /// The states of a graph at any depth, without those of nested graphs.
    pub fn states(&self, graph: GraphId) -> impl Iterator<Item = (BlockId, &State)> {
        self.blocks_within(&self[graph].body).into_iter().filter_map(|block| Some((block, self[block].state()?)))
    }

    /// The graph's body and every region within it.
    pub fn regions(&self, graph: GraphId) -> impl Iterator<Item = &Region> {
        let body = &self[graph].body;
        [body].into_iter().chain(self.blocks_within(body).into_iter().flat_map(|block| self[block].regions()))
    }
}

impl Index<GraphId> for Program {
    type Output = Graph;

    fn index(&self, graph: GraphId) -> &Graph {
        &self.graphs[graph]
    }
}

impl Index<BlockId> for Program {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block]
    }
}
