//! Transients that cannot be allocated.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::names;
use sdfg_analysis::{Reason, Resolved};
use sdfg_ir::{
    Data, DataKind, DataRole, Device, Diagnostic, Expr, Generation, Lifetime, Name, NodeKind, Origin, Part, Schedule,
    Storage, rule,
};

use super::fixes;
use super::place::{Place, explain_runner, explain_storage, is_on_chip, main_memory};
use crate::context::InGraph;
use crate::family::Family;

pub(crate) static FAMILY: Family =
    Family { title: "Allocation", rules: &[&IMPOSSIBLE_ALLOCATION, &VARIABLE_SIZE, &INVALID_LIFETIME], check };

rule! {
    /// There is no place at which a transient could be allocated.
    ///
    /// An allocation moves out to the nearest scope that allows its storage. That fails for memory that exists only
    /// within a kernel (`GPU_Shared`, `FPGA_Local`, a FIFO) if no kernel uses it or one passes it to the next, for memory
    /// that the host allocates if its size depends on a parameter of the kernel, and for a size that is undefined (`?`).
    IMPOSSIBLE_ALLOCATION = "impossible-allocation", Error
}

rule! {
    /// Memory on a chip has a size that is known only at run time.
    ///
    /// An FPGA's local memory, its arrays of streams and the depth of each FIFO are built with the kernel, as is a
    /// GPU's shared memory in DaCe 1. Such a size may use constants, symbols that were given a value, and the parameters of
    /// unrolled maps. Make the symbol a constant, or use global memory.
    VARIABLE_SIZE = "variable-size", Error
}

rule! {
    /// Data has a lifetime that its storage cannot give.
    ///
    /// A `Register` ends with the call and memory on a chip with its kernel, so they can be neither `Persistent` nor
    /// `External`. A view or a reference owns no memory, and always has the lifetime `Scope`.
    INVALID_LIFETIME = "invalid-lifetime", Error
}

/// A transient with its access nodes.
struct Transient<'a> {
    name: &'a Name,
    data: &'a Data,
    storage: Resolved<Storage>,
    uses: Vec<Use>,
}

struct Use {
    place: Place,
    /// What runs its scope, if that is known.
    device: Option<Device>,
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let mut uses: FxHashMap<&Name, Vec<Use>> = FxHashMap::default();
    for state in &at.states {
        for (id, access) in state.nodes().filter_map(|(id, node)| Some((id, node.access()?))) {
            let place = Place::of(at, state, id);
            let device = place.device(at).filter(|_| state.has_sound_scopes);
            uses.entry(&access.data).or_default().push(Use { place, device });
        }
    }
    for (name, data) in &at.graph.data {
        let Some(storage) = at.facts.storage(at.id, name) else { continue };
        let it = Transient { name, data, storage, uses: uses.remove(name).unwrap_or_default() };
        found.extend(it.lifetime().or_else(|| it.allocation(at)));
    }
}

