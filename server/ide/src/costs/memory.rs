//! The bytes of arguments and transients.

use sdfg_ir::{Data, DataKind, DataRole, Storage};

use super::count::{Count, Role, Value};
use super::walk::Walker;

pub const SIZELESS: &str = "a type has no known size";

/// The data of one storage that the caller provides, or that the graph allocates.
pub struct Holding {
    pub storage: Storage,
    pub is_transient: bool,
    pub containers: usize,
    pub bytes: Count,
}

impl Walker<'_> {
    /// Adds the data of the current graph. The arguments of a nested one are counted outside it.
    pub fn hold_data(&mut self) {
        let is_root = self.id == self.program.root;
        for (name, data) in &self.graph().data {
            if !(if data.transient { data.role == DataRole::Owned } else { is_root }) {
                continue;
            }
            let storage = self.facts.storage(self.id, name).map_or_else(|| data.storage.clone(), |it| it.value);
            let bytes = self.size(data).without(|it| it.role != Role::Size, "a size changes while the graph runs");
            let is_same = |it: &&mut Holding| it.storage == storage && it.is_transient == data.transient;
            match self.holdings.iter_mut().find(is_same) {
                Some(known) => {
                    (known.containers, known.bytes) = (known.containers + 1, bytes.plus(known.bytes.clone()))
                }
                None => self.holdings.push(Holding { storage, is_transient: data.transient, containers: 1, bytes }),
            }
        }
    }

    fn size(&self, data: &Data) -> Count {
        let element = data.dtype.bytes().map_or_else(|| Count::unknown(SIZELESS), Count::of);
        let each = match &data.kind {
            DataKind::Scalar | DataKind::Array => element,
            DataKind::Stream { buffer_size } => self.loops.repeated(&element, &self.value(buffer_size)),
            DataKind::Structure { members } => {
                members.values().map(|it| self.size(it)).fold(Count::default(), Count::plus)
            }
            DataKind::Containers { element: Some(element) } => self.size(element),
            DataKind::Containers { .. } | DataKind::Unknown(_) => Count::unknown(SIZELESS),
        };
        let (shape, total) = (Vec::from_iter(data.shape.iter().map(|it| self.value(it))), self.value(&data.total_size));
        // The factors say more than their product does, which may also be too large for an index.
        let is_packed = shape.iter().cloned().product::<Value>() == total;
        if is_packed { shape } else { vec![total] }
            .iter()
            .fold(each, |count, extent| self.loops.repeated(&count, extent))
    }
}
