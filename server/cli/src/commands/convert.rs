//! `sdfg convert`.

use std::path::Path;
use std::sync::Arc;

use sdfg_ide::{Base, Notation, Settings, Style};
use sdfg_toolchain::search::{COMPRESSED, JSON, TEXT, has_extension};
use sdfg_toolchain::{Compression, write_graph};

use crate::arguments::Convert;
use crate::definitions;
use crate::document::{Document, is_same_file};
use crate::terminal::{self, Failure, Outcome, is_standard_stream};

pub fn convert(arguments: &Convert) -> Outcome {
    let Convert { input, output, dace, keep_metadata, canonical, base, defined } = arguments;
    let (notation, compression) = kind_of(output)?;
    if notation == Notation::Text && (dace.is_some() || base.is_some()) {
        return Err(Failure::Usage.because("`--dace` and `--base` are for writing JSON, but the output is text"));
    }
    if notation == Notation::Json && *canonical {
        return Err(Failure::Usage.because("`--canonical` is for writing text, but the output is JSON"));
    }
    let document =
        Document::configured(input, Settings { types: definitions::types(defined), ..Settings::default() }, &[])?;
    let snapshot = &document.snapshot;
    if snapshot.is_generic() && (!defined.is_empty() || *canonical && !is_standard_stream(output)) {
        return Err(Failure::Usage.because("a file holds one instance, so give every type parameter its type with -D"));
    }
    let is_verbatim = match notation {
        Notation::Text => !canonical && defined.is_empty() && snapshot.source().notation() == Notation::Text,
        Notation::Json => base.is_none() && snapshot.is_json_of(*dace),
    };
    let style = match (canonical, keep_metadata) {
        (true, _) => Style::Canonical,
        (_, true) => Style::Metadata,
        _ => Style::Plain,
    };
    let converted = document.or_show(match (notation, base) {
        (Notation::Text, _) if is_verbatim => snapshot.formatted(),
        (Notation::Text, _) => snapshot.print(style).text.map(Arc::from),
        (Notation::Json, None) => snapshot.json(*dace, *keep_metadata),
        (Notation::Json, Some(base)) => snapshot.merged_into(open_base(base)?, *dace),
    })?;
    if !is_verbatim && !snapshot.unread().is_empty() {
        // Standard input may come from the output's file.
        let may_replace_input =
            is_same_file(input, output) || is_standard_stream(input) && !is_standard_stream(output) && output.exists();
        if base.is_some() || may_replace_input {
            document.show(snapshot.unread());
            return Err(Failure::Failed.because("nothing was written, as what could not be read would be lost"));
        }
        document.warn_of_unread_parts();
    }
    if !is_verbatim {
        document.show(&snapshot.doubts());
    }
    if is_standard_stream(output) {
        return terminal::print(&converted);
    }
    write_graph(output, &converted, compression).map_err(|error| Failure::Failed.because(error))
}

fn kind_of(output: &Path) -> Outcome<(Notation, Compression)> {
    let is = |extension| has_extension(output, extension);
    if is(TEXT) || is_standard_stream(output) {
        Ok((Notation::Text, Compression::None))
    } else if is(JSON) || is("json") {
        Ok((Notation::Json, Compression::None))
    } else if is(COMPRESSED) {
        Ok((Notation::Json, Compression::Gzip))
    } else {
        Err(Failure::Usage.because(format_args!(
            "the name {} does not say what to write: end it with .{TEXT} for text, .{JSON} for JSON, \
             or .{COMPRESSED} for compressed JSON",
            output.display()
        )))
    }
}

fn open_base(path: &Path) -> Outcome<Base> {
    let base = Document::open(path)?;
    if base.snapshot.source().notation() == Notation::Text {
        return Err(Failure::Usage.because(format_args!("`--base` takes the original JSON, but {} is text", base.name)));
    }
    base.snapshot.as_base().ok_or_else(|| {
        base.show(base.snapshot.unread());
        Failure::Failed.because(format_args!("nothing was merged, as {} cannot be read whole", base.name))
    })
}
