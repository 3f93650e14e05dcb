//! URIs as files.

use std::path::PathBuf;

use lsp_types::Url;

/// `None` for any other scheme: `git:/a.sdfg` is not the file `/a.sdfg`.
pub fn local_path(uri: &Url) -> Option<PathBuf> {
    uri.to_file_path().ok().filter(|_| uri.scheme() == "file")
}

/// The scheme of a document that holds a saved graph's text. Its path is the file's, with [`TEXT_SUFFIX`].
const TEXT_SCHEME: &str = "sdfg-text";
const TEXT_SUFFIX: &str = ".sdfgt";

/// The file that a document is, or shows as text.
pub fn graph_path(uri: &Url) -> Option<PathBuf> {
    if uri.scheme() != TEXT_SCHEME {
        return local_path(uri);
    }
    let path = uri.path().strip_suffix(TEXT_SUFFIX)?;
    local_path(&Url::parse(&format!("file://{}{path}", uri.host_str().unwrap_or_default())).ok()?)
}

/// One spelling for each file: `%c3%a9`, `%C3%A9` and `é` must find the same unsaved buffer.
pub fn normalized(uri: &Url) -> Url {
    local_path(uri).and_then(|path| Url::from_file_path(path).ok()).unwrap_or_else(|| uri.clone())
}

pub fn file_name(uri: &Url) -> String {
    let path = graph_path(uri).unwrap_or_else(|| uri.path().into());
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
