//! Type parameters, the types that follow from them, and limits, as what they are in the current instance.

use sdfg_formats::python::{self, Dialect};
use sdfg_ir::*;

use super::Reader;
use super::expressions::{broken, cast, plain_call};

/// `T`, `float32`, `real(T)` or `accumulate(T)`.
pub fn number_type(written: &Expr, instance: &Instance) -> Option<Prim> {
    match plain_call(written) {
        Some(("real", [inner])) => number_type(inner, instance).map(Prim::real),
        Some(("accumulate", [inner])) => number_type(inner, instance).map(Prim::accumulator),
        _ => {
            let name = written.dotted_name()?;
            instance.get(&name).or_else(|| Prim::from_name(name.strip_prefix("dace.").unwrap_or(&name)))
        }
    }
}

fn dace_type(prim: Prim, range: TextRange) -> Expr {
    Expr::new(ExprKind::Attribute(Expr::name("dace"), prim.name().into()), range)
}

impl Reader<'_> {
    pub(super) fn bound(&self, name: &str) -> Option<Prim> {
        self.instances.last()?.get(name)
    }

    pub(super) fn number_type(&self, written: &Expr) -> Option<Prim> {
        number_type(written, self.instances.last().unwrap_or(&Instance::default()))
    }

    pub(super) fn note_if_varying(&mut self, origin: Origin, written: &Expr) {
        if let Some(instance) = self.instances.last()
            && instance.0.iter().any(|(name, _)| written.mentions(name))
        {
            self.varying.insert(origin, instance.clone());
        }
    }

    /// Within a value, a name of the graph hides a type.
    pub(super) fn type_in_value(&self, written: &Expr) -> Option<Prim> {
        let is_hidden = |part: &Expr| part.as_name().is_some_and(|name| self.find(name).is_some());
        self.number_type(written).filter(|_| !written.any(is_hidden))
    }

    /// Resolves one node, if it is a cast such as `T(x)` or a limit such as `max(T)`.
    pub(super) fn specialized(&mut self, expr: &Expr, dialect: Dialect) -> Expr {
        let ExprKind::Call { callee, arguments, keywords } = expr.kind() else { return expr.clone() };
        let range = expr.range();
        if let Some((name, [written])) = plain_call(expr)
            && let Some(limit) = Limit::ALL.into_iter().find(|limit| limit.name() == name)
            && let Some(prim) = self.type_in_value(written)
        {
            return match (limit.of(prim), dialect) {
                (Some(value), Dialect::Code) => Expr::new(cast(prim, value, range), range),
                (Some(value), _) => Expr::new(value, range),
                (None, _) => {
                    self.invalid(range, format!("`{name}` is not defined for `{prim}`, which has no order"));
                    broken(range)
                }
            };
        }
        let is_derived = callee.dotted_name().is_none_or(|name| self.bound(&name).is_some());
        let Some(prim) = self.type_in_value(callee).filter(|_| is_derived) else { return expr.clone() };
        let callee = dace_type(prim, callee.range());
        Expr::new(ExprKind::Call { callee, arguments: arguments.clone(), keywords: keywords.clone() }, range)
    }

    /// A tasklet's Python, in a generic graph.
    pub(super) fn specialized_code(&mut self, code: Code) -> Code {
        if self.instances.last().is_none_or(|instance| instance.0.is_empty()) {
            return code;
        }
        let changed = map_code(&code, &mut |value| self.specialized_throughout(value));
        if changed == code {
            code
        } else {
            Code { text: python::print_code(&changed, Generation::Two).into(), ..changed }
        }
    }

    fn specialized_throughout(&mut self, expr: &Expr) -> Expr {
        // An annotation is a type alone.
        let is_generic = expr.any(|part| part.as_name().is_some_and(|name| self.bound(name).is_some()));
        match self.number_type(expr).filter(|_| is_generic) {
            Some(prim) => dace_type(prim, expr.range()),
            None if !is_generic => expr.clone(),
            None => self.specialized(expr, Dialect::Code).map_children(|child| self.specialized_throughout(child)),
        }
    }

    /// C++ gets the type parameters that it names as aliases, on its first line so that the others keep their numbers.
    pub(super) fn with_aliases(&self, text: &str, language: &Language) -> String {
        let is_named = |name: &str| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
        let types = self.instances.last().filter(|_| *language == Language::Cpp).into_iter().flat_map(|it| &it.0);
        let alias = |(name, prim): &(Name, Prim)| match prim {
            Prim::Bool => format!("typedef bool {name}; "),
            _ => format!("typedef dace::{prim} {name}; "),
        };
        let aliases: String = types.filter(|(name, _)| is_named(name)).map(alias).collect();
        let is_directive = !aliases.is_empty() && text.trim_start_matches([' ', '\t']).starts_with('#');
        format!("{aliases}{}{text}", if is_directive { "\n" } else { "" })
    }
}

/// The same code, with each outermost expression replaced.
fn map_code(code: &Code, map: &mut dyn FnMut(&Expr) -> Expr) -> Code {
    Code { statements: code.statements.as_ref().map(|all| map_statements(all, map).into()), ..code.clone() }
}

fn map_statements(statements: &[Statement], map: &mut dyn FnMut(&Expr) -> Expr) -> Vec<Statement> {
    use StatementKind::*;
    let mut mapped = Vec::new();
    for Statement { kind, range } in statements {
        let kind = match kind {
            Expr(value) => Expr(map(value)),
            Assign { targets, value } => Assign { targets: targets.iter().map(&mut *map).collect(), value: map(value) },
            Update { target, op, value } => Update { target: map(target), op: *op, value: map(value) },
            Declare { target, annotation, value } => {
                Declare { target: map(target), annotation: map(annotation), value: value.as_ref().map(&mut *map) }
            }
            If { condition, then, otherwise } => If {
                condition: map(condition),
                then: map_statements(then, map),
                otherwise: map_statements(otherwise, map),
            },
            While { condition, body } => While { condition: map(condition), body: map_statements(body, map) },
            For { target, iterable, body } => {
                For { target: map(target), iterable: map(iterable), body: map_statements(body, map) }
            }
            Return(value) => Return(value.as_ref().map(&mut *map)),
            Break | Continue | Pass | Other(_) => kind.clone(),
        };
        mapped.push(Statement { kind, range: *range });
    }
    mapped
}
