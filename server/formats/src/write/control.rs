//! Regions, their blocks and their transitions.

use rustc_hash::FxHashMap;
use sdfg_ir::{Block, BlockKind, Branch, Extras, Loop, Name, Region, Transition, listed};

use super::Writer;
use super::element::Attributes;
use super::floats::Floats;
use super::labels::Labels;
use crate::Json;

impl<'p> Writer<'p> {
    /// Adds a region's blocks and transitions to its element.
    pub(super) fn region(&mut self, json: &mut Json, region: &'p Region) {
        self.number(json);
        let blocks = region.blocks.iter().map(|&block| &self.program[block]).collect::<Vec<_>>();
        let mut labels = Labels::new(blocks.iter().map(|block| &block.label));
        let positions: FxHashMap<_, usize> = region.blocks.iter().zip(0..).collect();
        let nodes = blocks.iter().enumerate().map(|(position, block)| {
            let label = labels.unique(&block.label, stem(&block.kind));
            let mut json = self.block(block, &label);
            json.set("id", position);
            json
        });
        json.set("nodes", nodes.collect::<Json>());
        let edges = region.transitions.iter().map(|transition| {
            let ends = [transition.source, transition.destination].map(|block| positions[&block]);
            edge("Edge", self.transition(transition), ends)
        });
        json.set("edges", edges.collect::<Json>());
        json.set("start_block", region.start.map(|start| positions[&start]));
        mark_collapsed(json);
    }

    fn number(&mut self, region: &mut Json) {
        region.set("cfg_list_id", self.regions);
        self.regions += 1;
    }

    fn labelled(&mut self, type_name: &str, label: &Name, attributes: Attributes, extras: &Extras) -> Json {
        let mut json = self.element(type_name, attributes, extras);
        json.set("label", label);
        self.identify(&mut json);
        mark_collapsed(&mut json);
        json
    }

    fn block(&mut self, block: &'p Block, label: &Name) -> Json {
        let mut attributes = Attributes::default();
        let type_name = match &block.kind {
            BlockKind::State(state) => {
                attributes.filled("location", super::location(&state.location));
                "SDFGState"
            }
            BlockKind::Loop(repeated) => {
                self.repeated(repeated, block, &mut attributes);
                "LoopRegion"
            }
            BlockKind::Conditional(_) => "ConditionalBlock",
            BlockKind::Region(name, _) | BlockKind::Unknown(name) => name,
            BlockKind::Break => "BreakBlock",
            BlockKind::Continue => "ContinueBlock",
            BlockKind::Return => "ReturnBlock",
        };
        let mut json = self.labelled(type_name, label, attributes, &block.extras);
        match &block.kind {
            BlockKind::State(state) => self.state(&mut json, state),
            BlockKind::Loop(repeated) => self.region(&mut json, &repeated.body),
            BlockKind::Region(_, region) => self.region(&mut json, region),
            BlockKind::Conditional(branches) => self.branches(&mut json, branches, block, label),
            BlockKind::Break | BlockKind::Continue | BlockKind::Return => {
                ["nodes", "edges"].iter().for_each(|key| json.set(key, Json::List(Vec::new())))
            }
            BlockKind::Unknown(_) => {}
        }
        json
    }

    fn repeated(&mut self, repeated: &Loop, block: &Block, attributes: &mut Attributes) {
        let floats = Floats::of_graph(self.graph, block.origin);
        attributes.optional("update_statement", repeated.update.as_ref().map(|code| self.code(code, &floats)));
        attributes.optional("init_statement", repeated.init.as_ref().map(|code| self.code(code, &floats)));
        attributes.add("loop_condition", self.condition(&repeated.condition, &floats));
        attributes.flag("inverted", repeated.inverted);
        attributes.optional("update_before_condition", (!repeated.update_before_condition).then_some(false));
        attributes.optional("loop_variable", repeated.variable.as_ref());
    }

    fn branches(&mut self, json: &mut Json, branches: &'p [Branch], block: &Block, label: &Name) {
        self.number(json);
        let floats = Floats::of_graph(self.graph, block.origin);
        let mut labels = Labels::new(branches.iter().map(|branch| &branch.label));
        let pairs = branches.iter().map(|branch| {
            let condition = branch.condition.as_ref().map(|condition| self.condition(condition, &floats));
            let label = labels.unique(&branch.label, &format!("{label}_branch"));
            let mut region = self.labelled("ControlFlowRegion", &label, Attributes::default(), &branch.extras);
            region.set("id", Json::Null);
            self.region(&mut region, &branch.body);
            Json::List(vec![condition.into(), region])
        });
        json.set("branches", pairs.collect::<Json>());
        json.set("start_block", Json::Null);
    }

    fn transition(&mut self, transition: &Transition) -> Json {
        let floats = Floats::of_graph(self.graph, transition.origin);
        let condition = transition.condition.as_ref().map(|condition| self.code_text(condition, &floats));
        let assignments: Vec<_> =
            transition.assignments.iter().map(|(name, value)| (name, self.assigned_text(value, &floats))).collect();
        let assigned = listed(assignments.iter().map(|(name, value)| format!("{name}={value}")));
        let parts = condition.iter().chain([&assigned]).filter(|part| !part.is_empty());
        let label = parts.map(String::as_str).collect::<Vec<_>>().join("; ");
        let mut attributes = Attributes::default();
        let assignments = assignments.into_iter().map(|(name, value)| (name.clone(), value.into()));
        attributes.filled("assignments", Json::object(assignments));
        attributes.optional("condition", condition.map(|text| super::code::python_block(&text)));
        let mut json = self.identified("InterstateEdge", attributes, &transition.extras);
        json.set("label", label);
        json
    }
}

pub fn edge(type_name: &str, payload: Json, [source, destination]: [usize; 2]) -> Json {
    Json::object([
        ("type", type_name.into()),
        ("attributes", Json::object([("data", payload)])),
        ("src", source.to_string().into()),
        ("dst", destination.to_string().into()),
    ])
}

fn mark_collapsed(json: &mut Json) {
    let is_collapsed = json.get("attributes").and_then(|attributes| attributes.get("is_collapsed")).cloned();
    json.set("collapsed", is_collapsed.unwrap_or(false.into()));
}

fn stem(kind: &BlockKind) -> &'static str {
    match kind {
        BlockKind::State(_) => "state",
        BlockKind::Loop(_) => "loop",
        BlockKind::Conditional(_) => "if",
        BlockKind::Region(..) => "region",
        BlockKind::Break => "break",
        BlockKind::Continue => "continue",
        BlockKind::Return => "return",
        BlockKind::Unknown(_) => "block",
    }
}
