//! The commands, through the real binary.

mod check;
mod examples;
mod generate;
mod npz;
mod run;
mod sandbox;
mod toolchain;
