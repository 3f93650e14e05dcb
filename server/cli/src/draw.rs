//! `sdfg draw`.

use crate::terminal::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Draw {}

pub fn draw(_: &Draw) -> Outcome {
    Err(Failure::Failed.because("not implemented"))
}
