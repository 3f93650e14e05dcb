//! The nodes that communicate through MPI.

use sdfg_ir::{BinaryOp, Data, DataKind, Generation, Name, Prim};

use super::Ports;
use super::ports::Port;
use super::standard::Expansion;
use crate::lower::{Lowerer, Result};
use crate::{Block, Helper, Place, StatementKind, Ty, Value, ValueKind, Window};

/// MPI's names for reductions, each with DaCe's two.
const OPERATIONS: &[[&str; 3]] = &[
    ["MPI_SUM", "Sum", "sum"],
    ["MPI_PROD", "Product", "prod"],
    ["MPI_MAX", "Max", "max"],
    ["MPI_MIN", "Min", "min"],
    ["MPI_LAND", "Logical_And", "land"],
    ["MPI_LOR", "Logical_Or", "lor"],
    ["MPI_LXOR", "Logical_Xor", "lxor"],
    ["MPI_BAND", "Bitwise_And", "band"],
    ["MPI_BOR", "Bitwise_Or", "bor"],
    ["MPI_BXOR", "Bitwise_Xor", "bxor"],
    ["sdfg::mpi::average", "Avg", "avg"],
];

/// DaCe's classes, each with the runtime's function.
const COLLECTIVES: &[(&str, &str)] = &[
    ("Bcast", "mpi::broadcast"),
    ("Reduce", "mpi::reduce"),
    ("Allreduce", "mpi::allreduce"),
    ("ReduceScatter", "mpi::reduce_scatter"),
    ("Gather", "mpi::gather"),
    ("Gatherv", "mpi::gatherv"),
    ("Allgather", "mpi::allgather"),
    ("Scatter", "mpi::scatter"),
    ("Alltoall", "mpi::alltoall"),
    ("Alltoallv", "mpi::alltoallv"),
];

pub(super) fn expansion<'p>(class: &str) -> Option<Expansion<'p>> {
    Some(match class {
        "Send" | "Isend" | "Recv" | "Irecv" => Lowerer::point_to_point,
        "Wait" | "Waitall" => Lowerer::wait,
        "Barrier" | "Abort" | "CommRank" | "CommSize" | "CommSplit" | "CommFree" | "CommF2c" => {
            Lowerer::on_communicator
        }
        "BlockScatter" | "BlockGather" => Lowerer::blocks,
        "Dummy" => Lowerer::grid_fields,
        _ if COLLECTIVES.iter().any(|row| row.0 == class) => Lowerer::collective,
        _ => return None,
    })
}

/// Whether it describes processes or their shares of an array. The graph's init code keeps it in the handle.
pub(in crate::lower) fn is_distributed(data: &Data) -> bool {
    matches!(&data.kind, DataKind::Unknown(kind) if matches!(kind.as_str(), "ProcessGrid" | "SubArray" | "RedistrArray"))
}

const fn comm(name: &'static str) -> Helper {
    Helper { module: "comm", name }
}

/// With the axes in the order that elements travel: as they lie in memory, for Fortran's layout too.
fn in_memory_order(window: &Window) -> Window {
    let dimensions = &window.first.layout.dimensions;
    let is_unit = |dimension: Option<&crate::Dimension>| dimension.is_some_and(|it| it.stride.is(1));
    let mut ordered = window.clone().squeezed();
    if is_unit(dimensions.first()) && !is_unit(dimensions.last()) {
        ordered.axes.reverse();
    }
    ordered
}

impl<'p> Lowerer<'p> {
    /// `query` is `rank` or `size`, among all processes.
    pub(in crate::lower) fn world(&mut self, query: &str) -> Value {
        self.hooks.calls_mpi.get_or_insert(self.origin.into());
        let helper = comm(if query == "rank" { "mpi::rank" } else { "mpi::size" });
        Value::new(Prim::Int64, ValueKind::Runtime(helper, vec![Value::named("MPI_COMM_WORLD")]))
    }

