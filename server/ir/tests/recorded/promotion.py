"""Prints DaCe's promotion of every pair of its number types: `python promotion.py > promotion-GENERATION.txt`."""

import dace

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float8_e4m3fn", "float8_e5m2", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"]

types = {name: getattr(dace.dtypes, name) for name in ["bool", *INTEGERS, *FLOATS] if hasattr(dace.dtypes, name)}
print(f"# DaCe {dace.__version__}: `result_type_of` of a row's type with each of the rows' types in turn.")
for name, left in types.items():
    results = (dace.dtypes.result_type_of(left, right) for right in types.values())
    print(f"{name}:", *(next(known for known, dtype in types.items() if dtype == result) for result in results))
