//! Drops what plain text does not keep, and picks one of the ways to say the same.

mod memlets;

use rustc_hash::FxHashMap;
use sdfg_formats::{library_class, library_name};
use sdfg_ir::*;

use crate::generated::is_generated_label;
use crate::symbolic::{is, negated, same_values, substitute};
use crate::symbols::{self, Call};
use crate::usage::Usage;

/// Origins and the ids of nodes and edges stay.
pub fn normalize(program: &mut Program) {
    drop_generated_labels(program);
    for_each_state(program, |graph, state| {
        memlets::drop_derived(graph, state);
        for node in state.flow.node_weights_mut() {
            if let NodeKind::Tasklet(tasklet) = &mut node.kind {
                [&mut tasklet.code, &mut tasklet.global_code, &mut tasklet.init_code, &mut tasklet.exit_code]
                    .into_iter()
                    .for_each(trim);
            }
        }
    });
    for (_, graph) in program.graphs.iter_mut() {
        [&mut graph.global_code, &mut graph.init_code, &mut graph.exit_code]
            .into_iter()
            .for_each(|hooks| hooks.values_mut().for_each(trim));
    }
    for call in symbols::calls(program).into_iter().rev() {
        drop_unused_symbols(program, call);
    }
    settle(program);
}

/// The part of [`normalize`] that loses nothing.
pub fn settle(program: &mut Program) {
    for_each_state(program, |graph, state| {
        memlets::settle(graph, state);
        state.flow.node_weights_mut().for_each(settle_node);
    });
    let root = program.root;
    for (id, graph) in program.graphs.iter_mut() {
        settle_graph(graph, id == root);
    }
    for (_, block) in program.blocks.iter_mut() {
        match &mut block.kind {
            BlockKind::Loop(repeated) => {
                repeated.update_before_condition |= !repeated.inverted;
                settle_region(&mut repeated.body);
            }
            BlockKind::Conditional(branches) => branches.iter_mut().for_each(|branch| settle_region(&mut branch.body)),
            BlockKind::Region(_, region) => settle_region(region),
            _ => {}
        }
    }
    let calls = symbols::calls(program);
    for &call in &calls {
        if is_window_whole(program, call) {
            call.nested_mut(program).binding = Binding::Whole;
        }
    }
    let usages = symbols::usages(program);
    symbols::declare(program, &calls, &usages);
}

fn for_each_state(program: &mut Program, mut visit: impl FnMut(&Graph, &mut State)) {
    for (_, graph) in program.graphs.iter() {
        for block in program.blocks_within(&graph.body) {
            if let BlockKind::State(state) = &mut program.blocks[block].kind {
                visit(graph, state);
            }
        }
    }
}

/// A label that DaCe needs to be unique and that is not counts as made up too: the writer would change it.
fn drop_generated_labels(program: &mut Program) {
    let keep_chosen = |label: &mut Name, is_repeated: bool| {
        if is_repeated || is_generated_label(label) {
            *label = Name::default();
        }
    };
    let names = counted(program.graphs.values().map(|graph| graph.name.clone()));
    for id in program.graphs.iter().map(|(id, _)| id).collect::<Vec<_>>() {
        let blocks = program.blocks_within(&program[id].body);
        let labels = counted(blocks.iter().map(|&block| program[block].label.clone()));
        for block in blocks {
            let Block { label, kind, .. } = &mut program.blocks[block];
            keep_chosen(label, labels[&*label] > 1);
            match kind {
                BlockKind::Conditional(branches) => branches.iter_mut().for_each(|it| keep_chosen(&mut it.label, true)),
                BlockKind::State(state) => state.flow.node_weights_mut().for_each(|node| {
                    let is_repeated = match &node.kind {
                        NodeKind::Library(library) => library.class_name().eq_ignore_ascii_case(&node.label),
                        kind => matches!(kind, NodeKind::Nested(_)),
                    };
                    keep_chosen(&mut node.label, is_repeated)
                }),
                _ => {}
            }
        }
        if id != program.root {
            let name = &mut program.graphs[id].name;
            keep_chosen(name, names[&*name] > 1);
        }
    }
}

pub fn counted(names: impl IntoIterator<Item = Name>) -> FxHashMap<Name, usize> {
    let mut counts = FxHashMap::default();
    names.into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
    counts
}

/// Removes the blank lines around code and the indentation that it had in a Python script.
fn trim(code: &mut Code) {
    // In a raw string or after a backslash, spaces mean something.
    if code.language == Language::Python || code.text.contains("R\"") || code.text.contains("\\\n") {
        return;
    }
    let lines: Vec<&str> = code.text.lines().map(str::trim_end).collect();
    let indentation = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let shared = lines.iter().filter(|line| !line.is_empty()).map(|line| indentation(line)).min().unwrap_or(0);
    let lines: Vec<&str> = lines.iter().map(|line| line.get(shared..).unwrap_or_default()).collect();
    code.text = lines.join("\n").trim_matches('\n').into();
}

