//! C++ that the user wrote: tasklets, and the code that runs at init and exit.

use rustc_hash::FxHashSet;
use sdfg_ir::{Code, Language, Name, NameMap, Node, NodeKind, Part, Tasklet};

use super::names::Constant;
use super::python::Binding;
use super::tasklet::Connector;
use super::{Lowerer, Result};
use crate::{Native, NativeParameter, Place, StatementKind, UserCode, Value};

pub(super) const THREAD_QUERIES: &[&str] = &["omp_get_thread_num", "omp_get_num_threads", "omp_in_parallel"];

/// DaCe's classes for headers and libraries, by their last names. The headers come with the calls that need them.
const ENVIRONMENTS: &[&str] = &["OpenBLAS", "BLAS", "CPU", "MPI", "CUDA", "cuBLAS", "cuSolverDn"];

const CUDA_WORDS: [&str; 4] = ["__dace_current_stream", "DACE_GPU_CHECK", "DACE_DFI", "warpReduce"];
const CUDA_HEADERS: [&str; 3] = ["cuda_runtime.h", "cublas_v2.h", "cusolverDn.h"];

const HOOKS: [&str; 3] = ["global", "init", "exit"];

impl<'p> Lowerer<'p> {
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
            let is_stream = self.streamed(&place.clone().into()).is_some();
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
        let stream = parameters.iter().find(|it| self.streamed(&it.place.clone().into()).is_some());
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

    /// Notes the libraries that the code calls.
    fn user_code(&mut self, code: &Code, part: Part) -> UserCode {
        let (hooks, location) = (&mut self.hooks, self.origin.part(part));
        let calls = |prefix: &str| code.words().any(|word| word.starts_with(prefix));
        hooks.has_user_code = true;
        hooks.calls_lapacke |= calls("LAPACKE_");
        if calls("cblas_") || calls("LAPACKE_") {
            hooks.calls_cblas.get_or_insert(self.origin.into());
        }
        if calls("MPI_") && code.words().any(|word| word.starts_with("MPI_Comm") || word.starts_with("MPI_COMM")) {
            hooks.calls_mpi.get_or_insert(self.origin.into());
        }
        let is_of_cuda = |word: &str| word.strip_prefix("cuda").is_some_and(|it| it.starts_with(char::is_uppercase));
        hooks.calls_cuda |= code.words().any(is_of_cuda) || CUDA_WORDS.iter().any(|word| calls(word));
        hooks.calls_cusolver |= calls("cusolver");
        if calls("cublas") || calls("cusolver") {
            hooks.calls_cublas.get_or_insert(self.origin.into());
        }
        // The runtime includes these, or what stands in for them.
        let text = CUDA_HEADERS.iter().fold(code.text.to_string(), |text, header| {
            text.replace(&format!("#include <{header}>"), &format!("// <{header}> comes with the runtime."))
        });
        UserCode { text, location }
    }

    pub(super) fn tasklet_hooks(&mut self, tasklet: &Tasklet) -> Result<()> {
        self.environments(&tasklet.environments)?;
        self.has_environment = !tasklet.environments.is_empty();
        self.add_state_fields(&tasklet.state_fields, "state_fields");
        let codes = [&tasklet.global_code, &tasklet.init_code, &tasklet.exit_code];
        self.add_hooks(codes.map(Some), HOOKS.map(|hook| format!("code_{hook}")))
    }

    pub(super) fn add_state_fields(&mut self, fields: &[Name], property: &str) {
        for field in fields {
            if self.hooks.state_fields.iter().all(|known| known.text != field.as_str()) {
                let location = self.origin.part(Part::Property(property.into()));
                self.hooks.state_fields.push(UserCode { text: field.to_string(), location });
            }
        }
    }

