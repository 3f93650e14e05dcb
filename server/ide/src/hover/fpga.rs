//! Where an element lies on an FPGA.

use sdfg_analysis::Constants;
use sdfg_analysis::fpga::{Banks, Site};
use sdfg_ir::{BlockId, GraphId, Name, NameMap, NodeId, NodeKind, Storage};

use super::Context;
use crate::element::Element;
use crate::fpga;
use crate::markdown::{Card, Phrase, code, words};
use crate::phrases::{kernel_summary, loop_style};

pub(super) fn add(card: &mut Card, cx: Context, element: &Element) {
    let values = NameMap::default();
    let constants = Constants::new(cx.program, cx.facts, &values);
    let site = |block: BlockId| Site { program: cx.program, facts: cx.facts, graph: cx.id, block };
    match *element {
        Element::Data(ref name) => card.facts("Bank", banks(cx, &constants, cx.id, name)),
        Element::Block(block) if cx.program[block].state().is_some() => {
            let partitions = site(block).partitions(false);
            card.facts(
                "Kernel",
                partitions
                    .iter()
                    .flat_map(|it| fpga::kernels(site(block), &constants, it))
                    .map(|it| kernel_summary(&it)),
            );
        }
        Element::Node(block, node) => self::node(card, cx, &constants, site(block), node),
        Element::Edge(block, edge) => {
            let name = site(block).state().flow[edge].memlet.data.as_ref();
            card.facts("Bank", name.and_then(|name| banks(cx, &constants, cx.id, name)));
        }
        _ => {}
    }
}

fn node(card: &mut Card, cx: Context, constants: &Constants, site: Site, node: NodeId) {
    let node = match site.state().flow[node].kind {
        NodeKind::Exit { entry } => entry.unwrap_or(node),
        _ => node,
    };
    card.facts("Bank", site.state().flow[node].access().and_then(|it| banks(cx, constants, cx.id, &it.data)));
    let Some((top, partition, holder)) = fpga::launch_around(site, node) else { return };
    let plans: Vec<_> = partition.elements.iter().filter(|plan| plan.nodes.contains(&holder)).collect();
    let Some(first) = plans.first() else { return };
    card.fact("Kernel", kernel_summary(&fpga::kernels(top, constants, &partition)[first.kernel]));
    let elements = plans.iter().map(|plan| match fpga::element(top, constants, plan).instances {
        1 => code(&plan.name),
        instances => code(&plan.name).words(", of which ").number(instances.unsigned_abs()).words(" run side by side"),
    });
    card.fact("Processing element", Phrase::list(elements));
    card.facts("Loop", site.loop_style(constants, node).map(|style| loop_style(style).1));
}

/// The outermost declaration decides.
fn banks(cx: Context, constants: &Constants, mut graph: GraphId, name: &Name) -> Option<Phrase> {
    let mut name = name.clone();
    loop {
        let storage = cx.facts.storage(graph, &name).filter(|it| it.value == Storage::FpgaGlobal)?;
        let data = cx.program[graph].find_data(&name)?;
        (graph, name) = match storage.reason {
            sdfg_analysis::Reason::Argument { name, .. } => (cx.facts.caller(graph)?.graph, name),
            sdfg_analysis::Reason::Viewed { name, .. } => (graph, name),
            _ if data.is_scalar() || data.is_stream() => return None,
            _ => {
                let banks = Banks::of(constants, graph, data).ok()?;
                return Some(
                    banks.map_or(words("the platform's default"), |it| Phrase::default().message(&it.to_string())),
                );
            }
        };
    }
}
