//! The commands, through the real binary.

mod check;
mod compare;
mod documents;
mod examples;
mod generate;
mod npz;
mod run;
mod sandbox;
mod text;
mod toolchain;
