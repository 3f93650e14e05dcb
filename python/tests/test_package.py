"""Checks, compiles and calls graphs through the package."""

import subprocess
import sys
import threading

import numpy as np
import pytest

import sdfg
from sdfg._tool import binary

AXPY = "sdfg axpy<T: float | int32>(a: T, x: T[N], y: T[N]) { y = a * x + y }"


@pytest.fixture(scope="module")
def axpy():
    return sdfg.compile(AXPY)


def test_check_takes_text_and_paths(tmp_path):
    text = "sdfg g(x: float64[N]) {\n  x[N] = 1\n}"
    path = tmp_path / "größe {1}.sdfgt"
    path.write_text(text)
    (found,) = sdfg.check(text)
    assert (found.code, found.severity, found.start.line) == ("out-of-bounds", "error", 2)
    assert sdfg.check(path) == sdfg.check(str(path)) == [found]
    assert sdfg.check(AXPY) == []
    with pytest.raises(sdfg.CompileError, match="out-of-bounds"):
        sdfg.compile(text)
    with pytest.raises(sdfg.CompileError, match="missing.sdfg"):
        sdfg.check("missing.sdfg")


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
def test_the_arrays_choose_the_instance(axpy, dtype):
    x, y = np.arange(3, dtype=dtype), np.ones(3, dtype)
    assert axpy(2, x, y=y) is None
    assert y.tolist() == [1, 3, 5]


def test_wrong_arguments_are_errors_and_change_nothing(axpy):
    x, y, constant, whole = np.arange(4.0), np.ones(4), np.ones(4), np.ones(4, np.int32)
    constant.flags.writeable = False
    for arguments, named, words in [
        ((2, x, y[:3]), {}, r"`y` must have the shape \[N = 4\], but has \[3\]"),
        ((2, x, y), {"N": 5}, "`x` must have the shape"),
        ((2, x[::2], y[:2]), {}, r"strides \[1\], but has \[2\]"),
        ((2, x.reshape(2, 2), y), {}, r"has the shape \[2, 2\]"),
        ((2, x.astype(np.float32), y), {}, "no instance takes"),
        ((2, x.astype(">f8"), y), {}, "no instance takes"),
        ((2.5, whole, whole.copy()), {}, "no instance takes"),
        ((2**40, whole, whole.copy()), {}, "cannot hold"),
        ((2, [0.0] * 4, y), {}, "is a list"),
        ((2, y[:3], y[1:]), {}, "overlaps"),
        ((2, x, constant), {}, "read-only"),
        ((2, x), {}, "`y` is missing"),
        ((2, x, y, 4, 4), {}, "takes 4 arguments"),
        ((2, x, y), {"z": 1}, "no argument `z`"),
        ((2, x, y), {"x": x}, "both"),
    ]:
        with pytest.raises(sdfg.LaunchError, match=words):
            axpy(*arguments, **named)
    assert y.tolist() == [1] * 4


def test_symbols_come_from_shapes_and_strides():
    kernel = sdfg.compile("""sdfg g(a: float64[2 * M + 1, N * N] @strides(S, 1),
      __return: float64[M, N] @column_major) {
      map i in 0:M, j in 0:N { __return[i, j] = a[2 * i, j * N] }
    }""")
    a = np.arange(60.0).reshape(5, 12)[:, :9]
    result = kernel(a)
    assert result.flags.f_contiguous
    assert result.tolist() == a[:4:2, ::3].tolist()
    assert kernel(np.zeros((1, 4))).shape == (0, 2)
    with pytest.raises(sdfg.LaunchError, match="do not tell"):
        kernel(np.zeros((4, 9)))


def test_define_fixes_types_and_symbols():
    kernel = sdfg.compile(AXPY, "cpu", define={"T": np.float32, "N": 2}, flags=["-O0"])
    assert repr(kernel) == "<sdfg.Kernel axpy(a: float32, x: float32[N], y: float32[N])>"
    with pytest.raises(sdfg.LaunchError, match=r"shape \[2\]"):
        kernel(1, np.ones(3, np.float32), np.ones(3, np.float32))


