//! Kernels, processing elements and pipelines, after the heads of states and maps.

use sdfg_analysis::Constants;
use sdfg_analysis::fpga::Site;
use sdfg_ir::{Device, NameMap, Origin};

use super::{Finder, HintKind, Inferred};
use crate::fpga;
use crate::markdown::{Phrase, grouped, words};
use crate::phrases::{kernel_summary, loop_style};

impl Finder<'_> {
    pub(super) fn fpga(&mut self, site: Site) {
        let (values, state) = (NameMap::default(), site.state());
        let constants = Constants::new(self.program, self.facts, &values);
        for partition in site.partitions(false) {
            for kernel in fpga::kernels(site, &constants, &partition) {
                let bytes = kernel.on_chip_bytes.map(|it| format!(", {} B on chip", grouped(it.unsigned_abs().into())));
                let label = format!("kernel {}{}", kernel.name, bytes.unwrap_or_default());
                self.remark(kernel.origin, HintKind::Kernel, label, kernel_summary(&kernel));
            }
            for plan in partition.elements.iter().filter(|_| partition.elements.len() > 1) {
                let mut own = plan.nodes.iter().filter(|node| !plan.inputs.contains(node));
                let code = own.clone().find(|node| state.flow[**node].access().is_none());
                let copy = || own.find_map(|node| state.in_edges(*node).first().map(|edge| state.flow[*edge].origin));
                let Some(origin) = code.map(|node| state.flow[*node].origin).or_else(copy) else { continue };
                let instances = Some(fpga::element(site, &constants, plan).instances).filter(|it| *it != 1);
                let label = format!("PE {}{}", plan.name, instances.map(|it| format!(" × {it}")).unwrap_or_default());
                self.remark(
                    origin,
                    HintKind::Element,
                    label,
                    words("A processing element, which runs beside the others"),
                );
            }
        }
        for entry in state.flow.node_indices() {
            let is_on_fpga =
                self.facts.runner(site.block, Some(entry)).is_some_and(|it| it.device == Some(Device::Fpga));
            if let Some((label, reason)) =
                is_on_fpga.then(|| site.loop_style(&constants, entry)).flatten().map(loop_style)
            {
                self.remark(
                    state.flow[entry].origin,
                    HintKind::Loop,
                    label.into(),
                    words("This loop is ").then(reason),
                );
            }
        }
    }

    /// No attribute says it, so it stands at the end of the line on which the element starts.
    fn remark(&mut self, origin: Origin, kind: HintKind, label: String, reason: Phrase) {
        let (source, range) = (self.snapshot.source(), self.snapshot.source().whole(origin));
        let start = if range.start < range.end { range.start } else { source.range(&origin.into()).start } as usize;
        let line = source.text()[start..].split(['\n', '\r']).next().unwrap_or_default();
        self.found.push(Inferred::new((start + line.len()) as u32, kind, label, reason, false));
    }
}
