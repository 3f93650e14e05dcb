//! A file for each command, or for two that share their work.

pub mod check;
pub mod compare;
pub mod completions;
pub mod convert;
pub mod doctor;
pub mod draw;
pub mod explain;
pub mod format;
pub mod generate;
pub mod info;
pub mod run;
