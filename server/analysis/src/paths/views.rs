//! Which of its edges says what a view looks at.

use sdfg_ir::{EdgeId, NodeId, NodeKind, State};

use super::Paths;

impl Paths {
    /// The access node of the data that a view looks at.
    pub fn viewed(&self, state: &State, view: NodeId) -> Option<NodeId> {
        let edge = self.view_edge(state, view)?;
        let (source, destination) = self.ends(state, edge);
        Some(if state.destination(edge) == view { source } else { destination })
    }

    /// `None` if no edge leads to data, or if it is open which does.
    pub fn view_edge(&self, state: &State, view: NodeId) -> Option<EdgeId> {
        let of_node = |node| Some((node, self.find_view_edge(state, node)?));
        self.view_edges.get_or_init(|| state.flow.node_indices().filter_map(of_node).collect()).get(&view).copied()
    }

    fn find_view_edge(&self, state: &State, view: NodeId) -> Option<EdgeId> {
        let flow = &state.flow;
        let name = &flow[view].access()?.data;
        let moving = |edges: Vec<EdgeId>| -> Vec<EdgeId> {
            edges.into_iter().filter(|&edge| flow[edge].memlet.data.is_some()).collect()
        };
        let (inputs, outputs) = (moving(state.in_edges(view)), moving(state.out_edges(view)));
        let from_data = |edge: &EdgeId| flow[state.source(self.first(*edge))].access().is_some();
        let to_data = |edge: &EdgeId| flow[state.destination(self.last(*edge))].access().is_some();

        let marked_input = inputs.iter().find(|&&edge| flow[edge].destination_connector.as_deref() == Some("views"));
        let marked_output = outputs.iter().find(|&&edge| flow[edge].source_connector.as_deref() == Some("views"));
        let (input, output) = match (&inputs[..], &outputs[..]) {
            ([input], [output]) => (*input, *output),
            _ if marked_input.is_some() || marked_output.is_some() => {
                return marked_input.copied().filter(from_data).or(marked_output.copied().filter(to_data));
            }
            ([input], _) => return Some(*input).filter(from_data),
            (_, [output]) => return Some(*output).filter(to_data),
            ([input, ..], [output, ..]) if inputs.len() != outputs.len() => (*input, *output),
            _ => return None,
        };
        if !from_data(&input) || !to_data(&output) {
            return Some(input).filter(from_data).or(Some(output).filter(to_data));
        }
        if let Some(marked) = marked_input.or(marked_output) {
            return Some(*marked);
        }
        // Between two containers, the memlet that names the other one is the view's.
        match [input, output].map(|edge| flow[edge].memlet.data.as_ref() == Some(name)) {
            [true, true] => None,
            [true, false] => Some(output),
            [false, true] => Some(input),
            [false, false] => {
                let enters = flow[state.source(input)].scope().is_some();
                let leaves = matches!(flow[state.destination(output)].kind, NodeKind::Exit { .. });
                Some(if leaves && !enters { output } else { input })
            }
        }
    }
}
