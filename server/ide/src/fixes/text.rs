//! Changes to the text syntax. They touch only the words that must change, so comments and layout stay.

use sdfg_ir::{Change, Location, Origin, Part, Prim, Program, TextRange};
use sdfg_syntax::ast::{File, Statement, StatementKind};
use sdfg_syntax::quoted_name;
use sdfg_text::Sites;

use crate::element::Elements;
use crate::scan::{balanced, contains, meant, slice};
use crate::statements;
use crate::{Edit, Snapshot};

pub struct Text<'a> {
    pub text: &'a str,
    pub file: &'a File,
    pub sites: &'a Sites,
    pub program: &'a Program,
    pub elements: &'a Elements,
}

impl<'a> Text<'a> {
    pub fn new(snapshot: &'a Snapshot, sites: &'a Sites) -> Option<Self> {
        let (source, (program, _)) = (snapshot.source(), snapshot.graph()?);
        Some(Self { text: source.text(), file: source.file()?, sites, program, elements: snapshot.elements()? })
    }

    pub fn edits(&self, change: &Change) -> Option<Vec<Edit>> {
        match change {
            Change::Storage { data, storage } => self.set_storage(*data, storage),
            Change::Schedule { node, schedule } => self.set_schedule(*node, schedule),
            Change::Rename { places, from, to } => {
                Some(places.iter().flat_map(|at| self.rename(at, from, to)).collect())
            }
            Change::Cast { tasklet, value, to } => self.cast(*tasklet, *value, *to),
            Change::Accumulate { tasklet, edge, value, wcr } => self.accumulate(*tasklet, *edge, *value, wcr),
            Change::Stage { user, data, storage, is_written } => self.stage(*user, data, storage, *is_written),
        }
    }

    pub fn slice(&self, range: TextRange) -> &'a str {
        slice(self.text, range)
    }

    pub fn head(&self, origin: Origin) -> TextRange {
        self.sites.range(&origin.into())
    }

    /// The innermost one around an element.
    pub fn statement(&self, origin: Origin) -> Option<&'a Statement> {
        statements::around(self.file, self.head(origin)).pop()
    }

    /// Where an expression of a tasklet's code is written. `None` for one that the reader made up.
    pub fn in_code(&self, tasklet: Origin, value: TextRange) -> Option<TextRange> {
        let [code, range] = [None, Some(value)].map(|within| self.sites.range(&tasklet.part(Part::Code(within))));
        // What is one step of a statement has that step as its code.
        let is_written = value.start < value.end && (range != code || range == value);
        balanced(self.text, range).filter(|_| is_written)
    }

    fn is_in_string(&self, range: TextRange) -> bool {
        let statement = statements::around(self.file, range).pop().map(|statement| &statement.kind);
        matches!(statement, Some(StatementKind::Tasklet { code, .. }) if contains(code.range, range))
    }

    /// A place may have no mention, as text infers memlets and strides from others.
    fn rename(&self, at: &Location, from: &str, to: &str) -> Vec<Edit> {
        let range = match at {
            Location::Element(origin, Part::Property(_)) => {
                let declaration = statements::declaration(self.file, self.head(*origin));
                let own = declaration.and_then(|it| Some((it.attributes.first()?.range, it.attributes.last()?.range)));
                own.map_or_else(|| self.sites.range(at), |(first, last)| TextRange { end: last.end, ..first })
            }
            _ => self.sites.range(at),
        };
        let renamed = |mention| {
            let is_verbatim = matches!(at, Location::Text(_)) && to.contains('-') || self.is_in_string(mention);
            Edit::replace(mention, if is_verbatim { to.into() } else { spelled(to) })
        };
        meant(self.text, range, from).into_iter().map(renamed).collect()
    }

    fn cast(&self, tasklet: Origin, value: TextRange, to: Prim) -> Option<Vec<Edit>> {
        let range = self.in_code(tasklet, value)?;
        let module = if sdfg_text::is_short_cast(to.name()) && !self.is_in_string(range) { "" } else { "dace." };
        Some(vec![Edit::insert(range.start, format!("{module}{}(", to.name())), Edit::insert(range.end, ")")])
    }
}

/// A name that may be dotted.
fn spelled(name: &str) -> String {
    name.split('.').map(quoted_name).collect::<Vec<_>>().join(".")
}
