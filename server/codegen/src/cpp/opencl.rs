//! Where OpenCL C differs from C++. Vectors are structs, as OpenCL's own stop at 16 lanes and hold no complex numbers.

use sdfg_ir::{BinaryOp, Function, Prim, UnaryOp, listed};
use sdfg_kernel::{
    Block, Compound, Native, NativeParameter, Role, Selector, Space, StatementKind, Ty, Value, ValueKind, VarId,
};

use super::values::{Level, Text};
use super::{Printer, Side};

const KEYWORDS: &str = "global local constant generic kernel read_only write_only read_write uniform pipe channel half \
    uchar ushort uint ulong vec_step event_t sampler_t queue_t ndrange_t complex64 complex128 fabs pow fma fdim ldexp \
    remainder floor fmod exp sqrt read_channel_intel write_channel_intel";

pub(super) fn reserved_words() -> impl Iterator<Item = String> {
    let scalars = "bool char uchar short ushort int uint long ulong half float double".split(' ');
    let vectors = scalars.flat_map(|scalar| [2, 3, 4, 8, 16].map(|lanes| format!("{scalar}{lanes}")));
    KEYWORDS.split_whitespace().chain(Function::names()).map(String::from).chain(vectors)
}

fn named(ty: impl Into<Ty>, text: &str) -> Value {
    Value::new(ty, ValueKind::Named(text.into()))
}

