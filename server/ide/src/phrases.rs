//! What hovers and inlay hints both say.

use sdfg_analysis::Resolved;
use sdfg_analysis::fpga::LoopStyle;

use crate::fpga::FpgaKernel;
use crate::markdown::{Phrase, code, words};

pub fn resolved(Resolved { value, reason }: Resolved<impl std::fmt::Display>) -> Phrase {
    code(value).words(", ").message(&reason.to_string())
}

/// In a word, and in full.
pub fn loop_style(style: LoopStyle) -> (&'static str, Phrase) {
    match style {
        LoopStyle::Constant => ("constant", words("a constant, as it has one iteration")),
        LoopStyle::Unrolled => ("unrolled", words("unrolled")),
        LoopStyle::Pipelined => ("pipelined", words("pipelined, with all its dimensions as one loop")),
        LoopStyle::Around => ("not pipelined", words("not pipelined, as it holds another loop that is not unrolled")),
    }
}

pub fn kernel_summary(kernel: &FpgaKernel) -> Phrase {
    let count = kernel.element_count().unsigned_abs();
    let elements = if count == 1 { " processing element" } else { " processing elements" };
    let phrase = code(&kernel.name).words(", with ").number(count).words(elements);
    match kernel.on_chip_bytes {
        Some(bytes) => phrase.words(" and ").number(bytes.unsigned_abs()).words(" bytes on the chip"),
        None => phrase,
    }
}
