//! Types that cannot be, and declarations that disagree.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::{Types, Typing};
use sdfg_ir::{Constant, DType, DataKind, Diagnostic, Graph, Location, Name, Part, StructType, rule};

use super::Checker;
use super::stores::{LOSSY_STORE, Trust, literal_loss, loss};

rule! {
    /// A declaration has a type that C++ cannot express, or that contradicts another.
    ///
    /// Data is not `void`. A vector has a positive number of lanes, which are numbers. A struct names each field once,
    /// gives a length only to its pointers, and has the same fields wherever its name appears. It is a warning if a
    /// pointer field has no length, which a copy to a device needs, or if a constant is a float and the symbol or data
    /// of its name an integer.
    INVALID_TYPE = "invalid-type", Error
}

/// The first definition of each struct, and where it is.
type Structs<'a> = FxHashMap<&'a Name, (&'a Arc<StructType>, Location)>;

impl Checker<'_, '_> {
    pub(super) fn declarations(&mut self) {
        let graph = self.at.graph;
        // The arguments of a nested graph repeat the outer types.
        let is_nested = self.at.caller().is_some();
        let (mut structs, mut reported) = (Structs::default(), FxHashSet::default());
        for (name, data) in graph.data.iter().filter(|(_, data)| data.transient || !is_nested) {
            let location = data.origin.part(Part::DType);
            let fault = match (&data.kind, &data.dtype) {
                // Their types are made from their members.
                (DataKind::Structure { .. } | DataKind::Containers { .. } | DataKind::Unknown(_), _) => None,
                (DataKind::Array, DType::Void) => {
                    let message = format!("the elements of `{name}` are `void`");
                    Some(Diagnostic::new(&INVALID_TYPE, location, message).help("give them a type, such as `float64`"))
                }
                (_, dtype) => fault(dtype, &location, &mut structs),
            };
            self.found.extend(fault.filter(|fault| reported.insert(fault.message.clone())));
        }
        self.found.extend(graph.constants.iter().filter_map(|(name, constant)| constant_fault(graph, name, constant)));
    }
}

fn fault<'a>(dtype: &'a DType, location: &Location, structs: &mut Structs<'a>) -> Option<Diagnostic> {
    let report = |message: String, help| Diagnostic::new(&INVALID_TYPE, location.clone(), message).help(help);
    match dtype {
        DType::Vector(_, lanes) if lanes.as_int().is_some_and(|lanes| lanes < 1) => {
            Some(report(format!("`{dtype}` has no lanes"), "give it a positive width"))
        }
        DType::Vector(lane, _) if !matches!(**lane, DType::Prim(_) | DType::Vector(..) | DType::Unknown(_)) => {
            Some(report(format!("the lanes of `{dtype}` are no numbers"), "use an array"))
        }
        DType::Pointer(inner) | DType::Vector(inner, _) => fault(inner, location, structs),
        DType::Struct(definition) => match structs.get(&definition.name) {
            Some((first, _)) if first.fields == definition.fields => None,
            Some((_, first)) => Some(
                report(format!("`{dtype}` has other fields here than before"), "give each struct its own name")
                    .label(first.clone(), "the first definition"),
            ),
            None => {
                structs.insert(&definition.name, (definition, location.clone()));
                let mut fields = definition.fields.iter();
                field_fault(definition, location).or_else(|| fields.find_map(|(_, it)| fault(it, location, structs)))
            }
        },
        _ => None,
    }
}

fn field_fault(definition: &StructType, location: &Location) -> Option<Diagnostic> {
    let sized: FxHashSet<&Name> = definition.lengths.iter().map(|(field, _)| field).collect();
    let mut seen = FxHashSet::default();
    definition.fields.iter().find_map(|(field, dtype)| {
        let report = |problem: &str, help| {
            let message = format!("the field `{field}` of `struct {}` {problem}", definition.name);
            Diagnostic::new(&INVALID_TYPE, location.clone(), message).help(help)
        };
        Some(match (dtype, sized.contains(field)) {
            _ if !seen.insert(field) => report("is declared twice", "rename one"),
            (DType::Void, _) => report("is `void`", "give it a type"),
            (DType::Pointer(_), false) => {
                report("is a pointer without a length", "say how many elements it has").as_warning()
            }
            (DType::Pointer(_) | DType::Unknown(_), _) | (_, false) => return None,
            (_, true) => report("has a length, but is no pointer", "drop the length, or make it a pointer"),
        })
    })
}

fn constant_fault(graph: &Graph, name: &Name, constant: &Constant) -> Option<Diagnostic> {
    let (held, location) = (constant.descriptor.dtype.prim()?, constant.descriptor.origin.part(Part::DType));
    let types = Types::of_graph(graph);
    let misfit = |value| Some((value, literal_loss(types.typed(value, Typing::Evaluated).literal()?, held)?));
    if let Some((value, lost)) = constant.values.iter().filter(|_| held.is_integer()).find_map(misfit) {
        let message = format!("the constant `{name}` holds `{held}`, in which `{value}` {lost}");
        return Some(Diagnostic::new(&LOSSY_STORE, location, message).help("change the value or the type"));
    }
    let symbol = graph.symbols.get(name).map(|symbol| (&symbol.dtype, symbol.origin));
    let (declared, origin) = symbol.or_else(|| graph.data.get(name).map(|data| (&data.dtype, data.origin)))?;
    let declared = declared.prim().filter(|prim| *prim != sdfg_ir::Prim::Bool)?;
    loss(held, declared).filter(|(_, needed)| *needed == Trust::Kind).map(|_| {
        let message = format!("the constant `{name}` is `{held}`, but is also declared as `{declared}`");
        let diagnostic = Diagnostic::new(&INVALID_TYPE, location, message).label(origin, "the other declaration");
        diagnostic.help("give both one type").as_warning()
    })
}
