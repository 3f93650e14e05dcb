"""A built library, as a function."""

import ctypes
import os
import shutil
import tempfile
import threading
import weakref
from pathlib import Path
from typing import Any

import numpy as np

from . import _abi
from ._arguments import ABSENT, Instance
from ._callbacks import Call
from ._errors import Error, LaunchError


class Kernel:
    """Takes arguments as DaCe's compiled programs do: in the declared order, or by name. Shapes give the symbols.

    It keeps its temporaries from call to call. Its calls take turns; those of two kernels run at once.
    """

    def __init__(self, path: Path) -> None:
        self.name = path.name.removeprefix("lib").split(".")[0]
        try:
            library = open_copy(path)
            describe, open_handle, self._launch, self._measure, close = (
                library[f"{self.name}_{it}"] for it in ("describe", "open", "launch", "measure", "close")
            )
        except (OSError, AttributeError) as cause:
            raise Error(f"{path} is no library that this sdfg built: {cause}") from cause
        describe.restype = ctypes.POINTER(_abi.Library)
        table = describe().contents
        if table.version != _abi.VERSION:
            raise Error(f"{path} was built by a later sdfg")
        self._instances = [Instance(table.kernels[at]) for at in range(table.kernel_count)]
        self._chosen: dict[tuple[Any, ...], Instance] = {}
        self._handle, self._message = _abi.Handle(), ctypes.create_string_buffer(_abi.MESSAGE_BYTES)
        self._reference = ctypes.byref(self._handle)
        self._lock, self._caller = threading.Lock(), 0
        if open_handle(self._reference):
            raise MemoryError
        self._close = weakref.finalize(self, close, self._reference)

    @property
    def stream(self) -> int:
        """The address of a CUDA or HIP stream for the work, such as CuPy's `Stream.ptr`, or 0 for its own."""
        return int(self._handle.stream or 0)

    @stream.setter
    def stream(self, address: int) -> None:
        self._handle.stream = address

    def close(self) -> None:
        """Frees the temporaries now, and not when the kernel is collected."""
        self._refuse_reentry()
        with self._lock:
            self._close()

    def __enter__(self) -> "Kernel":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        signatures = (", ".join(f"{slot.name}: {slot.type}" for slot in it.slots) for it in self._instances)
        return f"<sdfg.Kernel {' | '.join(f'{self.name}({it})' for it in signatures)}>"

    def __call__(self, /, *positional: Any, **values: Any) -> Any:
        """Returns the graph's `__return` array, a tuple of several, or `None`."""
        names = self._instances[0].positional
        count = len(positional) + len(values)
        if len(positional) > len(names):
            raise LaunchError(f"`{self.name}` takes {len(names)} arguments, but got {len(positional)}")
        if not self._instances[0].names.issuperset(values):
            raise LaunchError(f"`{self.name}` has no argument `{min(values.keys() - self._instances[0].names)}`")
        values.update(zip(names, positional))  # noqa: B905
        if len(values) < count:
            raise LaunchError(f"`{self.name}` got an argument both by its position and by its name")
        instance = self._instances[0] if len(self._instances) == 1 else self._choose(values)
        self._refuse_reentry()
        with self._lock:
            self._caller = threading.get_ident()
            try:
                self._run(instance, values)
            finally:
                self._caller = 0
        results = [values[slot.name] for slot in instance.results]
        return None if not results else results[0] if instance.results[0].name == "__return" else tuple(results)

    def _refuse_reentry(self) -> None:
        if self._caller == threading.get_ident():
            raise LaunchError(f"a callback cannot use the kernel `{self.name}` that calls it")

    def _run(self, instance: Instance, values: dict[str, Any]) -> None:
        call = Call()
        for slot in instance.slots:
            value = values.get(slot.name, ABSENT)
            if value is ABSENT or (value is None and slot.is_optional):
                slot.clear()
            else:
                slot.fill(value, call)
        self._handle.kernel = instance.address
        launched = (self._reference, instance.arguments, ctypes.c_size_t(len(instance.slots)))
        if instance.results or call.needs_sizes:
            self._require(self._measure(*launched, instance.sizes, self._message))
            call.sizes = instance.sizes[:]
        for slot in instance.results:
            if slot.name not in values:
                values[slot.name] = slot.allocate(call.sizes)
                slot.fill(values[slot.name], call)
        self._require(self._launch(*launched, self._message))
        if call.failure:
            raise call.failure

    def _require(self, status: int) -> None:
        if status:
            raise LaunchError(self._message.value.decode(errors="replace"))

    def _choose(self, values: dict[str, Any]) -> Instance:
        """The arrays' types decide, and then those of the scalars."""
        key = tuple((name, getattr(value, "dtype", None), type(value)) for name, value in values.items())
        if known := self._chosen.get(key):
            return known
        ranked = []
        for instance in self._instances:
            given = [(slot, values[slot.name]) for slot in instance.slots if slot.name in values]
            if all(slot.fits(value) for slot, value in given):
                numbers = [(slot.dtype, np.asarray(value).dtype) for slot, value in given if not slot.rank]
                exact, nearest = sum(own == found for own, found in numbers), sum(map(nearness, numbers))
                ranked.append(((exact, nearest), instance))
        best = [instance for score, instance in ranked if score == max(score for score, _ in ranked)]
        if len(best) == 1:
            return self._chosen.setdefault(key, best[0])
        types = ", ".join(f"`{name}` as {dtype if dtype is not None else kind.__name__}" for name, dtype, kind in key)
        titles = ", ".join(f"`{instance.title}`" for instance in best or self._instances)
        raise LaunchError(f"{'more than one' if best else 'no'} instance takes {types}; there are {titles}")


def nearness(own_and_found: tuple[np.dtype[Any], np.dtype[Any]]) -> int:
    """Highest for the narrowest type that NumPy converts the value to without loss."""
    own, found = own_and_found
    return -own.itemsize if np.can_cast(found, own) else -1000


def open_copy(path: Path) -> ctypes.CDLL:
    """For a path that it has loaded before, the system gives that library, even after a rebuild."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        return ctypes.CDLL(shutil.copy(path, folder))


def load(path: str | os.PathLike[str]) -> Kernel:
    """Calls a library that was built earlier, with no compiler. `path` is the library, or a folder with just one."""
    path = Path(path)
    found = sorted({*path.glob("lib*.so"), *path.glob("lib*.dylib")}) if path.is_dir() else [path]
    if len(found) != 1:
        names = ", ".join(library.name for library in found)
        raise Error(
            f"{path} holds {names}; name one of them" if found else f"{path} holds no library; run `sdfg build`"
        )
    return Kernel(found[0])
