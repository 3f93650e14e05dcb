//! Inlay hints.
