//! A graph as text that is known to read back as the same graph.

mod upgrade;

use sdfg_ir::{Diagnostic, Program, UNSUPPORTED};
use sdfg_text::Style as Forms;

use self::upgrade::upgraded;
use crate::findings::drops_a_part;
use crate::reading::Reading;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Short forms first.
    Plain,
    /// Keeps every label, name and property.
    Metadata,
    /// As `Plain`, in an order and with names that do not depend on how the graph was built.
    Canonical,
}

pub struct Printing {
    pub text: Result<String, Vec<Diagnostic>>,
    /// The texts that were tried before. Each shows a bug in the printer or the reader.
    pub rejected: Vec<Rejected>,
}

pub struct Rejected {
    pub text: String,
    /// Where the graph that it reads as first differs from the one that was printed.
    pub difference: String,
}

impl Printing {
    pub(crate) fn of(program: &Program, style: Style) -> Printing {
        let mut rejected = Vec::new();
        let forms = if style == Style::Metadata { Forms::Metadata } else { Forms::Plain };
        let mut faithful = |printed: &Program, meant: &Program| {
            let attempt = |forms| read_back(printed, meant, forms).map_err(|attempt| rejected.push(attempt)).ok();
            [forms, Forms::Explicit].into_iter().find_map(attempt)
        };
        let first = upgraded(program);
        let first = first.as_ref().unwrap_or(program);
        let text = faithful(first, first).map(|(text, read)| {
            // Names that text leaves out may be all that 2.0 refuses, so what was read back gets a chance too.
            let better = match (upgraded(&read), style) {
                (second, Style::Canonical) => {
                    let meant = second.unwrap_or(read);
                    faithful(&sdfg_merge::canonical(&meant), &meant)
                }
                (second, _) => second.and_then(|second| faithful(&second, &second)),
            };
            better.map_or(text, |(text, _)| text)
        });
        let text = text.ok_or_else(|| {
            let difference = rejected.last().map_or("", |last| &last.difference);
            let message =
                format!("this graph cannot be written as text, which would read back as another: {difference}");
            let error = Diagnostic::new(&UNSUPPORTED, program[program.root].origin, message);
            vec![error.help("this is a bug in sdfg; please report it, with the file")]
        });
        Printing { text, rejected }
    }
}

fn read_back(printed: &Program, meant: &Program, forms: Forms) -> Result<(String, Program), Rejected> {
    let text = sdfg_text::print(printed, forms);
    let Reading { program: read, source, diagnostics, .. } = Reading::of(text.as_str().into(), None);
    let difference = match (read, diagnostics.iter().find(|found| drops_a_part(found))) {
        (_, Some(error)) => {
            let line = text.bytes().take(source.range(&error.location).start as usize).filter(|&byte| byte == b'\n');
            format!("line {}: {}", line.count() + 1, error.message)
        }
        (None, None) => "it holds no graph".into(),
        (Some(read), None) => match sdfg_merge::difference(meant, &read) {
            Some(difference) => difference,
            None => return Ok((text, read)),
        },
    };
    Err(Rejected { text, difference })
}
