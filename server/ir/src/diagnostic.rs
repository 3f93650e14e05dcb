//! Findings and their places. One value feeds the terminal, JSON and the language server.

use crate::{Fix, Name, TextRange};

/// The source element that a piece of IR came from. Only the source map that issued it knows what it means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin(pub u32);

/// A part of an element. Where the source leaves that part out, the place is the element's [`Part::Head`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// What identifies the element, such as its name or label: short enough to underline.
    Head,
    /// The data that an access node or a memlet names.
    Data,
    DType,
    Shape,
    Storage,
    Lifetime,
    Schedule,
    Range,
    Subset,
    OtherSubset,
    Wcr,
    /// A tasklet's code, or bytes within it.
    Code(Option<TextRange>),
    Condition,
    Init,
    Update,
    Assignment(Name),
    SymbolMapping(Name),
    InConnector(Name),
    OutConnector(Name),
    SourceConnector,
    DestinationConnector,
    /// Any other property, by DaCe's name for it.
    Property(Name),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Element(Origin, Part),
    /// Bytes of the file, for what is too broken to be an element.
    Text(TextRange),
}

impl Origin {
    pub fn part(self, part: Part) -> Location {
        Location::Element(self, part)
    }
}

impl From<Origin> for Location {
    fn from(origin: Origin) -> Self {
        origin.part(Part::Head)
    }
}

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

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub location: Location,
    pub message: String,
    pub related: Vec<(Location, String)>,
    /// The next step for the user.
    pub help: Option<String>,
    /// The best comes first.
    pub fixes: Vec<Fix>,
}

impl Diagnostic {
    pub fn new(rule: &'static Rule, location: impl Into<Location>, message: impl Into<String>) -> Self {
        let (location, message) = (location.into(), message.into());
        Self { rule, severity: rule.severity, location, message, related: Vec::new(), help: None, fixes: Vec::new() }
    }

    pub fn label(mut self, location: impl Into<Location>, message: impl Into<String>) -> Self {
        self.related.push((location.into(), message.into()));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn fix(mut self, fix: Fix) -> Self {
        self.fixes.push(fix);
        self
    }

    /// For what would be an error, had DaCe not been seen to run it.
    pub fn as_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
