//! The first line of every generated file.

use crate::escape::harmless;
use crate::writer::Writer;
use crate::{File, GENERATED_MARK, Options};

pub struct Notice(String);

impl Notice {
    pub fn new(options: &Options) -> Self {
        let source_name = harmless(&options.source_name);
        let from = if source_name.is_empty() { "its graph" } else { &source_name };
        Self(format!("{GENERATED_MARK}. Do not edit: change {from} and generate again."))
    }

    /// A file whose lines come from no element.
    pub fn plain(&self, path: String, text: &str) -> File {
        let text = format!("{}\n{text}", self.line(&path));
        File::new(path, text)
    }

    pub fn traced(&self, path: String, text: Writer) -> File {
        let mut out = Writer::default();
        out.verbatim(&self.line(&path));
        out.append(text);
        out.into_file(path)
    }

    fn line(&self, path: &str) -> String {
        let comment = match path.rsplit('.').next() {
            Some("txt" | "cfg" | "tcl") => "#",
            Some("f90") => "!",
            Some("hs") => "--",
            _ => "//",
        };
        format!("{comment} {}", self.0)
    }
}
