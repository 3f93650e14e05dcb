//! `sdfg info`.

use std::fmt::Write;

use sdfg_analysis::{Argument, ArgumentKind, Signature};
use sdfg_ide::costs::{Amount, Bound, Cost, Costs, Memory, Unit};
use sdfg_ide::fpga::{FpgaElement, FpgaKernel};
use sdfg_ir::{Graph, Name, Origin, listed};
use serde_json::{Value, json};

use crate::arguments::{Format, Info};
use crate::definitions;
use crate::document::Document;
use crate::settings::{self, overridden, without_target};
use crate::terminal::{self, Failure, Outcome, counted, inert};

struct Report<'a> {
    document: &'a Document,
    graph: &'a Graph,
    arguments: Vec<Argument>,
    /// Each with its value, if it has one.
    sizes: Vec<(Name, Option<i64>)>,
    costs: Costs,
    kernels: Vec<FpgaKernel>,
}

pub fn info(Info { graph, defined, split_kernels, format }: &Info) -> Outcome {
    let settings = without_target(overridden(settings::as_far_as_correct(graph)?, None, defined));
    let document = Document::configured(graph, settings, &[])?;
    let snapshot = &document.snapshot;
    let errors: Vec<_> = document.diagnostics().iter().filter(|found| found.is_error()).cloned().collect();
    document.show(&errors);
    let ((program, facts), mut costs) = snapshot.graph().zip(snapshot.costs()).ok_or(Failure::Failed)?;
    document.note_instance();
    let sizes = snapshot.sizes();
    if let Some((name, _)) = definitions::symbols(defined).iter().find(|(name, _)| !sizes.contains(name)) {
        let known = if sizes.is_empty() { "none".into() } else { listed(sizes.iter().map(|it| format!("`{it}`"))) };
        return Err(
            Failure::Usage.because(format_args!("`{name}` is no size that the caller passes; the graph has {known}"))
        );
    }
    costs.parts.sort_by_cached_key(|part| snapshot.source().range(&part.origin.into()).start);
    let sizes = sizes.into_iter().map(|name| (name.clone(), snapshot.settings().symbols.get(&name).copied())).collect();
    let arguments = Signature::of(program, facts).arguments;
    let kernels = snapshot.fpga_kernels(*split_kernels);
    let report = Report { document: &document, graph: &program[program.root], arguments, sizes, costs, kernels };
    terminal::print(&match format {
        Format::Human => inert(&report.human()),
        Format::Json => format!("{:#}\n", report.json()),
    })?;
    if errors.is_empty() { Ok(()) } else { Err(Failure::Failed) }
}

