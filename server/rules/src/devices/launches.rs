//! GPU kernels against the limits of the hardware.

use rustc_hash::FxHashSet;
use sdfg_formats::python::{self, Dialect};
use sdfg_ir::{Data, DataRole, Device, Diagnostic, Location, Name, NodeKind, Part, Schedule, Storage, rule};

use super::fixes;
use super::place::Place;
use crate::context::InGraph;
use crate::family::Family;
use crate::wording::FURTHER_PLACES;

pub(crate) static FAMILY: Family =
    Family { title: "GPU launches", rules: &[&THREAD_BLOCK, &GRID_SIZE, &SHARED_MEMORY], check };

rule! {
    /// A GPU kernel cannot be launched with the thread block that it asks for.
    ///
    /// A block has from 1 to 1,024 threads, and at most 64 in its third dimension. It is as large as the kernel's
    /// `gpu_block_size`, or else as its largest `GPU_ThreadBlock` map in each dimension; a map's last parameter is the first
    /// dimension. A kernel with both cannot ask for more threads than its maps use. A `GPU_ThreadBlock_Dynamic` map has
    /// one parameter, and shares its kernel with no `GPU_ThreadBlock` map.
    THREAD_BLOCK = "thread-block", Error
}

rule! {
    /// A GPU kernel needs more thread blocks than one launch can have.
    ///
    /// A map's last parameter may count 2,147,483,647 blocks, the one before it 65,535, and all others together 65,535.
    /// DaCe launches such a kernel all the same, and leaves wrong results. Put the longest range last, or tile the map.
    /// It is a warning where the kernel leaves its block size open, as a larger block may fit.
    GRID_SIZE = "grid-size", Error
}

rule! {
    /// A GPU kernel needs more shared memory than a thread block has.
    ///
    /// All `GPU_Shared` transients of constant size count, in nested graphs too. More than 48 KiB is a warning, as only
    /// some GPUs allow it, and only as dynamic shared memory. More than 227 KiB, which is what an H100 has, is an error.
    SHARED_MEMORY = "shared-memory", Error
}

const MAX_THREADS: i64 = 1024;
const MAX_BLOCK_DEPTH: i64 = 64;
const DEFAULT_BLOCK: Dimensions = [Some(32), Some(1), Some(1)];
const MAX_GRID: [i64; 3] = [i32::MAX as i64, 65_535, 65_535];
const STATIC_SHARED_BYTES: i64 = 48 << 10;
const MAX_SHARED_BYTES: i64 = 227 << 10;

/// The extents in x, y and z, where they are constant.
type Dimensions = [Option<i64>; 3];

struct Kernel<'a> {
    at: &'a InGraph<'a>,
    entry: Place,
    block_maps: Vec<Place>,
    dynamic_maps: Vec<Place>,
    /// Each with its size in bytes.
    shared: Vec<(&'a Name, &'a Data, i64)>,
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    for state in at.states.iter().filter(|state| state.has_sound_scopes) {
        for (id, _) in state.nodes().filter(|(_, node)| node.scope().is_some()) {
            let entry = Place::of(at, state, id);
            if entry.launched(at).is_some_and(|runner| runner.device == Some(Device::Gpu)) {
                let kernel = Kernel::at(at, entry);
                let launch = kernel.dynamic_block().or_else(|| kernel.block()).or_else(|| kernel.grid());
                found.extend(launch.into_iter().chain(kernel.shared_memory()));
            }
        }
    }
}

/// All after the second are one dimension.
fn three(mut extents: impl Iterator<Item = Option<i64>>) -> Dimensions {
    let [x, y] = [(); 2].map(|()| extents.next().unwrap_or(Some(1)));
    [x, y, extents.try_fold(1i64, |product, extent| Some(product.saturating_mul(extent?)))]
}

fn shown(dimensions: Dimensions) -> String {
    dimensions.map(|extent| extent.map_or("?".into(), |extent| extent.to_string())).join(" x ")
}

