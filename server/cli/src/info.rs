//! `sdfg info`.

use crate::terminal::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Info {}

pub fn info(_: &Info) -> Outcome {
    Err(Failure::Failed.because("not implemented"))
}
