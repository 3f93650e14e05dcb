//! Declarations of data, symbols and types.

use sdfg_ir::{Expr, ExprKind};
use sdfg_syntax::ast::{self, Declaration, Declared, Word};

use super::resolver::Resolver;
use super::{Access, Certainty, Id, NameKind};

impl<'a> Resolver<'a> {
    pub(super) fn named_type(&mut self, declaration: &'a Declaration) {
        for word in &declaration.names {
            self.define_type(word, declaration.range, |resolver, entity| resolver.describe(&[entity], declaration));
        }
    }

    pub(super) fn structure(&mut self, structure: &'a ast::Structure) {
        self.define_type(&structure.name, structure.range, |resolver, entity| {
            resolver.names.entities[entity].structure = Some(entity);
            resolver.attributes(&structure.attributes);
            for declaration in &structure.members {
                let define = |word| resolver.define(word, NameKind::Member, Access::Neither);
                let members: Vec<Id> = declaration.names.iter().map(define).collect();
                resolver.describe(&members, declaration);
                resolver.names.entities[entity].parts.extend(members);
            }
        });
    }

    fn define_type(&mut self, word: &Word, range: sdfg_ir::TextRange, walk: impl FnOnce(&mut Self, Id)) {
        let entity = self.define(word, NameKind::Type, Access::Neither);
        let (_, symbols) = self.in_graph(range, false, |resolver| walk(resolver, entity));
        self.types.entry(word.name.clone()).or_insert((entity, symbols));
    }

    /// Every name first, as a shape may use a later one.
    pub(super) fn declare_all(&mut self, declarations: Vec<&'a Declaration>, data: NameKind) -> Vec<Id> {
        let declare = |declaration: &&Declaration| {
            declaration.names.iter().map(|word| self.declare_one(word, declaration.keyword, data)).collect()
        };
        let declared: Vec<Vec<Id>> = declarations.iter().map(declare).collect();
        for (declaration, entities) in declarations.into_iter().zip(&declared) {
            self.describe(entities, declaration);
            declaration.value.iter().for_each(|value| self.read(value));
        }
        declared.concat()
    }

    /// Data with a constant's name holds that constant.
    fn declare_one(&mut self, word: &Word, keyword: Option<Declared>, data: NameKind) -> Id {
        let namesake = self.names.blocks[self.block].names.get(&word.name).map(|known| known.0);
        let entity = self.declare_by_keyword(word, keyword, data);
        namesake.into_iter().for_each(|namesake| self.link(entity, namesake, true));
        entity
    }

    fn declare_by_keyword(&mut self, word: &Word, keyword: Option<Declared>, data: NameKind) -> Id {
        if !matches!(keyword, Some(Declared::Symbol | Declared::Const)) {
            return self.declare(word, data, Access::Neither);
        }
        let symbol = self.symbol(&word.name);
        if keyword == Some(Declared::Const) {
            self.names.entities[symbol].kind = NameKind::Constant;
            self.bind(&word.name);
        }
        self.declaration(symbol, word.range, Access::Neither);
        self.make_known(symbol, 0);
        symbol
    }

    /// `let`.
    pub(super) fn initialized(&mut self, declaration: &'a Declaration) {
        declaration.value.iter().for_each(|value| self.read(value));
        let declared: Vec<Id> =
            declaration.names.iter().map(|word| self.define(word, NameKind::Data, Access::Write)).collect();
        self.describe(&declared, declaration);
        declared.into_iter().for_each(|entity| self.make_known(entity, declaration.range.end));
    }

    /// Walks a declaration's type and attributes.
    pub(super) fn describe(&mut self, entities: &[Id], declaration: &'a Declaration) {
        let structure = declaration.dtype.as_ref().and_then(|dtype| self.dtype(dtype));
        self.attributes(&declaration.attributes);
        let sizes: Vec<_> = match declaration.dtype.as_ref().map(Expr::kind) {
            Some(ExprKind::Subscript(_, sizes)) => {
                sizes.iter().map(|size| Some(self.lookup(size.as_name()?))).collect()
            }
            _ => Vec::new(),
        };
        for &entity in entities {
            let entity = &mut self.names.entities[entity];
            entity.sizes.clone_from(&sizes);
            entity.is_stream = declaration.keyword == Some(Declared::Stream);
            (entity.structure, entity.written_type) = (structure, declaration.dtype.as_ref().map(Expr::range));
        }
    }

    /// Gives the structure that the type is, or holds.
    pub(super) fn dtype(&mut self, written: &Expr) -> Option<Id> {
        match written.kind() {
            ExprKind::Name(name, _) if let Some(&parameter) = self.type_parameters.get(name) => {
                self.mention(parameter, written.range(), Access::Neither, Certainty::Sure);
                None
            }
            ExprKind::Name(name, _) => {
                let (entity, symbols) = self.types.get(name)?.clone();
                self.mention(entity, written.range(), Access::Neither, Certainty::Sure);
                self.inherit(&symbols);
                self.names.entities[entity].structure
            }
            ExprKind::Subscript(element, sizes) => {
                sizes.iter().for_each(|size| self.read(size));
                self.dtype(element)
            }
            ExprKind::Call { callee, arguments, .. } if *callee == Expr::name("vector") => {
                arguments.iter().skip(1).for_each(|lanes| self.read(lanes));
                self.dtype(arguments.first()?)
            }
            // Its length names other fields.
            ExprKind::Call { callee, arguments, .. } if *callee == Expr::name("sized") => {
                self.dtype(arguments.first()?)
            }
            ExprKind::Call { arguments, keywords, .. } => {
                keywords.iter().for_each(|(_, field)| _ = self.dtype(field));
                arguments.iter().fold(None, |_, inner| self.dtype(inner))
            }
            ExprKind::List(items) => items.iter().fold(None, |_, item| self.dtype(item).and(None)),
            _ => None,
        }
    }

    /// These symbols of a type or of a called graph are the current graph's of the same names.
    pub(super) fn inherit(&mut self, symbols: &[Id]) {
        for &symbol in symbols {
            let own = self.lookup(&self.names.entities[symbol].name.clone());
            if !self.names.entities[own].kind.is_data() {
                self.link(symbol, own, true);
            }
        }
    }
}
