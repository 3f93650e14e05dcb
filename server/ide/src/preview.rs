//! Generated code, with the statement behind each line.