impl Printer<'_> {
    /// Adds a definition at the top of the file, after those that it needs.
    fn define(&self, name: String, text: impl FnOnce(&str) -> String) -> String {
        if self.found.borrow().definitions.iter().all(|(known, _)| *known != name) {
            let text = text(&name);
            self.found.borrow_mut().definitions.push((name.clone(), text));
        }
        name
    }

    pub(super) fn opencl_type(&self, ty: Ty) -> String {
        let lanes = |name, count| {
            self.define(name, |name| {
                format!(
                    "typedef struct {{ {} lanes[{count}]; }} {name};\n",
                    self.opencl_type(ty.part().expect("it is a vector"))
                )
            })
        };
        match (ty, self.kernel.variables.types.compound(ty)) {
            // A kernel's arguments cannot hold `bool`.
            (Ty::Number(Prim::Bool), _) => "uint8_t".into(),
            (Ty::Number(prim), _) => {
                if prim.is_complex() {
                    prim.to_string()
                } else {
                    prim.cpp().into()
                }
            }
            (Ty::Vector(prim, count), _) => lanes(format!("sdfg_{prim}x{count}"), count),
            (Ty::Vectors(prim, inner, count), _) => lanes(format!("sdfg_{prim}x{inner}x{count}"), count),
            (_, Some(Compound::Pointer(Some(target)))) => format!("{}*", self.opencl_type(*target)),
            _ => "__auto_type".into(),
        }
    }

    /// A function of `opencl.h`, which has one for each type.
    pub(super) fn typed_call(&self, name: &str, ty: Ty, arguments: &[Value]) -> Text {
        (format!("sdfg_{name}_{}({})", self.ty(ty), listed(arguments.iter().map(|it| self.value(it)))), Level::Atom)
    }

    /// `None` for a value that is written as in C++.
    pub(super) fn opencl_text(&self, value: &Value) -> Option<Text> {
        let (ty, operands) = (value.ty, value.operands());
        Some(match &value.kind {
            ValueKind::Int(number) if ty == Prim::UInt64 => (format!("{number}ul"), Level::Atom),
            ValueKind::Int(number) if *number == i64::MIN.into() || *number == i32::MIN.into() && ty == Prim::Int32 => {
                (format!("({} - 1)", number + 1), Level::Atom)
            }
            ValueKind::Complex(re, im) => {
                let parts = [re, im].map(|it| {
                    self.value(&Value::new(ty.number().map_or(ty, |it| it.real().into()), ValueKind::Float(*it)))
                });
                (format!("(({}){{{}}})", self.ty(ty), listed(parts)), Level::Atom)
            }
            ValueKind::Compose(parts) if ty.is_complex() => self.typed_call("make", ty, parts),
            ValueKind::Compose(parts) if ty.part().is_some() => {
                // The emulation is C++, whose braces refuse to narrow an integer.
                let part = |it: &Value| {
                    if it.ty.is_integer() { self.converted(it.ty, self.value(it)).0 } else { self.value(it) }
                };
                let parts =
                    if parts.is_empty() { "0".into() } else { format!("{{{}}}", listed(parts.iter().map(part))) };
                (format!("(({}){{{parts}}})", self.ty(ty)), Level::Atom)
            }
            ValueKind::Cast(operand) if self.kernel.variables.types.is_pointer(ty) => {
                (format!("({}{})({})", self.address_space(operand), self.ty(ty), self.value(operand)), Level::Unary)
            }
            ValueKind::Cast(_) | ValueKind::Unary(..) | ValueKind::Binary(..) if ty.lanes().is_some() => {
                self.lane_by_lane(value)
            }
            ValueKind::Runtime(helper, arguments) => self.standard(helper.name, arguments),
            _ if ty.is_complex() || operands.iter().any(|it| it.ty.is_complex()) => return self.complex(value),
            _ => return None,
        })
    }

    /// Calls a function that does the same to each lane.
    fn lane_by_lane(&self, value: &Value) -> Text {
        let lane = Ty::from(value.ty.lane().expect("it is a vector"));
        let operand = |(it, name): (&Value, &str)| match it.ty.part() {
            Some(part) => named(part, &format!("{name}.lanes[lane]")),
            None => named(it.ty, name),
        };
        let mut operands = value.operands().iter().zip(["a", "b"]).map(operand);
        let mut next = || operands.next().expect("the operator has it");
        let (label, result) = match value.kind {
            ValueKind::Unary(op, _) => (format!("{op:?}"), Value::unary(op, next())),
            ValueKind::Binary(op, _) => (format!("{op:?}"), Value::binary(op, next(), next())),
            _ => (format!("from_{}", self.ty(value.operands()[0].ty)), next()),
        };
        let (ty, lanes) = (self.ty(value.ty), value.ty.width());
        let name = self.define(format!("{ty}_{}", label.to_lowercase()), |name| {
            let parameters =
                listed(value.operands().iter().zip(["a", "b"]).map(|(it, name)| format!("{} {name}", self.ty(it.ty))));
            format!(
                "static inline {ty} {name}({parameters}) {{\n    {ty} result;\n    #pragma unroll\n    \
                 for (int lane = 0; lane < {lanes}; ++lane) result.lanes[lane] = {};\n    return result;\n}}\n",
                self.value(&result.cast(lane))
            )
        });
        (format!("{name}({})", listed(value.operands().iter().map(|it| self.value(it)))), Level::Atom)
    }

    fn complex(&self, value: &Value) -> Option<Text> {
        let (operands, first) = (value.operands(), value.operands().first()?);
        let ty = operands.iter().map(|it| it.ty).find(|it| it.is_complex()).unwrap_or(value.ty);
        let all = || operands.iter().map(|it| it.clone().cast(ty)).collect::<Vec<_>>();
        let member = |name: &str| {
            Value::new(
                ty.number().map_or(ty, |it| it.real().into()),
                ValueKind::Part(Box::new(first.clone()), Selector::Field(name.into())),
            )
        };
        let real = value.ty.number()?.real();
        Some(match &value.kind {
            ValueKind::Cast(_) if first.ty.is_complex() => {
                let (from, to) = (self.ty(first.ty), self.ty(value.ty));
                let name = self.define(format!("sdfg_{to}_from_{from}"), |name| {
                    format!("static inline {to} {name}({from} z) {{ return sdfg_make_{to}(z.re, z.im); }}\n")
                });
                (format!("{name}({})", self.value(first)), Level::Atom)
            }
            ValueKind::Cast(_) => self.typed_call("make", ty, &[first.clone(), Value::whole(0, real)]),
            ValueKind::Unary(UnaryOp::Neg, _) => self.typed_call("scale", ty, &[first.clone(), Value::whole(-1, real)]),
            ValueKind::Call(Function::Real, _) => (self.value(&member("re")), Level::Atom),
            ValueKind::Call(Function::Imag, _) => (self.value(&member("im")), Level::Atom),
            ValueKind::Call(function, _) => self.typed_call(function.name(), ty, operands),
            ValueKind::Binary(op, sides) => match op {
                BinaryOp::Pow => self.typed_call("power", ty, operands),
                BinaryOp::Mul if !first.ty.is_complex() => {
                    self.typed_call("scale", ty, &[sides[1].clone(), first.clone()])
                }
                BinaryOp::Mul if !sides[1].ty.is_complex() => self.typed_call("scale", ty, operands),
                BinaryOp::Div if !sides[1].ty.is_complex() => self.typed_call("shrink", ty, operands),
                BinaryOp::Mul => self.typed_call("multiply", ty, operands),
                BinaryOp::Div => self.typed_call("divide", ty, &all()),
                BinaryOp::Add => self.typed_call("add", ty, &all()),
                BinaryOp::Sub => self.typed_call("subtract", ty, &all()),
                BinaryOp::Eq => self.typed_call("equal", ty, &all()),
                BinaryOp::Ne => (format!("!{}", self.typed_call("equal", ty, &all()).0), Level::Unary),
                _ => return None,
            },
            _ => return None,
        })
    }

    fn space_of(&self, variable: VarId) -> &'static str {
        match &self.kernel.variables[variable] {
            it if let Role::Target(pointer) = it.role => self.address_spaces.get(&pointer).copied().unwrap_or_default(),
            it if it.space == Space::Device => "__global ",
            it if matches!(it.role, Role::Constant(_)) => "__constant ",
            _ => "",
        }
    }

    fn address_space(&self, pointer: &Value) -> &'static str {
        match &pointer.kind {
            ValueKind::Address(place) => self.space_of(place.variable),
            ValueKind::Load(place) => self.address_spaces.get(&place.variable).copied().unwrap_or_default(),
            _ => pointer.operands().last().map_or("", |inner| self.address_space(inner)),
        }
    }

    /// A pointer's type says into which address space it points.
    pub(super) fn note_pointers(&mut self, body: &Block) {
        body.walk(&mut |statement| match &statement.kind {
            StatementKind::Assign(place, value)
                if self.side == Side::OpenCl && self.kernel.variables.types.is_pointer(value.ty) =>
            {
                self.address_spaces.insert(place.variable, self.address_space(value));
            }
            _ => {}
        });
    }

    /// The code's names may hide ours, so its operands pass through variables that it does not know.
    pub(super) fn opencl_native(&mut self, native: &Native) {
        let ty = |this: &Self, it: &NativeParameter| match (
            it.by_pointer,
            this.ty(this.kernel.variables[it.place.variable].ty),
        ) {
            (true, ty) => format!("{}{ty}*", this.space_of(it.place.variable)),
            (false, ty) => ty,
        };
        let copied_back = || native.parameters.iter().enumerate().filter(|(_, it)| it.written && !it.by_pointer);
        self.out.comment(&native.title);
        self.out.open("");
        for (at, it) in native.parameters.iter().enumerate() {
            let value = if it.by_pointer { self.address(&it.place) } else { self.place(&it.place) };
            self.out.line(&format!("{} sdfg_operand_{at} = {value};", ty(self, it)));
        }
        self.out.open("");
        for (at, it) in native.parameters.iter().enumerate() {
            // Memory holds a truth value as a byte, which converts differently.
            let is_truth = !it.by_pointer && self.kernel.variables[it.place.variable].ty == Prim::Bool;
            let ty = if is_truth { "bool".into() } else { ty(self, it) };
            self.out.line(&format!("{ty} {} = sdfg_operand_{at};", it.name));
        }
        for (name, value) in &native.constants {
            self.out.line(&format!("const {} {name} = {};", self.ty(value.ty), self.value(value)));
        }
        self.out.open("");
        self.out.foreign(&native.code);
        self.out.close("");
        copied_back().for_each(|(at, it)| self.out.line(&format!("sdfg_operand_{at} = {};", it.name)));
        self.out.close("");
        copied_back().for_each(|(at, it)| self.out.line(&format!("{} = sdfg_operand_{at};", self.place(&it.place))));
        self.out.close("");
    }
}
