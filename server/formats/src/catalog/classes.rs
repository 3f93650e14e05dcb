//! The classes of DaCe's library nodes.

use sdfg_ir::Generation;

/// A class's path in 1.0.2 and in 2.0.
struct Class([Option<&'static str>; 2]);

macro_rules! path {
    (_) => {
        None
    };
    ($path:literal) => {
        Some(concat!("dace.libraries.", $path))
    };
}

macro_rules! classes {
    (same: $($same:literal)+; $($one:tt => $two:tt,)+) => {
        &[$(Class([path!($same), path!($same)]),)+ $(Class([path!($one), path!($two)]),)+]
    };
}

/// Of two classes with the same last name, the first goes by it.
const CLASSES: &[Class] = classes! {
    same:
    "blas.nodes.axpy.Axpy" "blas.nodes.batched_matmul.BatchedMatMul" "blas.nodes.dot.Dot" "blas.nodes.einsum.Einsum"
    "blas.nodes.gemm.Gemm" "blas.nodes.gemv.Gemv" "blas.nodes.ger.Ger" "blas.nodes.matmul.MatMul"
    "fft.nodes.fft.FFT" "fft.nodes.fft.IFFT"
    "lapack.nodes.getrf.Getrf" "lapack.nodes.getri.Getri" "lapack.nodes.getrs.Getrs" "lapack.nodes.potrf.Potrf"
    "linalg.nodes.cholesky.Cholesky" "linalg.nodes.inv.Inv" "linalg.nodes.solve.Solve"
    "linalg.nodes.tensordot.TensorDot"
    "pblas.nodes.pgeadd.BlockCyclicGather" "pblas.nodes.pgeadd.BlockCyclicScatter" "pblas.nodes.pgemm.Pgemm"
    "pblas.nodes.pgemv.Pgemv"
    "sparse.nodes.csrmm.CSRMM" "sparse.nodes.csrmv.CSRMV"
    "standard.nodes.code.CodeLibraryNode" "standard.nodes.gearbox.Gearbox" "standard.nodes.reduce.Reduce"
    "stencil.stencil.Stencil";
    "standard.nodes.transpose.Transpose" => "linalg.nodes.transpose.Transpose",
    "standard.nodes.ttranspose.TensorTranspose" => "linalg.nodes.ttranspose.TensorTranspose",
    "mpi.nodes.allgather.Allgather" => "comm.nodes.allgather.Allgather",
    "mpi.nodes.allreduce.Allreduce" => "comm.nodes.allreduce.Allreduce",
    "mpi.nodes.alltoall.Alltoall" => "comm.nodes.alltoall.Alltoall",
    "mpi.nodes.bcast.Bcast" => "comm.nodes.bcast.Bcast",
    "mpi.nodes.dummy.Dummy" => "comm.nodes.dummy.Dummy",
    "mpi.nodes.gather.BlockGather" => "comm.nodes.gather.BlockGather",
    "mpi.nodes.gather.Gather" => "comm.nodes.gather.Gather",
    "mpi.nodes.irecv.Irecv" => "comm.nodes.irecv.Irecv",
    "mpi.nodes.isend.Isend" => "comm.nodes.isend.Isend",
    "mpi.nodes.recv.Recv" => "comm.nodes.recv.Recv",
    "mpi.nodes.redistribute.Redistribute" => "comm.nodes.redistribute.Redistribute",
    "mpi.nodes.reduce.Reduce" => "comm.nodes.reduce.Reduce",
    "mpi.nodes.scatter.BlockScatter" => "comm.nodes.scatter.BlockScatter",
    "mpi.nodes.scatter.Scatter" => "comm.nodes.scatter.Scatter",
    "mpi.nodes.send.Send" => "comm.nodes.send.Send",
    "mpi.nodes.wait.Wait" => "comm.nodes.wait.Wait",
    "mpi.nodes.wait.Waitall" => "comm.nodes.wait.Waitall",
    _ => "comm.nodes.abort.Abort",
    _ => "comm.nodes.alltoallv.Alltoallv",
    _ => "comm.nodes.barrier.Barrier",
    _ => "comm.nodes.comm_f2c.CommF2c",
    _ => "comm.nodes.comm_free.CommFree",
    _ => "comm.nodes.comm_rank.CommRank",
    _ => "comm.nodes.comm_size.CommSize",
    _ => "comm.nodes.comm_split.CommSplit",
    _ => "comm.nodes.gatherv.Gatherv",
    _ => "comm.nodes.reduce_scatter.ReduceScatter",
    _ => "standard.nodes.argminmax.ArgMax",
    _ => "standard.nodes.argminmax.ArgMin",
    _ => "standard.nodes.broadcast.Broadcast",
    _ => "standard.nodes.copy.node.CopyLibraryNode",
    _ => "standard.nodes.cshift.CShift",
    _ => "standard.nodes.fill.node.FillLibraryNode",
    _ => "standard.nodes.mask_reduction.AllNode",
    _ => "standard.nodes.mask_reduction.AnyNode",
    _ => "standard.nodes.mask_reduction.CountLibraryNode",
    _ => "standard.nodes.merge_node.MergeLibraryNode",
    _ => "standard.nodes.norm2.Norm2",
    _ => "standard.nodes.sync.Sync",
};

/// Where releases before 1.0 had a class, and its name.
const EARLIER: &[(&str, &str)] = &[("dace.libraries.blas.nodes.transpose.Transpose", "Transpose")];

impl Class {
    fn newest(&self) -> &'static str {
        self.0[1].or(self.0[0]).unwrap_or_default()
    }

    fn name(&self) -> &'static str {
        self.newest().rsplit('.').next().unwrap_or_default()
    }

    fn named(name: &str) -> Option<&'static Class> {
        CLASSES.iter().find(|class| class.name() == name)
    }

    fn at(path: &str) -> Option<&'static Class> {
        let earlier = || Class::named(EARLIER.iter().find(|row| row.0 == path)?.1);
        CLASSES.iter().find(|class| class.0.contains(&Some(path))).or_else(earlier)
    }
}

/// The path of the library node with this last name, in the newest release that has it.
pub fn library_class(name: &str) -> Option<&'static str> {
    Class::named(name).map(Class::newest)
}

/// The name that [`library_class`] knows a class by, given its path in any release.
pub fn library_name(class: &str) -> Option<&'static str> {
    let class = Class::at(class)?;
    Some(class.name()).filter(|name| library_class(name) == Some(class.newest()))
}

/// Every name that [`library_class`] knows.
pub fn library_names() -> impl Iterator<Item = &'static str> {
    CLASSES.iter().filter_map(|class| library_name(class.newest()))
}

/// A class's path in one release. `None` if only the other has it; a class of neither stays where it is.
pub(crate) fn class_in(class: &str, generation: Generation) -> Option<&str> {
    Class::at(class).map_or(Some(class), |known| known.0[generation as usize])
}
