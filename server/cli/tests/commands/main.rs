//! The commands, through the real binary.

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
mod gpu;
mod info;
mod mpi;
mod npz;
mod reports;
mod run;
mod sandbox;
mod settings;
mod text;
mod toolchain;
