//! A SystemVerilog tasklet as a module, within a wrapper that has only streams.

use sdfg_ir::Origin;
use sdfg_kernel::{Block, Circuit, Place, StatementKind, Ty, ValueKind, Variables, Wire};

use crate::namer::Namer;
use crate::writer::Writer;

/// Vendors' cores ask for up to this many cycles of reset.
const RESET_CYCLES: u32 = 16;

pub struct Module {
    pub name: String,
    pub origin: Origin,
    pub circuit: Circuit,
    pub ports: Vec<Bus>,
    /// On an FPGA, the position of each port's stream among the design's links.
    pub links: Vec<usize>,
}

/// An AXI stream of the wrapper.
pub struct Bus {
    pub bus: String,
    pub wire: Wire,
    pub fifo: Place,
    /// The tasklet's name for it.
    connector: String,
    word: Ty,
}

impl Bus {
    fn bits(&self) -> usize {
        8 * self.word.bytes().unwrap_or(1)
    }

    fn shape(&self) -> String {
        match self.word.width() as usize {
            _ if self.word.part().is_none() => format!("[{}:0]", self.bits() - 1),
            lanes => format!("[{}:0][{}:0]", lanes - 1, self.bits() / lanes - 1),
        }
    }

    fn is_control(&self) -> bool {
        !matches!(self.wire, Wire::Input | Wire::Output)
    }
}

impl Module {
    /// `body` is that of the circuit's element.
    pub fn new(name: String, origin: Origin, circuit: &Circuit, body: &Block, variables: &Variables) -> Self {
        let StatementKind::Invoke(call) = &body.statements[0].kind else { unreachable!("a circuit is one call") };
        let mut namer = Namer::for_fields();
        let bus = |((connector, wire), argument): (&(sdfg_ir::Name, Wire), &sdfg_kernel::Value)| {
            let ValueKind::Address(fifo) = &argument.kind else { unreachable!("it takes FIFOs") };
            let word = variables.types.streamed(variables[fifo.variable].ty).expect("it is a FIFO");
            let (side, tail) =
                (if *wire == Wire::Output { "m" } else { "s" }, if *wire == Wire::Limit { "_limit" } else { "" });
            let bus = namer.fresh(format!("{side}_axis_{connector}{tail}").trim_end_matches('_'));
            Bus { bus, wire: *wire, fifo: fifo.clone(), connector: connector.to_string(), word }
        };
        let ports = circuit.ports.iter().zip(&call.arguments).map(bus).collect();
        Self { name, origin, circuit: circuit.clone(), ports, links: Vec::new() }
    }

    /// The C++ that runs Verilator's model between these FIFOs.
    pub fn simulate(&self, out: &mut Writer, fifos: impl Iterator<Item = String>) {
        out.open(&format!("sdfg::simulate<::V{}>([&](auto& sdfg_model, sdfg::Wires& sdfg_wires)", self.name));
        for (Bus { bus, wire, .. }, fifo) in self.ports.iter().zip(fifos) {
            let signals = ["tdata", "tvalid", "tready"].map(|signal| format!("sdfg_model.{bus}_{signal}")).join(", ");
            out.line(&format!(
                "sdfg_wires.{}({fifo}, {signals});",
                if *wire == Wire::Output { "output" } else { "input" }
            ));
        }
        out.close(");");
    }

    pub fn source(&self) -> Writer {
        let mut out = Writer::default();
        self.core(&mut out);
        out.verbatim("");
        self.wrapper(&mut out);
        out.trace(0, [self.origin]);
        out
    }

    fn core(&self, out: &mut Writer) {
        let mut ports = Vec::from(
            ["input ap_aclk", "input ap_areset", "input ap_start", "output ap_done", "input scalars_valid"]
                .map(String::from),
        );
        for port in &self.ports {
            let (name, shape, keep) = (&port.connector, port.shape(), format!("[{}:0]", port.bits() / 8 - 1));
            let (along, against, side) = match port.wire {
                Wire::Input => ("input", "output reg", "s"),
                Wire::Output => ("output reg", "input", "m"),
                Wire::Scalar => {
                    ports.push(format!("input {shape} {name}"));
                    continue;
                }
                Wire::Start | Wire::Limit => continue,
            };
            let bus = format!("{side}_axis_{name}");
            ports.extend([
                format!("{along} {bus}_tvalid"),
                format!("{along} {shape} {bus}_tdata"),
                format!("{against} {bus}_tready"),
            ]);
            ports.extend([format!("{along} {keep} {bus}_tkeep"), format!("{along} {bus}_tlast")]);
        }
        let parameters: Vec<_> =
            self.circuit.parameters.iter().map(|(name, value)| format!("parameter {name} = {value}")).collect();
        let parameters = if parameters.is_empty() { String::new() } else { format!(" #({})", parameters.join(", ")) };
        listing(out, &format!("module {}_tasklet{parameters} (", self.name), &ports);
        out.indent();
        out.foreign(&self.circuit.code);
        out.outdent();
        out.verbatim("endmodule");
    }

