//! Comparing, merging and printing whole graphs.

mod difference;
mod json;
mod merge;
mod random;
