//! `sdfg draw`.
