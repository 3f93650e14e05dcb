//! Library expansion and optimization of the kernel IR.
