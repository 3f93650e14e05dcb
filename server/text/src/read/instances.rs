//! Which instances of a generic graph are read.

use sdfg_formats::LIMIT_EXCEEDED;
use sdfg_ir::*;
use sdfg_syntax::ast::{self, Word};

use super::Reader;
use super::operands::unsubscripted;
use crate::suggest::suggest;

const MOST_INSTANCES: usize = 256;

impl<'a> Reader<'a> {
    /// Each has at least one type.
    pub(super) fn type_parameters(&mut self, definition: &ast::Graph) -> NameMap<Vec<Prim>> {
        let mut parameters = NameMap::default();
        for ast::TypeParameter { name, choices } in &definition.types {
            let mut types = Vec::new();
            for prim in choices.iter().flat_map(|choice| self.types_of(choice)) {
                types.extend((!types.contains(&prim)).then_some(prim));
            }
            types.extend(types.is_empty().then_some(Prim::Float64));
            if Prim::from_name(&name.name).is_some() || parameters.insert(name.name.clone(), types).is_some() {
                self.invalid(name.range, format!("another type is named `{}` too", name.name));
            }
        }
        parameters
    }

    fn types_of(&mut self, Word { name, range }: &Word) -> Vec<Prim> {
        class(name).or_else(|| Some(vec![Prim::from_name(name)?])).unwrap_or_else(|| {
            let error = self.misfit(*range, format!("`{name}` is neither a type of numbers nor a class of them"));
            error.help = Some(format!("the classes are {}", listed(CLASSES.map(|it| format!("`{it}`")))));
            suggest(error, name, Prim::ALL.iter().map(|prim| prim.name()).chain(CLASSES));
            Vec::new()
        })
    }

    pub(super) fn all_instances(
        &mut self,
        entry: &'a ast::Graph,
        parameters: &NameMap<Vec<Prim>>,
        chosen: &Instance,
        generation: Generation,
    ) -> Vec<(Instance, Program)> {
        let mut instances = vec![Instance::default()];
        for (name, types) in parameters {
            let only = chosen.get(name).filter(|prim| types.contains(prim));
            let types = only.map_or_else(|| types.clone(), |only| vec![only]);
            let extended = |it: &Instance, prim: &Prim| Instance([&it.0[..], &[(name.clone(), *prim)]].concat());
            instances = instances.iter().flat_map(|it| types.iter().map(move |prim| extended(it, prim))).collect();
            instances.truncate(MOST_INSTANCES + 1);
        }
        if instances.len() > MOST_INSTANCES {
            self.report(&LIMIT_EXCEEDED, entry.name.range, format!("a graph can have {MOST_INSTANCES} instances"))
                .help = Some("give its type parameters fewer types".into());
            instances.truncate(1);
        }
        let (mut programs, mut findings, common) = (Vec::new(), Vec::new(), self.diagnostics.len());
        for instance in &instances {
            programs.push(self.program(entry, instance.clone(), generation));
            findings.push((instance, self.diagnostics.split_off(common)));
        }
        self.diagnostics.extend(Instance::merge_findings(findings, |at| self.sites.range(at)));
        instances.into_iter().zip(programs).collect()
    }

    /// Each type comes from `with`, or else from the first data that is passed for a parameter of just that type.
    pub(super) fn called_instance(
        &mut self,
        callee: &ast::Graph,
        arguments: &[ast::Operand],
        given: &[(Word, Expr)],
        call: &Word,
    ) -> Option<Instance> {
        self.called.extend((!callee.types.is_empty()).then(|| call.name.clone()));
        let (mut open, mut passed) = (Vec::from_iter(&callee.parameters), Vec::new());
        for argument in arguments.iter().filter(|_| !callee.types.is_empty()) {
            let named = argument.connector.as_ref();
            let position = open.iter().position(|it| named.is_none_or(|word| word.name == it.names[0].name));
            let declared = position.and_then(|at| unsubscripted(open.remove(at).dtype.as_ref()?).as_name());
            passed.extend(
                declared.zip(argument.value.as_ref().and_then(|value| self.mentioned_data(value)?.dtype.prim())),
            );
        }
        let mut instance = Instance::default();
        for (name, types) in self.type_parameters(callee) {
            let prim = match given.iter().find(|(word, _)| word.name == name) {
                Some((_, written)) => self.dtype(written).prim(),
                None => passed.iter().find(|(declared, _)| **declared == name).map(|(_, prim)| *prim),
            };
            match prim {
                Some(prim) if types.contains(&prim) => instance.0.push((name, prim)),
                Some(prim) => {
                    self.invalid(call.range, format!("`{}` is not defined for `{name} = {prim}`", call.name)).help =
                        Some(format!("its `{name}` is one of {}", listed(&types)));
                    return None;
                }
                None => {
                    self.invalid(call.range, format!("no argument tells which number type `{name}` is")).help =
                        Some(format!("give it, as in `with ({name} = {})`", types[0]));
                    return None;
                }
            }
        }
        Some(instance)
    }
}
