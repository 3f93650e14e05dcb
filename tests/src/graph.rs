//! A graph and its declarations.

use serde_json::{Value, json};

use crate::memlet::{code, items};
use crate::{Block, Region};

#[derive(Clone)]
pub struct Graph {
    attributes: Value,
    version: String,
    body: Region,
}

impl Graph {
    pub fn new(name: &str) -> Self {
        let none = json!({"frame": code("", "CPP")});
        let attributes = json!({
            "name": name, "_arrays": {}, "symbols": {}, "global_code": none, "init_code": none, "exit_code": none,
        });
        Self { attributes, version: "2.0.0b2".into(), body: Region::new() }
    }

    /// The DaCe that seems to have written it.
    pub fn version(mut self, version: &str) -> Self {
        self.version = version.into();
        self
    }

    /// `N, M` declares `int64` symbols; `k: uint8` gives another type.
    pub fn symbols(mut self, declarations: &str) -> Self {
        for declaration in items(declarations) {
            let (name, dtype) = declaration.split_once(": ").unwrap_or((declaration, "int64"));
            self.attributes["symbols"][name] = dtype.into();
        }
        self
    }

    /// `A: float64[N, M], alpha: float32` declares row-major arrays and scalars.
    pub fn data(self, declarations: &str) -> Self {
        self.declare(declarations, "Array", false)
    }

    pub fn transient(self, declarations: &str) -> Self {
        self.declare(declarations, "Array", true)
    }

    pub fn view(self, declarations: &str) -> Self {
        self.declare(declarations, "ArrayView", true)
    }

    pub fn stream(self, declarations: &str) -> Self {
        self.declare(declarations, "Stream", true)
    }

    fn declare(mut self, declarations: &str, array_type: &str, transient: bool) -> Self {
        for declaration in items(declarations) {
            let (name, dtype) = declaration.split_once(": ").expect("a declaration is `name: type`");
            let mut descriptor = match dtype.split_once('[') {
                None => json!({"type": "Scalar", "attributes": {"dtype": dtype, "shape": ["1"]}}),
                Some((dtype, shape)) => {
                    let shape = items(shape.trim_end_matches(']'));
                    let size =
                        |from: usize| shape[from..].iter().fold("1".into(), |all: String, n| format!("{all}*({n})"));
                    json!({"type": array_type, "attributes": {
                        "dtype": dtype, "shape": shape, "strides": (1..=shape.len()).map(size).collect::<Vec<_>>(),
                        "total_size": size(0), "offset": vec!["0"; shape.len()],
                    }})
                }
            };
            descriptor["attributes"]["transient"] = transient.into();
            self.attributes["_arrays"][name] = descriptor;
        }
        self
    }

    /// Sets a property of a data descriptor, such as `storage` or `strides`.
    pub fn set(mut self, data: &str, property: &str, value: impl Into<Value>) -> Self {
        self.attributes["_arrays"][data]["attributes"][property] = value.into();
        self
    }

    /// Sets a property of the graph itself.
    pub fn property(mut self, property: &str, value: impl Into<Value>) -> Self {
        self.attributes[property] = value.into();
        self
    }

    /// Appends a block to the body.
    pub fn then(mut self, block: impl Into<Block>) -> Self {
        self.body = self.body.then(block);
        self
    }

    pub fn body(mut self, body: Region) -> Self {
        self.body = body;
        self
    }

    pub fn json(&self) -> Value {
        let mut graph = self.body.json("SDFG", self.attributes.clone(), &self.attributes["_arrays"]);
        graph["dace_version"] = self.version.as_str().into();
        graph
    }

    /// Indented JSON.
    pub fn text(&self) -> String {
        format!("{:#}", self.json())
    }
}