fn drop_unused_symbols(program: &mut Program, call: Call) {
    let usage = Usage::of(&program[call.inner], &program.blocks);
    let mut unused = rustc_hash::FxHashSet::default();
    call.nested_mut(program).symbol_mapping.retain(|name, value| {
        let is_needed = value.as_name() != Some(name) || usage.names(name) || usage.bound.contains_key(name);
        is_needed || !unused.insert(name.clone())
    });
    program.graphs[call.inner].symbols.retain(|name, _| !unused.contains(name));
}

fn settle_node(node: &mut Node) {
    match &mut node.kind {
        NodeKind::Access(_) | NodeKind::Exit { .. } => node.label = Name::default(),
        NodeKind::Library(library) => {
            library.class =
                library_name(&library.class).and_then(library_class).map_or(library.class.clone(), Name::from)
        }
        NodeKind::Tasklet(tasklet) => {
            let hooks = [&mut tasklet.global_code, &mut tasklet.init_code, &mut tasklet.exit_code];
            hooks.into_iter().filter(|code| code.is_blank()).for_each(|code| *code = Code::default());
        }
        _ => {}
    }
}

/// Arguments in the order that a caller passes them, then those that it cannot pass by position.
pub fn parameters(graph: &Graph) -> Vec<&Name> {
    let positions: FxHashMap<&Name, usize> = graph.argument_names.iter().zip(0..).collect();
    let mut names: Vec<&Name> = graph.data.iter().filter(|(_, data)| !data.transient).map(|(name, _)| name).collect();
    names.sort_by_key(|name| (is_result(name), positions.get(name).copied().unwrap_or(usize::MAX), *name));
    names
}

pub fn is_result(name: &str) -> bool {
    name.starts_with("__return")
}

fn settle_graph(graph: &mut Graph, is_root: bool) {
    let is_parameter = |name: &Name| graph.data.get(name).is_some_and(|data| !data.transient && !is_result(name));
    if !is_root {
        graph.argument_names.clear();
    } else if graph.argument_names.iter().all(is_parameter) {
        graph.argument_names = parameters(graph).into_iter().filter(|name| !is_result(name)).cloned().collect();
    }
    for hooks in [&mut graph.global_code, &mut graph.init_code, &mut graph.exit_code] {
        hooks.retain(|_, code| !code.is_blank());
    }
    graph.data.values_mut().for_each(|data| settle_bank(&mut data.location));
    settle_region(&mut graph.body);
}

/// A bank is in DDR unless it says otherwise.
pub fn settle_bank(location: &mut NameMap<Name>) {
    if location.contains_key("bank") && location.get("memorytype").is_none_or(|kind| kind.eq_ignore_ascii_case("ddr")) {
        location.insert("memorytype".into(), "DDR".into());
    }
    location.sort_keys();
}

/// Of two transitions that exclude each other, the one without `not` comes first.
fn settle_region(region: &mut Region) {
    let is_negation = |condition: &Expr| matches!(condition.kind(), ExprKind::Unary(UnaryOp::Not, _));
    let mut leaving: FxHashMap<BlockId, Vec<usize>> = FxHashMap::default();
    for (position, transition) in region.transitions.iter_mut().enumerate() {
        while let Some(condition) =
            transition.condition.as_mut().filter(|it| is_negation(it) && is_negation(&negated(it)))
        {
            *condition = negated(&negated(condition));
        }
        leaving.entry(transition.source).or_default().push(position);
    }
    for positions in leaving.values() {
        if let [first, second] = positions[..]
            && let Some(condition) = region.transitions[first].condition.as_ref().filter(|it| is_negation(it))
            && region.transitions[second].condition == Some(negated(condition))
        {
            region.transitions.swap(first, second);
        }
    }
}

/// Whether each window starts where its array does, and has that array's layout.
fn is_window_whole(program: &Program, call: Call) -> bool {
    let Some(state) = program[call.state].state() else { return false };
    let (outer, inner, mapping) = (&program[call.outer], &program[call.inner], &call.nested(program).symbol_mapping);
    let is_same = |inside: &[Expr], outside: &[Expr]| {
        let mapped: Vec<Expr> =
            inside.iter().map(|it| substitute(it, &mut |name| mapping.get(name).cloned())).collect();
        same_values(&mapped, outside)
    };
    let inputs = state.in_edges(call.node).into_iter().map(|edge| (edge, &state.flow[edge].destination_connector));
    let outputs = state.out_edges(call.node).into_iter().map(|edge| (edge, &state.flow[edge].source_connector));
    inputs.chain(outputs).all(|(edge, connector)| {
        let memlet = &state.flow[edge].memlet;
        let Some(name) = &memlet.data else { return true };
        let inside = connector.as_ref().and_then(|connector| inner.find_data(connector));
        inside.zip(outer.find_data(name)).is_some_and(|(inside, outside)| {
            memlet.subset.iter().flat_map(|subset| &subset.0).all(|range| is(&range.start, 0))
                && std::mem::discriminant(&inside.kind) == std::mem::discriminant(&outside.kind)
                && is_same(&inside.shape, &outside.shape)
                && is_same(&inside.strides, &outside.strides)
                && is_same(&inside.offset, &outside.offset)
        })
    })
}
