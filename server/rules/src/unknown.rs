//! Names that nothing declares.

mod supplied;

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::names::{self, Use};
use sdfg_ir::{
    Callee, Change, DType, Diagnostic, Expr, Location, MODULES, Name, Node, NodeId, NodeKind, Part, Prim, Tasklet,
    function_names, named_constant, rule,
};

use crate::assignments::{assigned_names, written_names};
use crate::context::{InGraph, InState};
use crate::family::Family;
use crate::suggest::Suggester;
use crate::wording::{FURTHER_PLACES, named};

pub(crate) static FAMILY: Family =
    Family { title: "Unknown names", rules: &[&UNKNOWN_DATA, &UNKNOWN_SYMBOL, &UNKNOWN_FUNCTION], check };

rule! {
    /// An access node or a memlet names data that its graph does not declare.
    ///
    /// Each nested graph has its own names, and sees outer data only through its connectors.
    UNKNOWN_DATA = "unknown-data", Error
}

rule! {
    /// Generated code would need a value for a name that nothing defines.
    ///
    /// A name is defined by the graph's symbols and constants, by an assignment in a transition or a loop, or by a map
    /// around the use. A tasklet also has its connectors and its own variables, and reaches data only through connectors.
    UNKNOWN_SYMBOL = "unknown-symbol", Error
}

rule! {
    /// Python code calls a function that is not known.
    ///
    /// DaCe hands the name to the C++ compiler as it is. There is no warning for a callback, for a name that the graph's
    /// own C++ mentions, or in a tasklet with an environment, whose headers may declare it.
    UNKNOWN_FUNCTION = "unknown-function", Warning
}

struct Checker<'a, 'f> {
    at: &'a InGraph<'a>,
    found: &'f mut Vec<Diagnostic>,
    /// Where in `found` each name's message is.
    reported: FxHashMap<(Sought, Name), usize>,
    /// The further places of each message.
    repeats: FxHashSet<(usize, Location)>,
    suggester: Suggester,
    assigned: FxHashSet<Name>,
    own_cpp: OnceCell<FxHashSet<&'a str>>,
    /// The state and the scope that are being checked.
    within: Option<(InState<'a>, Option<NodeId>)>,
}

/// Text does not say whether an unknown name is data or a symbol, so the two share a message.
#[derive(PartialEq, Eq, Hash)]
enum Sought {
    Value,
    Function,
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    if at.graph.lost_declarations {
        return;
    }
    let mut checker = Checker {
        at,
        found,
        reported: FxHashMap::default(),
        repeats: FxHashSet::default(),
        suggester: Suggester::default(),
        assigned: assigned_names(at.program, at.id),
        own_cpp: OnceCell::new(),
        within: None,
    };
    for data in at.graph.data.values() {
        let layout = [(Part::Shape, &data.shape[..]), (Part::Property("strides".into()), &data.strides)];
        for (part, expressions) in layout.into_iter().chain([
            (Part::Property("offset".into()), &data.offset[..]),
            (Part::Property("total_size".into()), std::slice::from_ref(&data.total_size)),
        ]) {
            checker.symbolic(expressions, &data.origin.part(part), &|_| Definition::Unknown);
        }
    }
    for control in at.controls() {
        control.names(&mut |usage, name, _| match usage {
            Use::Read => checker.symbol(name, &control.location, Definition::Unknown, &[]),
            Use::Call => checker.function(name, &control.location),
            _ => {}
        });
    }
    at.states.iter().for_each(|state| checker.state(state));
}

/// What the scopes of a state say about a name at some place.
#[derive(Clone, Copy, PartialEq)]
enum Definition {
    Around,
    /// A scope of the state defines it, but not one around this place.
    Elsewhere,
    Unknown,
}

impl<'a> Checker<'a, '_> {
    fn state(&mut self, state: &InState<'a>) {
        let defined_by = |(id, node): (NodeId, &Node)| Some((id, names::of_scope(node, node.scope()?)));
        let definitions: FxHashSet<(NodeId, Name)> = (state.nodes().filter_map(defined_by))
            .flat_map(|(id, names)| names.into_iter().map(move |name| (id, name)))
            .collect();
        let parameters: FxHashSet<&Name> = definitions.iter().map(|(_, name)| name).collect();
        let sound = state.has_sound_scopes;
        let seen_from = |scope: Option<NodeId>, name: &Name| {
            if state.state.damaged {
                // The scope that defines it may be what the reader dropped.
                Definition::Around
            } else if !parameters.contains(name) {
                Definition::Unknown
            } else if !sound || state.scopes.outward(scope).any(|entry| definitions.contains(&(entry, name.clone()))) {
                Definition::Around
            } else {
                Definition::Elsewhere
            }
        };
        for (id, node) in state.nodes() {
            self.within = Some((*state, state.scopes.after(state.state, id)));
            let seen = |name: &Name| seen_from(state.scopes.after(state.state, id), name);
            match &node.kind {
                NodeKind::Access(access) => self.data(&access.data, node.origin.part(Part::Data)),
                NodeKind::Tasklet(tasklet) => self.tasklet(state, id, tasklet, &seen),
                NodeKind::Entry(scope) => {
                    self.symbolic(scope.ranges.expressions(), &node.origin.part(Part::Range), &seen)
                }
                NodeKind::Nested(nested) => {
                    for name in self.at.facts.free_symbols(nested.graph) {
                        let location = node.origin.part(Part::SymbolMapping(name.clone()));
                        self.symbolic(nested.symbol_mapping.get(name), &location, &seen);
                    }
                }
                _ => {}
            }
        }
        for (id, edge) in state.edges() {
            edge.memlet.data.iter().for_each(|name| self.data(name, edge.origin.part(Part::Data)));
            // An outer memlet is only a summary, in which DaCe often leaves the parameters of the inner one.
            let ends = [state.state.source(id), state.state.destination(id)];
            let indexes = ends.iter().any(|&end| matches!(state.node(end).kind, NodeKind::Tasklet(_)));
            let scope = state.scopes.after(state.state, ends[0]);
            self.within = Some((*state, scope));
            let seen = |name: &Name| seen_from(scope, name);
            let leniently =
                |name: &Name| if seen(name) == Definition::Unknown { Definition::Unknown } else { Definition::Around };
            if let Some(subset) = edge.memlet.subset.as_ref().filter(|_| indexes) {
                self.symbolic(subset.0.iter().map(|range| &range.start), &edge.origin.part(Part::Subset), &seen);
            }
            for (part, subset) in [(Part::Subset, &edge.memlet.subset), (Part::OtherSubset, &edge.memlet.other_subset)]
            {
                self.symbolic(subset.iter().flat_map(|subset| subset.formulas()), &edge.origin.part(part), &leniently);
            }
        }
    }

