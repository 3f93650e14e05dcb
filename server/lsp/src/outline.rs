//! An outline in the protocol's two forms.

use lsp_types::{DocumentSymbol, Location, SymbolInformation, SymbolKind, Url};
use sdfg_ide::{Entry, Topic};

use crate::buffer::Buffer;

fn symbol_kind(topic: Topic) -> SymbolKind {
    match topic {
        Topic::Graph => SymbolKind::FUNCTION,
        Topic::Type => SymbolKind::STRUCT,
        Topic::Member => SymbolKind::FIELD,
        Topic::Data => SymbolKind::VARIABLE,
        Topic::Symbol => SymbolKind::TYPE_PARAMETER,
        Topic::Constant => SymbolKind::CONSTANT,
        Topic::Block => SymbolKind::NAMESPACE,
        Topic::Control => SymbolKind::EVENT,
        Topic::Map => SymbolKind::ARRAY,
        Topic::Node => SymbolKind::OPERATOR,
    }
}

/// With at most so many levels.
#[expect(deprecated, reason = "the field `deprecated` must be given")]
pub fn nested(entry: Entry, buffer: &Buffer, levels: usize) -> DocumentSymbol {
    let children = entry.children.into_iter().filter(|_| levels > 1).map(|child| nested(child, buffer, levels - 1));
    DocumentSymbol {
        name: entry.label,
        detail: Some(entry.detail).filter(|detail| !detail.is_empty()),
        kind: symbol_kind(entry.topic),
        tags: None,
        deprecated: None,
        range: buffer.range(entry.range),
        selection_range: buffer.range(entry.head),
        children: Some(children.collect()),
    }
}

/// The entries that have names.
#[expect(deprecated, reason = "the field `deprecated` must be given")]
pub fn flattened(outline: Vec<Entry>, uri: &Url, buffer: &Buffer) -> Vec<SymbolInformation> {
    let (mut symbols, mut pending): (Vec<_>, Vec<_>) =
        (Vec::new(), outline.into_iter().rev().map(|it| (it, None)).collect());
    while let Some((Entry { label, topic, is_named, head, children, .. }, container_name)) = pending.pop() {
        let container = if is_named { Some(label.clone()) } else { container_name.clone() };
        pending.extend(children.into_iter().rev().map(|child| (child, container.clone())));
        let (kind, location) = (symbol_kind(topic), Location::new(uri.clone(), buffer.range(head)));
        symbols.extend(is_named.then_some(SymbolInformation {
            name: label,
            kind,
            tags: None,
            deprecated: None,
            location,
            container_name,
        }));
    }
    symbols
}
