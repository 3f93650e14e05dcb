"""Writes Python's values into the `sdfg_argument`s of a launch."""

import ctypes
import json
import operator
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _abi
from ._callbacks import Call, wrap
from ._errors import LaunchError
from ._types import BITS, PYTHON_OBJECT, Described, address_of, as_array, as_element, holds, innermost, numpy_type

ARGUMENT = struct.Struct(_abi.ARGUMENT)
# Stands for an argument that is left out, as `None` may be one.
ABSENT: Any = object()


class Slot:
    """One parameter, and the memory for its argument. The launch checks shapes, strides and overlap."""

    def __init__(self, parameter: _abi.Parameter, described: Described, arguments: Any, position: int) -> None:
        self.name: str = parameter.name.decode()
        self.type: str = parameter.type.decode()
        self.number, self.rank, self.kind = parameter.dtype, parameter.rank, parameter.kind
        self.is_on_gpu = bool(parameter.flags & _abi.ON_GPU)
        self.is_optional = bool(parameter.flags & _abi.OPTIONAL)
        self.layout: list[int] = parameter.layout[: 2 * self.rank + 1] if self.rank else []
        self.described = innermost(described) if self.rank else described
        self.dtype = numpy_type(self.described)
        self.arguments, self.offset = arguments, position * ARGUMENT.size
        self.axes = struct.Struct(f"{2 * self.rank}q")
        self.memory = (ctypes.c_int64 * max(2 * self.rank, self.dtype.itemsize // 8 + 1))()
        self.address = ctypes.addressof(self.memory)
        self.value = np.frombuffer(memoryview(self.memory), self.dtype, 1)
        is_number = isinstance(described, str)
        self.fill = self.fill_array if self.rank else self.fill_number if is_number else self.fill_other

    def fits(self, value: Any) -> bool:
        if self.rank:
            return not hasattr(value, "dtype") or holds(value.dtype, self.described)
        if not isinstance(self.described, str):
            return True
        kinds = "biufc"
        found, own = np.asarray(value).dtype.kind, "f" if self.described in BITS else self.dtype.kind.replace("i", "u")
        return found == "V" or 0 <= kinds.find(found) <= kinds.find(own)

    def misfit(self, value: Any) -> LaunchError:
        found = f"holds {value.dtype}" if hasattr(value, "dtype") else f"is a {type(value).__name__}"
        return LaunchError(f"`{self.name}` is {self.type}, but the argument {found}")

    def clear(self) -> None:
        ARGUMENT.pack_into(self.arguments, self.offset, 0, 0, 0, 0, 0, 0)

    def place(self, address: int) -> None:
        ARGUMENT.pack_into(self.arguments, self.offset, address, 0, 0, self.number, 0, _abi.UNCHECKED)

    def fill_array(self, value: Any, call: Call) -> None:
        if self.is_on_gpu:
            address, is_constant = self.on_gpu(value)
        elif isinstance(value, np.ndarray):
            address, is_constant = value.__array_interface__["data"]
        elif isinstance(value, list) and not isinstance(self.described, str):
            call.kept.append(value := as_array(value, self.described, call.kept))
            address, is_constant = value.ctypes.data, False
        elif hasattr(value, "__cuda_array_interface__"):
            raise LaunchError(f"`{self.name}` must be in the host's memory, but the argument is on a GPU")
        else:
            raise self.misfit(value)
        if value.dtype is not self.dtype and not holds(value.dtype, self.described):
            raise self.misfit(value)
        if value.ndim != self.rank and (value.ndim, self.rank) != (0, 1):
            raise LaunchError(f"`{self.name}` is {self.type}, but the argument has the shape {list(value.shape)}")
        self.axes.pack_into(self.memory, 0, *value.shape or (1,), *value.strides or (value.itemsize,))
        shape, strides, flags = self.address, self.address + 8 * self.rank, _abi.CONSTANT if is_constant else 0
        ARGUMENT.pack_into(self.arguments, self.offset, address, shape, strides, self.number, self.rank, flags)

    def on_gpu(self, value: Any) -> tuple[int, bool]:
        if not hasattr(value, "__cuda_array_interface__"):
            raise LaunchError(f"`{self.name}` must be in a GPU's memory, as CuPy's arrays are")
        address, is_constant = value.__cuda_array_interface__["data"]
        return address, is_constant

    def fill_number(self, value: Any, call: Call) -> None:
        try:
            if self.dtype.kind in "iu" and self.described not in BITS:
                self.value[0] = operator.index(value)
                is_exact = self.value.item() == value
            elif self.described in BITS:
                is_exact = holds(np.asarray(value).dtype, self.described)
                self.value[0] = np.asarray(value).view(self.dtype) if is_exact else 0
            else:
                is_exact = type(value) is float and self.dtype.kind != "b" or self.fits(value)
                self.value[0] = value if is_exact else 0
        except (TypeError, ValueError, OverflowError):
            is_exact = False
        if not is_exact:
            raise LaunchError(f"`{self.name}` is {self.type}, which cannot hold {value!r}")
        self.place(self.address)

    def fill_other(self, value: Any, call: Call) -> None:
        described = self.described
        if self.kind == _abi.ARRAY:
            return self.place(address_of(value, described, call.kept))
        if isinstance(described, dict) and "callback" in described:
            if not callable(value):
                raise self.misfit(value)
            self.value[0] = wrap(value, described, call)
        elif isinstance(described, dict) and "opaque" in described and described != PYTHON_OBJECT:
            return self.place(ctypes.addressof(value))
        elif described == {"pointer": "int8"} and isinstance(value, str):
            self.value[0] = address_of(ctypes.create_string_buffer(value.encode()), described, call.kept)
        else:
            self.value[0] = as_element(value, described, call.kept)
        return self.place(self.address)

    def allocate(self, sizes: Sequence[int]) -> Any:
        """Zeros, laid out as the kernel needs."""
        *layout, total = [sizes[at] for at in self.layout] or [-1]
        if min(total, *layout, 0) < 0:
            raise LaunchError(f"the arguments do not tell the size of `{self.name}`, which is {self.type}")
        shape, strides = layout[: self.rank], [stride * self.dtype.itemsize for stride in layout[self.rank :]]
        if not self.is_on_gpu:
            return np.ndarray(shape, self.dtype, np.zeros(total, self.dtype), strides=strides)
        import cupy

        return cupy.ndarray(shape, self.dtype, cupy.zeros(total, self.dtype).data, strides)


class Instance:
    """A kernel of a library, with the arguments of its next launch."""

    def __init__(self, kernel: _abi.Kernel) -> None:
        details = json.loads(kernel.details)
        self.address, self.title = ctypes.addressof(kernel), kernel.instance.decode()
        self.arguments = (ctypes.c_int64 * (ARGUMENT.size // 8 * kernel.parameter_count))()
        self.sizes = (ctypes.c_int64 * (kernel.size_count + 1))()
        self.slots = [
            Slot(parameter, details["types"].get(parameter.name.decode(), "int64"), self.arguments, position)
            for position, parameter in enumerate(kernel.parameters[: kernel.parameter_count])
        ]
        results = [slot for slot in self.slots if slot.name.split("_")[:3] == ["", "", "return"]]
        self.results = sorted(results, key=lambda slot: (len(slot.name), slot.name))
        rest = [slot.name for slot in self.slots if slot.name not in details["positional"] and slot not in results]
        self.positional: list[str] = details["positional"] + rest
        self.names = {*self.positional, *details["unused"], *(slot.name for slot in results)}
