//! Tasklets in SystemVerilog. Such a circuit has only streams, so other elements carry its arrays and scalars.

use rustc_hash::FxHashSet;
use sdfg_formats::Json;
use sdfg_ir::{DType, EdgeId, Name, NodeId, Part, Prim, Tasklet};

use super::dataflow::{End, Flow};
use super::properties::Properties;
use super::{Lowerer, Result};
use crate::{
    Block, Circuit, Element, Helper, IpCore, KernelPlan, Place, Scoping, Statement, StatementKind, Ty, UserCode, Value,
    ValueKind, Window, Wire,
};

pub(super) const NOT_ALONE: &str = "a SystemVerilog tasklet runs beside all other code, so it must be alone in its \
    processing element and outside any loop but an unrolled map; join it to the others by streams";

/// Enough for a word in each cycle.
const DEPTH: i64 = 2;

#[derive(Default)]
struct Wiring {
    ports: Vec<(Name, Wire, Place)>,
    /// Sends the words that start the circuit.
    control: Block,
    carriers: Vec<Statement>,
}

impl<'p> Lowerer<'p> {
    pub(super) fn circuit(&mut self, flow: &mut Flow<'p>, node: NodeId, tasklet: &'p Tasklet) -> Result<()> {
        let (state, label) = (flow.state, &flow.state.flow[node].label);
        let name: Name = if label.is_empty() { "circuit".into() } else { label.clone() };
        let Some(assembly) = &self.assembly else {
            return self.fabric(
                vec![KernelPlan { name: name.clone(), ..KernelPlan::default() }],
                &name,
                false,
                |this| {
                    this.circuit(flow, node, tasklet)?;
                    this.block.statements.extend(this.assembly.iter_mut().flat_map(|it| it.beside.drain(..)));
                    Ok(())
                },
            );
        };
        if !assembly.beside.is_empty() || !assembly.kernels[assembly.kernel].after.is_empty() {
            return self.unsupported(NOT_ALONE);
        }
        let (kernel, mut wiring) = (assembly.kernel, Wiring::default());
        for edge in state.in_edges(node).into_iter().chain(state.out_edges(node)) {
            self.wire(flow, (node, edge), kernel, &mut wiring)?;
        }
        let mut seen: FxHashSet<Name> = wiring.ports.iter().map(|port| port.0.clone()).collect();
        seen.extend(tasklet.ignored_symbols.iter().cloned());
        let mut parameters = Vec::new();
        for word in tasklet.code.words().map(Name::from).filter(|word| seen.insert(word.clone())) {
            match self.symbol(&word)? {
                Some(Value { kind: ValueKind::Int(number), .. }) => parameters.push((word, number)),
                Some(value) => self.control(&mut wiring, word, Wire::Scalar, value)?,
                None => {}
            }
        }
        self.control(&mut wiring, "start".into(), Wire::Start, Value::whole(1, Prim::UInt8))?;
        let arguments = wiring.ports.iter().map(|port| self.address(port.2.clone())).collect();
        let body = StatementKind::invoke(Helper::CIRCUIT, arguments, None).at(self.origin).into();
        let code = UserCode { text: tasklet.code.text.to_string(), location: self.origin.part(Part::Code(None)) };
        let ports = wiring.ports.into_iter().map(|(name, wire, _)| (name, wire)).collect();
        let circuit =
            Some(Circuit { code, parameters, ports, cores: self.cores(Properties(&state.flow[node].extras))? });
        let assembly = self.assembly.as_mut().expect("it was there above");
        let starter = *assembly.starter.get_or_insert_with(|| {
            assembly.kernels.push(KernelPlan { name: format!("{name}_start").into(), ..KernelPlan::default() });
            assembly.kernels.len() - 1
        });
        let control = self.as_element(
            Element { name: format!("start_{name}").into(), kernel: starter, ..Element::default() },
            wiring.control,
        );
        let circuit = self.as_element(Element { name, kernel, circuit, ..Element::default() }, body);
        let beside = [control].into_iter().chain(wiring.carriers).chain([circuit]).collect();
        self.assembly.as_mut().expect("it was there above").beside = beside;
        Ok(())
    }

