//! The diagnostics and their registry.