    fn wrapper(&self, out: &mut Writer) {
        let mut ports = vec!["input ap_clk".to_owned(), "input ap_rst_n".into()];
        for port @ Bus { bus, .. } in &self.ports {
            let (along, against) = if port.wire == Wire::Output { ("output", "input") } else { ("input", "output") };
            ports.push(format!("{along} [{}:0] {bus}_tdata", port.bits() - 1));
            ports.extend([format!("{along} {bus}_tvalid"), format!("{against} {bus}_tready")]);
        }
        out.verbatim("// Each launch sends one word through every control stream. That resets the tasklet, which then runs freely.");
        listing(out, &format!("module {} (", self.name), &ports);
        out.indent();
        self.control(out);
        let mut pins = Vec::from(
            [
                ".ap_aclk(ap_clk)",
                ".ap_areset(!running)",
                ".ap_start(running && !was_running)",
                ".ap_done()",
                ".scalars_valid(running)",
            ]
            .map(String::from),
        );
        for Bus { bus, wire, connector, .. } in &self.ports {
            let limit = self.ports.iter().find(|it| it.wire == Wire::Limit && it.connector == *connector);
            match wire {
                Wire::Scalar => pins.push(format!(".{connector}({bus}_held)")),
                Wire::Input => {
                    out.verbatim(&format!("wire {bus}_wanted;"));
                    out.verbatim(&format!("assign {bus}_tready = running && {bus}_wanted;"));
                    let signals = [
                        format!("tvalid(running && {bus}_tvalid)"),
                        format!("tdata({bus}_tdata)"),
                        format!("tready({bus}_wanted)"),
                        "tkeep('1)".into(),
                        "tlast(1'b0)".into(),
                    ];
                    pins.extend(signals.map(|signal| format!(".s_axis_{connector}_{signal}")));
                }
                Wire::Output => {
                    let below_limit =
                        limit.map_or(String::new(), |limit| format!(" && {bus}_sent != {}_held", limit.bus));
                    if limit.is_some() {
                        out.verbatim(&format!("reg [63:0] {bus}_sent;"));
                        out.verbatim(&format!("always @(posedge ap_clk) {bus}_sent <= running ? {bus}_sent + 64'({bus}_tvalid && {bus}_tready) : 0;"));
                    }
                    out.verbatim(&format!("wire {bus}_offered, {bus}_open;"));
                    out.verbatim(&format!("assign {bus}_open = running{below_limit};"));
                    out.verbatim(&format!("assign {bus}_tvalid = {bus}_open && {bus}_offered;"));
                    let signals = [
                        format!("tvalid({bus}_offered)"),
                        format!("tdata({bus}_tdata)"),
                        format!("tready({bus}_open && {bus}_tready)"),
                        "tkeep()".into(),
                        "tlast()".into(),
                    ];
                    pins.extend(signals.map(|signal| format!(".m_axis_{connector}_{signal}")));
                }
                Wire::Start | Wire::Limit => {}
            }
        }
        out.verbatim("");
        listing(out, &format!("{}_tasklet tasklet (", self.name), &pins);
        out.outdent();
        out.verbatim("endmodule");
    }

    fn control(&self, out: &mut Writer) {
        let controls: Vec<_> = self.ports.iter().filter(|port| port.is_control()).collect();
        let (last, offered) = (controls.len() - 1, controls.iter().rev().map(|it| format!("{}_tvalid", it.bus)));
        let text = format!(
            "wire [{last}:0] offered = {{{}}};
reg [{last}:0] arrived;
reg [7:0] resetting;
reg started, was_running;
wire running = started && resetting == 0 && arrived == 0 && offered == 0;

always @(posedge ap_clk) begin
    started <= ap_rst_n && (started || &arrived);
    arrived <= !ap_rst_n || &arrived ? '0 : arrived | offered;
    resetting <= !ap_rst_n || &arrived ? 8'd{RESET_CYCLES} : resetting - 8'(resetting != 0);
    was_running <= running;
end
",
            sdfg_ir::listed(offered)
        );
        out.lines(&text);
        for (at, port @ Bus { bus, .. }) in controls.into_iter().enumerate() {
            out.verbatim(&format!("assign {bus}_tready = ap_rst_n && !arrived[{at}];"));
            if port.wire != Wire::Start {
                out.verbatim(&format!("reg [{}:0] {bus}_held;", port.bits() - 1));
                out.verbatim(&format!(
                    "always @(posedge ap_clk) if ({bus}_tvalid && {bus}_tready) {bus}_held <= {bus}_tdata;"
                ));
            }
        }
    }
}

fn listing(out: &mut Writer, head: &str, items: &[String]) {
    out.verbatim(head);
    for (at, item) in items.iter().enumerate() {
        out.verbatim(&format!("    {item}{}", if at + 1 < items.len() { "," } else { "" }));
    }
    out.verbatim(");");
}
