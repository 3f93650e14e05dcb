//! The arguments of functions, casts, callbacks and the constructors of structs.

use std::ops::RangeInclusive;

use sdfg_analysis::Typed;
use sdfg_ir::{
    BinaryOp, CallbackType, CallbackValue, Callee, DType, DataKind, Diagnostic, Expr, ExprKind, Function, Name, rule,
};

use super::Checker;
use super::members::{UNKNOWN_MEMBER, struct_of};
use super::operands::{array_as_number, is_array};
use super::site::Site;

rule! {
    /// A call has not the arguments that its function takes, or calls what is no function.
    ///
    /// Functions are those of C++, without Python's optional arguments and keywords: write `log(x) / log(b)` for
    /// `log(x, b)`. A callback takes what its type lists, and then the places for its results unless it returns one
    /// scalar.
    WRONG_ARGUMENTS = "wrong-arguments", Error
}

impl Checker<'_, '_> {
    pub(super) fn call(&mut self, site: &Site, typed: &Typed) -> Option<Diagnostic> {
        let ExprKind::Call { callee, arguments, keywords } = typed.expr.kind() else { return None };
        let name = callee.dotted_name()?;
        let report = |message| Diagnostic::new(&WRONG_ARGUMENTS, site.location(typed), message);
        let counts = match (typed.operation, &typed.parts[0].dtype) {
            (Some(operation), _) => argument_counts(operation),
            (_, Some(DType::Callback(callback))) => {
                let own = callback.arguments.len();
                let counts = own..=own + callback.returns.len();
                if counts.contains(&arguments.len()) {
                    return callback_arguments(site, typed, callback);
                }
                counts
            }
            // DaCe 1 writes an array's element as a call outside tasklets.
            (_, Some(dtype @ (DType::Prim(_) | DType::Pointer(_)))) if site.is_tasklet() && !name.contains('.') => {
                let (what, help) = match dtype {
                    DType::Prim(prim) => (format!("one `{prim}`"), "rename it, or write `*` for a product"),
                    _ => ("an array".into(), "index it with `[...]`"),
                };
                let is_function = Callee::from_name(&name).is_some() && self.at.graph.symbols.contains_key(&name);
                return (!is_function).then(|| report(format!("`{name}` is {what}, and no function")).help(help));
            }
            _ => return self.constructor(site, typed, &name, keywords),
        };
        let diagnostic = match keywords.first() {
            Some((keyword, _)) => {
                report(format!("`{name}` takes no keyword `{keyword}`")).help("pass values by position")
            }
            None if counts.contains(&arguments.len()) => return None,
            None => report(format!("`{name}` takes {}, but gets {}", described(&counts), arguments.len()))
                .help(if arguments.len() < *counts.start() { "add what is missing" } else { "drop the others" }),
        };
        let is_own = typed.operation.is_some() && !name.contains('.') && self.may_be_overloaded(site, &name);
        (!is_own).then_some(diagnostic)
    }

    /// DaCe builds a struct from `name(field = value, ...)`.
    fn constructor(
        &mut self,
        site: &Site,
        typed: &Typed,
        name: &Name,
        keywords: &[(Name, Expr)],
    ) -> Option<Diagnostic> {
        let mut structs = site.operands.iter().filter_map(|operand| struct_of(&operand.data.dtype));
        let definition = keywords.first().and_then(|_| structs.find(|definition| definition.name == *name))?;
        let (field, _) = keywords.iter().find(|(keyword, _)| definition.fields.iter().all(|it| it.0 != *keyword))?;
        let message = format!("`struct {name}` has no member `{field}`");
        let diagnostic =
            self.unknown_field(Diagnostic::new(&UNKNOWN_MEMBER, site.location(typed), message), field, definition);
        // A keyword has no place of its own, and the values beside it may use its name.
        Some(Diagnostic { fixes: Vec::new(), ..diagnostic })
    }
}

fn argument_counts(operation: Callee) -> RangeInclusive<usize> {
    use BinaryOp::{And, Or};
    match operation {
        Callee::Function(Function::Min | Function::Max) | Callee::Binary(And | Or) => 1..=usize::MAX,
        Callee::Function(function) => function.arity()..=function.arity(),
        Callee::Binary(op) if op.is_comparison() => 2..=usize::MAX,
        Callee::Binary(_) => 2..=2,
        Callee::Cast(prim) if prim.is_complex() => 1..=2,
        Callee::Cast(_) | Callee::Unary(_) => 1..=1,
        Callee::Select => 3..=3,
    }
}

fn described(counts: &RangeInclusive<usize>) -> String {
    let arguments = |count: usize| format!("{count} argument{}", if count == 1 { "" } else { "s" });
    match (*counts.start(), *counts.end()) {
        (least, usize::MAX) => format!("at least {}", arguments(least)),
        (least, most) if least == most => arguments(least),
        (least, most) => format!("{least} to {}", arguments(most)),
    }
}

fn callback_arguments(site: &Site, call: &Typed, callback: &CallbackType) -> Option<Diagnostic> {
    let name = site.shown(&call.parts[0]);
    call.operands().iter().zip(&callback.arguments).find_map(|(given, taken)| {
        let (element, wants_array) = match taken {
            CallbackValue::Scalar(DType::Pointer(element)) => (element.prim()?, true),
            CallbackValue::Scalar(dtype) => (dtype.prim()?, false),
            CallbackValue::Data(data) => (data.dtype.prim()?, data.kind == DataKind::Array),
        };
        let message = match given.dtype.as_ref()? {
            _ if is_array(given) && !wants_array => {
                return Some(array_as_number(site, given, &format!("{name} takes one `{element}` there")));
            }
            DType::Pointer(held) if wants_array && held.prim()? != element => {
                format!("{} is an array of `{held}`, but {name} takes one of `{element}`", site.shown(given))
            }
            // A connector of one element is passed as its address.
            DType::Prim(prim) if wants_array && given.expr.as_name().is_none() => {
                format!("{} is one `{prim}`, but {name} takes an array there", site.shown(given))
            }
            _ => return None,
        };
        let diagnostic = Diagnostic::new(&WRONG_ARGUMENTS, site.location(given), message);
        Some(diagnostic.help("pass what the callback's type lists, or change that type"))
    })
}
