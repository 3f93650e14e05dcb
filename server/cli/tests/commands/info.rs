//! `sdfg info`.
