//! What a rule is, and the rules that crates after the checks report.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// DaCe refuses it, or it provably cannot work.
    Error,
    /// It is likely wrong.
    Warning,
    Hint,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Hint => "hint",
        }
    }
}

/// A kind of finding. Declare one with [`rule!`](crate::rule), beside its check.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    pub code: &'static str,
    pub severity: Severity,
    /// The lines of its doc comment, in Markdown.
    pub doc: &'static [&'static str],
}

impl Rule {
    pub fn explanation(&self) -> String {
        self.doc.iter().map(|line| format!("{}\n", line.strip_prefix(' ').unwrap_or(line))).collect()
    }

    /// The first sentence of its page.
    pub fn summary(&self) -> String {
        let paragraph = self.explanation().lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
        paragraph.split_inclusive(". ").next().unwrap_or_default().trim_end().to_owned()
    }
}

/// Declares a rule, whose doc comment becomes its page in the reference.
#[macro_export]
macro_rules! rule {
    ($(#[doc = $doc:literal])+ $name:ident = $code:literal, $severity:ident) => {
        $(#[doc = $doc])+
        pub static $name: $crate::Rule =
            $crate::Rule { code: $code, severity: $crate::Severity::$severity, doc: &[$($doc),+] };
    };
}

rule! {
    /// The graph may be valid, but the target cannot generate code for this part of it.
    ///
    /// Code generation reports it, and so does a check with a target. Nothing is written, and earlier output stays as it was.
    UNSUPPORTED = "unsupported", Error
}

rule! {
    /// The C++ compiler rejects the code of an element, most often C++ that the graph itself holds.
    ///
    /// `sdfg build` and `sdfg run` report the compiler's first error.
    COMPILE_ERROR = "compile-error", Error
}

rule! {
    /// The kernel stopped at this element while `sdfg run` was calling it.
    ///
    /// Every kernel checks the steps of its maps, its assertions, and that a stream has what is read from it: among
    /// processing elements, that is a deadlock. With `--sanitize` it also checks each index, each access of C++ tasklets,
    /// and each integer division.
    KERNEL_ERROR = "kernel-error", Error
}
