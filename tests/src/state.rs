//! The dataflow of a state.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::Graph;
use crate::memlet::{code, data_name, items, memlet, subset};

/// A node's position in the state's list.
pub type Node = usize;

#[derive(Clone, Copy)]
pub struct Map {
    pub entry: Node,
    pub exit: Node,
}

#[derive(Clone, Default)]
pub struct State {
    nodes: Vec<Value>,
    edges: Vec<(Value, String)>,
    /// The access node that `connect` reads each array from.
    latest: HashMap<String, Node>,
}

impl State {
    pub fn new() -> Self {
        Self::default()
    }

    /// A state that holds one mapped tasklet.
    pub fn of_map(ranges: &str, inputs: &[&str], text: &str, outputs: &[&str]) -> Self {
        let mut state = Self::new();
        state.mapped(ranges, inputs, text, outputs);
        state
    }

    /// A state that holds one tasklet.
    pub fn of_tasklet(inputs: &[&str], text: &str, outputs: &[&str]) -> Self {
        let mut state = Self::new();
        let tasklet = state.tasklet(text);
        state.connect(&[], inputs, tasklet, outputs);
        state
    }

    pub fn node(&mut self, kind: &str, label: &str, attributes: Value) -> Node {
        let id = self.nodes.len();
        self.nodes.push(json!({
            "type": kind, "label": label, "attributes": attributes, "id": id, "scope_entry": null, "scope_exit": null,
        }));
        id
    }

    pub fn set(&mut self, node: Node, property: &str, value: impl Into<Value>) {
        self.nodes[node]["attributes"][property] = value.into();
    }

    pub fn access(&mut self, data: &str) -> Node {
        self.node("AccessNode", data, json!({"data": data}))
    }

    pub fn tasklet(&mut self, python: &str) -> Node {
        self.tasklet_in("Python", python)
    }

    pub fn tasklet_in(&mut self, language: &str, text: &str) -> Node {
        self.node("Tasklet", "compute", json!({"label": "compute", "code": code(text, language)}))
    }

    /// `class` is the end of DaCe's class path, such as `blas.nodes.matmul.MatMul`.
    pub fn library(&mut self, class: &str, mut attributes: Value) -> Node {
        let name = class.rsplit('.').next().unwrap_or_default();
        attributes["name"] = name.into();
        let node = self.node("LibraryNode", name, attributes);
        self.nodes[node]["classpath"] = format!("dace.libraries.{class}").into();
        node
    }

    /// `mapping` is such as `M = N - 1, i = i`.
    pub fn nested(&mut self, graph: &Graph, mapping: &str) -> Node {
        let mut attributes = json!({"label": "nested", "sdfg": graph.json(), "symbol_mapping": {}});
        for (inner, outer) in items(mapping).into_iter().flat_map(|item| item.split_once(" = ")) {
            attributes["symbol_mapping"][inner] = outer.into();
        }
        self.node("NestedSDFG", "nested", attributes)
    }

    /// `ranges` is such as `i = 0:N, j = 0:M:2`.
    pub fn map(&mut self, ranges: &str) -> Map {
        let (names, ranges): (Vec<_>, Vec<_>) = items(ranges).into_iter().flat_map(|r| r.split_once(" = ")).unzip();
        let attributes = json!({"label": "each", "params": names, "range": subset(&ranges.join(","))});
        let map =
            Map { entry: self.node("MapEntry", "each", attributes), exit: self.node("MapExit", "each", json!({})) };
        self.nodes[map.entry]["scope_exit"] = map.exit.to_string().into();
        self.nodes[map.exit]["scope_entry"] = map.entry.to_string().into();
        self.nodes[map.exit]["scope_exit"] = map.exit.to_string().into();
        map
    }

    /// One edge. An empty connector name is none; any other is declared on its node.
    pub fn edge(&mut self, source: Node, source_connector: &str, destination: Node, connector: &str, memlet: &str) {
        let mut declare = |node: Node, side: &str, name: &str| {
            (!name.is_empty()).then(|| {
                let _declared: &mut Value = &mut self.nodes[node]["attributes"][side][name];
                name.to_owned()
            })
        };
        let edge = json!({
            "type": "MultiConnectorEdge", "src": source.to_string(), "dst": destination.to_string(),
            "src_connector": declare(source, "out_connectors", source_connector),
            "dst_connector": declare(destination, "in_connectors", connector),
        });
        self.edges.push((edge, memlet.into()));
    }

    /// Joins `node`, inside `maps` (outermost first), to access nodes outside them.
    ///
    /// Each input and output is `connector: memlet`, or a memlet alone. An input reads the latest write in this state.
    pub fn connect(&mut self, maps: &[Map], inputs: &[&str], node: Node, outputs: &[&str]) {
        for input in inputs {
            let (connector, memlet) = input.split_once(": ").unwrap_or(("", input));
            let (data, through) = (data_name(memlet), self.edges.len());
            let mut from = (self.read(data), String::new());
            for map in maps {
                self.edge(from.0, &from.1, map.entry, &format!("IN_{through}"), data);
                from = (map.entry, format!("OUT_{through}"));
            }
            self.edge(from.0, &from.1, node, connector, memlet);
        }
        if inputs.is_empty() {
            let path: Vec<_> = maps.iter().map(|map| map.entry).chain([node]).collect();
            path.windows(2).for_each(|pair| self.edge(pair[0], "", pair[1], "", ""));
        }
        for output in outputs {
            let (connector, mut memlet) = output.split_once(": ").unwrap_or(("", output));
            let (data, through) = (data_name(memlet), self.edges.len());
            let outer = format!("{data}{}", memlet.find(" wcr ").map_or("", |at| &memlet[at..]));
            let mut from = (node, connector.to_owned());
            for map in maps.iter().rev() {
                self.edge(from.0, &from.1, map.exit, &format!("IN_{through}"), memlet);
                (from, memlet) = ((map.exit, format!("OUT_{through}")), &outer);
            }
            let written = self.write(data);
            self.edge(from.0, &from.1, written, "", memlet);
        }
    }

    /// The node of the latest write of `data` in this state, or else one that is only read.
    pub fn read(&mut self, data: &str) -> Node {
        self.latest.get(data).copied().unwrap_or_else(|| self.write(data))
    }

    /// A new node for `data`, which later reads use.
    pub fn write(&mut self, data: &str) -> Node {
        let node = self.access(data);
        self.latest.insert(data.into(), node);
        node
    }

    /// A Python tasklet in a map, joined as [`State::connect`] does.
    pub fn mapped(&mut self, ranges: &str, inputs: &[&str], text: &str, outputs: &[&str]) -> Map {
        let (map, tasklet) = (self.map(ranges), self.tasklet(text));
        self.connect(&[map], inputs, tasklet, outputs);
        map
    }

    /// A copy from the data that the memlet names.
    pub fn copy(&mut self, memlet: &str, destination: &str) {
        let (from, to) = (self.read(data_name(memlet)), self.write(destination));
        self.edge(from, "", to, "", memlet);
    }

    pub(crate) fn json(&self, arrays: &Value) -> Value {
        let edge = |(edge, text): &(Value, String)| {
            let mut edge = edge.clone();
            edge["attributes"] = json!({"data": memlet(text, arrays)});
            edge
        };
        let edges: Vec<_> = self.edges.iter().map(edge).collect();
        json!({"type": "SDFGState", "attributes": {}, "nodes": self.nodes, "edges": edges})
    }
}
