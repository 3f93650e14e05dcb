//! The words that stand for the IR's values in text.

use sdfg_ir::{Language, Name, Prim};

/// The class of a `region` without `@kind`.
pub const PLAIN_REGION: &str = "ControlFlowRegion";

/// On the first branch of an `if`: the properties of the whole conditional.
pub const WHOLE_BLOCK: &str = "block";

/// The suffix that names a map's exit.
pub const EXIT: &str = "exit";

pub fn language(word: &str) -> Language {
    let known = Language::KNOWN.iter().find(|language| language_word(language) == word);
    known.cloned().unwrap_or_else(|| Language::from_name(word))
}

pub fn language_word(language: &Language) -> Name {
    match language {
        Language::Unknown(name) => name.clone(),
        known => known.name().to_lowercase().into(),
    }
}

/// An assignment writes `float32(x)` for DaCe's `dace.float32(x)`.
pub fn is_short_cast(name: &str) -> bool {
    Prim::from_name(name).is_some_and(|prim| prim.name() == name && prim != Prim::Bool)
}

/// A label such as `_3` is only there for `goto` and `edge` to name.
pub fn is_numbered(label: &str) -> bool {
    label.strip_prefix('_').is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_digit()))
}
