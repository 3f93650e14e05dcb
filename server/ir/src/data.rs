//! Data descriptors and constants.

use std::sync::Arc;

use crate::{DType, Expr, Lifetime, Name, NameMap, Origin, Storage};

/// Properties that have no field in the IR, by DaCe's name, each as the minified JSON of its value.
///
/// Defaults are not among them. Metadata (GUIDs, layout, history, debug info) is only if the reader was asked for it.
pub type Extras = Vec<(Name, Arc<str>)>;

#[derive(Clone, Debug, PartialEq)]
pub struct Data {
    pub origin: Origin,
    pub kind: DataKind,
    pub role: DataRole,
    pub dtype: DType,
    /// `[1]` for a scalar. `strides` and `offset` always have the same length.
    pub shape: Vec<Expr>,
    /// In elements.
    pub strides: Vec<Expr>,
    /// Added to each index.
    pub offset: Vec<Expr>,
    pub total_size: Expr,
    /// Elements between the start of the allocation and the first element.
    pub start_offset: Expr,
    pub transient: bool,
    pub may_alias: bool,
    pub storage: Storage,
    pub lifetime: Lifetime,
    /// Memory banks and devices.
    pub location: NameMap<Name>,
    pub extras: Extras,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DataKind {
    Scalar,
    Array,
    Stream {
        buffer_size: Expr,
    },
    Structure {
        members: NameMap<Data>,
    },
    /// An array whose elements are arrays or structures.
    Containers {
        element: Option<Box<Data>>,
    },
    Unknown(Name),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DataRole {
    #[default]
    Owned,
    /// Another shape for the data that its access node is joined to.
    View,
    /// Points to whatever it was last set to.
    Reference,
}

impl Data {
    /// An argument with every default.
    pub fn scalar(origin: Origin, dtype: DType) -> Data {
        Data {
            origin,
            kind: DataKind::Scalar,
            role: DataRole::Owned,
            dtype,
            shape: vec![Expr::int(1)],
            strides: vec![Expr::int(1)],
            offset: vec![Expr::int(0)],
            total_size: Expr::int(1),
            start_offset: Expr::int(0),
            transient: false,
            may_alias: false,
            storage: Storage::Default,
            lifetime: Lifetime::Scope,
            location: NameMap::default(),
            extras: Extras::new(),
        }
    }

    /// The shape, the strides, the offset and the total size.
    pub fn layout(&self) -> impl Iterator<Item = &Expr> {
        self.shape.iter().chain(&self.strides).chain(&self.offset).chain([&self.total_size])
    }

    /// Of a structure, or of the structures that an array holds.
    pub(crate) fn member(&self, name: &str) -> Option<&Data> {
        match &self.kind {
            DataKind::Structure { members } => members.get(name),
            DataKind::Containers { element } => element.as_ref()?.member(name),
            _ => None,
        }
    }

    pub fn is_scalar(&self) -> bool {
        self.kind == DataKind::Scalar
    }

    pub fn is_stream(&self) -> bool {
        matches!(self.kind, DataKind::Stream { .. })
    }

    pub fn is_view(&self) -> bool {
        self.role == DataRole::View
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    pub descriptor: Data,
    /// Literals, in row-major order; one for a scalar.
    pub values: Vec<Expr>,
}