impl Report<'_> {
    /// `None` for a scalar or a symbol.
    fn shape(&self, argument: &Argument) -> Option<Vec<String>> {
        let data = self.graph.data.get(&argument.name).filter(|_| argument.kind == ArgumentKind::Array)?;
        Some(data.shape.iter().map(sdfg_ide::costs::tidy).collect())
    }

    fn position(&self, origin: Origin) -> (usize, usize) {
        self.document.position(self.document.snapshot.source().range(&origin.into()).start)
    }

    fn human(&self) -> String {
        let mut text = format!("Arguments, in the order of __program_{}\n", self.graph.name);
        for argument @ Argument { name, dtype, kind, .. } in &self.arguments {
            let keyword = if *kind == ArgumentKind::Symbol { "symbol " } else { "" };
            let shape = self.shape(argument).map(|shape| format!("[{}]", listed(shape))).unwrap_or_default();
            let _ = writeln!(text, "  {keyword}{name}: {dtype}{shape}");
        }
        let given = listed(self.sizes.iter().filter_map(|(name, value)| Some(format!("{name} = {}", (*value)?))));
        if !given.is_empty() {
            let _ = writeln!(text, "\nWith {given}");
        }
        text += "\nMemory\n";
        for memory @ Memory { storage, containers, bytes, .. } in &self.costs.memory {
            let _ = writeln!(
                text,
                "  {} in {storage}: {}",
                counted(*containers, holder(memory)),
                human(bytes, Unit::Bytes)
            );
        }
        for kernel in &self.kernels {
            let (line, column) = self.position(kernel.origin);
            let bytes = kernel.on_chip_bytes.map(|bytes| format!(", {bytes} bytes on the chip")).unwrap_or_default();
            let _ = writeln!(text, "\n{}:{line}:{column}: FPGA kernel {}{bytes}", self.document.name, kernel.name);
            for FpgaElement { name, instances, .. } in &kernel.elements {
                let copies = if *instances == 1 { String::new() } else { format!(", {instances} times") };
                let _ = writeln!(text, "  processing element {name}{copies}");
            }
        }
        for part in &self.costs.parts {
            let (line, column) = self.position(part.origin);
            let _ = write!(text, "\n{}:{line}:{column}: {}\n{}", self.document.name, part.title, lines(&part.cost));
        }
        text + "\nTotal\n" + &lines(&self.costs.total)
    }

    fn json(&self) -> Value {
        let arguments = self.arguments.iter().map(|argument| {
            let kind = match argument.kind {
                ArgumentKind::Array => "array",
                ArgumentKind::Scalar => "scalar",
                ArgumentKind::Symbol => "symbol",
            };
            json!({"name": &*argument.name, "kind": kind, "type": argument.dtype.to_string(), "shape": self.shape(argument)})
        });
        let memory = self.costs.memory.iter().map(|it| {
            json!({"kind": holder(it), "storage": it.storage.name(), "containers": it.containers, "bytes": amount(&it.bytes)})
        });
        let parts = self.costs.parts.iter().map(|part| {
            let ((line, column), pointer) =
                (self.position(part.origin), self.document.snapshot.source().pointer(&part.origin.into()));
            json!({"title": part.title, "line": line, "column": column, "pointer": pointer, "cost": cost(&part.cost)})
        });
        let kernels = self.kernels.iter().map(|kernel| {
            let element = |it: &FpgaElement| json!({"name": &*it.name, "instances": it.instances});
            let ((line, column), elements) = (self.position(kernel.origin), Value::from_iter(kernel.elements.iter().map(element)));
            json!({"name": &*kernel.name, "line": line, "column": column, "on_chip_bytes": kernel.on_chip_bytes, "elements": elements})
        });
        json!({
            "name": &*self.graph.name,
            "arguments": Value::from_iter(arguments),
            "sizes": Value::from_iter(self.sizes.iter().map(|(name, value)| (name.to_string(), *value))),
            "memory": Value::from_iter(memory),
            "parts": Value::from_iter(parts),
            "total": cost(&self.costs.total),
            "kernels": self.kernels.len(),
            "processing_elements": self.kernels.iter().map(FpgaKernel::element_count).fold(0, i64::saturating_add),
            "fpga": Value::from_iter(kernels),
        })
    }
}

fn holder(memory: &Memory) -> &'static str {
    if memory.is_transient { "transient" } else { "argument" }
}

fn lines(Cost { operations, read, written, .. }: &Cost) -> String {
    let rows =
        [("computes", operations, Unit::Operations), ("reads", read, Unit::Bytes), ("writes", written, Unit::Bytes)];
    rows.map(|(verb, amount, unit)| format!("  {verb:8} {}\n", human(amount, unit))).concat()
}

fn human(amount: &Amount, unit: Unit) -> String {
    let known = match (amount.figure(unit), amount.telling_formula()) {
        (Some(figure), Some((bound, formula))) => format!("{figure} ({bound}{formula})"),
        (Some(figure), None) => figure,
        (None, Some((bound, formula))) => format!("{bound}{formula} {}", unit.name(false)),
        (None, None) if amount.formula.is_some() => {
            return format!("{} by a long formula; give sizes with -D, or see --format json", unit.name(false));
        }
        (None, None) => format!("an unknown number of {}", unit.name(false)),
    };
    known + &amount.doubt.map(|doubt| format!(", as {doubt}")).unwrap_or_default()
}

fn cost(Cost { operations, read, written, .. }: &Cost) -> Value {
    json!({"operations": amount(operations), "read": amount(read), "written": amount(written)})
}

fn amount(Amount { formula, number, doubt }: &Amount) -> Value {
    let bounded = |bound: Bound, value: Value| {
        let key = match bound {
            Bound::Exactly => "exactly",
            Bound::AtMost => "at_most",
            Bound::AtLeast => "at_least",
        };
        json!({key: value})
    };
    let whole = |number: u128| u64::try_from(number).map_or(json!(number as f64), Value::from);
    json!({
        "formula": formula.as_ref().map(|(bound, formula)| bounded(*bound, json!(formula))),
        "value": number.map(|(bound, number)| bounded(bound, whole(number))),
        "reason": doubt,
    })
}
