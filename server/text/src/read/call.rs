//! Calls of a named graph. Each reads the callee anew, and fits its parameters to the arguments.

use sdfg_ir::poly::Poly;
use sdfg_ir::*;
use sdfg_syntax::ast::{self, Declared, Word};

use super::Reader;
use super::attributes::Attributes;
use super::generic::number_type;
use crate::axes::{Axis, sizes, subset};
use crate::layout::total_size;
use crate::outline::{self, Item, Member, Operand};
use crate::ranges::divides;
use crate::steps::{Mention, Step};
use crate::suggest::suggest;
use crate::symbolic::{constant_difference, is, multiply, same_value, substitute, subtract, tidy};
use crate::usage::Usage;

struct Argument {
    parameter: Name,
    mention: Mention,
    outer: Data,
}

impl<'a> Reader<'a> {
    pub(super) fn call(
        &mut self,
        statement: &'a ast::Statement,
        name: &Word,
        written: &'a [ast::Operand],
        mapping: &[(Word, Expr)],
        mut attributes: Attributes<'a>,
        items: &mut Vec<Item>,
    ) {
        let origin = self.sites.add(statement.range, name.range);
        let callee = self.callee(name);
        let is_type = |word: &Word| callee.is_some_and(|it| it.types.iter().any(|it| it.name.name == word.name));
        let (types, symbols): (Vec<_>, Vec<_>) = mapping.iter().cloned().partition(|(word, _)| is_type(word));
        for (word, value) in symbols.iter().filter(|_| callee.is_some()) {
            if self.type_in_value(value).is_some() {
                self.invalid(word.range, format!("`{}` has no type parameter `{}`", name.name, word.name));
            }
        }
        let mut symbol_mapping = self.mapping(&symbols, origin);
        let callee = callee.and_then(|callee| Some((callee, self.called_instance(callee, written, &types, name)?)));
        let Some((callee, instance)) = callee else { return self.frame().damaged = true };
        let arguments = self.arguments(callee, &instance, written, name, &mut symbol_mapping, items);
        let Some(arguments) = arguments else { return self.frame().damaged = true };
        let own_attributes = self.open_definition(callee, instance);
        arguments.iter().for_each(|argument| self.solve(argument, &mut symbol_mapping));
        arguments.iter().for_each(|argument| self.fit(argument, &mut symbol_mapping));
        let graph = self.close_definition(callee, own_attributes);
        self.graphs[graph].argument_names.clear();
        let usage = Usage::of(&self.graphs[graph], &self.blocks);
        let arguments = self.kept_apart(arguments, graph, &usage, items);
        let nested = Nested {
            graph,
            symbol_mapping,
            binding: Binding::Window,
            schedule: self.schedule(&mut attributes, origin),
            environments: Vec::new(),
        };
        let node =
            Node { extras: self.extras(attributes), ..outline::node(NodeKind::Nested(Box::new(nested)), origin) };
        let mut member = Member::of(node, Vec::new(), Vec::new());
        for Argument { parameter, mention, .. } in arguments {
            let origin = self.edge_site(&mention.place, mention.range, mention.range);
            let (data, subset) = (Some(mention.place.data.clone()), Some(subset(&mention.axes)));
            let operand = |wcr| Operand {
                connector: Some(parameter.clone()),
                place: mention.place.clone(),
                memlet: Memlet { data: data.clone(), subset: subset.clone(), wcr, ..Memlet::default() },
                origin,
            };
            member.inputs.extend(usage.is_input(&parameter).then(|| operand(None)));
            member.outputs.extend(usage.written.get(&parameter).map(|wcr| operand(wcr.clone())));
        }
        items.push(Item::Node(Box::new(member)));
    }

    /// A scalar that the graph only reads is copied if a write could change it.
    fn kept_apart(
        &mut self,
        mut arguments: Vec<Argument>,
        callee: GraphId,
        usage: &Usage,
        items: &mut Vec<Item>,
    ) -> Vec<Argument> {
        let is_written = |argument: &Argument| usage.written.contains_key(&argument.parameter);
        let written: Vec<_> = arguments.iter().map(|it| is_written(it).then(|| it.mention.clone())).collect();
        for (position, argument) in arguments.iter_mut().enumerate() {
            let is_value =
                !is_written(argument) && self.graphs[callee].data.get(&argument.parameter).is_some_and(Data::is_scalar);
            let others = if is_written(argument) { &written[..position] } else { &written };
            for other in others.iter().flatten() {
                let Mention { place, range, .. } = &argument.mention;
                if is_value
                    && (place.data == other.place.data
                        || self.frame().aliases.may_share(&place.data, &other.place.data))
                {
                    argument.mention =
                        self.through_temporary(Step::Copy(argument.mention.clone()), None, *range, items);
                }
                self.check_arguments(other, &argument.mention);
            }
        }
        arguments
    }

