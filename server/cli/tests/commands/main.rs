//! The commands, through the real binary.

mod check;
mod compare;
mod documents;
mod draw;
mod examples;
mod fix;
mod generate;
mod info;
mod npz;
mod reports;
mod run;
mod sandbox;
mod settings;
mod text;
mod toolchain;
