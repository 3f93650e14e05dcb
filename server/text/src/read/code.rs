//! The code of tasklets, loops and hooks.

use sdfg_formats::python;
use sdfg_ir::*;
use sdfg_syntax::ast;

use super::Reader;
use super::attributes::{Attributes, arguments};
use super::expressions::rule_of;

impl<'a> Reader<'a> {
    /// `code @global(frame) "..."`.
    pub(super) fn hook(&mut self, statement: &'a ast::Statement, written: &ast::Code) {
        let mut attributes = Attributes::of(&statement.attributes);
        let Some(attribute) = attributes.take_any(|name| matches!(name, "global" | "init" | "exit")) else {
            self.misfit(statement.keyword, "code needs one of `@global`, `@init` and `@exit`");
            return;
        };
        self.refuse_attributes(attributes);
        let file = arguments(attribute).first().map_or("frame".into(), |file| self.word(file));
        let origin = self.sites.add(statement.range, statement.keyword);
        self.sites.mark_code(origin, written);
        let language = self.hook_language(attribute);
        let mut code = self.hook_code(&attribute.name, written, language, origin);
        let graph = self.graph_mut();
        let hooks = match &*attribute.name {
            "global" => &mut graph.global_code,
            "init" => &mut graph.init_code,
            _ => &mut graph.exit_code,
        };
        if let Some(earlier) = hooks.get(&file) {
            code.text = format!("{}\n{}", earlier.text, code.text).into();
            code.statements = None;
        }
        hooks.insert(file, code);
    }

    fn hook_language(&mut self, attribute: &'a ast::Attribute) -> Language {
        let mut language = Language::Cpp;
        for (keyword, value) in &attribute.keywords {
            match &**keyword {
                "language" => language = crate::spelling::language(&self.word(value)),
                _ => _ = self.misfit(value.range(), format!("`@{}` has no keyword `{keyword}`", attribute.name)),
            }
        }
        if arguments(attribute).len() > 1 {
            self.misfit(attribute.range, format!("`@{}` takes one value", attribute.name));
        }
        language
    }

    pub(super) fn tasklet_hook(&mut self, attribute: &'a ast::Attribute) -> Code {
        let text = arguments(attribute).first().map(|text| self.word(text)).unwrap_or_default();
        let written = ast::Code { range: attribute.range, text: text.into(), pieces: Vec::new() };
        let (language, origin) = (self.hook_language(attribute), self.sites.add(TextRange::default(), attribute.range));
        self.hook_code(&attribute.name, &written, language, origin)
    }

    /// Global code gets no type parameters: instances would define one name in different ways.
    fn hook_code(&mut self, hook: &str, written: &ast::Code, language: Language, origin: Origin) -> Code {
        match (hook, &language) {
            ("global", Language::Cpp) => Code { text: written.text.as_str().into(), language, statements: None },
            _ => self.code(written, language, origin),
        }
    }

    pub(super) fn code(&mut self, written: &ast::Code, language: Language, origin: Origin) -> Code {
        if language != Language::Python {
            return Code { text: self.with_aliases(&written.text, &language).into(), language, statements: None };
        }
        let parsed = python::statements(&written.text, Generation::Two);
        for problem in parsed.problems {
            let at = origin.part(Part::Code(Some(problem.range)));
            self.diagnostics.push(Diagnostic::new(rule_of(problem.kind), at, problem.message));
        }
        self.specialized_code(Code { language, text: written.text.as_str().into(), statements: parsed.value })
    }
}

/// Code of one statement, whose ranges count in the file.
pub fn one_statement(kind: StatementKind, range: TextRange) -> Code {
    let code = Code { statements: Some([Statement { kind, range }].into()), ..Code::default() };
    Code { text: python::print_code(&code, Generation::Two).into(), ..code }
}
