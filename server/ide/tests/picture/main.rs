//! Pictures, judged by their SVG.

mod content;
mod drawn;
mod folding;
mod layout;
mod random;

use sdfg_ide::Snapshot;
use sdfg_ide::picture::{Element, Picture, View};

fn picture(text: &str, view: &View) -> Picture {
    Snapshot::new(text.into()).picture(view).expect("the text holds a graph")
}

/// The first with that label.
#[track_caller]
fn labelled<'a>(picture: &'a Picture, label: &str) -> &'a Element {
    let found = picture.elements.iter().find(|element| element.label == label);
    found.unwrap_or_else(|| panic!("no `{label}` among {:#?}", labels(picture)))
}

fn labels(picture: &Picture) -> Vec<&str> {
    picture.elements.iter().map(|element| element.label.as_str()).collect()
}
