//! Tasklets, library nodes, and nodes that are not known.

use sdfg_formats::{NOT_UNDERSTOOD, library_class, library_names};
use sdfg_ir::*;
use sdfg_syntax::ast::{self, StatementKind as Kind, Word};

use super::Reader;
use super::attributes::Attributes;
use crate::outline::{self, Item, Member};
use crate::spelling::language;
use crate::suggest::suggest;

/// The packages whose classes the IR has operations for.
const LIBRARIES: [&str; 3] = ["dace.libraries.blas.", "dace.libraries.linalg.", "dace.libraries.standard."];

impl<'a> Reader<'a> {
    pub(super) fn code_node(&mut self, statement: &'a ast::Statement, mut attributes: Attributes<'a>) -> Option<Item> {
        let origin = self.sites.add(statement.range, statement.keyword);
        let (kind, ports) = match &statement.kind {
            Kind::Tasklet { language, ports, code } => {
                (self.tasklet(language.as_ref(), code, &mut attributes, origin), ports)
            }
            Kind::Library { class, ports } => (self.library(class, &mut attributes, origin), ports),
            Kind::Node { type_name, ports } => {
                self.report(
                    &NOT_UNDERSTOOD,
                    type_name.range,
                    format!("`{}` is not a known type of node", type_name.name),
                );
                (NodeKind::Unknown(type_name.name.clone()), ports)
            }
            Kind::Exit(_, ports) => (NodeKind::Exit { entry: None }, ports),
            _ => return None,
        };
        let mut node = outline::node(kind, origin);
        let [inputs, outputs] = self.ports(ports, &mut node);
        node.extras = self.extras(attributes);
        let mut member = Member::of(node, inputs, outputs);
        if let Kind::Exit(Some(entry), _) = &statement.kind {
            (member.name, member.closes) = (Some(self.fresh("__exit")), Some(entry.name.clone()));
        }
        Some(Item::Node(Box::new(member)))
    }

    fn tasklet(
        &mut self,
        word: Option<&Word>,
        code: &ast::Code,
        attributes: &mut Attributes<'a>,
        at: Origin,
    ) -> NodeKind {
        let language = word.map_or(Language::Python, |word| language(&word.name));
        if let (Some(word), Language::Unknown(name)) = (word, &language) {
            self.report(&NOT_UNDERSTOOD, word.range, format!("`{name}` is not a known language")).help =
                Some("tasklets are in `python`, `cpp`, `opencl`, `systemverilog` or `mlir`".into());
        }
        self.sites.mark_code(at, code);
        let [global_code, init_code, exit_code] = ["global", "init", "exit"]
            .map(|name| attributes.take(name).map(|it| self.tasklet_hook(it)).unwrap_or_default());
        NodeKind::Tasklet(Box::new(Tasklet {
            code: self.code(code, language, at),
            global_code,
            init_code,
            exit_code,
            state_fields: self.words_attribute(attributes, "state_fields"),
            environments: self.words_attribute(attributes, "environments"),
            ignored_symbols: self.words_attribute(attributes, "ignored_symbols"),
            side_effects: self.flag(attributes, "side_effects"),
        }))
    }

    fn library(&mut self, word: &Word, attributes: &mut Attributes<'a>, origin: Origin) -> NodeKind {
        let is_path = self.source(word.range).ends_with(['"', '\'']);
        let class = library_class(&word.name).filter(|_| !is_path).map(Name::from);
        if class.is_none() && !is_path {
            let error = self.invalid(word.range, format!("DaCe has no library node `{}`", word.name));
            error.help = Some("give another package's class as its whole path, in a string".into());
            suggest(error, &word.name, library_names());
        }
        let mut library = Library {
            class: class.unwrap_or_else(|| word.name.clone()),
            operation: Operation::Other,
            implementation: self.word_attribute(attributes, "implementation"),
            schedule: self.schedule(attributes, origin),
        };
        let changes_operation = ["n", "m", "conjugate"].into_iter().any(|key| attributes.has(key));
        if LIBRARIES.iter().any(|package| library.class.starts_with(package)) && !changes_operation {
            library.operation = self.library_operation(library.class_name(), attributes, word.range);
        }
        NodeKind::Library(Box::new(library))
    }

    fn library_operation(&mut self, class: &str, attributes: &mut Attributes<'a>, at: TextRange) -> Operation {
        match class {
            "MatMul" => Operation::MatMul(self.product(attributes)),
            "Gemm" => Operation::Gemm(self.product(attributes)),
            "BatchedMatMul" => Operation::BatchedMatMul(self.product(attributes)),
            "Gemv" => Operation::Gemv(self.product(attributes)),
            "Dot" => Operation::Dot,
            "Reduce" => Operation::Reduce {
                wcr: attributes.take("wcr").map(|wcr| self.wcr(wcr)).unwrap_or_else(|| {
                    self.misfit(at, "a reduction needs `@wcr`, as in `@wcr(sum)`");
                    super::expressions::broken(at)
                }),
                axes: self.axes(attributes),
                identity: self.symbolic_attribute(attributes, "identity"),
            },
            "Transpose" => Operation::Transpose,
            "TensorTranspose" => {
                let Product { alpha, beta, .. } = self.product(attributes);
                Operation::TensorTranspose { axes: self.axes(attributes).unwrap_or_default(), alpha, beta }
            }
            "Cholesky" => Operation::Cholesky { lower: self.flag(attributes, "lower").unwrap_or(true) },
            "Solve" => Operation::Solve,
            _ => Operation::Other,
        }
    }

    fn product(&mut self, attributes: &mut Attributes<'a>) -> Product {
        Product {
            transpose_a: self.flag(attributes, "transA").unwrap_or(false),
            transpose_b: self.flag(attributes, "transB").unwrap_or(false),
            alpha: self.symbolic_attribute(attributes, "alpha").unwrap_or_else(|| Expr::int(1)),
            beta: self.symbolic_attribute(attributes, "beta").unwrap_or_else(|| Expr::int(0)),
        }
    }

    fn axes(&mut self, attributes: &mut Attributes<'a>) -> Option<Vec<i64>> {
        let written = self.positional(attributes.take("axes")?);
        let axis = |axis: &Expr| {
            let number = axis.as_int().and_then(|number| number.try_into().ok());
            if number.is_none() {
                self.misfit(axis.range(), "an axis is a whole number");
            }
            number
        };
        Some(written.iter().filter_map(axis).collect())
    }
}
