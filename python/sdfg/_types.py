"""A kernel's types, which its `details` give as JSON, for NumPy and for ctypes."""

import ctypes
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._errors import LaunchError

Described = str | dict[str, Any] | None
# NumPy lacks these. `ml_dtypes` has them by the same names.
BITS = {"bfloat16": "uint16", "float8_e4m3fn": "uint8", "float8_e5m2": "uint8"}
PYTHON_OBJECT = {"opaque": "pyobject"}


def numpy_type(described: Described) -> np.dtype[Any]:
    if isinstance(described, str):
        return np.dtype(BITS.get(described, described))
    if described and "struct" in described:
        return np.dtype([(name, numpy_type(field)) for name, field in described["struct"]], align=True)
    if described and "vector" in described:
        return np.dtype((numpy_type(described["vector"]), described["lanes"]))
    return np.dtype(np.uintp)


def innermost(described: Described) -> Described:
    return innermost(described["vector"]) if isinstance(described, dict) and "vector" in described else described


def holds(found: np.dtype[Any], described: Described) -> bool:
    """Whether an array of this dtype has the elements that the kernel takes."""
    expected = numpy_type(described)
    if isinstance(described, str) and described in BITS:
        return found.name in (described, expected.name) and found.isnative
    return bool(found == expected) or (expected == np.uintp and not isinstance(described, str) and found == np.intp)


def c_type(described: Described) -> Any:
    dtype = numpy_type(described)
    if isinstance(described, str) and (dtype.kind in "biu" or dtype.char in "fd"):
        return np.ctypeslib.as_ctypes_type(dtype)
    if isinstance(described, dict) and described.keys() & {"pointer", "callback"} or described == PYTHON_OBJECT:
        return ctypes.c_void_p
    raise LaunchError(f"a callback cannot take or return {described} by value")


def address_of(value: Any, described: Described, kept: list[Any]) -> int:
    """Of data whose elements are `described`. What must outlive the call is added to `kept`."""
    if value is None or isinstance(value, int | np.integer):
        return int(value or 0)
    if isinstance(value, ctypes.c_void_p | ctypes._Pointer):
        return ctypes.cast(value, ctypes.c_void_p).value or 0
    kept.append(value)
    if isinstance(value, ctypes.Structure | ctypes.Array):
        if isinstance(value, ctypes.Structure) and described and ctypes.sizeof(value) != numpy_type(described).itemsize:
            raise LaunchError(f"a {type(value).__name__} has not the size of the struct that the kernel takes")
        return ctypes.addressof(value)
    if hasattr(value, "__cuda_array_interface__"):
        return int(value.__cuda_array_interface__["data"][0])
    if isinstance(value, np.ndarray):
        if described and not holds(value.dtype, innermost(described)):
            raise LaunchError(f"an array of {value.dtype} stands where the kernel takes {numpy_type(described)}")
        if not (value.flags.c_contiguous or value.flags.f_contiguous):
            raise LaunchError("an array that is passed by its address alone must be contiguous")
        return int(value.ctypes.data)
    is_one = isinstance(described, dict) and "struct" in described and not isinstance(value, list)
    return address_of(as_array([value] if is_one else value, described, kept), described, kept)


def as_array(values: Sequence[Any], described: Described, kept: list[Any]) -> np.ndarray[Any, Any]:
    return np.array([as_element(value, described, kept) for value in values], numpy_type(described).base)


def as_element(value: Any, described: Described, kept: list[Any]) -> Any:
    """What NumPy stores for a value: an address for a pointer, and a tuple for a struct."""
    if not isinstance(described, dict) or "vector" in described:
        return value
    if described == PYTHON_OBJECT:
        kept.append(value)
        return id(value)
    if "struct" not in described:
        return address_of(value, described.get("pointer"), kept)
    if isinstance(value, np.void | tuple) and not hasattr(value, "_fields"):
        return value
    names = [name for name, _ in described["struct"]]
    has = value.__contains__ if isinstance(value, Mapping) else lambda name: hasattr(value, name)
    if missing := [name for name in names if not has(name)]:
        raise LaunchError(f"the structure lacks `{missing[0]}`; its members are {', '.join(names)}")
    fields = (value[name] if isinstance(value, Mapping) else getattr(value, name) for name in names)
    return tuple(as_element(field, inner, kept) for field, (_, inner) in zip(fields, described["struct"], strict=True))
