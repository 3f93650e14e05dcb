//! One call of the compiler.

use std::path::Path;

use sdfg_codegen::File;

#[derive(Hash)]
pub(crate) struct Job<'a> {
    /// Paths and texts.
    pub files: Vec<(&'a str, &'a str)>,
    /// The paths of those that are compiled.
    pub sources: Vec<&'a str>,
    pub flags: Vec<&'a str>,
    pub libraries: Vec<&'a str>,
}

impl<'a> Job<'a> {
    pub(crate) fn add(&mut self, files: &'a [File]) {
        self.files.extend(files.iter().map(|file| (file.path.as_str(), file.text.as_str())));
        self.sources.extend(files.iter().filter(|file| file.is_compiled()).map(|file| file.path.as_str()));
    }

    /// Whether a C++ tasklet includes a header of the user's, which may change while the graph does not.
    /// With `searches_more` than the system's folders, any header may be one.
    pub(crate) fn includes_foreign_header(&self, searches_more: bool) -> bool {
        let is_own = |header: &str| self.files.iter().any(|(path, _)| Path::new(path).ends_with(header));
        let lines = self.files.iter().flat_map(|(_, text)| text.lines());
        let mut included = lines.filter_map(|line| line.trim().strip_prefix('#')?.trim().strip_prefix("include"));
        included.any(|rest| match rest.trim().strip_prefix('"') {
            Some(quoted) => !is_own(quoted.split('"').next().unwrap_or_default()),
            None => searches_more || rest.trim().starts_with("</"),
        })
    }
}
