//! C++ that the user wrote: tasklets, and the code that runs at init and exit.

use rustc_hash::FxHashSet;
use sdfg_ir::{Code, Language, Name, NameMap, Node, Tasklet};

use super::names::Constant;
use super::python::Binding;
use super::tasklet::Connector;
use super::{Lowerer, Result};
use crate::{Native, NativeParameter, Place, StatementKind};

const THREAD_QUERIES: &[&str] = &["omp_get_thread_num", "omp_get_num_threads", "omp_in_parallel"];

impl Lowerer<'_> {
    pub(super) fn native(&mut self, node: &Node, tasklet: &Tasklet, connectors: NameMap<Connector>) -> Result<()> {
        if let Some(query) = tasklet.code.words().find(|word| THREAD_QUERIES.contains(word)) {
            return self
                .unsupported(format!("this tasklet calls `{query}`, and the generated code chooses its own threads"));
        }
        let mut parameters = Vec::new();
        let mut seen: FxHashSet<Name> = tasklet.ignored_symbols.iter().cloned().collect();
        for (name, Connector { binding, is_output: written, is_pointer: by_pointer }) in connectors {
            let place = match binding {
                Binding::Scalar(variable) => Place::scalar(variable),
                Binding::Memory { window, wcr: None } => window.first,
                _ => return self.unsupported(format!("cannot resolve conflicts of what C++ writes through `{name}`")),
            };
            seen.insert(name.clone());
            parameters.push(NativeParameter { name, place, by_pointer, written });
        }
        for name in tasklet.code.words().map(Name::from).filter(|word| seen.insert(word.clone())) {
            let (place, by_pointer) = match (self.symbol(&name)?, self.frame.constants.get(&name)) {
                (Some(value), _) => (Place::scalar(self.hold(name.clone(), value)), false),
                (None, Some(Constant::Array(window))) => (window.first.clone(), true),
                _ => continue,
            };
            parameters.push(NativeParameter { name, place, by_pointer, written: false });
        }
        self.hooks.has_user_code = true;
        let calls = |prefix: &str| tasklet.code.words().any(|word| word.starts_with(prefix));
        self.hooks.calls_lapacke |= calls("LAPACKE_");
        if calls("cblas_") || calls("LAPACKE_") {
            self.hooks.calls_cblas.get_or_insert(node.origin.into());
        }
        let code = tasklet.code.text.to_string();
        self.emit(StatementKind::Native(Box::new(Native { title: node.label.clone(), code, parameters })));
        Ok(())
    }

    pub(super) fn tasklet_hooks(&mut self, tasklet: &Tasklet) -> Result<()> {
        self.environments(&tasklet.environments)?;
        self.hooks.state_fields.extend(tasklet.state_fields.iter().map(Name::to_string));
        self.add_hooks([&tasklet.global_code, &tasklet.init_code, &tasklet.exit_code].map(Some))
    }

    pub(super) fn graph_hooks(&mut self) -> Result<()> {
        let graph = self.frame.graph;
        self.add_hooks([&graph.global_code, &graph.init_code, &graph.exit_code].map(|code| code.get("frame")))
    }

    /// The headers of the one environment that is known come with the calls that need them.
    pub(super) fn environments(&self, environments: &[Name]) -> Result<()> {
        match environments.iter().find(|class| !class.ends_with(".OpenBLAS")) {
            Some(class) => {
                self.unsupported(format!("this node needs the environment `{class}`, which the target lacks"))
            }
            None => Ok(()),
        }
    }

    fn add_hooks(&mut self, global_init_exit: [Option<&Code>; 3]) -> Result<()> {
        for (at, code) in global_init_exit.into_iter().enumerate() {
            let Some(code) = code.filter(|code| !code.is_blank()) else { continue };
            if code.language != Language::Cpp {
                return self.unsupported("global, init and exit code must be C++");
            }
            let hooks = &mut self.hooks;
            hooks.has_user_code = true;
            [&mut hooks.global_code, &mut hooks.init_code, &mut hooks.exit_code][at].push(code.text.to_string());
        }
        Ok(())
    }
}