    /// Only the thread that called the kernel talks to MPI, and in the graph's order.
    fn communicate(&mut self, name: &'static str, arguments: Vec<Value>, result: Option<&Port>) -> Result<()> {
        if self.team.is_some() {
            return self.unsupported("cannot generate code that communicates within a `CPU_Persistent` map");
        }
        self.hooks.calls_mpi.get_or_insert(self.origin.into());
        self.ordered_writes += 1;
        let answer = result.map(|port| self.local(port.connector, Prim::Int64));
        self.emit(StatementKind::invoke(comm(name), arguments, answer));
        result
            .zip(answer)
            .map_or(Ok(()), |(port, it)| self.write(port.window.first.clone(), self.load_scalar(it), port.wcr))
    }

    fn integer_at(&mut self, ports: &Ports<'p>, connector: &str) -> Result<Value> {
        let first = self.needed(ports.input(connector), connector)?.window.first.clone();
        self.convert(self.variables.load(first), Prim::Int64.into())
    }

    /// The name in the handle of a grid or a subarray: DaCe 2.0 gives it by an edge, and 1.x by a property.
    fn distributed(&self, ports: &Ports, connector: &str, property: &str) -> Result<Option<Name>> {
        let name = ports.input(connector).map(|port| port.data.clone()).or_else(|| ports.properties.text(property));
        name.map(|name| self.field_name(&name)).transpose()
    }

    fn grid_communicator(&self, grid: &str, ports: &Ports) -> Value {
        let is_edge = self.program.generation == Generation::Two || ports.inputs.iter().any(|port| port.data == grid);
        state_field(grid, if is_edge { "" } else { "_comm" })
    }

    fn communicator(&mut self, ports: &Ports<'p>) -> Result<Value> {
        let converted = |name, handle| Value::new(Ty::Deduced, ValueKind::Runtime(comm(name), vec![handle]));
        if let Some(port) = ports.input("_comm") {
            let handle = self.variables.load(port.window.first.clone());
            return Ok(if handle.ty.is_integer() { converted("mpi::communicator", handle) } else { handle });
        }
        if let Some(grid) = self.distributed(ports, "_grid", "grid")? {
            return Ok(self.grid_communicator(&grid, ports));
        }
        match ports.properties.expression("fcomm") {
            Some(handle) => Ok(converted("mpi::from_fortran", self.value(&handle)?)),
            None => Ok(Value::named("MPI_COMM_WORLD")),
        }
    }

    /// The address of a request. MPI goes on using `buffers` until that is waited for.
    fn request(&mut self, ports: &Ports<'p>, buffers: &[&Window]) -> Result<Value> {
        buffers.iter().for_each(|buffer| self.variables.expose(buffer.variable()));
        let first = self.needed(ports.output("_request"), "_request")?.window.first.clone();
        Ok(self.address(first))
    }

    fn point_to_point(&mut self, ports: &Ports<'p>) -> Result<()> {
        let (name, buffer, peer) = match ports.class {
            "Send" | "Isend" => ("mpi::send", ports.input("_buffer"), "_dest"),
            _ => ("mpi::receive", ports.output("_buffer"), "_src"),
        };
        let buffer = self.needed(buffer, "_buffer")?;
        if buffer.wcr.is_some() && name == "mpi::receive" {
            return self.unsupported("cannot resolve conflicts of what is received");
        }
        let window = in_memory_order(&buffer.window);
        let axis =
            |axis: &crate::Axis| Value::list([&axis.extent, &axis.stride].map(|it| Value::size(it.clone())).into());
        let axes = Value::list(window.axes.iter().map(axis).collect());
        let mut arguments = vec![self.address(window.first.clone()), axes];
        arguments.extend([self.integer_at(ports, peer)?, self.integer_at(ports, "_tag")?, self.communicator(ports)?]);
        if ports.class.starts_with('I') {
            arguments.push(self.request(ports, &[&window])?);
        }
        self.communicate(name, arguments, None)
    }