    pub(super) fn graph_hooks(&mut self) -> Result<()> {
        let graph = self.frame.graph;
        let outer = std::mem::replace(&mut self.origin, graph.origin);
        // Code for no file in particular goes into every one.
        let mut files = ["null", "None", "frame"].into_iter().chain(self.is_for_gpu().then_some("cuda"));
        let added = files.try_for_each(|file| {
            let codes = [&graph.global_code, &graph.init_code, &graph.exit_code].map(|code| code.get(file));
            self.add_hooks(codes, HOOKS.map(|hook| format!("{hook}_code")))
        });
        self.origin = outer;
        added
    }

    pub(super) fn environments(&mut self, environments: &[Name]) -> Result<()> {
        for class in environments {
            if class.ends_with(".cuBLAS") || class.ends_with(".cuSolverDn") {
                self.hooks.calls_cublas.get_or_insert(self.origin.into());
            }
            match class.rsplit('.').next().filter(|name| ENVIRONMENTS.contains(name)) {
                Some("MPI") => drop(self.hooks.calls_mpi.get_or_insert(self.origin.into())),
                Some("cuBLAS") => {
                    self.add_state_fields(&["dace::blas::CublasHandle cublas_handle;".into()], "environments")
                }
                Some("cuSolverDn") => {
                    self.add_state_fields(
                        &["dace::lapack::CusolverDnHandle cusolverDn_handle;".into()],
                        "environments",
                    );
                    self.hooks.calls_cusolver = true;
                }
                Some(_) => {}
                None => {
                    return self
                        .unsupported(format!("this node needs the environment `{class}`, which the target lacks"));
                }
            }
        }
        Ok(())
    }

    fn add_hooks(&mut self, global_init_exit: [Option<&Code>; 3], properties: [String; 3]) -> Result<()> {
        for (at, (code, property)) in global_init_exit.into_iter().zip(properties).enumerate() {
            let Some(code) = code.filter(|code| !code.is_blank()) else { continue };
            if code.language != Language::Cpp {
                return self.unsupported("global, init and exit code must be C++");
            }
            let code = self.user_code(code, Part::Property(property.into()));
            let hooks = &mut self.hooks;
            // Copies of a node repeat its definitions, which C++ takes only once.
            if at > 0 || hooks.global_code.iter().all(|known| known.text != code.text) {
                [&mut hooks.global_code, &mut hooks.init_code, &mut hooks.exit_code][at].push(code);
            }
        }
        Ok(())
    }

    /// Whether the user's global code, or a header that it includes, may declare a name.
    pub(super) fn is_declared_in_cpp(&self, name: &str) -> bool {
        let program = self.program;
        let words = self.cpp_words.get_or_init(|| {
            let nodes = program.blocks.values().filter_map(|block| block.state()).flat_map(|it| it.flow.node_weights());
            let of_tasklets = nodes.filter_map(|node| match &node.kind {
                NodeKind::Tasklet(tasklet) => Some(&tasklet.global_code),
                _ => None,
            });
            let of_graphs = program.graphs.values().flat_map(|graph| graph.global_code.values());
            of_graphs.chain(of_tasklets).flat_map(Code::words).collect()
        });
        is_cpp_name(name) && name.split('.').all(|word| words.contains(word))
    }

    /// Whether a name that nothing else knows may come from a header.
    pub(super) fn may_be_included(&self, name: &str) -> bool {
        is_cpp_name(name) && (self.has_environment || self.is_declared_in_cpp("include"))
    }

    pub(super) fn foreign_name(&mut self, name: &Name) -> Value {
        self.hooks.has_user_code = true;
        Value::named(name.clone())
    }

    /// Refuses a name that cannot be one of the handle's fields.
    pub(super) fn field_name(&self, name: &str) -> Result<Name> {
        if is_cpp_name(name) && !name.contains('.') {
            return Ok(name.into());
        }
        self.unsupported(format!("`{name}` is no name in C++"))
    }
}

fn is_cpp_name(name: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|c: char| !c.is_ascii_digit()) && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    name.split('.').all(is_word)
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
