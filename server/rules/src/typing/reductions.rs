//! Conflict resolutions and `Reduce` nodes against the type that they fold.

use sdfg_analysis::{Typed, Types};
use sdfg_ir::{
    BinaryOp, Callee, Data, Diagnostic, EdgeId, Expr, ExprKind, Kind, Location, Name, Origin, Part, Prim, Severity,
    rule,
};

use super::Checker;
use super::operands::INVALID_OPERAND;
use super::site::Site;
use super::stores::{constant, literal_loss, stored_loss};
use crate::context::InState;

rule! {
    /// A conflict resolution or a reduction is no function of two values, or is not defined for its data's type.
    ///
    /// It is a lambda of the old and the new value, such as `lambda a, b: a + b`. Floats have no `&`, `|` or `^`, and
    /// complex numbers no `min` or `max`.
    INVALID_REDUCTION = "invalid-reduction", Error
}

rule! {
    /// A reduction accumulates in a type that cannot hold its identity or its results.
    ///
    /// Every step is stored in the output's type. An integer has no infinity: start a minimum at its greatest value. A
    /// sum in `bool` is only an `or`. It is a hint where a `Reduce` node sums in 8 bits or in a 16-bit float, which
    /// overflows or stops growing after a few hundred or thousand terms.
    NARROW_REDUCTION = "narrow-reduction", Warning
}

impl Checker<'_, '_> {
    pub(super) fn conflict_resolution(&mut self, state: &InState, id: EdgeId, types: &Types) {
        let edge = &state.state.flow[id];
        let Some(wcr) = &edge.memlet.wcr else { return };
        let written = state.data_at(state.paths.ends(state.state, id).1).or_else(|| state.data_on(id));
        if let Some(written) = written {
            self.fold(wcr, written, edge.origin.part(Part::Wcr), types);
        }
    }

    /// `terms` is how many values a `Reduce` node reads, if that is a constant.
    pub(super) fn reduce(
        &mut self,
        origin: Origin,
        wcr: &Expr,
        identity: Option<&Expr>,
        output: (&Name, &Data),
        terms: Option<i64>,
        types: &Types,
    ) {
        const FEW_TERMS: i64 = 128;
        let location = origin.part(Part::Property("wcr".into()));
        let Some(body) = self.fold(wcr, output, location.clone(), types) else { return };
        let (name, Some(stored)) = (output.0, output.1.dtype.prim()) else { return };
        let at_identity = origin.part(Part::Property("identity".into()));
        let site = Site::at(types.clone(), at_identity.clone());
        let identity = identity.map(|identity| site.typed(identity));

        let is_narrow = stored.bytes() == 1 || stored.bytes() == 2 && stored.is_float();
        if let Some((identity, lost)) =
            identity.as_ref().and_then(|it| Some((it, literal_loss(constant(it)?, stored)?)))
        {
            let message = format!("`{name}` holds `{stored}`, in which the identity {} {lost}", site.shown(identity));
            self.found.push(Diagnostic::new(&NARROW_REDUCTION, at_identity, message).help("choose one of that type"));
        } else if is_narrow && is_sum(&body) && terms.is_none_or(|terms| terms > FEW_TERMS) {
            let wide = if stored.kind() == Kind::Float { Prim::Float32 } else { Prim::Int64 };
            let message = format!("this sum accumulates in `{stored}`, the type of `{name}`");
            let diagnostic = Diagnostic::new(&NARROW_REDUCTION, location, message);
            let diagnostic = Diagnostic { severity: Severity::Hint, ..diagnostic };
            self.found.push(diagnostic.help(format!("sum into `{wide}`, and convert the result")));
        }
    }

    /// The lambda's body, if nothing is wrong with it.
    fn fold(&mut self, wcr: &Expr, (name, data): (&Name, &Data), location: Location, types: &Types) -> Option<Typed> {
        let (old, new, body) = match wcr.kind() {
            _ if wcr.has_error() => return None,
            ExprKind::Lambda(parameters, body) if let [old, new] = &parameters[..] => (old, new, body),
            other => {
                let message = match other {
                    ExprKind::Lambda(parameters, _) => {
                        format!("this lambda must take 2 values, not {}", parameters.len())
                    }
                    _ => format!("`{wcr}` is no lambda of two values"),
                };
                let diagnostic = Diagnostic::new(&INVALID_REDUCTION, location, message);
                let help = "write one of the old and the new value, such as `lambda a, b: a + b`";
                self.found.push(match wcr.as_name() {
                    Some(name) if !SHORT_NAMES.contains(&name.as_str()) => {
                        self.suggester.help(diagnostic, name, SHORT_NAMES.into_iter(), help)
                    }
                    _ => diagnostic.help(help),
                });
                return None;
            }
        };
        let types = types.clone().with(old.clone(), data.dtype.clone()).with(new.clone(), data.dtype.clone());
        let site = Site::at(types, location.clone());
        let (body, before) = (site.typed(body), self.found.len());
        if self.report_faults(&site, &body) {
            for fault in self.found[before..].iter_mut().filter(|fault| fault.rule == &INVALID_OPERAND) {
                fault.rule = &INVALID_REDUCTION;
                fault.message = format!("`{name}` cannot be reduced so: {}", fault.message);
                fault.related.push((data.origin.part(Part::DType), "declared here".into()));
            }
            return None;
        }
        let stored = data.dtype.prim()?;
        let (message, help) = match stored_loss(&site, &body, stored, &|_| false) {
            Some((source, lost)) => {
                (format!("each step gives `{source}`, and storing it in `{name}` {lost}"), "widen it")
            }
            None if stored == Prim::Bool && is_sum(&body) => {
                (format!("`{name}` holds `bool`, so its sum is at most 1"), "count in an integer, or reduce with `or`")
            }
            None => return Some(body),
        };
        let diagnostic = Diagnostic::new(&NARROW_REDUCTION, location, message).help(help);
        self.found.push(diagnostic.label(data.origin.part(Part::DType), "declared here"));
        None
    }
}

/// The resolutions that text has a name for.
const SHORT_NAMES: [&str; 4] = ["sum", "product", "min", "max"];

fn is_sum(body: &Typed) -> bool {
    body.operation == Some(Callee::Binary(BinaryOp::Add))
        && body.operands().iter().all(|it| it.expr.as_name().is_some())
}