def test_callbacks_get_arrays_and_their_exceptions_come_back():
    kernel = sdfg.compile("""sdfg g(x: float64[N], y: float64[1]) {
      symbol total: callback([float64[N], int32], [float64])
      tasklet (a = x) -> (b = y[0]) "b = total(a, 2)"
    }""")
    x, y = np.arange(4.0), np.zeros(1)
    kernel(x, y, total=lambda values, factor: values.sum() * factor)
    assert y[0] == 12
    with pytest.raises(ZeroDivisionError):
        kernel(x, y, total=lambda *_: 1 / 0)
    with pytest.raises(sdfg.LaunchError, match="callback cannot use"):
        kernel(x, y, total=lambda *_: kernel(x, y, total=print))


def test_structures_and_arrays_of_structs():
    kernel = sdfg.compile("""structure Row {
      scale: float32
      values: float64[N]
    }
    sdfg g(row: Row, pairs: struct("pair", key = int8, value = float64)[N], y: float64[N]) {
      map i in 0:N { y[i] = row.scale * row.values[i] + pairs[i].value }
    }""")
    pairs = np.array([(1, 10), (2, 20)], np.dtype([("key", "i1"), ("value", "f8")], align=True))
    y = np.zeros(2)
    kernel({"scale": 3, "values": np.array([1.0, 2.0])}, pairs, y)
    assert y.tolist() == [13, 26]
    with pytest.raises(sdfg.LaunchError, match="lacks `scale`"):
        kernel({"values": y.copy()}, pairs, y)
    with pytest.raises(sdfg.LaunchError, match="int64 stands where"):
        kernel({"scale": 3, "values": np.array([1, 2])}, pairs, y)


def test_memory_must_be_where_the_kernel_takes_it(axpy):
    class OnGpu:
        dtype = np.dtype(float)
        __cuda_array_interface__ = {"data": (4096, False)}  # noqa: RUF012

    with pytest.raises(sdfg.LaunchError, match="host's memory"):
        axpy(1, OnGpu(), np.ones(1))
    kernel = sdfg.compile("sdfg g(x: float64[N] @GPU_Global) { x = 1 }", "cuda", flags=["--emulate"])
    with pytest.raises(sdfg.LaunchError, match="GPU's memory"):
        kernel(np.ones(1))


def test_threads_share_a_kernel(axpy):
    sums = [np.zeros(size) for size in range(100, 104)]

    def add(y):
        for _ in range(500):
            axpy(1, np.ones_like(y), y)

    threads = [threading.Thread(target=add, args=[y]) for y in sums]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert all((y == 500).all() for y in sums)


def test_load_needs_no_compiler_and_no_dace(tmp_path):
    (tmp_path / "g.sdfgt").write_text(AXPY)
    subprocess.run([binary(), "build", tmp_path / "g.sdfgt", "-o", tmp_path / "built"], check=True)
    script = (
        "import sys, numpy, sdfg; y = numpy.ones(2); sdfg.load(sys.argv[1])(3, y.copy(), y);"
        "print(y.tolist(), 'dace' in sys.modules)"
    )
    line = [sys.executable, "-c", script, tmp_path / "built"]
    environment = {"PATH": "", "PYTHONPATH": ":".join(sys.path), "PYTHONDONTWRITEBYTECODE": "1"}
    assert subprocess.check_output(line, env=environment, text=True) == "[4.0, 4.0] False\n"
    with sdfg.load(tmp_path / "built") as kernel:
        pass
    with pytest.raises(sdfg.LaunchError, match="not initialised"):
        kernel(1, np.ones(1), np.ones(1))
    with pytest.raises(sdfg.Error, match="holds no library"):
        sdfg.load(tmp_path)


def test_a_rebuilt_library_is_loaded_anew(tmp_path):
    x = np.zeros(1)
    for value in (1, 2):
        (tmp_path / "g.sdfgt").write_text(f"sdfg g(x: float64[1]) {{ x[0] = {value} }}")
        subprocess.run([binary(), "build", "g.sdfgt", "-o", "out"], cwd=tmp_path, check=True)
        sdfg.load(tmp_path / "out")(x)
        assert x[0] == value


def test_a_number_alone_chooses_the_instance():
    kernel = sdfg.compile("sdfg g<T: float>(a: T, __return: T[1]) { __return[0] = a }")
    numbers = [2, 2.0, np.float32(2), np.array(2, np.float32), np.int8(2)]
    assert [kernel(it).dtype.name for it in numbers] == ["float64"] * 2 + ["float32"] * 3


def test_an_array_without_axes_is_written_in_place():
    point = np.array(3.0)
    sdfg.compile("sdfg g(x: float64[1]) { x[0] = 2 * x[0] }")(point)
    assert point == 6
