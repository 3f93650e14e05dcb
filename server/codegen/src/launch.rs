//! What a kernel takes, as the launch interface and the bindings describe it.

mod details;
mod dtypes;
pub mod source;

use sdfg_analysis::{Argument, ArgumentKind, Signature};
use sdfg_ir::poly::Poly;
use sdfg_ir::{DType, Data, DataKind, Graph, Instance, Name, Prim, listed};
use sdfg_kernel::{Compound, Kernel, Space, Ty, Types, Value, ValueKind, VarId};

use crate::header::{Interface, first_positions};
use crate::usage::Usage;
pub use dtypes::{constant, header as dtypes_header};

/// A launch takes this many arguments, unless the graph has more or an option says otherwise.
pub const USUAL_LIMIT: usize = 128;

/// In the integers that are passed by value. `None` if it depends on anything else.
pub type Size = Option<Poly<Name>>;

pub struct Description {
    pub name: String,
    pub instance: Instance,
    /// In the order that the graph declares, then its results and its symbols.
    pub parameters: Vec<Parameter>,
    /// Every size of the parameters and of the callbacks' arrays.
    pub sizes: Vec<Size>,
    pub details: serde_json::Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    Number(Prim),
    /// A struct, a structure, or one vector.
    Record,
    /// A pointer, a callback, or what only C++ knows.
    Opaque,
}

/// The lanes of vectors are a last axis.
#[derive(Clone, Default)]
pub struct Layout {
    pub shape: Vec<Size>,
    pub strides: Vec<Size>,
    pub total: Size,
}

pub struct Parameter {
    pub name: Name,
    pub kind: ArgumentKind,
    pub element: Element,
    pub bytes: usize,
    /// As the graph writes it.
    pub written_type: String,
    /// That of one element, in the header.
    pub c_type: String,
    pub layout: Layout,
    pub is_read: bool,
    pub is_written: bool,
    pub may_alias: bool,
    pub is_on_gpu: bool,
    /// A launch may leave it out.
    pub is_optional: bool,
    /// Among the arguments of `__program`. A symbol that only describes arrays has none.
    pub position: Option<usize>,
}

impl Parameter {
    pub fn rank(&self) -> usize {
        self.layout.shape.len()
    }

    pub fn prim(&self) -> Option<Prim> {
        if let Element::Number(prim) = self.element { Some(prim) } else { None }
    }

    /// Whether a launch takes any integer for it, or solves it.
    pub fn is_size(&self) -> bool {
        self.kind == ArgumentKind::Symbol && self.prim().is_some_and(Prim::is_integer)
    }
}

struct Sizes<'a> {
    graph: &'a Graph,
    all: Vec<Size>,
}

impl Sizes<'_> {
    fn of(&self, expr: &sdfg_ir::Expr) -> Size {
        let mut size = Poly::of_names(expr)?;
        // A constant may name earlier ones.
        for (constant, definition) in self.graph.constants.iter().rev() {
            if size.mentions(constant) {
                let value = Poly::of_names(definition.values.first()?)?;
                size =
                    size.map(&mut |name| if name == constant { value.clone() } else { Poly::variable(name.clone()) });
            }
        }
        let dtype = |name: &Name| match self.graph.data.get(name) {
            Some(data) => data.dtype.prim().filter(|_| data.is_scalar() && !data.transient),
            None => self.graph.symbols.get(name)?.dtype.prim(),
        };
        (!size.any_variable(|name| !dtype(name).is_some_and(Prim::is_integer))).then_some(size)
    }

    fn layout(&mut self, data: &Data, lanes: &[i64]) -> Layout {
        let [shape, strides] = [&data.shape, &data.strides].map(|sizes| sizes.iter().map(|it| self.of(it)).collect());
        let mut layout = Layout { shape, strides, total: self.of(&data.total_size) };
        // Only what is passed by value has no axes.
        if data.shape.is_empty() {
            (layout.shape, layout.strides) = (vec![Some(1.into())], vec![Some(1.into())]);
        }
        for &count in lanes {
            for size in layout.strides.iter_mut().chain([&mut layout.total]) {
                *size = size.take().map(|size| size * count);
            }
            layout.shape.push(Some(count.into()));
            layout.strides.push(Some(1.into()));
        }
        for size in layout.sizes() {
            if !self.all.contains(size) {
                self.all.push(size.clone());
            }
        }
        layout
    }
}

impl Layout {
    pub fn sizes(&self) -> impl Iterator<Item = &Size> {
        self.shape.iter().chain(&self.strides).chain((!self.shape.is_empty()).then_some(&self.total))
    }

    pub fn positions(&self, all: &[Size]) -> Vec<usize> {
        self.sizes().filter_map(|size| all.iter().position(|it| it == size)).collect()
    }
}

pub fn size_text(size: &Size) -> String {
    size.as_ref().map_or("?".into(), Poly::to_string)
}

