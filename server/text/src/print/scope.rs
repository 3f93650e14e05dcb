//! Maps, pipelines and consume scopes.

use sdfg_ir::*;

use super::Printer;
use super::attributes::{attribute, extras, flag, keyword_extras, schedule};
use super::dataflow::{Flow, Within};
use super::label::Label;
use super::words::{enclosed, name, word};
use crate::generated::is_generated_name;
use crate::outline::{Body, Boundary, Member, Operand, Place};
use crate::ranges::{is_element, stop};
use crate::sketch::{is_bare, is_plain};
use crate::symbolic::{is, mentions, tidy};
use crate::usage::Usage;

fn occurrences<'e>(expressions: impl IntoIterator<Item = &'e Expr>, name: &Name) -> usize {
    let mut count = 0;
    expressions.into_iter().for_each(|it| it.walk(&mut |part| count += usize::from(part.as_name() == Some(name))));
    count
}

impl Printer<'_> {
    /// Without a body it is an entry alone.
    pub(super) fn scope(&mut self, member: &Member, body: Option<&Body>, label: &Label, flow: &Flow) {
        let Some(scope) = member.node.scope() else { return };
        let (known, ports) = match self.reads_in_range(member, scope, flow) {
            true => {
                let spelled = |it: &Operand| Some((it.connector.clone()?, self.memlet(&it.place, &it.memlet)));
                (member.inputs.iter().filter_map(spelled).collect(), String::new())
            }
            false => (
                NameMap::default(),
                Some(self.ports(member))
                    .filter(|it| !it.is_empty())
                    .map_or(" with ()".into(), |it| format!(" with {it}")),
            ),
        };
        let dimension = |(position, range): (usize, &Range)| {
            format!(
                "{} in {}",
                scope.parameters.get(position).map_or("_".into(), |it| name(it)),
                self.span(range, &known)
            )
        };
        let dimensions: Vec<String> = scope.ranges.0.iter().enumerate().map(dimension).collect();
        let (keyword, mut attributes) = self.scope_kind(&scope.kind);
        if scope.parameters.len() != scope.ranges.rank() {
            attributes += &attribute("params", scope.parameters.iter().map(|it| word(it)));
        }
        attributes =
            schedule(&scope.schedule) + &flag("unroll", scope.unroll) + &attributes + &extras(&member.node.extras);
        let header = format!("{}{keyword} {}{ports}", label.prefix(), dimensions.join(", "));
        let Some(body) = body else {
            self.line(header + &attributes + &label.attribute);
            return;
        };
        let [reads, writes] =
            [("reads", &body.reads), ("writes", &body.writes)].map(|(word, it)| self.boundary(word, it));
        let exit = keyword_extras("exit", &body.exit.extras);
        self.line(format!(
            "{header}{}{}{attributes}{}{}{exit}{} {{",
            reads.0, writes.0, reads.1, writes.1, label.attribute
        ));
        let line = self.line("");
        self.frame().declarations.in_maps.push((line, body.locals.clone()));
        let within = Within { locals: Some(&body.locals), is_body: body.items.len() == 1 && body.locals.is_empty() };
        self.in_block(|printer| printer.statements(&body.items, flow, within));
        self.line("}");
    }

    /// Whether the entry's connectors are just the mentions of data in its ranges.
    fn reads_in_range(&self, member: &Member, scope: &Scope, flow: &Flow) -> bool {
        let graph = self.graph();
        let names_data = |expr: &Expr| mentions(expr, |name| graph.data.contains_key(name));
        let bounds =
            || scope.ranges.0.iter().flat_map(|it| [tidy(&it.start), stop(it), tidy(&it.step), tidy(&it.tile)]);
        let is_read_once = |operand: &Operand| {
            let (Some(connector), Some(subset)) = (&operand.connector, &operand.memlet.subset) else { return false };
            let in_state = flow.usage.get_or_init(|| Usage::of_state(flow.state)).mentions.get(connector);
            self.has_short_forms()
                && is_generated_name(connector)
                && (is_plain(&operand.memlet) && is_element(subset) && !subset.expressions().any(names_data))
                && graph.find_data(&operand.place.data).is_some()
                && occurrences(&bounds().collect::<Vec<_>>(), connector) == 1
                && in_state == Some(&occurrences(scope.ranges.expressions(), connector))
        };
        is_bare(member) && member.inputs.iter().all(is_read_once) && !scope.ranges.expressions().any(names_data)
    }

    pub(super) fn scope_kind(&mut self, kind: &ScopeKind) -> (&'static str, String) {
        match kind {
            ScopeKind::Map => ("map", String::new()),
            ScopeKind::Pipeline { init_size, drain_size, iterators } => {
                let sizes =
                    [("init_size", init_size), ("drain_size", drain_size)].into_iter().filter(|it| !is(it.1, 0));
                let mut attributes: String = sizes.map(|(key, size)| attribute(key, [self.symbolic(size)])).collect();
                if !iterators.is_empty() {
                    let initial =
                        iterators.iter().map(|(key, value)| format!("{} = {}", name(key), self.symbolic(value)));
                    attributes += &attribute("iterators", initial);
                }
                ("pipeline", attributes)
            }
            ScopeKind::Consume { condition, chunk_size } => {
                let until = condition.as_ref().map(|condition| attribute("until", [self.condition(condition)]));
                let chunk = (!is(chunk_size, 1)).then(|| attribute("chunk", [self.symbolic(chunk_size)]));
                ("consume", until.into_iter().chain(chunk).collect())
            }
        }
    }

    /// Its memlets, and its attribute.
    fn boundary(&mut self, word: &str, Boundary { memlets, separate }: &Boundary) -> (String, String) {
        let outer = |(memlet, origin): &(Memlet, Origin)| {
            self.memlet(&Place { data: memlet.data.clone().unwrap_or_default(), tag: None, origin: *origin }, memlet)
        };
        let listed =
            (!memlets.is_empty()).then(|| enclosed(&format!(" {word} ("), memlets.iter().map(outer).collect(), ")"));
        let separate = (!separate.is_empty())
            .then(|| attribute(&format!("separate_{word}"), separate.iter().map(|data| self.data_name(data))));
        (listed.unwrap_or_default(), separate.unwrap_or_default())
    }
}
