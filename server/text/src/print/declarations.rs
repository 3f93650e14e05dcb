//! What a graph declares. Declarations are written last, as an assignment may turn out to be a `let`.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::*;

use super::attributes::attribute;
use super::types::{Described, Position};
use super::words::{WIDTH, code, filled, name, word};
use super::{Printer, Style};
use crate::equality::same_dtype;
use crate::spelling::language_word;
use crate::symbols::{is_shape_symbol, mapped_symbol};

#[derive(Default)]
pub struct Declarations {
    /// How many names were written so far.
    clock: usize,
    /// When each name was first and last written.
    pub seen: FxHashMap<Name, [usize; 2]>,
    first_writes: Vec<FirstWrite>,
    /// The lines that declare each map's own data.
    pub in_maps: Vec<(usize, Vec<Name>)>,
    pub unnamed: FxHashSet<Name>,
    /// The views whose strides are not those of the elements that they are bound to.
    pub strided: FxHashSet<Name>,
}

/// An assignment to the whole of data that was not mentioned before.
struct FirstWrite {
    data: Name,
    line: usize,
    label: String,
    value: String,
    /// The clock at the end of its block.
    end: Option<usize>,
}

impl<'a> Printer<'a> {
    pub(super) fn mention(&mut self, text: &Name) -> String {
        let Declarations { clock, seen, .. } = &mut self.frame().declarations;
        *clock += 1;
        seen.entry(text.clone()).or_insert([*clock; 2])[1] = *clock;
        name(text)
    }

    /// The target must be the name that was written last.
    pub(super) fn offer_let(&mut self, data: &Name, line: usize, label: String, value: String) {
        let Declarations { clock, seen, first_writes, .. } = &mut self.frame().declarations;
        if seen.get(data).is_some_and(|[first, _]| first == clock) {
            first_writes.push(FirstWrite { data: data.clone(), line, label, value, end: None });
        }
    }

    /// Prints what lies between one pair of braces.
    pub(super) fn in_block<T>(&mut self, print: impl FnOnce(&mut Self) -> T) -> T {
        let earlier = self.frame().declarations.first_writes.len();
        let result = print(self);
        let Declarations { clock, first_writes, .. } = &mut self.frame().declarations;
        first_writes[earlier..].iter_mut().for_each(|write| _ = write.end.get_or_insert(*clock));
        result
    }

    /// `mapping` is that of a nested graph. Tells whether a statement of control flow stands directly in the body.
    pub(super) fn graph_body(&mut self, is_passed: &dyn Fn(&Name) -> bool, mapping: Option<&NameMap<Expr>>) -> bool {
        let graph = self.graph();
        self.symbols(mapping);
        self.constants();
        let line = self.line("");
        self.hooks();
        let has_control = self.region(&graph.body);
        let Declarations { first_writes, in_maps, unnamed, .. } = &mut self.frame().declarations;
        let (first_writes, in_maps) = (std::mem::take(first_writes), std::mem::take(in_maps));
        let mut declared = std::mem::take(unnamed);
        for FirstWrite { data, line, label, value, end } in first_writes {
            let frame = self.frame();
            let is_confined = end.is_some_and(|end| frame.declarations.seen[&data][1] <= end);
            if is_confined && !is_passed(&data) && !frame.usage.in_layouts.contains(&data) {
                let Described { dtype, attributes, .. } = self.describe(&graph.data[&data], Position::Statement);
                self.lines[line] = format!("{label}let {}: {dtype}{attributes} = {value}", name(&data));
                declared.insert(data);
            }
        }
        let others = graph.data.keys().filter(|name| !is_passed(name)).cloned().collect();
        for (line, mut names) in in_maps.into_iter().chain([(line, others)]) {
            names.retain(|name| declared.insert(name.clone()));
            names.sort();
            let described = |it: &Name| {
                let mut described = self.describe(&graph.data[it], Position::Statement);
                if self.frame().declarations.strided.contains(it) {
                    described.attributes += &self.packed_strides(&graph.data[it]);
                }
                (it.clone(), described)
            };
            let grouped = grouped(names.iter().map(described).collect());
            self.lines[line] = grouped.join("\n");
        }
        has_control
    }

