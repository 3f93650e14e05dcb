//! `sdfg draw`.

use std::path::PathBuf;

use annotate_snippets::Level;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sdfg_ide::picture::{Theme, View};
use sdfg_toolchain::{Compression, write_graph};

use crate::definitions::{Definition, type_definition};
use crate::document::Document;
use crate::settings::{self, SettingsFiles};
use crate::terminal::{self, Failure, Outcome};

#[derive(clap::Args)]
pub struct Draw {
    /// A graph, in JSON or text; it may have errors
    graph: PathBuf,
    /// The .svg file to write; `-` prints the picture
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The colours
    #[arg(long, default_value = "light", value_parser = themes())]
    theme: Theme,
    /// Collapse nothing, however large the graph is
    #[arg(long)]
    expand_all: bool,
    /// Draw the instance of a generic graph that has this type
    #[arg(short = 'D', value_name = "NAME=TYPE", value_parser = type_definition)]
    defined: Vec<Definition>,
}

pub fn draw(Draw { graph, output, theme, expand_all, defined }: &Draw) -> Outcome {
    let is_printed = terminal::is_standard_stream(output);
    if !is_printed && output.extension().is_none_or(|extension| extension != "svg") {
        let name = output.display();
        return Err(
            Failure::Usage.because(format_args!("a picture is SVG, but the name {name} does not end with .svg"))
        );
    }
    let mut files = SettingsFiles::default();
    let file = files.of_graph(graph)?.map(|(file, _)| file);
    file.inspect(|file| file.show(file.diagnostics()));
    let document = Document::configured(graph, settings::overridden(settings::of_file(file), None, defined), &[])?;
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

fn themes() -> impl TypedValueParser<Value = Theme> {
    PossibleValuesParser::new(Theme::ALL.map(Theme::name)).try_map(|name| Theme::from_name(&name).ok_or("unknown"))
}
