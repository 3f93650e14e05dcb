//! Gives each variable a name that is the user's where it can be, legal in C and C++, and unique in its scope.

use rustc_hash::{FxHashMap, FxHashSet};

const KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t \
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue \
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if \
    inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct \
    switch template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void \
    volatile wchar_t while xor xor_eq";

/// Macros of the standard headers, and names that generated code uses itself.
const TAKEN: &str = "alloca assert complex errno imaginary linux math_errhandling offsetof stderr stdin stdout unix \
    BUFSIZ DOMAIN EOF HUGE INFINITY MAXFLOAT NAN NDEBUG NULL OVERFLOW SNAN SNANF SNANL UNDERFLOW WEOF WCONTINUED \
    WEXITED WNOHANG WNOWAIT WSTOPPED WUNTRACED E2BIG EACCES EAGAIN EBADF EBUSY EDOM EEXIST EFAULT EINTR EINVAL EIO \
    ELOOP EPERM EPIPE ERANGE ETIME BYTE_ORDER BIG_ENDIAN LITTLE_ENDIAN CHAR_BIT RAND_MAX SIZE_MAX \
    INT_MAX INT_MIN LONG_MAX LONG_MIN PATH_MAX NAME_MAX LINE_MAX TMP_MAX \
    threadIdx blockIdx blockDim gridDim warpSize sdfg std dace kernel state State handle external_memory pyobject int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t size_t";

const MACRO_PREFIXES: &[&str] = &[
    "ENO", "M_", "FP_", "HUGE_", "INT8_", "INT16_", "INT32_", "INT64_", "UINT", "EXIT_", "SEEK_", "SDFG_", "MPI_",
    "DACE_",
];

const LONGEST: usize = 40;
const LONGEST_TAIL: usize = 20;
const LONGEST_KERNEL: usize = 26;

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The runs of ASCII letters and digits in a text, joined by `_`.
pub fn joined_words(text: &str) -> String {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

pub struct Namer {
    used: FxHashSet<String>,
    /// For each stem, how many names from it are in use.
    counts: FxHashMap<String, usize>,
    /// Each name with its stem and the stem's earlier count, oldest first.
    given: Vec<(String, String, usize)>,
}

impl Default for Namer {
    fn default() -> Self {
        let used = KEYWORDS.split_whitespace().chain(TAKEN.split_whitespace()).map(String::from).collect();
        Self { used, counts: FxHashMap::default(), given: Vec::new() }
    }
}

impl Namer {
    /// A field can have the name of anything outside its struct, but for a keyword.
    pub fn for_fields() -> Self {
        Self {
            used: KEYWORDS.split_whitespace().map(String::from).collect(),
            counts: FxHashMap::default(),
            given: Vec::new(),
        }
    }

    /// Keeps a name from being given.
    pub fn reserve(&mut self, name: &str) {
        self.used.insert(name.into());
    }

    /// The name itself where that is possible at all, as the user's code may know it.
    pub fn verbatim(&mut self, wanted: &str) -> String {
        if is_identifier(wanted) && self.used.insert(wanted.into()) { wanted.into() } else { self.fresh(wanted) }
    }

    pub fn fresh(&mut self, wanted: &str) -> String {
        // C++ keeps names with two underscores in a row, and many that start with one, for itself.
        let is_reserved =
            wanted.contains("__") || wanted.strip_prefix('_').is_some_and(|rest| !rest.starts_with(char::is_lowercase));
        let mut stem = if is_identifier(wanted) && !is_reserved { wanted.into() } else { joined_words(wanted) };
        // Frontends put the path of every inlined function before a name.
        if let Some(cut) = stem
            .match_indices('_')
            .map(|(at, _)| at + 1)
            .find(|at| stem.len() - at <= LONGEST_TAIL)
            .filter(|_| stem.len() > LONGEST)
        {
            stem.drain(..cut);
        }
        if stem == "return" || stem.starts_with("return_") {
            stem = stem.replacen("return", "result", 1);
        }
        let may_be_macro =
            !stem.contains(char::is_lowercase) && MACRO_PREFIXES.iter().any(|prefix| stem.starts_with(prefix));
        if !is_identifier(&stem) || may_be_macro {
            stem.insert(0, 'v');
        }
        let count = self.counts.entry(stem.clone()).or_default();
        let earlier = *count;
        let name = loop {
            *count += 1;
            let name = if *count == 1 { stem.clone() } else { format!("{}_{count}", stem.trim_end_matches('_')) };
            if self.used.insert(name.clone()) {
                break name;
            }
        };
        self.given.push((name.clone(), stem, earlier));
        name
    }

    /// For a kernel or a module: Vitis limits its name and that of its instance to 64 characters together.
    pub fn short(&mut self, prefix: &str, wanted: &str) -> String {
        let joined = joined_words(wanted);
        let tail = joined[(prefix.len() + joined.len()).saturating_sub(LONGEST_KERNEL)..].trim_start_matches('_');
        self.fresh(format!("{prefix}{tail}").trim_end_matches('_'))
    }

    /// Where a scope begins.
    pub fn mark(&self) -> usize {
        self.given.len()
    }

    /// Frees the names given since the mark.
    pub fn release(&mut self, mark: usize) {
        for (name, stem, earlier) in self.given.drain(mark..).rev() {
            self.used.remove(&name);
            self.counts.insert(stem, earlier);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_legal_and_unique_until_their_scope_ends() {
        let mut names = Namer::default();
        let given =
            ["register", "__i0", "i0", "_", "größe", "2x", "__return", "NAN", "_fict_", "_fict_", "_A", "M_PI", "M_in"]
                .map(|name| names.fresh(name));
        assert_eq!(
            given,
            [
                "register_2",
                "i0",
                "i0_2",
                "v",
                "gr_e",
                "v2x",
                "result",
                "NAN_2",
                "_fict_",
                "_fict_2",
                "A",
                "vM_PI",
                "M_in"
            ]
        );
        let mark = names.mark();
        assert_eq!([names.fresh("i0_3"), names.fresh("i0")], ["i0_3", "i0_4"]);
        names.release(mark);
        assert_eq!(names.fresh("i0"), "i0_3");
    }
}
