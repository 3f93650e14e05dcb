//! What `sdfg.generate` and `sdfg.preview` share: the options, and the reasons to refuse.

use lsp_types::Url;
use sdfg_codegen::{Options, Target};
use sdfg_ide::Snapshot;
use sdfg_ir::Diagnostic;
use tower_lsp::jsonrpc::{Error, Result};

use crate::buffer::Encoding;
use crate::failure::{Refusal, failed};
use crate::files::file_name;
use crate::preferences::target_named;
use crate::settings::SettingsFile;

pub struct CodeRequest {
    uri: Url,
    target: Option<Target>,
    encoding: Encoding,
}

impl CodeRequest {
    pub fn new(uri: Url, target: Option<String>, encoding: Encoding) -> Result<Self> {
        let target = target.map(|name| target_named(&name)).transpose().map_err(Error::invalid_params)?;
        Ok(Self { uri, target, encoding })
    }

    pub fn answer<T>(
        &self,
        snapshot: &Snapshot,
        generate: impl FnOnce(&Snapshot, &Options) -> std::result::Result<T, Vec<Diagnostic>>,
    ) -> Result<T> {
        let refusal = Refusal { outcome: "nothing was generated", uri: &self.uri, encoding: self.encoding };
        if let Some(SettingsFile { uri, read }) = SettingsFile::of_graph(&self.uri) {
            let file = read.map_err(failed)?;
            if !file.diagnostics().is_empty() {
                return Err(Refusal { uri: &uri, ..refusal }.of_file(&file, file.diagnostics()));
            }
        }
        let settings = snapshot.settings();
        let (target, strict_fp) = (self.target.or(settings.target).unwrap_or_default(), settings.strict_fp);
        let options = Options { target, strict_fp, source_name: file_name(&self.uri), ..Options::default() };
        generate(snapshot, &options).map_err(|errors| refusal.of_file(snapshot, &errors))
    }
}
