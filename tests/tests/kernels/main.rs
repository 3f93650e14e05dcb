//! Generates, compiles and runs small graphs, with and without optimization, and checks every number.

mod control;
mod dataflow;
mod harness;
mod libraries;
mod optimization;
mod random;
mod refusals;
mod tasklets;