    fn as_element(&self, element: Element, body: Block) -> Statement {
        StatementKind::Scoped(Scoping::Element(Box::new(element)), body).at(self.origin)
    }

    fn wire(
        &mut self,
        flow: &mut Flow<'p>,
        (node, edge): (NodeId, EdgeId),
        kernel: usize,
        wiring: &mut Wiring,
    ) -> Result<()> {
        let (state, memlet) = (flow.state, flow.memlet(edge));
        let is_input = state.destination(edge) == node;
        let (name, connectors, end, wire) = match is_input {
            true => (&state.flow[edge].destination_connector, &state.flow[node].inputs, End::Source, Wire::Input),
            false => (&state.flow[edge].source_connector, &state.flow[node].outputs, End::Destination, Wire::Output),
        };
        let Some(name) = name else { return Ok(()) };
        if flow.data_at(flow.end(edge, end)).is_none() || wiring.ports.iter().any(|port| port.0 == *name) {
            return self.unsupported(format!("`{name}` must have one edge, and that must lead to data"));
        }
        let window = self.reached(flow, edge, end)?.1;
        let stored = self.streamed(&window).unwrap_or(self.variables[window.variable()].ty);
        if self.streamed(&window).is_some() {
            if !self.variables.is_fifo(window.variable()) || !window.is_one_element() {
                return self.unsupported(format!("`{name}` must be one stream, in an FPGA's storage"));
            }
            wiring.ports.push((name.clone(), wire, window.first));
            return Ok(());
        }
        if is_input && memlet.data.as_ref().is_some_and(|data| self.descriptor(data).is_ok_and(|it| it.is_scalar())) {
            return self.control(wiring, name.clone(), Wire::Scalar, self.variables.load(window.first));
        }
        let ty = match connectors.get(name).and_then(Option::as_ref) {
            Some(dtype @ DType::Vector(..)) => self.ty(dtype, name, self.origin)?,
            _ => stored,
        };
        let fifo = Window::from(self.wire_fifo(name, ty)?);
        let (from, to, verb) = if is_input { (&window, &fifo, "read") } else { (&fifo, &window, "write") };
        let body = self.block_of(|this| this.copy_on_chip(from, to, None, memlet.wcr.as_ref()))?;
        let carrier = Element { name: format!("{verb}_{name}").into(), kernel, ..Element::default() };
        wiring.carriers.push(self.as_element(carrier, body));
        if !is_input {
            let words = super::widths::count_as(self.lanes_in(&window), ty);
            self.control(wiring, name.clone(), Wire::Limit, Value::size(words))?;
        }
        wiring.ports.push((name.clone(), wire, fifo.first));
        Ok(())
    }

    fn wire_fifo(&mut self, name: &Name, element: Ty) -> Result<Place> {
        if element.bytes().is_none() {
            return self.unsupported(format!("`{name}` must hold numbers, or vectors of them"));
        }
        Ok(Place::scalar(self.new_fifo(name.clone(), element, DEPTH, self.origin)))
    }

    fn control(&mut self, wiring: &mut Wiring, name: Name, wire: Wire, value: Value) -> Result<()> {
        let called = if wire == Wire::Limit { format!("{name}_limit").into() } else { name.clone() };
        let fifo = self.wire_fifo(&called, value.ty)?;
        wiring.control.append(self.block_of(|this| this.push(&fifo, value))?);
        wiring.ports.push((name, wire, fifo));
        Ok(())
    }

    fn cores(&self, properties: Properties) -> Result<Vec<IpCore>> {
        let text = |json: &Json| json.as_str().map_or_else(|| json.to_string().into(), Name::from);
        let core = |(module, json): &(Name, Json)| {
            let [name, vendor, version] = ["name", "vendor", "version"].map(|key| json.get(key).map(text));
            let settings = json.get("params").map_or(&[][..], Json::members);
            let settings = settings.iter().map(|(key, value)| (key.clone(), text(value))).collect();
            Some(IpCore { module: module.clone(), identity: [name?, vendor?, version?], settings })
        };
        match properties.json("ip_cores").iter().flat_map(Json::members).map(core).collect() {
            Some(cores) => Ok(cores),
            None => self.unsupported("each of `ip_cores` needs a `name`, a `vendor` and a `version`"),
        }
    }
}
