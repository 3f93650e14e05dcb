//! The kernel IR that every target prints, and the lowering of graphs to it.
