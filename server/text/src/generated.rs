//! Tells the names and labels that DaCe and its frontends make up from those that people choose.

/// Words that frontends put into the name of an intermediate value.
const OPERATION_WORDS: &[&str] = &[
    "and", "div", "eq", "expr", "floordiv", "ge", "gt", "gte", "index", "le", "lt", "lte", "matmul", "max", "min",
    "minus", "mod", "ne", "neg", "not", "or", "plus", "pow", "slice", "times", "tmp",
];

/// Words of the labels that DaCe's frontends, expansions and transformations give.
const LABEL_WORDS: &[&str] = &[
    "assign",
    "block",
    "body",
    "cond",
    "copyin",
    "copyout",
    "dataflow",
    "end",
    "endfor",
    "endif",
    "entry",
    "exit",
    "exitstate",
    "fused",
    "guard",
    "identity",
    "indirection",
    "init",
    "initstate",
    "latch",
    "loop",
    "map",
    "mapstate",
    "nested",
    "preheader",
    "reduce",
    "sdfg",
    "sdfgbegin",
    "state",
    "tasklet",
];

/// Whether a transient or a map's parameter has a name that text may leave out.
pub fn is_generated_name(name: &str) -> bool {
    if name.starts_with('_') {
        return !name.starts_with("__return");
    }
    let words: Vec<&str> = name.split('_').collect();
    let is_counter = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    words.len() > 1 && words.iter().any(|word| is_counter(word) || OPERATION_WORDS.contains(word))
}

pub fn is_generated_label(label: &str) -> bool {
    let stem = label.trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase();
    let is_plain_word = |word: &str| !word.is_empty() && word.chars().all(char::is_alphabetic);
    let words = || stem.split('_');
    // Python's frontend names a graph after its module, which makes many words.
    words().count() > 3 || !words().all(is_plain_word) || words().any(|word| LABEL_WORDS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_made_up_names() {
        for name in ["__tmp3", "_i0", "A_slice_plus_B_slice", "x_index", "zfac_0", "tmp_call_12"] {
            assert!(is_generated_name(name), "{name}");
        }
        for name in ["tmp", "zre_ice", "x0", "index", "__return_1"] {
            assert!(!is_generated_name(name), "{name}");
        }
    }

    #[test]
    fn tells_made_up_labels() {
        for label in ["", "_1", "state", "state0", "BinOp_12", "T_l12_c4", "add_map", "MapState", "a b"] {
            assert!(is_generated_label(label), "{label}");
        }
        for label in ["step", "stage1", "read_input", "Swap"] {
            assert!(!is_generated_label(label), "{label}");
        }
    }
}
