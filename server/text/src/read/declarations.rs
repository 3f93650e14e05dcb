//! Data, symbols and constants. All but `let` hold from the start of their block.

use sdfg_ir::*;
use sdfg_syntax::ast::{self, Declaration, Declared, StatementKind, Word};

use super::Reader;
use super::names::Meaning;
use crate::layout::descriptor;
use crate::rules::UNKNOWN_PROPERTY;
use crate::suggest::suggest;

/// What SymPy can assume of a symbol.
const ASSUMPTIONS: &str = "algebraic commutative complex composite even extended_negative extended_nonnegative \
    extended_nonpositive extended_nonzero extended_positive extended_real finite hermitian imaginary infinite integer \
    irrational negative noninteger nonnegative nonpositive nonzero odd positive prime rational real transcendental zero";

/// The first words of the lines that bring a name into being.
const DECLARING_WORDS: [&str; 13] = [
    "symbol",
    "const",
    "let",
    "transient",
    "stream",
    "view",
    "reference",
    "set",
    "goto",
    "for",
    "map",
    "pipeline",
    "consume",
];

/// The first words of the blocks that give their bodies no names.
const BINDING_NOTHING: [&str; 5] = ["if", "while", "state", "dataflow", "region"];

pub fn says_strides(declaration: &Declaration) -> bool {
    declaration.attributes.iter().any(|attribute| matches!(&*attribute.name, "strides" | "column_major"))
}

impl<'a> Reader<'a> {
    pub(super) fn hoist(&mut self, statements: &'a [ast::Statement]) {
        for statement in statements {
            if let StatementKind::Broken(broken, body) = &statement.kind {
                // A misspelt keyword leaves two names in a row.
                let text = self.source(broken.range);
                let names_a_type =
                    broken.words.iter().any(|word| Prim::from_name(word).is_some()) && text.contains(':');
                let is_begun = DECLARING_WORDS.iter().any(|word| word.starts_with(text.trim()));
                let is_nested =
                    body.is_some() && !broken.words.first().is_some_and(|word| BINDING_NOTHING.contains(&&**word));
                self.graph_mut().lost_declarations |= names_a_type
                    || is_begun
                    || is_nested
                    || broken.words.iter().take(2).any(|word| DECLARING_WORDS.contains(&&**word));
            }
        }
        let declarations = statements.iter().filter_map(|statement| match &statement.kind {
            StatementKind::Declaration(it) if it.keyword != Some(Declared::Let) => Some(it),
            _ => None,
        });
        self.declare_all(declarations, true);
    }

    /// Every name first, as a shape may use a later one.
    pub(super) fn declare_all(&mut self, declarations: impl Iterator<Item = &'a Declaration>, transient: bool) {
        let mut named = Vec::new();
        for declaration in declarations {
            for word in &declaration.names {
                let meaning = match declaration.keyword {
                    Some(Declared::Symbol) => Meaning::Symbol,
                    Some(Declared::Const) => Meaning::Fixed,
                    _ => {
                        named.extend(self.reserve_data(word).map(|name| (declaration, word, name)));
                        continue;
                    }
                };
                self.block_names().entry(word.name.clone()).or_insert(meaning);
                named.push((declaration, word, word.name.clone()));
            }
        }
        for (declaration, word, name) in named {
            let origin = self.declaration_site(declaration, word);
            match declaration.keyword {
                Some(Declared::Symbol) => self.symbol(declaration, word, origin),
                Some(Declared::Const) => self.constant(declaration, word, origin),
                _ => {
                    let data = self.descriptor(declaration, origin, Some(transient));
                    if transient && data.is_view() && !says_strides(declaration) {
                        self.frame().packed_views.insert(name.clone());
                    }
                    self.graph_mut().data.insert(name, data);
                }
            }
        }
    }

    pub(super) fn declaration_site(&mut self, declaration: &Declaration, word: &Word) -> Origin {
        // Where one line declares several names, the rest of it belongs to the first.
        let is_whole = declaration.names.first() == Some(word) && declaration.value.is_none();
        self.sites.add(if is_whole { declaration.range } else { word.range }, word.range)
    }

    /// Its name in the graph, where it has a descriptor that is yet to be replaced.
    pub(super) fn reserve_data(&mut self, word: &Word) -> Option<Name> {
        if let Some(Meaning::Data(earlier)) = self.block_names().get(&word.name).cloned() {
            let earlier = self.graph().data[&earlier].origin;
            let error = self.invalid(word.range, format!("`{}` is declared twice in this block", word.name));
            error.related.push((earlier.into(), "first declared here".into()));
            return None;
        }
        let name = self.frame().unused(&word.name);
        self.block_names().insert(word.name.clone(), Meaning::Data(name.clone()));
        let origin = self.sites.add(TextRange::default(), word.range);
        self.add_data(&name, Data { origin, ..descriptor(DataKind::Scalar, DType::Void, vec![Expr::int(1)]) });
        Some(name)
    }

    fn symbol(&mut self, declaration: &'a Declaration, word: &Word, origin: Origin) {
        let Some(written) = &declaration.dtype else { return };
        self.sites.mark(origin, Part::DType, written.range());
        let dtype = self.dtype(written);
        let mut assumptions = Vec::new();
        for attribute in &declaration.attributes {
            if ASSUMPTIONS.split(' ').all(|known| known != attribute.name) {
                let message = format!("`{}` is nothing that can be assumed of a symbol", attribute.name);
                suggest(
                    self.report(&UNKNOWN_PROPERTY, attribute.range, message),
                    &attribute.name,
                    ASSUMPTIONS.split(' '),
                );
            }
            assumptions.push((attribute.name.clone(), self.truth(attribute)));
        }
        assumptions.sort();
        let symbol = Symbol { origin, dtype: dtype.clone(), assumptions };
        if self.graph_mut().symbols.entry(word.name.clone()).or_insert(symbol).dtype != dtype {
            self.invalid(word.range, format!("the symbol `{}` was declared with another type", word.name));
        }
    }

    fn constant(&mut self, declaration: &'a Declaration, word: &Word, origin: Origin) {
        let Some(written) = &declaration.value else { return };
        let mut constant = Constant { descriptor: self.descriptor(declaration, origin, None), values: Vec::new() };
        self.flatten(written, &mut constant.values);
        let count = constant.descriptor.shape.iter().try_fold(1i128, |count, size| count.checked_mul(size.as_int()?));
        let found = constant.values.len();
        let is_whole = !constant.values.iter().any(Expr::has_error);
        if let Some(count) = count.filter(|count| is_whole && *count != found as i128) {
            self.invalid(
                written.range(),
                format!("this constant has {found} values, but its type has {count} elements"),
            );
        }
        if self.graph_mut().constants.insert(word.name.clone(), constant).is_some() {
            self.invalid(word.range, format!("another constant of this graph is named `{}` too", word.name));
        }
    }

    fn flatten(&mut self, written: &Expr, values: &mut Vec<Expr>) {
        match written.kind() {
            ExprKind::List(items) => items.iter().for_each(|item| self.flatten(item, values)),
            _ => values.push(self.value(written)),
        }
    }
}
