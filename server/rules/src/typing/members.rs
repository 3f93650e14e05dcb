//! The names after a dot.

use sdfg_analysis::Typed;
use sdfg_ir::{Callee, DType, Diagnostic, ExprKind, Name, StructType, rule};

use super::Checker;
use super::operands::{is_array, is_module};
use super::site::Site;
use crate::suggest::renaming_member;

rule! {
    /// Code names a member that its value does not have.
    ///
    /// A struct has its fields, and a number has `real` and `imag`. An array has none of NumPy's members, such as `T`,
    /// `shape` or `sum`: swap the indices, name the size's symbol, or use a library node. It is a warning for a
    /// constant of `math` or `numpy` other than `pi`, `e`, `inf` and `nan`.
    UNKNOWN_MEMBER = "unknown-member", Error
}

impl Checker<'_, '_> {
    pub(super) fn member(&mut self, site: &Site, typed: &Typed) -> Option<Diagnostic> {
        self.missing_member(site, typed).map(|diagnostic| renaming_member(diagnostic, &typed.expr))
    }

    fn missing_member(&mut self, site: &Site, typed: &Typed) -> Option<Diagnostic> {
        let ExprKind::Attribute(_, name) = typed.expr.kind() else { return None };
        let owner = &typed.parts[0];
        let is_stream = site.operand(owner).is_some_and(|it| it.data.is_stream());
        if typed.dtype.is_some() || is_stream {
            return None;
        }
        let report = |what: String| {
            let message = format!("{} is {what}, which has no member `{name}`", site.shown(owner));
            Diagnostic::new(&UNKNOWN_MEMBER, site.location(typed), message)
        };
        let of_numpy = match name.as_str() {
            "T" | "transpose" => "swap the indices, or use a `Transpose` node",
            "shape" | "size" | "ndim" => "use the symbols of its shape",
            "sum" | "prod" | "min" | "max" | "mean" | "any" | "all" => "reduce with `+=` or a `Reduce` node",
            "conj" | "conjugate" => "write `conj(...)`",
            "astype" => "cast it, as in `dace.float32(...)`",
            _ => "a number has only `real` and `imag`",
        };
        match owner.dtype.as_ref()? {
            DType::Prim(prim) if !prim.is_narrow_float() => {
                let diagnostic = report(format!("one `{prim}`"));
                Some(self.suggester.rename(diagnostic, name, ["real", "imag"].into_iter(), of_numpy))
            }
            _ if is_array(owner) => {
                let is_part = matches!(name.as_str(), "real" | "imag");
                Some(report("an array".into()).help(if is_part { "index it first" } else { of_numpy }))
            }
            dtype => {
                let definition = struct_of(dtype)?;
                let is_member = typed.expr.dotted_name().is_some_and(|it| self.at.graph.find_data(&it).is_some());
                if is_member || self.may_be_overloaded(site, name) {
                    return None;
                }
                Some(self.unknown_field(report(format!("a `struct {}`", definition.name)), name, definition))
            }
        }
    }

    /// Among values, so not where a module's function is called.
    pub(super) fn module_constant(&mut self, site: &Site, values: &[Typed]) -> Option<Diagnostic> {
        values.iter().filter(|value| value.dtype.is_none()).find_map(|value| {
            let ExprKind::Attribute(module, name) = value.expr.kind() else { return None };
            if !is_module(site, module) || Callee::from_name(name).is_some() || self.may_be_overloaded(site, name) {
                return None;
            }
            let message = format!("`{module}.{name}` is no known constant");
            let diagnostic = Diagnostic::new(&UNKNOWN_MEMBER, site.location(value), message).as_warning();
            let known = ["pi", "e", "inf", "nan"].into_iter();
            Some(renaming_member(self.suggester.rename(diagnostic, name, known, "write its value"), &value.expr))
        })
    }

    pub(super) fn unknown_field(&mut self, diagnostic: Diagnostic, name: &Name, definition: &StructType) -> Diagnostic {
        const LISTED: usize = 12;
        let fields = || definition.fields.iter().map(|(field, _)| field.as_str());
        let listed = sdfg_ir::listed(fields().take(LISTED).map(|field| format!("`{field}`")));
        let more = if definition.fields.len() > LISTED { ", ..." } else { "" };
        self.suggester.rename(diagnostic, name, fields(), &format!("its fields are {listed}{more}"))
    }
}

/// Code sees a structure through a pointer.
pub(super) fn struct_of(dtype: &DType) -> Option<&StructType> {
    match dtype {
        DType::Struct(definition) => Some(definition),
        DType::Pointer(target) => struct_of(target),
        _ => None,
    }
}