impl Transient<'_> {
    fn lifetime(&self) -> Option<Diagnostic> {
        let Transient { name, data, .. } = self;
        let report = |why: &str| {
            let message = format!("`{name}` is `{}`, but {why}", data.lifetime);
            Diagnostic::new(&INVALID_LIFETIME, data.origin.part(Part::Lifetime), message)
        };
        if data.role != DataRole::Owned && !matches!(data.lifetime, Lifetime::Scope | Lifetime::Unknown(_)) {
            return Some(report("a view or a reference lasts only for its scope").help("remove the lifetime"));
        }
        let why = match &data.storage {
            _ if !matches!(data.lifetime, Lifetime::Persistent | Lifetime::External) => return None,
            Storage::Register => "a `Register` ends with the call".to_owned(),
            storage if is_on_chip(storage) && data.transient => format!("`{storage}` ends with its kernel"),
            _ => return None,
        };
        let mut devices = self.uses.iter().filter_map(|it| it.device);
        let device = devices.find(|&device| device != Device::Host).or(data.storage.owner());
        let lasting = main_memory(device.unwrap_or(Device::Host));
        let diagnostic = report(&why).label(data.origin.part(Part::Storage), "its storage");
        Some(
            diagnostic
                .help(format!("store it in `{lasting}`, or remove the lifetime"))
                .fix(fixes::store(name, data, lasting)),
        )
    }

    fn allocation(&self, at: &InGraph) -> Option<Diagnostic> {
        if !self.data.transient || self.data.role != DataRole::Owned {
            return None;
        }
        let is_fifo = self.depth().is_some() && self.storage.value.owner() == Some(Device::Fpga);
        self.undefined_size().or_else(|| {
            if is_on_chip(&self.storage.value) || is_fifo {
                self.outside_kernels(at).or_else(|| self.between_kernels(at)).or_else(|| self.variable_size(at))
            } else {
                self.sized_by_kernel(at)
            }
        })
    }

    fn depth(&self) -> Option<&Expr> {
        match &self.data.kind {
            DataKind::Stream { buffer_size } => Some(buffer_size),
            _ => None,
        }
    }

    fn undefined_size(&self) -> Option<Diagnostic> {
        let Transient { name, data, .. } = self;
        data.layout().chain(self.depth()).any(Expr::has_undefined).then(|| {
            let message = format!("`{name}` is transient, but its size is undefined");
            Diagnostic::new(&IMPOSSIBLE_ALLOCATION, data.origin.part(Part::Shape), message)
                .help("give it a size in symbols, or pass it as an argument")
        })
    }

    fn impossible(&self, at: &InGraph, place: Place, message: String) -> Option<Diagnostic> {
        let diagnostic = Diagnostic::new(&IMPOSSIBLE_ALLOCATION, place.node(at).origin, message);
        let diagnostic = explain_storage(diagnostic, self.name, self.data, &self.storage);
        Some(explain_runner(diagnostic, at, Some(place), place.runner(at)?))
    }

    /// Says to move it to its device's global memory. A FIFO has no such form.
    fn made_global(&self, diagnostic: Diagnostic, otherwise: &str) -> Diagnostic {
        let global = main_memory(self.storage.value.owner().unwrap_or(Device::Gpu));
        match self.depth() {
            Some(_) => diagnostic.help(otherwise),
            None => diagnostic
                .help(format!("store it in `{global}`, or {otherwise}"))
                .fix(fixes::store(self.name, self.data, global)),
        }
    }

    fn outside_kernels(&self, at: &InGraph) -> Option<Diagnostic> {
        let (name, storage, owner) = (self.name, &self.storage.value, self.storage.value.owner()?);
        let first = self.uses.first()?.place;
        if self.uses.iter().any(|it| it.device.is_none_or(|device| device == owner)) {
            return None;
        }
        let what = if self.depth().is_some() { "a FIFO in" } else { "in" };
        let message = format!("`{name}` is {what} `{storage}`, which exists only within kernels on the {owner}");
        Some(self.made_global(self.impossible(at, first, message)?, "use it only within a kernel"))
    }

    /// One kernel reads what only another writes.
    fn between_kernels(&self, at: &InGraph) -> Option<Diagnostic> {
        at.facts.graph_runner(at.id).filter(|runner| runner.device == Some(Device::Host))?;
        let kernel_of = |it: &Use| match it.device? {
            Device::Gpu => Some(it.place.runner(at)?.scope.as_ref()?.0),
            Device::Fpga => Some(at.program[it.place.block].origin),
            Device::Host => None,
        };
        let uses: Vec<(Origin, Place)> =
            self.uses.iter().map(|it| Some((kernel_of(it)?, it.place))).collect::<Option<_>>()?;
        let is_written = |place: Place| {
            let state = place.state(at);
            state.in_edges(place.node).iter().any(|&edge| state.flow[edge].memlet.data.is_some())
        };
        let mut writes = uses.iter().filter(|(_, place)| is_written(*place)).peekable();
        let &&(_, writer) = writes.peek()?;
        let writing: FxHashSet<Origin> = writes.map(|(kernel, _)| *kernel).collect();
        let is_cleared = |place: Place| place.node(at).access().is_some_and(|access| access.set_zero);
        let (_, reader) = uses.iter().find(|(kernel, place)| !writing.contains(kernel) && !is_cleared(*place))?;
        let (name, storage) = (self.name, &self.storage.value);
        let message = format!("`{name}` is written only by another kernel, but `{storage}` ends with its kernel");
        let diagnostic = self.impossible(at, *reader, message)?.label(writer.node(at).origin, "written here");
        Some(self.made_global(diagnostic, "join the kernels"))
    }

    fn variable_size(&self, at: &InGraph) -> Option<Diagnostic> {
        let Transient { name, data, storage, .. } = self;
        let device = match storage.value {
            Storage::GpuShared if storage.reason != Reason::Declared => return None,
            Storage::GpuShared if at.program.generation == Generation::Two => return None,
            Storage::GpuShared => Device::Gpu,
            _ => Device::Fpga,
        };
        let place = self.uses.iter().find(|it| it.device == Some(device))?.place;
        let varying = |expr| at.constants.varying(at.id, place.block, place.scope(at), expr);
        let size = varying(&data.total_size).map(|symbol| (Part::Shape, "size", symbol));
        let depth = || Some((Part::Property("buffer_size".into()), "depth", varying(self.depth()?)?));
        let (part, what, symbol) = size.or_else(depth)?;
        if at.is_undefined(&symbol) {
            return None;
        }
        let message =
            format!("`{name}` is in `{}` and needs a constant {what}, but that depends on `{symbol}`", storage.value);
        let diagnostic = Diagnostic::new(&VARIABLE_SIZE, data.origin.part(part), message)
            .label(place.node(at).origin, format!("used on the {device} here"));
        Some(self.made_global(diagnostic, &format!("make `{symbol}` a constant")))
    }

    fn sized_by_kernel(&self, at: &InGraph) -> Option<Diagnostic> {
        let storage = &self.storage.value;
        let is_global = |device: Device| {
            device != Device::Host && (*storage == main_memory(device) || *storage == Storage::CpuPinned)
        };
        let mut in_kernels = self.uses.iter().filter(|it| it.device.is_some_and(is_global));
        let (place, parameter) = in_kernels
            .find_map(|&Use { place, .. }| Some((place, kernel_parameter(at, place, &self.data.total_size)?)))?;
        let message = format!("the host must allocate `{}`, but its size depends on `{parameter}`", self.name);
        Some(self.impossible(at, place, message)?.help("give it a size that is known before the kernel starts"))
    }
}

/// A parameter of a map on the device that a size at some place depends on, through any symbol mappings.
fn kernel_parameter(at: &InGraph, start: Place, size: &Expr) -> Option<Name> {
    let mut needed = names::read_by(size);
    for place in start.outward(at) {
        match &place.node(at).kind {
            NodeKind::Entry(scope) => {
                at.facts.runner(place.block, Some(place.node))?.device.filter(|&device| device != Device::Host)?;
                match scope.parameters.iter().find(|parameter| needed.contains(parameter)) {
                    Some(parameter) if scope.schedule != Schedule::Unrolled => return Some(parameter.clone()),
                    _ => needed.retain(|name| !scope.parameters.contains(name)),
                }
            }
            NodeKind::Nested(nested) => {
                needed =
                    needed.iter().filter_map(|name| nested.symbol_mapping.get(name)).flat_map(names::read_by).collect();
                needed.sort_unstable();
                needed.dedup();
            }
            _ => {}
        }
    }
    None
}
