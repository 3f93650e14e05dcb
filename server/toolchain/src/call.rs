//! One call of a kernel: its arguments in memory, before and after.

mod array;
mod child;
mod element;
mod glue;
mod indices;
mod instance;
mod narrow;
mod npz;
mod number;
mod summary;
mod symbols;

use std::num::NonZeroU32;
use std::path::Path;

use sdfg_analysis::{ArgumentKind, Signature};
use sdfg_ir::{Data, Graph, Name, NameMap, Program};

use self::array::{Array, Layout};
pub use self::child::{Executable, Streams};
use self::element::Element;
pub use self::instance::instance_for;
use self::npz::Archive;
use self::number::Number;
use self::symbols::Symbols;
use crate::builder::Builder;
use crate::error::{Error, fail};

const ALIGNMENT: usize = 64;
/// Between arguments: room for a small overrun, of a size that keeps equal arrays out of each other's cache sets.
const GAP_BYTES: usize = 4096 + 5 * ALIGNMENT;
/// For symbols that size an array, when there are no inputs.
const SAMPLE_SIZE: i64 = 8;
/// For other integers, which may count steps or pick an element.
const SAMPLE_INTEGER: i64 = 4;

/// The arguments of a kernel, laid out in one block of memory.
pub struct Call {
    slots: Vec<Slot>,
    memory: Vec<u8>,
    symbols: NameMap<i64>,
    zeroed: Vec<Name>,
}

struct Slot {
    name: Name,
    kind: ArgumentKind,
    layout: Layout,
    /// Within the block.
    offset: usize,
}

/// Of symbols and integer scalars.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    /// They hold whatever the inputs say.
    pub defined: &'a [(Name, i64)],
    /// For what the inputs and their shapes leave open. The graph need not have them.
    pub defaults: &'a NameMap<i64>,
}

/// How a kernel is called.
pub struct Launch<'a> {
    pub repeat: u32,
    /// For a kernel that uses MPI. Each gets the same inputs, and the first gives the results.
    pub ranks: NonZeroU32,
    /// Where a kernel with timers writes their events.
    pub trace: Option<&'a Path>,
}

/// An argument before its sizes are known.
struct Parameter<'a> {
    name: &'a Name,
    kind: ArgumentKind,
    element: Element,
    /// `None` for what is passed by value.
    array: Option<&'a Data>,
}

impl Call {
    /// Takes the arguments from an `.npz` file.
    pub fn from_npz(program: &Program, signature: &Signature, values: Values, path: &Path) -> Result<Call, Error> {
        let graph = &program[program.root];
        let parameters = parameters(graph, signature)?;
        let mut archive = Archive::open(path)?;
        if let Some(Parameter { name, .. }) = parameters.iter().find(|parameter| !is_returned(parameter.name))
            && archive.is_positional()
            && !parameters.iter().any(|parameter| parameter.name.starts_with("arr_"))
        {
            fail!("the arrays in {} have no names; save them as `numpy.savez(path, {name}=...)` does", path.display());
        }
        let mut symbols = Symbols::new(graph, &parameters, values.defined)?;
        for name in symbols.unset() {
            if let Some(entry) = archive.read(&name)? {
                symbols.set_from(&name, entry.number(&name)?)?;
            }
        }
        let mut arrays = NameMap::default();
        let (mut scalars, mut whole) = (NameMap::default(), NameMap::default());
        for parameter in parameters.iter().filter(|parameter| symbols.get(parameter.name).is_none()) {
            let Some(entry) = archive.read(parameter.name)? else { continue };
            match parameter.array {
                Some(data) => _ = arrays.insert(parameter.name.clone(), entry.for_descriptor(parameter, data)?),
                None if parameter.element.number().is_none() || matches!(entry.layout.element, Element::Bytes(_)) => {
                    whole.insert(parameter.name.clone(), entry.for_value(parameter)?);
                }
                None => _ = scalars.insert(parameter.name.clone(), entry.number(parameter.name)?),
            }
        }
        symbols.solve(&arrays);
        symbols.fall_back_on(values.defaults, &arrays);
        arrays.iter().try_for_each(|(name, array)| symbols.check_shape(name, &array.layout.shape))?;

        let mut call = Call::lay_out(&parameters, &symbols)?;
        for (parameter, slot) in parameters.iter().zip(&call.slots) {
            let (name, memory) = (parameter.name, &mut call.memory[slot.offset..]);
            match (parameter.array, arrays.get(name)) {
                (Some(_), Some(array)) => slot.layout.copy_from(memory, array),
                (Some(_), None) if is_returned(name) => {}
                (Some(_), None) => call.zeroed.push(name.clone()),
                (None, _) if let Some(value) = whole.get(name) => slot.layout.copy_from(memory, value),
                (None, _) => match symbols.get(name).map(Number::from).or(scalars.get(name).copied()) {
                    Some(value) => slot.store(value, memory)?,
                    None => return Err(symbols.missing(name)),
                },
            }
        }
        Ok(call)
    }

