//! `sdfg.preview`.
