//! A graph as text that is known to read back as the same graph.

use sdfg_ir::{Diagnostic, Program, UNSUPPORTED};
use sdfg_text::Style;

use crate::generation::upgraded;
use crate::snapshot::drops_a_part;
use crate::source::Reading;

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
        let mut faithful = |program: &Program| {
            let attempt = |style| read_back(program, style).map_err(|attempt| rejected.push(attempt)).ok();
            [style, Style::Explicit].into_iter().find_map(attempt)
        };
        // Names that text leaves out may be all that 2.0 refuses, so what was read back gets a chance too.
        let text = faithful(upgraded(program).as_ref().unwrap_or(program))
            .map(|(text, read)| upgraded(&read).and_then(|read| faithful(&read)).map_or(text, |(text, _)| text));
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

fn read_back(program: &Program, style: Style) -> Result<(String, Program), Rejected> {
    let text = sdfg_text::print(program, style);
    let Reading { program: read, source, diagnostics } = Reading::of(text.as_str().into(), None);
    let difference = match (read, diagnostics.iter().find(|found| drops_a_part(found))) {
        (_, Some(error)) => {
            let line = text.bytes().take(source.range(&error.location).start as usize).filter(|&byte| byte == b'\n');
            format!("line {}: {}", line.count() + 1, error.message)
        }
        (None, None) => "it holds no graph".into(),
        (Some(read), None) => match sdfg_merge::difference(program, &read) {
            Some(difference) => difference,
            None => return Ok((text, read)),
        },
    };
    Err(Rejected { text, difference })
}
