//! State machines, loops and conditionals.

use serde_json::{Map, Value, json};

use crate::State;
use crate::memlet::{code, items};

#[derive(Clone)]
pub enum Block {
    State(State),
    /// With the properties of DaCe's `LoopRegion`.
    Loop(Value, Region),
    /// An empty condition is `else`.
    Conditional(Vec<(&'static str, Region)>),
    Break,
    Continue,
    Return,
}

impl Block {
    /// A C loop. `init` and `update` may be empty.
    pub fn repeat(init: &str, condition: &str, update: &str, body: impl Into<Region>) -> Self {
        let mut attributes = json!({"loop_condition": code(condition, "Python")});
        if let Some((variable, _)) = init.split_once(" = ") {
            attributes["loop_variable"] = variable.into();
            attributes["init_statement"] = code(init, "Python");
        }
        if !update.is_empty() {
            attributes["update_statement"] = code(update, "Python");
        }
        Block::Loop(attributes, body.into())
    }

    /// `variable` from `start` up to `stop`, which is excluded.
    pub fn count(variable: &str, start: &str, stop: &str, body: impl Into<Region>) -> Self {
        let update = format!("{variable} = ({variable} + 1)");
        Self::repeat(&format!("{variable} = {start}"), &format!("({variable} < {stop})"), &update, body)
    }

    fn json(&self, id: usize, arrays: &Value) -> Value {
        let bare = |kind: &str| json!({"type": kind, "attributes": {}, "nodes": [], "edges": []});
        let mut block = match self {
            Block::State(state) => state.json(arrays),
            Block::Loop(attributes, body) => body.json("LoopRegion", attributes.clone(), arrays),
            Block::Conditional(branches) => {
                let branch = |(index, (condition, body)): (usize, &(&str, Region))| {
                    let mut region = body.json("ControlFlowRegion", json!({}), arrays);
                    region["label"] = format!("branch_{index}").into();
                    json!([(!condition.is_empty()).then(|| code(condition, "Python")), region])
                };
                let branches: Vec<_> = branches.iter().enumerate().map(branch).collect();
                json!({"type": "ConditionalBlock", "attributes": {}, "branches": branches})
            }
            Block::Break => bare("BreakBlock"),
            Block::Continue => bare("ContinueBlock"),
            Block::Return => bare("ReturnBlock"),
        };
        block["id"] = id.into();
        block["label"] = format!("block_{id}").into();
        block
    }
}

/// Blocks are numbered from 0 as they are added; the first is the start.
#[derive(Clone, Default)]
pub struct Region {
    blocks: Vec<Block>,
    transitions: Vec<Value>,
}

impl Region {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a block that nothing leads to yet.
    pub fn block(mut self, block: impl Into<Block>) -> Self {
        self.blocks.push(block.into());
        self
    }

    /// Adds a block after the last one.
    pub fn then(self, block: impl Into<Block>) -> Self {
        self.assign_then("", block)
    }

    /// Adds a block after the last one, through a transition that assigns, as in `k = A[i], n = 0`.
    pub fn assign_then(self, assignments: &str, block: impl Into<Block>) -> Self {
        match self.blocks.len() {
            0 if assignments.is_empty() => self.block(block),
            0 => self.block(State::new()).assign_then(assignments, block),
            count => self.block(block).transition(count - 1, count, "", assignments),
        }
    }

    pub fn transition(mut self, source: usize, destination: usize, condition: &str, assignments: &str) -> Self {
        let assignments = items(assignments).into_iter().map(|item| item.split_once(" = ").expect("`name = value`"));
        let assignments: Map<_, _> = assignments.map(|(name, value)| (name.into(), value.into())).collect();
        let mut attributes = json!({"assignments": assignments});
        if !condition.is_empty() {
            attributes["condition"] = code(condition, "Python");
        }
        self.transitions.push(json!({
            "type": "Edge", "attributes": {"data": {"type": "InterstateEdge", "attributes": attributes}},
            "src": source.to_string(), "dst": destination.to_string(),
        }));
        self
    }

    pub(crate) fn json(&self, kind: &str, attributes: Value, arrays: &Value) -> Value {
        let nodes: Vec<_> = self.blocks.iter().enumerate().map(|(id, block)| block.json(id, arrays)).collect();
        let start = (!nodes.is_empty()).then_some(0);
        json!({"type": kind, "attributes": attributes, "nodes": nodes, "edges": self.transitions, "start_block": start})
    }
}

impl From<State> for Block {
    fn from(state: State) -> Self {
        Block::State(state)
    }
}

impl<B: Into<Block>> From<B> for Region {
    fn from(block: B) -> Self {
        Region::new().block(block)
    }
}
