//! Tasklets in C++.

use rustc_hash::FxHashSet;
use sdfg_ir::{Code, Name, NameMap, Node, Part, Tasklet};

use super::names::Constant;
use super::python::Binding;
use super::tasklet::Connector;
use super::{Lowerer, Result};
use crate::{Native, NativeParameter, Place, StatementKind};

pub(super) const THREAD_QUERIES: &[&str] = &["omp_get_thread_num", "omp_get_num_threads", "omp_in_parallel"];

impl Lowerer<'_> {
    pub(super) fn native(&mut self, node: &Node, tasklet: &Tasklet, connectors: NameMap<Connector>) -> Result<()> {
        if !self.is_in_kernel && tasklet.code.words().any(|word| word == "warpReduce") {
            return self.unsupported("this code works across the threads of a warp, which only a GPU's kernel has");
        }
        let (mut parameters, mut constants) = (Vec::new(), Vec::new());
        let mut seen: FxHashSet<Name> = tasklet.ignored_symbols.iter().cloned().collect();
        let (mut has_stream, mut redeclares) = (false, false);
        for (name, Connector { binding, is_output, is_pointer: by_pointer }) in connectors {
            let place = match binding {
                Binding::Scalar(variable) => Place::scalar(variable),
                Binding::Memory { window, wcr: None, .. } => window.first,
                _ => return self.unsupported(format!("cannot resolve conflicts of what C++ writes through `{name}`")),
            };
            let is_stream = self.streamed_at(&place).is_some();
            has_stream |= is_stream;
            seen.insert(name.clone());
            parameters.push(NativeParameter { name, place, by_pointer, written: is_output || is_stream, is_output });
        }
        for name in tasklet.code.words().map(Name::from).filter(|word| seen.insert(word.clone())) {
            let is_known = self.symbol(&name)?.is_some();
            let is_declared = is_known && is_declared(&name, &tasklet.code.text);
            let is_assigned = is_known
                && !is_declared
                && (is_assigned(&name, &tasklet.code.text) || self.may_be_passed_by_reference(&name, &tasklet.code));
            let assigned = if is_assigned { self.assignable_symbol(&name)? } else { None };
            redeclares |= is_declared;
            let (place, by_pointer) = match (assigned, self.symbol(&name)?, self.frame.constants.get(&name)) {
                (Some(variable), ..) => (Place::scalar(variable), false),
                (_, Some(value), _) if value.is_literal() && !is_assigned => {
                    constants.push((name, value));
                    continue;
                }
                (_, Some(value), _) => (Place::scalar(self.hold(name.clone(), value)), false),
                (_, None, Some(Constant::Array(window))) => (window.first.clone(), true),
                _ => continue,
            };
            parameters.push(NativeParameter { name, place, by_pointer, written: assigned.is_some(), is_output: false });
        }
        self.thread_queries += tasklet.code.words().filter(|word| THREAD_QUERIES.contains(word)).count();
        // The code may keep any address that it has: in a pointer that it writes, in the handle, or in a request.
        let is_pointer = |it: &NativeParameter| self.variables[it.place.variable].ty.lane().is_none() && !has_stream;
        let keeps = |word: &str| word.starts_with("MPI_I") || word == "__state" && tasklet.environments.is_empty();
        if parameters.iter().any(|it| it.written && is_pointer(it))
            || tasklet.side_effects == Some(true)
            || tasklet.code.words().any(keeps)
        {
            parameters.iter().filter(|it| it.by_pointer).for_each(|it| self.variables.expose(it.place.variable));
        }
        let code = self.user_code(&tasklet.code, Part::Code(None));
        let stream = parameters.iter().find(|it| self.streamed_at(&it.place).is_some());
        let stream = stream.map(|it| it.place.variable);
        let native = StatementKind::Native(Box::new(Native {
            title: node.label.clone(),
            code,
            parameters,
            constants,
            redeclares,
            is_for_device: self.is_in_kernel,
        }));
        match stream {
            Some(stream) => self.in_order(stream, native.at(self.origin).into()),
            None => self.emit(native),
        }
        Ok(())
    }

    /// To a function of the user's own, if the symbol is a variable.
    fn may_be_passed_by_reference(&self, name: &Name, code: &Code) -> bool {
        let takes_references = |function: &str| {
            let lines = self.hooks.global_code.iter().flat_map(|global| global.text.lines());
            lines.filter_map(|line| line.split_once(&format!(" {function}("))).any(|(_, rest)| rest.contains('&'))
        };
        self.frame.assigned.contains(name) && code.words().any(takes_references)
    }
}

/// The code before and after each mention of a name that is no member.
fn mentions<'a>(name: &'a str, code: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let around = code.match_indices(name).map(|(at, _)| (&code[..at], &code[at + name.len()..]));
    let is_whole = |(before, after): &(&str, &str)| !before.ends_with(is_in_word) && !after.starts_with(is_in_word);
    around.filter(is_whole).filter(|(before, _)| !before.ends_with('.') && !before.ends_with("->"))
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether C++ seems to declare a name: it follows a word that starts no statement.
fn is_declared(name: &str, code: &str) -> bool {
    mentions(name, code).any(|(before, after)| {
        let word = before.trim_end_matches([' ', '\t']).rsplit(|c| !is_in_word(c)).next().unwrap_or_default();
        !["", "else", "do", "return", "case"].contains(&word)
            && after.trim_start().starts_with(['=', ';', ',', ':', '{', '(', '['])
    })
}

/// Whether C++ seems to assign to a name, or to step it.
fn is_assigned(name: &str, code: &str) -> bool {
    mentions(name, code).any(|(before, after)| {
        let rest = after.trim_start();
        let operator = rest.trim_start_matches(['+', '-', '*', '/', '%', '&', '|', '^']);
        let operator = operator.strip_prefix("<<").or(operator.strip_prefix(">>")).unwrap_or(operator);
        let steps = ["++", "--"].iter().any(|step| rest.starts_with(step) || before.trim_end().ends_with(step));
        steps || operator.starts_with('=') && !operator.starts_with("==")
    })
}
