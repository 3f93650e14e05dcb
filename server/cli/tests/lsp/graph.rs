//! `sdfg.graph`.
