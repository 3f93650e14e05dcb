//! `sdfg draw`.

use annotate_snippets::Level;
use sdfg_ide::picture::View;
use sdfg_toolchain::{Compression, write_graph};

use crate::arguments::Draw;
use crate::document::Document;
use crate::settings;
use crate::terminal::{self, Failure, Outcome};

pub fn draw(Draw { graph, output, theme, expand_all, defined }: &Draw) -> Outcome {
    let is_printed = terminal::is_standard_stream(output);
    if !is_printed && output.extension().is_none_or(|extension| extension != "svg") {
        let name = output.display();
        return Err(
            Failure::Usage.because(format_args!("a picture is SVG, but the name {name} does not end with .svg"))
        );
    }
    let settings = settings::overridden(settings::as_far_as_correct(graph)?, None, defined);
    let document = Document::configured(graph, settings, &[])?;
    document.note_instance();
    let picture = document.snapshot.picture(&View { theme: *theme, expands_all: *expand_all, ..View::default() });
    let picture = document.or_show(picture.ok_or_else(|| document.diagnostics().to_vec()))?;
    document.warn_of_unread_parts();
    if picture.collapsed_count > 0 {
        terminal::tell(Level::NOTE, "the graph is large, so some boxes are collapsed; `--expand-all` draws everything");
    }
    if is_printed {
        return terminal::print(&picture.svg);
    }
    write_graph(output, &picture.svg, Compression::None).map_err(|error| Failure::Failed.because(error))
}