    fn wait(&mut self, ports: &Ports<'p>) -> Result<()> {
        let requests = self.needed(ports.input("_request"), "_request")?.window.clone().squeezed();
        let details = [("_stat_source", "source"), ("_stat_tag", "tag")].map(|(port, name)| (ports.output(port), name));
        if ports.class == "Waitall" || details.iter().all(|(port, _)| port.is_none()) {
            let extents = if ports.class == "Waitall" { requests.extents() } else { Vec::new() };
            return self.for_each_index(&extents, |this, at| {
                let request = this.address(requests.at(at));
                this.communicate("mpi::wait", vec![request], None)
            });
        }
        let answers = details.map(|(_, name)| Place::scalar(self.local(name, Prim::Int32)));
        let arguments = [requests.first].into_iter().chain(answers.clone()).map(|it| self.address(it)).collect();
        self.communicate("mpi::wait", arguments, None)?;
        let mut wanted = details.into_iter().zip(answers).filter_map(|((port, _), answer)| Some((port?, answer)));
        wanted
            .try_for_each(|(port, answer)| self.write(port.window.first.clone(), self.variables.load(answer), port.wcr))
    }

    fn on_communicator(&mut self, ports: &Ports<'p>) -> Result<()> {
        let (name, inputs, output): (_, &[&str], _) = match ports.class {
            "Barrier" => ("mpi::barrier", &[], ""),
            "Abort" => ("mpi::abort", &["_errorcode"], ""),
            "CommRank" => ("mpi::rank", &[], "_rank"),
            "CommSize" => ("mpi::size", &[], "_size"),
            "CommSplit" => ("mpi::split", &["_color", "_key"], "_newcomm"),
            "CommFree" => ("mpi::free", &[], ""),
            _ => ("mpi::handle_from_fortran", &["_fcomm"], "_handle"),
        };
        let mut arguments = inputs.iter().map(|input| self.integer_at(ports, input)).collect::<Result<Vec<_>>>()?;
        if ports.class != "CommF2c" {
            arguments.push(self.communicator(ports)?);
        }
        self.communicate(name, arguments, ports.output(output).filter(|_| !output.is_empty()))
    }

    /// The buffer's elements side by side: itself, or a copy.
    fn packed(&mut self, window: &Window, needs_copy: bool) -> Result<Window> {
        if window.is_dense() && !needs_copy {
            return Ok(window.clone());
        }
        let copy = self.temporary("packed", self.variables[window.variable()].ty, window.extents());
        self.copy(window.clone(), copy.clone(), None)?;
        Ok(copy)
    }

    fn counted_buffer(&mut self, window: &Window) -> [Value; 2] {
        [self.address(window.first.clone()), Value::size(window.element_count())]
    }

    fn collective(&mut self, ports: &Ports<'p>) -> Result<()> {
        let name = COLLECTIVES.iter().find(|row| row.0 == ports.class).expect("it is a collective").1;
        let given = in_memory_order(&self.needed(ports.input("_inbuffer"), "_inbuffer")?.window);
        let target = self.needed(ports.output("_outbuffer"), "_outbuffer")?;
        let result = in_memory_order(&target.window);
        if self.variables[given.variable()].ty != self.variables[result.variable()].ty || target.wcr.is_some() {
            return self.unsupported("the buffers of this node must have one type, and no conflict resolution");
        }
        let is_nonblocking = ports.properties.flag("nonblocking") == Some(true);
        if is_nonblocking && !(given.is_dense() && result.is_dense()) {
            return self.unsupported("the buffers of a nonblocking collective must be contiguous");
        }
        // A rank that receives nothing keeps what its buffer holds, so the copy starts with that.
        let output = self.packed(&result, false)?;
        let is_in_place = given == result && matches!(ports.class, "Bcast" | "Reduce" | "Allreduce");
        let overlaps = !is_nonblocking && self.may_overlap(&given, &output);
        let input = if is_in_place { output.clone() } else { self.packed(&given, overlaps)? };
        let mut arguments = [self.counted_buffer(&input), self.counted_buffer(&output)].concat();
        for key in ["send_counts", "recv_counts", "recv_displs"] {
            if ports.class == "Alltoallv" && key != "recv_displs" || ports.class == "Gatherv" && key != "send_counts" {
                let counts = self.indices(&ports.properties.expressions(key).unwrap_or_default())?;
                arguments.push(Value::list(counts.into_iter().map(Value::size).collect()));
            }
        }
        if ports.class.to_lowercase().contains("reduce") {
            let op = ports.properties.text("op").unwrap_or("MPI_SUM".into());
            let row = OPERATIONS.iter().find(|row| row.contains(&op.as_str()));
            let Some(row) = row.filter(|row| row[0].starts_with("MPI_") || !is_nonblocking) else {
                return self.unsupported(format!("this node cannot reduce with `{op}`"));
            };
            let ty = self.variables[output.variable()].ty;
            if !ty.is_native() {
                return self.unsupported(format!("MPI cannot reduce `{}`", self.describe(ty)));
            }
            arguments.push(Value::named(row[0]));
        }
        if matches!(ports.class, "Bcast" | "Reduce" | "Gather" | "Gatherv" | "Scatter") {
            arguments.push(self.integer_at(ports, "_root")?);
        }
        arguments.push(self.communicator(ports)?);
        if is_nonblocking {
            arguments.push(self.request(ports, &[&input, &output])?);
        }
        self.communicate(name, arguments, None)?;
        if output == result { Ok(()) } else { self.copy(output, result, None) }
    }