    fn callee(&mut self, word: &Word) -> Option<&'a ast::Graph> {
        let found = self.definitions.get(&word.name).copied();
        if found.is_none() && !self.has_broken_definition {
            let known: Vec<_> = self.definitions.keys().cloned().collect();
            let error = self.invalid(word.range, format!("this file has no graph `{}`", word.name));
            suggest(error, &word.name, known.iter().map(Name::as_str));
        } else if self.open_calls.contains(&word.name) {
            self.invalid(word.range, format!("`{}` would call itself", word.name));
            return None;
        }
        self.called.extend(found.filter(|it| !it.broken.is_empty()).map(|it| it.name.name.clone()));
        let added = self.copies.of_call(&word.name, &self.definitions, 0);
        found.filter(|found| found.broken.is_empty() && self.may_nest(added, word.range))
    }

    fn arguments(
        &mut self,
        callee: &'a ast::Graph,
        instance: &Instance,
        written: &'a [ast::Operand],
        call: &Word,
        mapping: &mut NameMap<Expr>,
        items: &mut Vec<Item>,
    ) -> Option<Vec<Argument>> {
        let mut open: Vec<&ast::Declaration> = callee.parameters.iter().collect();
        let (mut arguments, mut is_whole) = (Vec::new(), true);
        for operand in written {
            self.refuse_attributes(Attributes::of(&operand.attributes));
            let is_meant =
                |it: &&ast::Declaration| operand.connector.as_ref().is_none_or(|word| word.name == it.names[0].name);
            let (Some(position), Some(value), None) =
                (open.iter().position(is_meant), &operand.value, &operand.declared)
            else {
                self.invalid(operand.range, format!("`{}` has no parameter left for this argument", call.name));
                is_whole = false;
                continue;
            };
            let declaration = open.remove(position);
            let parameter = declaration.names[0].name.clone();
            if declaration.keyword == Some(Declared::Symbol) {
                mapping.insert(parameter, self.symbolic(value));
                continue;
            }
            let dtype = declaration.dtype.as_ref().and_then(|written| number_type(written, instance));
            let mention = self.argument_data(value, dtype, items);
            let outer = mention.as_ref().and_then(|mention| self.graph().find_data(&mention.place.data)).cloned();
            is_whole &= outer.is_some();
            arguments.extend(mention.zip(outer).map(|(mention, outer)| Argument { parameter, mention, outer }));
        }
        if let Some(missing) = open.first().filter(|_| is_whole) {
            self.invalid(call.range, format!("this call lacks the argument `{}`", missing.names[0].name));
        }
        self.called.extend((!is_whole || !open.is_empty()).then(|| call.name.clone()));
        (is_whole && open.is_empty()).then_some(arguments)
    }

    /// A size such as `K` or `K + 1` tells its symbol.
    fn solve(&mut self, argument: &Argument, mapping: &mut NameMap<Expr>) {
        let Some(inner) = self.graph().data.get(&argument.parameter) else { return };
        for (size, actual) in inner.shape.iter().zip(sizes(&argument.mention.axes)) {
            let mut names = Vec::new();
            size.walk(&mut |part| names.extend(part.as_name().cloned()));
            if let [name] = &names[..]
                && let Some((slope, rest)) = Poly::of_names(size).and_then(|size| size.linear_in(name))
                && let (Some(slope @ 1..), Some(rest)) = (slope.as_constant(), rest.as_constant())
                && let multiple = subtract(&actual, &Expr::int(rest))
                && divides(&Expr::int(slope), &multiple)
            {
                let value = Expr::binary(BinaryOp::Div, multiple, Expr::int(slope));
                mapping.entry(name.clone()).or_insert_with(|| tidy(&value));
            }
        }
    }

    /// The parameter takes the argument's strides and storage.
    fn fit(&mut self, Argument { parameter, mention, outer }: &Argument, mapping: &mut NameMap<Expr>) {
        let Some(mut inner) = self.graph().data.get(parameter).cloned() else { return };
        let outside =
            |inside: &Expr, mapping: &NameMap<Expr>| substitute(inside, &mut |name| mapping.get(name).cloned());
        let mut actual = sizes(&mention.axes);
        if actual.is_empty() && inner.shape.iter().all(|size| is(size, 1)) {
            actual = inner.shape.clone();
        }
        let differs = |(size, actual): (&Expr, &Expr)| constant_difference(&outside(size, mapping), actual) != Some(0);
        let name = &mention.place.data;
        if inner.dtype != outer.dtype {
            self.invalid(
                mention.range,
                format!("`{parameter}` holds {}, but `{name}` holds {}", inner.dtype, outer.dtype),
            );
        } else if actual.len() != inner.rank() || inner.shape.iter().zip(&actual).any(differs) {
            let expected: Vec<Expr> = inner.shape.iter().map(|size| outside(size, mapping)).collect();
            let (expected, actual) = (listed(&expected), listed(&actual));
            self.invalid(
                mention.range,
                format!("`{parameter}` has the shape [{expected}] here, but this has [{actual}]"),
            )
            .help = Some("`with (K = value)` gives a symbol that the shapes do not tell".into());
        }
        let mut outer_strides = outer.strides.iter();
        let strides = mention.axes.iter().filter_map(|axis| match axis {
            Axis::Index(_) => outer_strides.next().and(None),
            Axis::Range(range) => Some(multiply(outer_strides.next()?, &range.step)),
            Axis::New => Some(Expr::int(1)),
        });
        for (stride, actual) in inner.strides.iter_mut().zip(strides) {
            if !same_value(&outside(stride, mapping), &actual) {
                let symbol = actual.as_int().is_none().then(|| self.fresh("__stride"));
                *stride = symbol.clone().map_or_else(|| actual.clone(), Expr::name);
                mapping.extend(symbol.map(|symbol| (symbol, actual)));
                inner.total_size = Expr::int(0);
            }
        }
        if is(&inner.total_size, 0) {
            inner.total_size = total_size(&inner.shape, &inner.strides);
        }
        if inner.storage == Storage::Default {
            (inner.storage, inner.location) = (outer.storage.clone(), outer.location.clone());
        }
        self.graph_mut().data.insert(parameter.clone(), inner);
    }
}