impl<'a> Kernel<'a> {
    fn at(at: &'a InGraph<'a>, entry: Place) -> Self {
        let mut kernel = Self { at, entry, block_maps: Vec::new(), dynamic_maps: Vec::new(), shared: Vec::new() };
        let mut counted = FxHashSet::default();
        let mut pending = vec![(entry.graph, entry.block, Some(entry.node))];
        while let Some((graph, block, scope)) = pending.pop() {
            for &node in at.facts.scopes(block).children(scope) {
                let place = Place { graph, block, node };
                match &place.node(at).kind {
                    NodeKind::Entry(_) => {
                        kernel.add_map(place);
                        pending.push((graph, block, Some(node)));
                    }
                    NodeKind::Nested(nested) if Place::calling(at, nested.graph) == Some(place) => {
                        pending.extend(at.program.states(nested.graph).map(|(block, _)| (nested.graph, block, None)));
                    }
                    NodeKind::Access(access) if counted.insert((graph, &access.data)) => {
                        kernel.add_data(place, &access.data)
                    }
                    _ => {}
                }
            }
        }
        kernel
    }

    fn add_map(&mut self, map: Place) {
        // DaCe runs a thread-block map as a loop if data gives its range.
        let has_fixed_range = map.node(self.at).inputs.keys().all(|connector| connector.starts_with("IN_"));
        match self.at.facts.schedule(map.block, map.node).value {
            Schedule::GpuThreadBlock if has_fixed_range => self.block_maps.push(map),
            Schedule::GpuThreadBlockDynamic => self.dynamic_maps.push(map),
            _ => {}
        }
    }

    fn add_data(&mut self, Place { graph, .. }: Place, name: &'a Name) {
        let at = self.at;
        if let Some(data) = at.program[graph].data.get(name).filter(|it| it.transient && it.role == DataRole::Owned)
            && at.facts.storage(graph, name).is_some_and(|storage| storage.value == Storage::GpuShared)
            && let Some((count, bytes)) = at.constants.value(graph, &data.total_size).zip(data.dtype.bytes())
        {
            self.shared.push((name, data, count.max(0).saturating_mul(bytes.try_into().unwrap_or(i64::MAX))));
        }
    }

    fn extents(&self, map: Place) -> Dimensions {
        let ranges = map.node(self.at).scope().into_iter().flat_map(|scope| scope.ranges.0.iter().rev());
        three(ranges.map(|range| self.at.constants.count(map.graph, range).map(|count| count.max(0))))
    }

    fn declared_block(&self) -> Option<(Dimensions, Location)> {
        let (at, node) = (self.at, self.entry.node(self.at));
        let (key, json) = node.extras.iter().find(|(key, _)| key == "gpu_block_size")?;
        let sizes = json.strip_prefix('[')?.strip_suffix(']')?.split(',').map(|size| {
            let size = python::expression(size.trim_matches([' ', '"']), Dialect::Symbolic, at.program.generation);
            at.constants.value(at.id, &size.value)
        });
        Some((three(sizes), node.origin.part(Part::Property(key.clone()))))
    }

    fn in_kernel(&self, location: Location, message: String, help: &str) -> Option<Diagnostic> {
        let kernel = self.entry.node(self.at).origin.part(Part::Schedule);
        Some(Diagnostic::new(&THREAD_BLOCK, location, message).label(kernel, "the kernel").help(help))
    }

    fn dynamic_block(&self) -> Option<Diagnostic> {
        let at = self.at;
        let has_several = |map: &&Place| map.node(at).scope().is_some_and(|scope| scope.parameters.len() > 1);
        if let Some(map) = self.dynamic_maps.iter().find(has_several) {
            let message = "a `GPU_ThreadBlock_Dynamic` map can have only one parameter".into();
            return self.in_kernel(
                map.node(at).origin.part(Part::Range),
                message,
                "move the others to a map within it",
            );
        }
        let is_declared = |map: &&Place| map.node(at).scope().is_some_and(|it| it.schedule == Schedule::GpuThreadBlock);
        let (dynamic, fixed) = (self.dynamic_maps.first()?, self.block_maps.iter().find(is_declared)?);
        let message = "one kernel cannot have both a `GPU_ThreadBlock_Dynamic` and a `GPU_ThreadBlock` map".into();
        let diagnostic = self.in_kernel(dynamic.node(at).origin.part(Part::Schedule), message, "split the kernel")?;
        Some(diagnostic.label(fixed.node(at).origin.part(Part::Schedule), "the other map"))
    }

