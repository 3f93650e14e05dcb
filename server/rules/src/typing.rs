//! The types of values, and what may be done with them.
//!
//! Each piece of code is typed once, as a [`Site`]. What cannot be computed is an error, and only a statement without
//! one is searched for conversions that lose values.

mod boundaries;
mod calls;
mod declarations;
mod indices;
mod libraries;
mod members;
mod misfits;
mod operands;
mod promotion;
mod reductions;
mod site;
mod stores;
mod whole;

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::{Typed, Types};
use sdfg_ir::{Device, Diagnostic, Name, NodeId, NodeKind};

use crate::context::{InGraph, InState};
use crate::family::Family;
use crate::suggest::Suggester;
use site::{Site, Step};

pub(crate) static FAMILIES: &[&Family] = &[&Family {
    title: "Types",
    rules: &[
        &operands::INVALID_OPERAND,
        &operands::ARRAY_AS_NUMBER,
        &operands::VECTOR_WIDTH,
        &members::UNKNOWN_MEMBER,
        &calls::WRONG_ARGUMENTS,
        &indices::FRACTIONAL_INDEX,
        &reductions::INVALID_REDUCTION,
        &reductions::NARROW_REDUCTION,
        &libraries::LIBRARY_TYPE,
        &declarations::INVALID_TYPE,
        &boundaries::CONNECTOR_TYPE,
        &stores::LOSSY_STORE,
        &promotion::LOSSY_PROMOTION,
        &promotion::INTEGER_DIVISION,
        &promotion::WIDENED_FLOAT,
    ],
    check,
}];

/// The checks of one graph.
struct Checker<'a, 'f> {
    at: &'a InGraph<'a>,
    found: &'f mut Vec<Diagnostic>,
    suggester: Suggester,
    own_cpp: OnceCell<FxHashSet<&'a str>>,
    whole_data: OnceCell<FxHashSet<&'a Name>>,
    /// The names and sizes that are reported as no integers: shapes, ranges and memlets repeat each other.
    fractions: FxHashSet<String>,
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let (suggester, own_cpp, whole_data, fractions) = Default::default();
    let mut checker = Checker { at, found, suggester, own_cpp, whole_data, fractions };
    let types = Types::of_control(at.program, at.id);
    checker.declarations();
    checker.shapes(&types);
    for control in at.controls() {
        let site = Site::of_control(&types, &control);
        let steps = site.control_steps(&control);
        checker.code(&site, &steps, None);
    }
    at.states.iter().for_each(|state| checker.state(state, &types));
}

impl<'a> Checker<'a, '_> {
    fn state(&mut self, state: &InState<'a>, outer: &Types<'a>) {
        let mut by_scope: FxHashMap<Option<NodeId>, Types> = FxHashMap::default();
        for (id, _) in state.nodes() {
            let scope = state.scopes.after(state.state, id);
            by_scope.entry(scope).or_insert_with(|| outer.in_scope(state.state, state.scopes, scope));
        }
        let seen_after = |node| &by_scope[&state.scopes.after(state.state, node)];
        for (id, node) in state.nodes() {
            let types = seen_after(id);
            match &node.kind {
                NodeKind::Tasklet(tasklet) => {
                    let site = Site::of_tasklet(types, state, id, tasklet);
                    let runner = self.at.facts.runner(state.block, state.scopes.parent(id));
                    self.connectors(&site);
                    self.code(&site, &site.steps(&tasklet.code), runner.and_then(|it| it.device));
                }
                NodeKind::Entry(scope) => self.ranges(node, scope, types),
                NodeKind::Nested(nested) => {
                    self.arguments(state, id, nested);
                    self.mapped_symbols(node, nested, types);
                }
                NodeKind::Library(library) => self.library(state, id, library, types),
                _ => {}
            }
        }
        let mut faulty_paths = FxHashSet::default();
        for (id, _) in state.edges() {
            let types = seen_after(state.state.source(id));
            self.subsets(state, id, types);
            self.copy(state, id);
            // The edges of a path repeat its conflict resolution.
            let (path, before) = (state.paths.last(id), self.found.len());
            if !faulty_paths.contains(&path) {
                self.conflict_resolution(state, id, types);
                faulty_paths.extend((self.found.len() > before).then_some(path));
            }
        }
    }

    fn code(&mut self, site: &Site, steps: &[Step], device: Option<Device>) {
        let (mut sound, mut stored) = (Vec::new(), FxHashSet::default());
        for step in steps {
            let faults = step.trees().filter(|tree| self.report_faults(site, tree)).count();
            if faults > 0 {
                continue;
            }
            match self.module_constant(site, std::slice::from_ref(&step.value)).or_else(|| misfits::misfit(site, step))
            {
                Some(error) => self.found.push(error),
                None => sound.push(step),
            }
        }
        for step in &sound {
            let is_whole = |data: &Name| self.whole_data.get_or_init(|| whole::whole_data(self.at)).contains(data);
            let warning = promotion::trap(site, step).or_else(|| stores::lossy(self.at, site, step, &is_whole));
            // A variable of the wrong type shows in each statement that assigns it.
            let target = step.target.as_ref().and_then(site::root_name);
            self.found.extend(warning.filter(|it| target.is_none_or(|name| stored.insert((it.rule.code, name)))));
        }
        if device == Some(Device::Gpu) {
            self.found.extend(promotion::widened(site, &sound));
        }
    }

    /// Reports the innermost parts of an expression that cannot be computed, and tells whether there is one.
    fn report_faults(&mut self, site: &Site, typed: &Typed) -> bool {
        if typed.parts.iter().filter(|part| self.report_faults(site, part)).count() > 0 {
            return true;
        }
        let fault = (self.call(site, typed))
            .or_else(|| self.member(site, typed))
            .or_else(|| self.module_constant(site, typed.operands()))
            .or_else(|| self.operation(site, typed))
            .or_else(|| indices::subscript(site, typed));
        fault.map(|fault| self.found.push(fault)).is_some()
    }

    /// Whether C++ that comes with the graph may give the name a meaning of its own.
    fn may_be_overloaded(&self, site: &Site, name: &str) -> bool {
        site.has_headers || self.own_cpp.get_or_init(|| self.at.own_cpp_words()).contains(name)
    }
}
