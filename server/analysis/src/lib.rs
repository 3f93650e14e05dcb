//! Facts about a graph: scopes, resolved defaults, types and its signature.