    fn tasklet(&mut self, state: &InState, id: NodeId, tasklet: &Tasklet, seen: &dyn Fn(&Name) -> Definition) {
        if !names::is_understood(&tasklet.code) {
            return;
        }
        let node = state.node(id);
        let mut own = FxHashSet::from_iter(written_names(&tasklet.code));
        own.extend(state.connected(id).map(|(_, connector, _)| connector.clone()));
        own.extend(node.inputs.keys().chain(node.outputs.keys()).chain(&tasklet.ignored_symbols).cloned());
        let connectors: Vec<&str> = node.inputs.keys().chain(node.outputs.keys()).map(Name::as_str).collect();
        names::in_code(&tasklet.code, &mut |usage, name, expr| {
            let location = node.origin.part(Part::Code(Some(expr.range())));
            match usage {
                _ if own.contains(name.split('.').next().unwrap_or_default()) => {}
                Use::Read => self.symbol(name, &location, seen(name), &connectors),
                Use::Call if tasklet.environments.is_empty() => self.function(name, &location),
                _ => {}
            }
        });
    }

    fn symbolic<'e>(
        &mut self,
        expressions: impl IntoIterator<Item = &'e Expr>,
        location: &Location,
        seen: &dyn Fn(&Name) -> Definition,
    ) {
        for expr in expressions {
            names::in_expr(expr, &mut |usage, name, _| {
                if usage == Use::Read {
                    self.symbol(name, location, seen(name), &[]);
                }
            });
        }
    }

    fn data(&mut self, name: &Name, location: Location) {
        let graph = self.at.graph;
        if graph.find_data(name).is_none() && !self.is_repeat(Sought::Value, name, &location) {
            let message = format!("{} has no data named `{name}`", named("graph", &graph.name));
            let candidates = graph.data.keys().map(Name::as_str);
            let diagnostic = Diagnostic::new(&UNKNOWN_DATA, location, message);
            self.found.push(self.suggester.rename(
                diagnostic,
                name,
                candidates,
                "declare it among the graph's data; in text, with `transient` or `let`",
            ));
        }
    }

    fn symbol(&mut self, name: &Name, location: &Location, definition: Definition, connectors: &[&str]) {
        let at = self.at;
        let is_needed = match definition {
            Definition::Around => false,
            Definition::Elsewhere => true,
            Definition::Unknown => at.facts.free_symbols(at.id).binary_search(name).is_ok(),
        };
        if !is_needed || self.is_defined(name) || self.is_repeat(Sought::Value, name, location) {
            return;
        }
        let diagnostic = |message| Diagnostic::new(&UNKNOWN_SYMBOL, location.clone(), message);
        self.found.push(if definition == Definition::Elsewhere {
            diagnostic(format!("`{name}` is used outside the scope that defines it"))
        } else {
            let declared = at.graph.symbols.keys().chain(at.graph.constants.keys()).chain(&self.assigned);
            let parameters = self.within.iter().flat_map(|(state, scope)| {
                state.scopes.outward(*scope).filter_map(|entry| state.node(entry).scope()).flat_map(|it| &it.parameters)
            });
            // Whoever named a tasklet's connectors reaches data through them.
            let sees_data = connectors.iter().all(|connector| connector.starts_with("__"));
            let data = at.graph.data.keys().filter(|_| sees_data);
            let candidates = declared.chain(parameters).chain(data).map(Name::as_str).chain(connectors.iter().copied());
            let unknown = diagnostic(format!("nothing defines `{name}` in {}", named("graph", &at.graph.name)));
            self.suggester.rename(unknown, name, candidates, "declare it among the graph's symbols, or as data")
        });
    }

    fn is_defined(&self, name: &Name) -> bool {
        let graph = self.at.graph;
        graph.symbols.contains_key(name)
            || graph.constants.contains_key(name)
            || graph.find_data(name).is_some()
            || self.assigned.contains(name)
            || self.at.caller().is_some_and(|(_, nested)| nested.symbol_mapping.contains_key(name))
            || name.starts_with("__dace")
            || named_constant(name).is_some()
    }

    fn function(&mut self, name: &Name, location: &Location) {
        let graph = self.at.graph;
        let (module, plain) = name.rsplit_once('.').unwrap_or(("", name));
        // Any other qualifier is an object, or a namespace that cannot be listed.
        let is_listed = module.is_empty() || module.split('.').all(|part| MODULES.contains(&part));
        let is_callback = graph.symbols.contains_key(name) || graph.data.contains_key(name);
        if !is_listed
            || is_callback
            || plain.starts_with("__")
            || Callee::from_name(name).is_some()
            || supplied::is_function(plain)
            || self.own_cpp.get_or_init(|| self.at.own_cpp_words()).contains(plain)
            || self.is_repeat(Sought::Function, name, location)
        {
            return;
        }
        let diagnostic = Diagnostic::new(&UNKNOWN_FUNCTION, location.clone(), format!("`{name}` is no known function"));
        let otherwise = "declare it as a callback, or in the graph's global code";
        let callbacks = graph.symbols.iter().filter(|(_, symbol)| matches!(symbol.dtype, DType::Callback(_)));
        let known = function_names().chain(Prim::ALL.iter().map(|prim| prim.name())).map(|name| -> &str { name });
        let candidates = known.chain(callbacks.map(|(name, _)| name.as_str()));
        let mut diagnostic = self.suggester.rename(diagnostic, plain, candidates, otherwise);
        if let Some(Change::Rename { from, to, .. }) = diagnostic.fixes.first_mut().map(|fix| &mut fix.change) {
            (*from, *to) = (name.clone(), format!("{}{to}", &name[..name.len() - plain.len()]).into());
        }
        self.found.push(diagnostic);
    }

    /// Adds a further use to the name's message if there is one; else the caller pushes that message next.
    fn is_repeat(&mut self, sought: Sought, name: &Name, location: &Location) -> bool {
        let index = *self.reported.entry((sought, name.clone())).or_insert(self.found.len());
        let Some(first) = self.found.get_mut(index) else { return false };
        if first.location == *location || !self.repeats.insert((index, location.clone())) {
            return true;
        }
        if first.related.len() < FURTHER_PLACES {
            first.related.push((location.clone(), "also used here".into()));
        }
        if let Some(Change::Rename { places, .. }) = first.fixes.first_mut().map(|fix| &mut fix.change) {
            places.push(location.clone());
        }
        true
    }
}
