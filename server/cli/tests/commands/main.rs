//! The commands, through the real binary.

mod bindings;
mod check;
mod compare;
mod debugging;
mod documents;
mod draw;
mod embedding;
mod examples;
mod fix;
mod fpga;
mod generate;
mod generic;
mod gpu;
mod info;
mod launch;
mod mpi;
mod npz;
mod remarks;
mod reports;
mod run;
mod sandbox;
mod settings;
mod text;
mod toolchain;
