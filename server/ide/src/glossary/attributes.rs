//! Attributes, storage, schedules and lifetimes.

use super::{Term, term};

/// What an attribute follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Argument,
    Transient,
    Stream,
    Symbol,
    Graph,
    State,
    Loop,
    Map,
    Pipeline,
    Consume,
    Assignment,
    Memlet,
    Tasklet,
    Library,
    Nested,
    Code,
    Access,
}

use Owner::*;

const DATA: &[Owner] = &[Argument, Transient, Stream];
const ARRAYS: &[Owner] = &[Argument, Transient];
const SCOPES: &[Owner] = &[Map, Pipeline, Consume];
const WRITES: &[Owner] = &[Assignment, Memlet];

#[rustfmt::skip]
pub const ATTRIBUTES: &[(Term, &[Owner])] = &[
    (term("@column_major", "The first index varies fastest, as in Fortran."), ARRAYS),
    (term("@strides(STRIDE, ...)", "The distance between neighbours in each dimension, in elements."), ARRAYS),
    (term("@offset(OFFSET, ...)", "Is added to each index."), ARRAYS),
    (term("@start_offset(ELEMENTS)", "The elements between the start of the allocation and the first element."), ARRAYS),
    (term("@total_size(ELEMENTS)", "The size of the allocation, if it is more than the shape and strides reach."), ARRAYS),
    (term("@alignment(BYTES)", "The address is a multiple of this."), ARRAYS),
    (term("@may_alias", "It may share memory with other data."), ARRAYS),
    (term("@lifetime(LIFETIME)", "How long it stays allocated."), &[Transient, Stream]),
    (term("@depth(ELEMENTS)", "How many elements a stream holds."), &[Stream]),
    (term("@location(KEY = VALUE)", "Its memory bank or device."), DATA),
    (term("@positive", "The symbol is above 0."), &[Symbol]),
    (term("@nonnegative", "The symbol is at least 0."), &[Symbol]),
    (term("@load_operands", "Each step of `:=` first copies the array elements that it reads."), &[Graph]),
    (term("@arg_names(NAME, ...)", "The arguments that callers pass by position."), &[Graph]),
    (term("@instrument(KIND)", "Asks for a measurement, such as `Timer`."), &[Graph, State, Map]),
    (term("@explicit", "In `dataflow`, nothing is inferred: every node and edge is spelled out."), &[State]),
    (term("@inverted", "The body runs before the first test."), &[Loop]),
    (term("@unroll", "The iterations are written out one by one."), SCOPES),
    (term("@collapse(DIMENSIONS)", "How many dimensions OpenMP shares out together."), &[Map]),
    (term("@omp_num_threads(THREADS)", "The number of OpenMP threads."), &[Map]),
    (term("@gpu_block_size(X, Y, Z)", "The threads in each block of a GPU kernel."), &[Map]),
    (term("@separate_reads(DATA, ...)", "Each read of this data has its own path through the entry."), SCOPES),
    (term("@separate_writes(DATA, ...)", "Each write of this data has its own path through the exit."), SCOPES),
    (term("@init_size(ITERATIONS)", "The iterations before the range, which fill the pipeline."), &[Pipeline]),
    (term("@drain_size(ITERATIONS)", "The iterations after the range, which empty the pipeline."), &[Pipeline]),
    (term("@iterators(NAME = FIRST)", "More counters, with their first values."), &[Pipeline]),
    (term("@until(CONDITION)", "Ends when this holds, and not when the stream is empty."), &[Consume]),
    (term("@chunk(ELEMENTS)", "How many elements a worker pops at once."), &[Consume]),
    (term("@wcr(COMBINATION)", "Combines what is written with what the element holds: `sum`, `product`, `min`, `max` or a lambda."), &[Assignment, Memlet, Library]),
    (term("@dynamic", "Fewer elements than the memlet names may move."), WRITES),
    (term("@volume(ELEMENTS)", "How many elements move, if not those of the subset."), &[Memlet]),
    (term("@global(\"C++\")", "Code for the top of the generated file."), &[Tasklet, Code]),
    (term("@init(\"C++\")", "Code that runs once, before the first call."), &[Tasklet, Code]),
    (term("@exit(\"C++\")", "Code that runs once, after the last call. On a map, properties of its exit."), &[Tasklet, Code]),
    (term("@state_fields(\"C++\", ...)", "Declarations that live from init to exit."), &[Tasklet]),
    (term("@side_effects", "The tasklet runs even if nothing uses its results."), &[Tasklet]),
    (term("@transA", "The first operand is transposed."), &[Library]),
    (term("@transB", "The second operand is transposed."), &[Library]),
    (term("@alpha(FACTOR)", "Scales the product."), &[Library]),
    (term("@beta(FACTOR)", "Scales what is added to the product."), &[Library]),
    (term("@axes(AXIS, ...)", "The dimensions to reduce, or their new order."), &[Library]),
    (term("@identity(VALUE)", "What a reduction starts from. Without it, that is what the output holds."), &[Library]),
    (term("@implementation(\"NAME\")", "The expansion that DaCe is to use."), &[Library]),
    (term("@window", "Inner indices start at the operand's subset, and not at the start of the outer array."), &[Nested]),
    (term("@setzero", "The data is cleared when it is allocated."), &[Access]),
];

pub const STORAGES: &[Term] = &[
    term("@CPU_Heap", "Host memory. Only host code accesses it."),
    term("@CPU_Pinned", "Page-locked host memory, which devices access too."),
    term("@CPU_ThreadLocal", "Host memory, with a copy for each thread."),
    term("@Register", "Local variables of the code that uses it."),
    term("@GPU_Global", "GPU memory. The host allocates and copies it, and only kernels access it."),
    term("@GPU_Shared", "On-chip memory that the threads of one block share."),
    term("@FPGA_Global(bank = NUMBER)", "Memory beside the FPGA. The host copies it, and only kernels access it."),
    term("@FPGA_Local(depth = ELEMENTS)", "Memory on the FPGA; for a stream, a FIFO of that depth."),
    term("@FPGA_Registers", "Registers on the FPGA, all accessible at once."),
    term("@FPGA_ShiftRegister", "Registers on the FPGA whose contents move by one with each iteration."),
];

pub const SCHEDULES: &[Term] = &[
    term("@Sequential", "A plain loop, on whatever runs the code around it."),
    term("@CPU_Multicore", "The host's threads share out the iterations."),
    term("@CPU_Persistent", "One team of host threads that stays for the maps within."),
    term("@MPI", "The ranks share out the iterations."),
    term(
        "@GPU_Device",
        "A GPU kernel: an iteration for each thread, or for each block if it holds a thread-block map.",
    ),
    term("@GPU_Persistent", "A GPU kernel that stays for the maps within, with barriers across its grid."),
    term("@GPU_ThreadBlock", "The threads of one block share out the iterations."),
    term("@GPU_ThreadBlock_Dynamic", "The threads of one block share out ranges of uneven length."),
    term("@FPGA_Device", "A pipelined loop on the FPGA."),
];

pub const LIFETIMES: &[Term] = &[
    term("Scope", "Allocated in the innermost scope that holds all its uses."),
    term("State", "Allocated for the state that uses it."),
    term("SDFG", "Allocated for each run of its graph."),
    term("Global", "Allocated for each call of the program."),
    term("Persistent", "Allocated by init and freed by exit, so it keeps its contents between calls."),
    term("External", "The caller provides its memory."),
];
