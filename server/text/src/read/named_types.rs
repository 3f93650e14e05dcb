//! The definitions that give a descriptor a name: `type` and `structure`.

use rustc_hash::FxHashMap;
use sdfg_formats::{Json, LIMIT_EXCEEDED, structure_dtype};
use sdfg_ir::*;
use sdfg_syntax::ast::{self, Attribute, Declaration};

use super::Reader;
use super::attributes::{Attributes, arguments};
use crate::layout::descriptor;

/// Each mention of a type stands for all of it, so each line of a short file could double the size.
const MOST_PARTS: usize = 500_000;

#[derive(Default)]
pub struct NamedTypes {
    pub by_name: NameMap<Data>,
    /// How many members and types each holds, at any depth.
    parts: FxHashMap<Name, usize>,
    total_parts: usize,
}

impl NamedTypes {
    fn parts_in(&self, declaration: &Declaration) -> usize {
        let mentioned = self.mentioned_parts(&declaration.dtype);
        let each = mentioned.saturating_add(self.parts_in_attributes(&declaration.attributes)).saturating_add(1);
        each.saturating_mul(declaration.names.len())
    }

    fn parts_in_attributes(&self, attributes: &[Attribute]) -> usize {
        self.mentioned_parts(attributes.iter().filter(|attribute| attribute.name == "dtype").flat_map(arguments))
    }

    fn mentioned_parts<'e>(&self, types: impl IntoIterator<Item = &'e Expr>) -> usize {
        let mut sum = 0_usize;
        for written in types {
            written.walk(&mut |part| {
                sum = sum.saturating_add(part.as_name().and_then(|name| self.parts.get(name)).copied().unwrap_or(0))
            });
        }
        sum
    }
}

impl<'a> Reader<'a> {
    pub(super) fn named_type(&mut self, declaration: &'a Declaration) {
        if !self.may_define(&declaration.names[0], self.types.parts_in(declaration)) {
            return;
        }
        let origin = self.sites.add(declaration.range, declaration.names[0].range);
        let data = self.descriptor(declaration, origin, None);
        self.define_type(&declaration.names[0], data);
    }

    pub(super) fn structure(&mut self, structure: &'a ast::Structure) {
        let in_members = structure.members.iter().map(|member| self.types.parts_in(member));
        let parts = in_members.fold(self.types.parts_in_attributes(&structure.attributes), usize::saturating_add);
        if !self.may_define(&structure.name, parts) {
            return;
        }
        let mut members = NameMap::default();
        for declaration in &structure.members {
            for word in &declaration.names {
                let origin = self.sites.add(declaration.range, word.range);
                if members.insert(word.name.clone(), self.descriptor(declaration, origin, None)).is_some() {
                    self.invalid(word.range, format!("an earlier member is named `{}` too", word.name));
                }
            }
        }
        self.has_broken_definition |= !structure.broken.is_empty();
        let mut attributes = Attributes::of(&structure.attributes);
        let name = self.word_attribute(&mut attributes, "name").unwrap_or_else(|| structure.name.name.clone());
        let dtype = structure_dtype(&name, &members);
        let mut data = descriptor(DataKind::Structure { members }, dtype, vec![Expr::int(1)]);
        data.origin = self.sites.add(structure.range, structure.name.range);
        data.extras.push(("name".into(), Json::from(&name).to_string().into()));
        self.describe(&mut data, attributes);
        self.define_type(&structure.name, data);
    }

    /// Counts the parts of a definition against the limit. Only the first one past it is reported.
    fn may_define(&mut self, word: &ast::Word, parts: usize) -> bool {
        let earlier = self.types.total_parts;
        self.types.total_parts = earlier.saturating_add(parts);
        if self.types.total_parts <= MOST_PARTS {
            self.types.parts.insert(word.name.clone(), parts);
            return true;
        }
        if earlier <= MOST_PARTS {
            let message = format!("written out, the named types are past the limit of {MOST_PARTS} parts");
            self.report(&LIMIT_EXCEEDED, word.range, message);
        }
        self.has_broken_definition = true;
        false
    }

    fn define_type(&mut self, word: &ast::Word, data: Data) {
        if Prim::from_name(&word.name).is_some() || self.types.by_name.insert(word.name.clone(), data).is_some() {
            self.invalid(word.range, format!("another type is named `{}` too", word.name));
        }
    }
}
