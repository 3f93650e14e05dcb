//! Places in a source, whatever its syntax.

use crate::Name;

/// Bytes of a text, the end excluded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TextRange {
    pub start: u32,
    pub end: u32,
}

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
