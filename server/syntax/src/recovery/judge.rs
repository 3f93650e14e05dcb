//! Asks the grammar about a piece of text on its own.

use rustc_hash::FxHashMap;

use super::pieces::Piece;
use crate::parser::Parser;
use crate::slice;

/// What the lines of a block are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    File,
    Structure,
    Graph,
}

impl Context {
    /// Text after which a piece can stand.
    pub fn opening(self, is_branch: bool) -> &'static str {
        match self {
            // A byte order mark is correct only at the very start.
            Self::File => "\n",
            Self::Structure => "structure _ {",
            Self::Graph if is_branch => "sdfg _() { if _ {}",
            Self::Graph => "sdfg _() {",
        }
    }

    /// A whole file that holds `line`.
    pub fn around(self, line: &str, is_branch: bool) -> String {
        [self.opening(is_branch), line, if self == Self::File { "\n" } else { "\n}" }].concat()
    }
}

/// Whether each of these texts is correct.
#[derive(Default)]
pub struct Verdicts(FxHashMap<Box<str>, bool>);

pub struct Judge<'a> {
    pub text: &'a str,
    pub parser: Parser,
    known: &'a Verdicts,
    pub verdicts: Verdicts,
}

impl<'a> Judge<'a> {
    pub fn new(text: &'a str, known: &'a Verdicts) -> Self {
        Self { text, parser: Parser::new(), known, verdicts: Verdicts::default() }
    }

    pub fn is_correct(&mut self, file: String) -> bool {
        if let Some(verdict) = self.verdicts.0.get(&*file) {
            return *verdict;
        }
        let verdict = self.known.0.get(&*file).copied().unwrap_or_else(|| self.parser.parse(&file, None).is_some());
        self.verdicts.0.insert(file.into(), verdict);
        verdict
    }

    pub fn fits(&mut self, piece: Piece, context: Context) -> bool {
        self.fits_before(piece, if piece.opens { "}" } else { "" }, context)
    }

    pub fn fits_before(&mut self, piece: Piece, end: &str, context: Context) -> bool {
        self.is_correct(context.around(&[slice(self.text, piece.range()), end].concat(), piece.is_branch()))
    }

    pub fn fits_anywhere(&mut self, piece: Piece) -> bool {
        [Context::Graph, Context::File, Context::Structure].into_iter().any(|context| self.fits(piece, context))
    }
}
