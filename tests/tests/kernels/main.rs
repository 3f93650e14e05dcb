//! Generates, compiles and runs small graphs, with and without optimization, and checks every number.

mod control;
mod data;
mod dataflow;
mod fpga;
mod functions;
mod gpu;
mod harness;
mod libraries;
mod nodes;
mod optimization;
mod passes;
mod random;
mod random_stencils;
mod refusals;
mod reports;
mod schedules;
mod sharing;
mod tasklets;
