//! Statements and their operands.

use sdfg_formats::MAX_NESTING;
use sdfg_ir::Expr;

use super::Lowering;
use super::expressions::binary_operator;
use crate::ast::{
    Assignment, Branch, Broken, Clause, Declaration, Operand, Ports, Scope, ScopeKind, Statement, StatementKind, Word,
};
use crate::nodes::Node;

impl Lowering<'_> {
    pub(super) fn block(&mut self, block: Node) -> Vec<Statement> {
        block.parts().map(|line| self.line(line)).collect()
    }

    fn body(&mut self, owner: Node) -> Vec<Statement> {
        self.block(owner.get("body"))
    }

    fn line(&mut self, line: Node) -> Statement {
        let node = if line.kind() == "labeled_statement" { line.get("statement") } else { line };
        let label = self.optional_word(line, "label").or_else(|| self.optional_word(node, "label"));
        if let ("labeled_statement", Some(second)) = (line.kind(), node.optional("label")) {
            self.report(second, "this block already has a name before the `:`");
        }
        let keyword = if node.kind() == "assignment" { node.get("operator") } else { node.first_token() };
        let attributes = if node.kind() == "declaration" { Vec::new() } else { self.attributes(node) };
        let kind = self.within_limit(node);
        Statement { range: self.range(line), label, keyword: self.range(keyword), kind, attributes }
    }

    fn within_limit(&mut self, node: Node) -> StatementKind {
        let kind = node.kind();
        if kind != "if_statement" && node.optional("body").is_none() {
            return self.statement(node);
        }
        // The entry graph has states and loops too, beside each level of nested graphs.
        let most = MAX_NESTING + usize::from(!matches!(kind, "nested" | "scope"));
        let level = self.levels.get(kind).copied().unwrap_or(0);
        if level == most {
            self.report_limit(node, format!("this block is past the limit of {MAX_NESTING} levels"));
            return StatementKind::Broken(Broken::new(self.range(node), node.text()), None);
        }
        self.levels.insert(kind, level + 1);
        let statement = self.statement(node);
        self.levels.insert(kind, level);
        statement
    }

    fn statement(&mut self, node: Node) -> StatementKind {
        let keyword = node.first_token().text();
        if let ("jump" | "region", Some(broken)) = (node.kind(), self.repair.broken_at(node.range())) {
            return StatementKind::Broken(broken.clone(), node.optional("body").map(|body| self.block(body)));
        }
        match node.kind() {
            "declaration" => StatementKind::Declaration(self.declaration(node)),
            "code_statement" => StatementKind::Code(self.text(node.get("code"))),
            "state" => StatementKind::State { is_dataflow: keyword == "dataflow", body: self.body(node) },
            "region" => StatementKind::Region(self.body(node)),
            "for_range" => StatementKind::ForIn {
                variable: self.word(node.get("name")),
                range: self.expression(node.get("range")),
                body: self.body(node),
            },
            "for_loop" | "while_loop" => StatementKind::For {
                init: node.optional("init").map(|clause| self.clause(clause)),
                condition: self.expression(node.get("condition")),
                update: node.optional("update").map(|clause| self.clause(clause)),
                body: self.body(node),
            },
            "if_statement" => {
                let repair = self.repair;
                let written = node.parts().filter(|branch| !repair.is_inserted(branch.range()));
                StatementKind::If(written.map(|branch| self.branch(branch)).collect())
            }
            "opaque_block" => StatementKind::Block(self.word(node.get("class"))),
            "jump" => match keyword {
                "break" => StatementKind::Break,
                "continue" => StatementKind::Continue,
                "return" => StatementKind::Return,
                _ => StatementKind::Stop,
            },
            "set_statement" => StatementKind::Set(self.bindings(node)),
            "goto_statement" => StatementKind::Goto {
                target: self.word(node.get("target")),
                condition: self.optional_expression(node, "condition"),
                assignments: self.bindings(node),
            },
            _ => self.dataflow(node),
        }
    }

    fn dataflow(&mut self, node: Node) -> StatementKind {
        match node.kind() {
            "assignment" => StatementKind::Assign {
                target: self.expression(node.get("target")),
                operator: match node.get("operator").text() {
                    ":=" => Assignment::Steps,
                    "min=" => Assignment::Min,
                    "max=" => Assignment::Max,
                    text => binary_operator(&text[..text.len() - 1]).map_or(Assignment::Plain, Assignment::Combine),
                },
                value: self.expression(node.get("value")),
            },
            "call_statement" => StatementKind::Call(self.expression(node.get("value"))),
            "copy_statement" => StatementKind::Copy {
                source: self.expression(node.get("source")),
                destination: self.expression(node.get("destination")),
            },
            "bind_statement" => StatementKind::Bind {
                alias: self.expression(node.get("alias")),
                writes: node.get("operator").text() == "->",
                data: self.expression(node.get("data")),
            },
            "scope" => StatementKind::Scope(self.scope(node).into()),
            "exit" => StatementKind::Exit(self.optional_word(node, "name"), self.ports(node)),
            "tasklet" => StatementKind::Tasklet {
                language: self.optional_word(node, "language"),
                ports: self.ports(node),
                code: self.text(node.get("code")),
            },
            "library" => StatementKind::Library { class: self.word(node.get("class")), ports: self.ports(node) },
            "nested" => StatementKind::Nested {
                name: self.optional_word(node, "name"),
                ports: self.ports(node),
                mapping: self.mapping(node),
                body: self.body(node),
            },
            "invocation" => StatementKind::Invoke {
                graph: self.word(node.get("name")),
                arguments: self.operands(node, "inputs"),
                mapping: self.mapping(node),
            },
            "opaque_node" => StatementKind::Node { type_name: self.word(node.get("class")), ports: self.ports(node) },
            "access" => StatementKind::Access { data: self.expression(node.get("data")), ports: self.ports(node) },
            "edge" => StatementKind::Edge {
                source: self.expression(node.get("source")),
                destination: self.expression(node.get("destination")),
                memlet: self.optional_expression(node, "memlet"),
            },
            other => unreachable!("`{other}` is no statement"),
        }
    }

    fn clause(&mut self, node: Node) -> Clause {
        if node.kind() != "clause" {
            return Clause::Code(self.text(node));
        }
        Clause::Assign {
            range: self.range(node),
            target: self.word(node.get("name")),
            operator: binary_operator(node.get("operator").text().trim_end_matches('=')),
            value: self.expression(node.get("value")),
        }
    }

    fn branch(&mut self, node: Node) -> Branch {
        Branch {
            range: self.range(node),
            keyword: self.range(node.first_token()),
            condition: self.optional_expression(node, "condition"),
            attributes: self.attributes(node),
            body: self.body(node),
        }
    }

    fn bindings(&mut self, owner: Node) -> Vec<(Word, Expr)> {
        owner.of_kind("binding").map(|node| (self.word(node.get("name")), self.expression(node.get("value")))).collect()
    }

    fn mapping(&mut self, owner: Node) -> Vec<(Word, Expr)> {
        owner.of_kind("mapping").next().map(|mapping| self.bindings(mapping)).unwrap_or_default()
    }

    fn scope(&mut self, node: Node) -> Scope {
        let dimensions = node.of_kind("dimension");
        Scope {
            kind: match node.first_token().text() {
                "map" => ScopeKind::Map,
                "pipeline" => ScopeKind::Pipeline,
                _ => ScopeKind::Consume,
            },
            dimensions: dimensions.map(|it| (self.word(it.get("name")), self.expression(it.get("range")))).collect(),
            ports: node.of_kind("").any(|token| token.text() == "with").then(|| self.ports(node)),
            reads: self.operands(node, "reads"),
            writes: self.operands(node, "writes"),
            body: node.optional("body").map(|body| self.block(body)),
        }
    }

    fn ports(&mut self, owner: Node) -> Ports {
        Ports { inputs: self.operands(owner, "inputs"), outputs: self.operands(owner, "outputs") }
    }

    fn operands(&mut self, owner: Node, field: &'static str) -> Vec<Operand> {
        owner.all(field).flat_map(Node::parts).map(|operand| self.operand(operand)).collect()
    }

    fn operand(&mut self, node: Node) -> Operand {
        let connector = self.optional_word(node, "name");
        let declared = node.optional("declared").map(|descriptor| {
            let mut declaration =
                Declaration { names: Vec::from_iter(connector.clone()), ..self.declaration(descriptor) };
            declaration.range.start = self.range(node).start;
            declaration
        });
        let value = self.optional_expression(node, "value");
        Operand { range: self.range(node), connector, declared, value, attributes: self.attributes(node) }
    }
}
