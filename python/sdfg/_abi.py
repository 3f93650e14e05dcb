"""The structs and constants of `sdfg/launch.h`."""

from ctypes import POINTER, Structure, c_char_p, c_int32, c_void_p

VERSION = 1
MESSAGE_BYTES = 512
ARRAY, SCALAR, SYMBOL = range(3)
ON_GPU, OPTIONAL = 8, 16
CONSTANT, UNCHECKED = 1, 4
# An `sdfg_argument`, with the padding at its end.
ARGUMENT = "PPPiii0P"


class Parameter(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_char_p),
        ("layout", POINTER(c_int32)),
        ("dtype", c_int32),
        ("rank", c_int32),
        ("kind", c_int32),
        ("flags", c_int32),
        ("bytes", c_int32),
    )


class Kernel(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("instance", c_char_p),
        ("parameters", POINTER(Parameter)),
        ("sizes", POINTER(c_char_p)),
        ("details", c_char_p),
        ("internal", c_void_p),
        ("parameter_count", c_int32),
        ("size_count", c_int32),
    )


class Library(Structure):
    _fields_ = (
        ("version", c_int32),
        ("most_arguments", c_int32),
        ("kernel_count", c_int32),
        ("name", c_char_p),
        ("kernels", POINTER(Kernel)),
    )


class Handle(Structure):
    _fields_ = (("library", c_void_p), ("internal", c_void_p), ("kernel", c_void_p), ("stream", c_void_p))