    fn block(&self) -> Option<Diagnostic> {
        let declared = self.declared_block();
        if let Some((size, location)) = declared.clone().filter(|(size, _)| size.iter().flatten().any(|&it| it < 1)) {
            return self.in_kernel(
                location,
                format!("a block of {} has no thread", shown(size)),
                "make each extent at least 1",
            );
        }
        let maps = self.block_maps.iter().map(|&map| (self.extents(map), map.node(self.at).origin.part(Part::Range)));
        let mut block = [1; 3];
        for (size, location) in declared.clone().into_iter().chain(maps.clone()) {
            block = [0, 1, 2].map(|axis| block[axis].max(size[axis].unwrap_or(1)));
            let threads = block.into_iter().fold(1, i64::saturating_mul);
            let problem = match block[2] {
                _ if threads > MAX_THREADS => format!("has {threads} threads, but {MAX_THREADS} are the most"),
                depth if depth > MAX_BLOCK_DEPTH => {
                    format!("is deeper than {MAX_BLOCK_DEPTH}, the most in its third dimension")
                }
                _ => continue,
            };
            let help = "make the block smaller, and let each thread do more";
            return self.in_kernel(location, format!("a thread block of {} {problem}", shown(block.map(Some))), help);
        }
        let ((declared, location), (used, map)) = (declared?, maps.clone().next()?);
        let is_larger = |axis: usize| declared[axis].zip(used[axis]).is_some_and(|(declared, used)| declared > used);
        (0..3).any(is_larger).then_some(())?;
        let message = format!("`gpu_block_size` is {}, but a thread-block map uses {}", shown(declared), shown(used));
        Some(
            self.in_kernel(location, message, "remove `gpu_block_size`: the maps decide the block")?
                .label(map, "the map"),
        )
    }

    fn grid(&self) -> Option<Diagnostic> {
        if self.at.facts.schedule(self.entry.block, self.entry.node).value != Schedule::GpuDevice {
            return None;
        }
        // Around thread-block maps, each iteration is a block.
        let chosen = if self.block_maps.is_empty() { self.declared_block().map(|it| it.0) } else { Some([Some(1); 3]) };
        let (extents, block) = (self.extents(self.entry), chosen.unwrap_or(DEFAULT_BLOCK));
        let (axis, blocks) = (0..3).find_map(|axis| {
            let blocks = (extents[axis]? - 1).checked_div(block[axis]?)? + 1;
            (blocks > MAX_GRID[axis]).then_some((axis, blocks))
        })?;
        let (name, most) = (["first", "second", "third"][axis], MAX_GRID[axis]);
        let message =
            format!("this kernel needs {blocks} blocks in the {name} dimension of its grid, but {most} are the most");
        let diagnostic = Diagnostic::new(&GRID_SIZE, self.entry.node(self.at).origin.part(Part::Range), message)
            .help("put the longest range last, where it is the first dimension, or tile the map");
        Some(if chosen.is_some() { diagnostic } else { diagnostic.as_warning() })
    }

    fn shared_memory(&self) -> Option<Diagnostic> {
        let total = self.shared.iter().fold(0i64, |total, (.., bytes)| total.saturating_add(*bytes));
        let (name, largest, _) =
            self.shared.iter().max_by_key(|(.., bytes)| bytes).filter(|_| total > STATIC_SHARED_BYTES)?;
        let (limit, whose) =
            if total > MAX_SHARED_BYTES { (MAX_SHARED_BYTES, "an H100") } else { (STATIC_SHARED_BYTES, "every GPU") };
        let message = format!(
            "this kernel needs {total} bytes of shared memory, more than the {limit} that {whose} gives a block"
        );
        let diagnostic = Diagnostic::new(&SHARED_MEMORY, largest.origin.part(Part::Shape), message)
            .label(self.entry.node(self.at).origin.part(Part::Schedule), "the kernel")
            .help("use smaller tiles, or store the largest in `GPU_Global`")
            .fix(fixes::store(name, largest, Storage::GpuGlobal));
        let diagnostic = self.shared.iter().take(FURTHER_PLACES).fold(diagnostic, |diagnostic, (name, data, bytes)| {
            diagnostic.label(data.origin.part(Part::Storage), format!("`{name}` takes {bytes} bytes"))
        });
        Some(if total > MAX_SHARED_BYTES { diagnostic } else { diagnostic.as_warning() })
    }
}