/// The size and the alignment that C gives a type.
fn measure(ty: Ty, types: &Types) -> Option<(usize, usize)> {
    match types.compound(ty) {
        None => Some((ty.bytes()?, ty.innermost()?.real().bytes())),
        Some(Compound::Pointer(_) | Compound::Function { .. }) => Some((8, 8)),
        Some(Compound::Struct(_, fields)) => {
            let (end, alignment) = fields.iter().try_fold((0usize, 1), |(end, most), (_, field)| {
                let (bytes, alignment) = measure(*field, types)?;
                Some((end.next_multiple_of(alignment) + bytes, alignment.max(most)))
            })?;
            Some((end.next_multiple_of(alignment), alignment))
        }
        Some(_) => None,
    }
}

fn compared_with_null(kernel: &Kernel) -> Vec<VarId> {
    let (null, mut arrays) = (Value::named("nullptr"), Vec::new());
    let mut visit = |value: &Value| match value.operands() {
        [Value { kind: ValueKind::Address(place), .. }, other] if *other == null => arrays.push(place.variable),
        _ => {}
    };
    kernel.body.walk(&mut |statement| statement.values().iter().for_each(|value| value.walk(&mut visit)));
    arrays
}

impl Description {
    pub fn new(
        graph: &Graph,
        signature: &Signature,
        kernel: &Kernel,
        interface: &Interface,
        instance: &Instance,
    ) -> Description {
        let (mut sizes, types) = (Sizes { graph, all: Vec::new() }, &kernel.variables.types);
        let (optional, usage) = (compared_with_null(kernel), Usage::of_all(kernel));
        let parameter = |&at: &usize| {
            let (Argument { name, dtype, kind, .. }, variable) =
                (&signature.arguments[at], &kernel.variables[kernel.arguments[at]]);
            let (is_array, data) = (*kind == ArgumentKind::Array, graph.data.get(name));
            let ty = dtype.prim().filter(|_| !is_array).map_or(variable.ty, Ty::from);
            let (ty, lanes) = match ty {
                Ty::Vector(lane, lanes) if is_array => (lane.into(), vec![lanes.into()]),
                Ty::Vectors(lane, lanes, count) if is_array => (lane.into(), vec![count.into(), lanes.into()]),
                _ => (ty, Vec::new()),
            };
            let element = match (ty, types.compound(ty)) {
                (Ty::Number(prim), _) => Element::Number(prim),
                (_, None | Some(Compound::Struct(..))) => Element::Record,
                _ => Element::Opaque,
            };
            let shaped = data.filter(|data| is_array && !matches!(data.kind, DataKind::Structure { .. }));
            let layout = shaped.map(|data| sizes.layout(data, &lanes)).unwrap_or_default();
            let shape = shaped.map(|data| format!("[{}]", listed(&data.shape))).unwrap_or_default();
            let Usage { reads, writes, .. } = usage.get(&kernel.arguments[at]).copied().unwrap_or_default();
            // What is no number may hold a pointer, through which the code that reads it can write.
            let may_be_written = writes > 0 || reads > 0 && variable.ty.innermost().is_none();
            Parameter {
                name: name.clone(),
                kind: *kind,
                element,
                bytes: measure(ty, types).map_or(0, |(bytes, _)| bytes),
                written_type: format!("{dtype}{shape}"),
                c_type: interface.parameters[at].element_type(!lanes.is_empty()),
                layout,
                is_read: reads > 0,
                is_written: is_array && may_be_written,
                may_alias: data.is_some_and(|data| data.may_alias),
                is_on_gpu: is_array && variable.space == Space::Device,
                is_optional: is_array && optional.contains(&kernel.arguments[at]),
                position: Some(at),
            }
        };
        let mut parameters: Vec<_> = interface.declared_order.iter().map(parameter).collect();
        let details = details::of(graph, signature, &mut sizes);
        let mut unused = std::collections::BTreeSet::new();
        sizes.all.iter().flatten().for_each(|size| size.for_each_variable(&mut |name| _ = unused.insert(name.clone())));
        parameters.iter().for_each(|it| _ = unused.remove(&it.name));
        parameters.extend(unused.into_iter().map(|name| Parameter {
            name,
            kind: ArgumentKind::Symbol,
            element: Element::Number(Prim::Int64),
            bytes: 8,
            written_type: DType::from(Prim::Int64).to_string(),
            c_type: Prim::Int64.cpp().into(),
            layout: Layout::default(),
            is_read: false,
            is_written: false,
            may_alias: false,
            is_on_gpu: false,
            is_optional: true,
            position: None,
        }));
        // Whether the code needs a symbol may differ between instances, and their orders must not.
        let positions = first_positions(&graph.argument_names);
        parameters.sort_by_key(|it| match positions.get(&it.name) {
            Some(&position) => (position, false, Name::default()),
            None => (usize::MAX, it.kind != ArgumentKind::Array, it.name.clone()),
        });
        Description { name: kernel.name.to_string(), instance: instance.clone(), parameters, sizes: sizes.all, details }
    }
}
