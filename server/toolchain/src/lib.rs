//! Writes, compiles, caches and runs generated code.
