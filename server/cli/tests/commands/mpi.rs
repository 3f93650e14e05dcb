//! Graphs that run on several ranks. The outputs are those of the first rank.

use crate::npz::{self, doubles};
use crate::sandbox::{Sandbox, finish};

/// `x` starts as `10 * rank + [0, 1, 2, 3, 4, 5]`.
fn on_ranks(body: &str) -> Sandbox {
    Sandbox::with_text(&format!(
        "sdfg g(y: float64[N]) {{
          transient rank, zero, last: int32
          transient x: float64[6]
          library CommRank() -> (_rank = rank)
          zero = 0
          last = 2
          map i in 0:6 {{ x[i] = 10 * rank + i }}
          y := 0.0
          {body}
        }}"
    ))
}

#[track_caller]
fn assert_three_ranks_give(body: &str, expected: &[i32]) {
    let sandbox = on_ranks(body);
    for level in ["-O0", "-O2"] {
        sandbox
            .sdfg(&format!("run g.sdfgt {level} --ranks 3 -D N={} --outputs out.npz", expected.len()))
            .expect(0, &[]);
        let found = npz::load(&sandbox.path("out.npz"));
        assert_eq!(found["y"], doubles(&[expected.len()], expected.iter().copied()), "{level} {body}");
    }
}

#[test]
#[ignore = "needs MPI"]
fn collectives_combine_and_share_out() {
    assert_three_ranks_give(
        r#"library Bcast(_inbuffer = x[1:3], _root = last) -> (_outbuffer = y[0:2])
        library "dace.libraries.mpi.nodes.reduce.Reduce"(_inbuffer = x[0:2], _root = zero) -> (_outbuffer = y[2:4])
        library Allreduce(_inbuffer = x[0:6:4]) -> (_outbuffer = y[4:6]) @op("MPI_MAX")
        library Gather(_inbuffer = x[5], _root = zero) -> (_outbuffer = y[6:9])
        library Allgather(_inbuffer = x[4]) -> (_outbuffer = y[9:15:2])
        library Scatter(_inbuffer = x, _root = last) -> (_outbuffer = y[14:16])
        library Alltoall(_inbuffer = x) -> (_outbuffer = y[16:22])"#,
        &[21, 22, 30, 33, 20, 24, 5, 15, 25, 4, 0, 14, 0, 24, 20, 21, 0, 1, 10, 11, 20, 21],
    );
}

#[test]
#[ignore = "needs MPI"]
fn a_message_may_have_other_strides_at_each_end() {
    assert_three_ranks_give(
        "if rank == 2 { library Send(_buffer = x[1:6:2], _dest = zero, _tag = last) -> () }
        if rank == 0 { library Recv(_src = last, _tag = last) -> (_buffer = y[0:7:3]) }",
        &[21, 0, 0, 23, 0, 0, 25],
    );
}

#[test]
#[ignore = "needs MPI"]
fn a_split_communicator_has_its_own_ranks() {
    assert_three_ranks_give(
        "transient color: int32
        transient evens: int64
        color = rank % 2
        library CommSplit(_color = color, _key = rank) -> (_newcomm = evens)
        library Allgather(_inbuffer = x[1], _comm = evens) -> (_outbuffer = y)",
        &[1, 21],
    );
}

#[test]
#[ignore = "needs MPI"]
fn an_mpi_map_deals_out_its_iterations() {
    assert_three_ranks_give(
        "map i in 1:N @MPI { y[i] = rank + 1 }
        library Allreduce(_inbuffer = y) -> (_outbuffer = y)",
        &[0, 1, 2, 3, 1, 2],
    );
}

#[test]
#[ignore = "needs MPI"]
fn a_failure_on_one_rank_ends_all_and_is_located() {
    let body = "tasklet (r = rank) -> (b = x[0]) \"assert r != 1; b = 0\"
        library Allreduce(_inbuffer = x[0]) -> (_outbuffer = y[0])";
    on_ranks(body).sdfg("run g.sdfgt --ranks 2").expect(1, &["the assertion `r != 1`", "g.sdfgt:9:"]);
    let gathering = on_ranks("library Allgather(_inbuffer = x) -> (_outbuffer = y)");
    gathering.sdfg("run g.sdfgt --ranks 2 -D N=11").expect(1, &["too small for this number of ranks", "g.sdfgt:9:"]);
}

#[test]
fn without_mpi_the_message_says_what_to_install() {
    let sandbox = on_ranks("");
    let compiler = which::which("c++").unwrap();
    finish(sandbox.command("run g.sdfgt").env("CXX", compiler).env("PATH", sandbox.path("")))
        .expect(1, &["this needs MPI", "openmpi-bin", "g.sdfgt:4:"]);
}
