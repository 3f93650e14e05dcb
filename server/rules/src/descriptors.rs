//! Descriptors that describe no data, and results that cannot be returned.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use sdfg_ir::poly::Poly;
use sdfg_ir::{Data, DataKind, DataRole, Diagnostic, Expr, Generation, Name, Part, rule};

use crate::context::InGraph;
use crate::family::Family;
use crate::spelling::INVALID_NAME;

pub(crate) static FAMILY: Family =
    Family { title: "Descriptors", rules: &[&NEGATIVE_SHAPE, &CIRCULAR_SHAPE, &INVALID_RETURN], check };

rule! {
    /// Data has a negative extent or total size or, since DaCe 2.0, a negative stride.
    ///
    /// An extent of zero is allowed. To read an array backward, count down in the index.
    NEGATIVE_SHAPE = "negative-shape", Error
}

rule! {
    /// The shape or layout of data depends on that data itself, perhaps through other data.
    CIRCULAR_SHAPE = "circular-shape", Error
}

rule! {
    /// Data has the name of a result, but cannot be returned.
    ///
    /// A graph returns `__return`, or the tuple `__return_0`, `__return_1` and so on without a gap. Each is an array
    /// that is not transient. Since DaCe 2.0 a nested graph may also return a scalar; DaCe 1 asks only that no result
    /// is a scalar.
    INVALID_RETURN = "invalid-return", Error
}

const RESULT: &str = "__return";

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    for (name, data) in &at.graph.data {
        found.extend(negative(at, name, data).or_else(|| reserved_member(name, data)));
    }
    circular(at, found);
    // The graph that text makes of control flow within a map has only those results that it mentions.
    if !at.is_inferred() {
        results(at, found);
    }
}

fn negative(at: &InGraph, name: &Name, data: &Data) -> Option<Diagnostic> {
    let is_negative = |expr: &&Expr| match expr.as_int() {
        Some(value) => value < 0,
        None => {
            expr.as_name().is_none() && Poly::of_names(expr).and_then(|it| it.as_constant()).is_some_and(|it| it < 0)
        }
    };
    let strides = if at.program.generation == Generation::Two { &data.strides[..] } else { &[] };
    let parts = [
        (Part::Shape, "extent", &data.shape[..]),
        (Part::Property("strides".into()), "stride", strides),
        (Part::Property("total_size".into()), "total size", std::slice::from_ref(&data.total_size)),
    ];
    parts.into_iter().find_map(|(part, what, values)| {
        let message = format!("`{name}` has the negative {what} `{}`", values.iter().find(is_negative)?);
        Some(Diagnostic::new(&NEGATIVE_SHAPE, data.origin.part(part), message).help("make it zero or more"))
    })
}

fn circular(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let all = &at.graph.data;
    let mut uses = Vec::new();
    for (user, data) in all.values().enumerate() {
        for expr in data.layout() {
            expr.walk(&mut |inner| {
                let used = inner.as_name().and_then(|name| all.get_index_of(name));
                // DaCe writes the size of a structure's member with the structure's name.
                let used = used.filter(|&used| !matches!(all[used].kind, DataKind::Structure { .. }));
                uses.extend(used.map(|used| (NodeIndex::new(user), NodeIndex::new(used))));
            });
        }
    }
    let graph = DiGraph::<(), ()>::from_edges(uses);
    for cycle in kosaraju_scc(&graph).iter().filter(|it| it.len() > 1 || graph.contains_edge(it[0], it[0])) {
        let Some((name, data)) = cycle.iter().min().and_then(|first| all.get_index(first.index())) else { continue };
        let message = format!("the layout of `{name}` depends on `{name}` itself");
        found.push(
            Diagnostic::new(&CIRCULAR_SHAPE, data.origin.part(Part::Shape), message).help("use a symbol as its size"),
        );
    }
}

fn reserved_member(name: &Name, data: &Data) -> Option<Diagnostic> {
    let DataKind::Structure { members } = &data.kind else { return None };
    let member = members.get("set").filter(|_| data.role == DataRole::Reference)?;
    let message = format!("the reference `{name}` has a member named `set`, which is the connector that sets it");
    Some(Diagnostic::new(&INVALID_NAME, member.origin, message).help("rename the member"))
}

fn results(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let is_result = |name: &Name| name.strip_prefix(RESULT).is_some_and(|it| it.is_empty() || it.starts_with('_'));
    let results: Vec<(&Name, &Data)> = at.graph.data.iter().filter(|(name, _)| is_result(name)).collect();
    found.extend(results.iter().filter_map(|(name, data)| unreturnable(at, name, data)));
    if at.program.generation == Generation::One || at.graph.lost_declarations {
        return;
    }
    let mut parts = results.iter().filter(|(name, _)| *name != RESULT);
    if let Some(single) = at.graph.data.get(RESULT) {
        found.extend(parts.next().map(|(name, data)| {
            let message = format!("`{name}` is a part of a tuple of results, but the graph also returns `{RESULT}`");
            let diagnostic = Diagnostic::new(&INVALID_RETURN, data.origin, message);
            diagnostic.label(single.origin, "the single result").help("number all results, from `__return_0`")
        }));
    } else if let Some(missing) =
        (0..results.len()).map(|index| format!("{RESULT}_{index}")).find(|it| !at.graph.data.contains_key(it.as_str()))
    {
        let position = |name: &Name| name[RESULT.len() + 1..].parse::<usize>().unwrap_or(usize::MAX);
        found.extend(parts.max_by_key(|(name, _)| position(name)).map(|(name, data)| {
            let message = format!("the graph returns `{name}`, but no `{missing}`");
            Diagnostic::new(&INVALID_RETURN, data.origin, message).help("number the results from 0, without a gap")
        }));
    }
}

fn unreturnable(at: &InGraph, name: &Name, data: &Data) -> Option<Diagnostic> {
    let (is_two, is_root) = (at.program.generation == Generation::Two, at.id == at.program.root);
    let (what, help) = match data.kind {
        _ if data.transient && is_two => ("transient", "make it an argument, or give it another name"),
        _ if data.transient => return None,
        DataKind::Scalar if is_root || !is_two => ("a scalar", "make it an array of one element"),
        DataKind::Stream { .. } | DataKind::Structure { .. } if is_root && is_two => {
            ("no array", "give it another name, and pass it as an argument")
        }
        _ => return None,
    };
    let message = format!("`{name}` cannot be returned, as it is {what}");
    Some(Diagnostic::new(&INVALID_RETURN, data.origin, message).help(help))
}