    /// Blocks of one rank's array go to the ranks of a grid, or come back. A second grid holds copies of each block.
    fn blocks(&mut self, ports: &Ports<'p>) -> Result<()> {
        let scatters = ports.class == "BlockScatter";
        let [main, copies] = if scatters { ["scatter_grid", "bcast_grid"] } else { ["gather_grid", "reduce_grid"] };
        let [main, copies] = [main, copies].map(|key| self.distributed(ports, &format!("_{key}"), key));
        let Some((grid, subarray)) = main?.zip(self.distributed(ports, "_subarray", "subarray_type")?) else {
            return self.unsupported("this node needs a process grid and a subarray");
        };
        let input = self.needed(ports.input("_inp_buffer"), "_inp_buffer")?.window.clone();
        let output = self.needed(ports.output("_out_buffer"), "_out_buffer")?.window.clone();
        let (whole, block) = if scatters { (input, output) } else { (output, input) };
        if !in_memory_order(&block).is_dense() {
            return self.unsupported("the block of each rank must be contiguous");
        }
        let block = self.counted_buffer(&block);
        let mut arguments = vec![self.address(whole.first)];
        arguments.extend(["_counts", "_displs", ""].map(|suffix| state_field(&subarray, suffix)));
        arguments.extend(block.clone());
        let mut steps = vec![(if scatters { "mpi::scatter_blocks" } else { "mpi::gather_blocks" }, arguments, grid)];
        if let Some(grid) = copies? {
            let (name, mut arguments) =
                (if scatters { "mpi::broadcast" } else { "mpi::reduce" }, [block.clone(), block].concat());
            arguments.extend((!scatters).then(|| Value::named("MPI_SUM")));
            arguments.push(Value::size(0.into()));
            steps.insert(usize::from(scatters), (name, arguments, grid));
        }
        for (name, mut arguments, grid) in steps {
            arguments.push(self.grid_communicator(&grid, ports));
            let call = self.block_of(|this| this.communicate(name, arguments, None))?;
            let is_member = Value::binary(BinaryOp::Eq, state_field(&grid, "_valid"), Value::truth(true));
            self.emit(StatementKind::If(is_member, call, Block::default()));
        }
        Ok(())
    }

    /// Declares what the graph's init code keeps in the handle.
    fn grid_fields(&mut self, ports: &Ports<'p>) -> Result<()> {
        self.hooks.calls_mpi.get_or_insert(self.origin.into());
        let listed = ports.properties.json("fields").unwrap_or_default();
        let fields: Vec<Name> = listed.items().iter().filter_map(|field| field.as_str()).map(Name::from).collect();
        self.add_state_fields(&fields, "fields");
        Ok(())
    }
}

fn state_field(name: &str, suffix: &str) -> Value {
    Value::new(Ty::Deduced, ValueKind::StateField(format!("{name}{suffix}").into()))
}