    fn symbols(&mut self, mapping: Option<&NameMap<Expr>>) {
        let ([outer @ .., own], is_explicit) = (&self.frames[..], self.style == Style::Explicit) else { return };
        let is_implied = |name: &Name, symbol: &Symbol| match (outer.last(), mapping.and_then(|it| it.get(name))) {
            (Some(outer), Some(value)) => {
                let implied = mapped_symbol(outer.graph, outer.usage, value, symbol.origin);
                let is_only_symbol = !own.graph.data.contains_key(name) && !own.graph.constants.contains_key(name);
                is_only_symbol && same_dtype(&implied.dtype, &symbol.dtype) && implied.assumptions == symbol.assumptions
            }
            (Some(_), None) => false,
            (None, _) => {
                is_shape_symbol(own.graph, own.usage, name)
                    && (symbol.dtype == Prim::Int64.into() && symbol.assumptions.is_empty())
            }
        };
        let symbols = own.graph.symbols.iter().filter(|(name, symbol)| is_explicit || !is_implied(name, symbol));
        let described = symbols.collect::<BTreeMap<_, _>>().into_iter().map(|(symbol_name, symbol)| {
            let assumed =
                |(key, holds): &(Name, bool)| format!(" @{}{}", name(key), if *holds { "" } else { "(False)" });
            let attributes = symbol.assumptions.iter().map(assumed).collect();
            (symbol_name.clone(), Described { keyword: "symbol ", dtype: self.dtype(&symbol.dtype), attributes })
        });
        let lines = grouped(described.collect());
        self.lines.extend(lines);
    }

    fn constants(&mut self) {
        let mut constants: Vec<_> = self.graph().constants.iter().collect();
        constants.sort_by_key(|(name, _)| *name);
        for (name, Constant { descriptor, values }) in constants {
            let listed = filled(values.iter().map(|value| self.literal(value)).collect::<Vec<_>>());
            let value = match values.len() {
                1 if descriptor.is_scalar() => listed,
                _ if listed.len() > WIDTH => format!("[\n{listed},\n]"),
                _ => format!("[{listed}]"),
            };
            let declaration = self.declaration(&[name], descriptor, Position::Constant);
            self.line(format!("{declaration} = {value}"));
        }
    }

    fn hooks(&mut self) {
        let graph = self.graph();
        for (key, hooks) in [("global", &graph.global_code), ("init", &graph.init_code), ("exit", &graph.exit_code)] {
            let mut hooks: Vec<_> = hooks.iter().collect();
            hooks.sort_by_key(|(file, _)| *file);
            for (file, text) in hooks {
                self.line(format!("code{} {}", hook_attribute(key, word(file), &text.language), code(text)));
            }
        }
    }
}

pub fn hook_attribute(key: &str, value: String, language: &Language) -> String {
    let language = (*language != Language::Cpp).then(|| format!("language = {}", word(&language_word(language))));
    attribute(key, [value].into_iter().chain(language))
}

/// One declaration for those of one type.
fn grouped(declared: Vec<(Name, Described)>) -> Vec<String> {
    let mut groups: NameMap<(&Described, Vec<String>)> = NameMap::default();
    for (own, it) in &declared {
        let key = format!("{}{}{}", it.keyword, it.dtype, it.attributes);
        groups.entry(key.into()).or_insert((it, Vec::new())).1.push(name(own));
    }
    let line = |(it, names): (&Described, Vec<String>)| {
        format!("{}{}: {}{}", it.keyword, filled(names), it.dtype, it.attributes)
    };
    groups.into_values().map(line).collect()
}