    /// Makes the arguments up: small symbols, and the same random data each time.
    pub fn sampled(program: &Program, signature: &Signature, values: Values) -> Result<Call, Error> {
        let graph = &program[program.root];
        let parameters = parameters(graph, signature)?;
        if let Some(name) = indices::possible_index_array(program, &parameters) {
            fail!("`{name}` may hold indices, for which random numbers will not do; pass the arrays with --inputs");
        }
        let mut symbols = Symbols::new(graph, &parameters, values.defined)?;
        symbols.fall_back_on(values.defaults, &NameMap::default());
        symbols.choose(SAMPLE_SIZE, SAMPLE_INTEGER);

        let mut call = Call::lay_out(&parameters, &symbols)?;
        let mut random = fastrand::Rng::with_seed(0);
        for slot in call.slots.iter().filter(|slot| !is_returned(&slot.name)) {
            let memory = &mut call.memory[slot.offset..];
            match symbols.get(&slot.name) {
                Some(value) => slot.store(value.into(), memory)?,
                None => slot.randomize(memory, &mut random),
            }
        }
        Ok(call)
    }

    fn lay_out(parameters: &[Parameter], symbols: &Symbols) -> Result<Call, Error> {
        let (mut slots, mut end) = (Vec::new(), GAP_BYTES);
        for parameter in parameters {
            let layout = match parameter.array {
                Some(data) => symbols.layout(parameter, data)?,
                None => Layout::scalar(parameter.element.clone()),
            };
            let offset = end;
            end = end.saturating_add(layout.bytes.next_multiple_of(ALIGNMENT)).saturating_add(GAP_BYTES);
            slots.push(Slot { name: parameter.name.clone(), kind: parameter.kind, layout, offset });
        }
        let mut memory = Vec::new();
        if memory.try_reserve_exact(end).is_err() {
            fail!("the arguments take {end} bytes, which is more memory than there is");
        }
        memory.resize(end, 0);
        Ok(Call { slots, memory, symbols: symbols.values(), zeroed: Vec::new() })
    }

    /// The arrays that the inputs lack, other than those that the graph returns.
    pub fn zeroed(&self) -> &[Name] {
        &self.zeroed
    }

    pub fn compile<'a>(&self, builder: &'a Builder) -> Result<Executable<'a>, Error> {
        child::compile(builder, &self.slots)
    }

    /// Calls the kernel in a child process, each time on the same inputs, and returns the seconds that each call took.
    pub fn run(&mut self, kernel: &Executable, launch: &Launch, streams: Streams) -> Result<Vec<f64>, Error> {
        child::run(kernel, &self.slots, &mut self.memory, launch, streams)
    }

    /// Writes every array, in its logical shape.
    pub fn write_npz(&self, path: &Path) -> Result<(), Error> {
        npz::write(path, self.arrays())
    }

    fn arrays(&self) -> impl Iterator<Item = (&Name, Array)> {
        let slots = self.slots.iter().filter(|slot| slot.kind == ArgumentKind::Array);
        slots.map(|slot| (&slot.name, slot.layout.gather(&self.memory[slot.offset..])))
    }
}

impl Slot {
    fn randomize(&self, memory: &mut [u8], random: &mut fastrand::Rng) {
        let parts = self.layout.element.parts();
        for element in self.layout.offsets() {
            for &(prim, offset) in &parts {
                Number::random(prim, random).store(prim, &mut memory[element + offset..]).expect("it fits its type");
            }
        }
    }

    fn store(&self, value: Number, memory: &mut [u8]) -> Result<(), Error> {
        let prim = &self.layout.element;
        (prim.number().and_then(|prim| value.store(prim, memory)))
            .ok_or_else(|| Error::Failed(format!("`{}` is {value}, which its type {prim} cannot hold", self.name)))
    }
}

fn parameters<'a>(graph: &'a Graph, signature: &'a Signature) -> Result<Vec<Parameter<'a>>, Error> {
    let parameters = signature.arguments.iter().map(|argument| {
        let (name, kind) = (&argument.name, argument.kind);
        let Some(element) = Element::of(&argument.dtype, graph) else {
            fail!(
                "`run` cannot pass `{name}`, whose type is {}; call the library that `sdfg build` makes",
                argument.dtype
            );
        };
        Ok(Parameter { name, kind, element, array: graph.data.get(name).filter(|_| kind == ArgumentKind::Array) })
    });
    parameters.collect()
}

fn is_returned(name: &str) -> bool {
    name.starts_with("__return")
}
