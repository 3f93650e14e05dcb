//! The properties that have no field in the IR, and which of them are worth keeping.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// What an element holds outside its `attributes` is among its extras too, with this before its key.
pub const OUTER_PREFIX: &str = "_outer_";

/// Among a nested graph's extras: the graph stands inside a string, as DaCe wrote it until 2019.
pub const QUOTED_GRAPH: &str = "graph_in_string";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Worth {
    /// It bears on meaning or on generated code, or it is not known.
    Meaning,
    /// It tells where the element came from or how it is drawn, or DaCe derives it.
    Metadata,
    /// It has its default value, repeats another, or no release reads it any more.
    Nothing,
}

const NULL: &[&str] = &["null"];
const NO: &[&str] = &["false"];
const YES: &[&str] = &["true"];
const ZERO: &[&str] = &["0", "\"0\""];
const ONE: &[&str] = &["1", "\"1\""];
const EMPTY: &[&str] = &["{}", "[]", "\"\"", "null"];
const UNINSTRUMENTED: &[&str] = &[
    "\"No_Instrumentation\"",
    "\"InstrumentationType.No_Instrumentation\"",
    "\"DataInstrumentationType.No_Instrumentation\"",
];
const ALWAYS: &[&str] = &[r#"{"string_data":"1","language":"CPP"}"#, r#"{"language":"CPP","string_data":"1"}"#];

/// Keys, with the minified values that mean their default.
type Table = &'static [(&'static [&'static str], &'static [&'static str])];

const GENERAL: Table = &[
    (
        &[
            "allow_conflicts",
            "allow_oob",
            "gpu_force_syncthreads",
            "no_inline",
            "nosync",
            "pool",
            "unroll",
            "wcr_nonatomic",
        ],
        NO,
    ),
    (&["allow_chiplet_threadblock_distribution", "drain_overlap", "init_overlap"], YES),
    (
        &[
            "alignment",
            "gpu_launch_bounds",
            "gpu_maxnreg",
            "gpu_min_warps_per_eu",
            "omp_chunk_size",
            "omp_num_threads",
            "unroll_factor",
        ],
        ZERO,
    ),
    (&["collapse", "veclen"], ONE),
    (&["build_folder", "ext_sdfg_path", "gpu_block_size", "gradient", "materialize_func", "wcr_identity"], NULL),
    (
        &[
            "_pgrids",
            "_rdistrarrays",
            "_subarrays",
            "callback_mapping",
            "environments",
            "invariant_conditions",
            "ip_cores",
            "post_conditions",
            "pre_conditions",
            "unique_name",
        ],
        EMPTY,
    ),
    (&["location"], &["{}", "\"\"", "\"-1\"", "null"]),
    (&["instrument", "symbol_instrument"], UNINSTRUMENTED),
    (&["instrument_condition", "symbol_instrument_condition"], ALWAYS),
    (&["omp_schedule"], &["\"Default\"", "\"OMPScheduleType.Default\""]),
    (&["access_policy"], &[r#"{"type":"CopyOnAccess"}"#]),
    // On by default until 1.0, and so in most older files.
    (&["openmp_sections"], NO),
    // Of 2019.
    (&[QUOTED_GRAPH, "flatten", "is_async", "remote", "toplevel"], NO),
    (&["wcr_conflict"], YES),
    // Of structures, tensors and process grids.
    (&["name", "value_dtype", "tensor_shape", "indices", "index_ordering", "value_count"], &[]),
    (&["is_subgrid", "parent_grid", "color", "exact_grid", "root", "subshape", "pgrid", "correspondence"], &[]),
    (&["array_a", "array_b"], &[]),
];

/// Of DaCe's own library nodes; another package may give the same keys other defaults.
const LIBRARY: Table = &[
    (&["accumulator_type", "algorithm", "compute_type", "m", "n", "k", "permutation", "mask", "shift"], NULL),
    (&["bcast_grid", "fcomm", "grid", "reduce_grid", "recv_counts", "recv_displs", "send_counts"], NULL),
    (&["back", "conjugate", "nonblocking", "overwrite", "transA", "transB"], NO),
    (&["cin", "lower", "one_based", "sync", "use_getri"], YES),
    (&["alpha", "factor", "m_tile_size", "n_tile_size"], ONE),
    (&["beta"], ZERO),
    (&["boundary_conditions", "fields", "iterator_mapping"], EMPTY),
    (&["a", "axes", "code", "dim", "direction", "dtype", "einsum_str", "identity", "left_axes", "op"], &[]),
    (&["redistr", "right_axes", "scope", "size", "transa", "value", "wcr"], &[]),
    (&["gather_grid", "scatter_grid", "subarray_type", "inputdict", "outputdict"], &[]),
];

const METADATA: Table = &[
    (&["guid", "hash", "debuginfo", "layout", "orig_sdfg", "transformation_hist", "logical_groups"], EMPTY),
    // Of the call that a region was made from.
    (&["arguments"], EMPTY),
    (&["is_collapsed"], NO),
    (&["executions"], ZERO),
    (&["dynamic_executions"], YES),
    (&["ranges", "optional", "_outer_source_files", "_outer_error"], EMPTY),
];

const UNREAD: Table = &[
    (&["src_subset", "dst_subset", "using_explicit_control_flow", "using_experimental_blocks"], &[]),
    (&["access", "access_order", "arg_types", "debuginfo2", "param_types"], &[]),
];

struct Property {
    worth: Worth,
    defaults: &'static [&'static str],
    is_of_library: bool,
}

static PROPERTIES: LazyLock<FxHashMap<&str, Property>> = LazyLock::new(|| {
    let tables = [
        (GENERAL, Worth::Meaning, false),
        (LIBRARY, Worth::Meaning, true),
        (METADATA, Worth::Metadata, false),
        (UNREAD, Worth::Nothing, false),
    ];
    let mut properties = FxHashMap::default();
    for (table, worth, is_of_library) in tables {
        for &(keys, defaults) in table {
            properties.extend(keys.iter().map(|key| (*key, Property { worth, defaults, is_of_library })));
        }
    }
    properties
});

/// Whose property it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    Element,
    DaceLibrary,
    /// A class that DaCe does not have, which may use any key for a purpose of its own.
    Foreign,
}

/// The properties that every class of node, block or data inherits.
const INHERITED: &[&str] =
    &["guid", "debuginfo", "debuginfo2", "is_collapsed", "layout", "instrument", "location", "environments"];

/// `is_among` tells whether the value is one of some minified texts.
pub(crate) fn worth(owner: Owner, key: &str, is_among: impl Fn(&[&str]) -> bool) -> Worth {
    let applies = |property: &&Property| match owner {
        Owner::Element => !property.is_of_library,
        Owner::DaceLibrary => true,
        Owner::Foreign => INHERITED.contains(&key),
    };
    match PROPERTIES.get(key).filter(applies) {
        Some(property) if is_among(property.defaults) => Worth::Nothing,
        Some(property) => property.worth,
        None if key.starts_with("_meta") => Worth::Nothing,
        // DaCe writes what is not set as null.
        None if owner == Owner::Element && is_among(NULL) => Worth::Metadata,
        None => Worth::Meaning,
    }
}

/// The keys that some release of DaCe has, and that may stand in `Extras`.
pub fn known_properties() -> impl Iterator<Item = &'static str> {
    [GENERAL, LIBRARY, METADATA].into_iter().flatten().flat_map(|row| row.0).copied()
}

/// Whether it is one of [`known_properties`], or stands for a key outside `attributes`.
pub fn is_known_property(key: &str) -> bool {
    key.starts_with(OUTER_PREFIX) || PROPERTIES.get(key).is_some_and(|property| property.worth != Worth::Nothing)
}
