"""Python functions that a kernel calls."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._errors import LaunchError
from ._types import PYTHON_OBJECT, Described, as_element, c_type, numpy_type


@dataclass
class Call:
    """What lasts for one call of a kernel."""

    kept: list[Any] = field(default_factory=list)
    # The values of the kernel's `sizes`.
    sizes: list[int] = field(default_factory=list)
    needs_sizes: bool = False
    failure: BaseException | None = None


def is_array(described: Described) -> bool:
    return isinstance(described, dict) and "array" in described


def view(address: int, described: Any, call: Call) -> np.ndarray[Any, Any]:
    dtype = numpy_type(described["array"] if is_array(described) else described)
    *layout, _ = [call.sizes[at] for at in described["layout"]] if is_array(described) else [1, 1, 1]
    shape, strides = layout[: len(layout) // 2], layout[len(layout) // 2 :]
    if min(layout) < 0:
        raise LaunchError("a callback gets an array whose shape the kernel's arguments do not tell")
    span = 1 + sum((extent - 1) * stride for extent, stride in zip(shape, strides, strict=True)) if all(shape) else 0
    memory = (ctypes.c_char * (span * dtype.itemsize)).from_address(address or 0)
    return np.ndarray(shape, dtype, memoryview(memory), strides=[stride * dtype.itemsize for stride in strides])


def received(value: Any, described: Described, call: Call) -> Any:
    if is_array(described):
        return view(value, described, call)
    if described == PYTHON_OBJECT:
        return ctypes.cast(value, ctypes.py_object).value if value else None
    return ctypes.string_at(value).decode() if described == {"pointer": "int8"} and value else value


def wrap(function: Callable[..., Any], described: dict[str, Any], call: Call) -> int:
    """The address of a C function. One scalar is returned; other results go through pointers after the arguments."""
    arguments, results = described["callback"], described["results"]
    returns = len(results) == 1 and not is_array(results[0])
    outputs = [] if returns else results
    call.needs_sizes |= any(map(is_array, arguments + results))

    def invoke(*values: Any) -> Any:
        result = function(*(received(value, it, call) for value, it in zip(values, arguments, strict=False)))
        if returns:
            return result_type(as_element(result, results[0], call.kept)).value
        parts = [result] if len(outputs) == 1 else result if outputs else ()
        for address, output, part in zip(values[len(arguments) :], outputs, parts, strict=True):
            view(address, output, call)[...] = part if is_array(output) else as_element(part, output, call.kept)
        return None

    # An exception cannot pass through the kernel, so it waits for its end.
    def guarded(*values: Any) -> Any:
        try:
            if call.failure is None:
                return invoke(*values)
        except BaseException as failure:
            call.failure = failure
        return 0 if returns else None

    result_type: Any = c_type(results[0]) if returns else None
    types = [ctypes.c_void_p if is_array(it) else c_type(it) for it in arguments] + [ctypes.c_void_p] * len(outputs)
    pointer = ctypes.CFUNCTYPE(result_type, *types)(guarded)
    call.kept.append(pointer)
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0
