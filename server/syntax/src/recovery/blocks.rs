//! Pairs the braces and patches the broken pieces.
//!
//! Braces that add up are trusted. Indentation only decides where one is missing or surplus.

use sdfg_ir::{Diagnostic, TextRange};

use super::judge::{Context, Judge};
use super::pieces::{BLOCK_WORDS, Piece};
use super::repair::Patch;
use super::{header, message};
use crate::syntax_error;

/// It takes several parses to word a message. Past so many, the file is hardly meant to be in this language.
const MOST_EXPLAINED: usize = 100;

struct Block<'a> {
    head: Piece<'a>,
    context: Context,
    /// Its first line lacks the `{`.
    is_implied: bool,
    /// Its first line has a message already.
    is_broken: bool,
    /// A line within it starts no deeper than its first, so indentation says nothing about its end.
    is_flat: bool,
    has_lines: bool,
    /// Its placeholder has no braces.
    is_dissolved: bool,
}

/// What a block that has just ended means to `elif` and `else`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ended {
    Branch,
    /// It may have been meant as one.
    Broken,
    Other,
}

struct Assembly<'a, 'j, 't> {
    judge: &'j mut Judge<'t>,
    open: Vec<Block<'a>>,
    /// The `{` of the whole file that no `}` or patch answers yet. Negative if there are more `}`.
    unanswered: isize,
    previous: Option<Piece<'a>>,
    ended: Option<Ended>,
    patches: Vec<Patch>,
    errors: Vec<Diagnostic>,
    reported_line: Option<u32>,
}

pub fn assemble(pieces: &[Piece], judge: &mut Judge) -> (Vec<Patch>, Vec<Diagnostic>) {
    let unanswered = opened(pieces);
    let (open, patches, errors) = Default::default();
    let mut assembly =
        Assembly { judge, open, unanswered, previous: None, ended: None, patches, errors, reported_line: None };
    let mut rest = pieces;
    while let Some(&piece) = rest.first() {
        if piece.first().starts_line {
            assembly.start_line(piece);
        }
        let mut taken = 1;
        if piece.closes() {
            assembly.closing_brace(piece);
        } else if assembly.is_outside_graph(piece, rest.get(1).copied()) {
            taken = assembly.skip_to_definition(rest);
        } else {
            assembly.statement(piece, rest.get(1).copied());
        }
        assembly.previous = Some(rest[taken - 1]);
        rest = &rest[taken..];
    }
    assembly.end_file();
    (assembly.patches, assembly.errors)
}

fn opened(pieces: &[Piece]) -> isize {
    pieces.iter().map(|piece| isize::from(piece.opens) - isize::from(piece.closes())).sum()
}

impl<'a> Assembly<'a, '_, '_> {
    fn context(&self) -> Context {
        self.open.last().map_or(Context::File, |block| block.context)
    }

    fn patch(&mut self, range: TextRange, placeholder: &'static str, is_broken: bool) {
        self.patches.push(Patch { range, placeholder, is_broken });
    }

    /// One message for a line is enough.
    fn report(&mut self, piece: Piece, error: impl FnOnce(&mut Self) -> Diagnostic) {
        if self.reported_line.replace(piece.last().line) != Some(piece.first().line) {
            let error = error(self);
            self.errors.push(error);
        }
    }

    /// Ends the blocks that the line of `piece` lies outside of.
    fn start_line(&mut self, piece: Piece) {
        let indent = piece.first().indent;
        let is_definition = piece.opens && matches!(piece.first().text, "sdfg" | "structure");
        while let Some(block) = self.open.last_mut() {
            let head = block.head.first().indent;
            let is_outside = indent < head || (indent == head && !piece.closes());
            // In a file without indentation, the outermost block shows that it has none.
            block.is_flat |= is_outside && !block.has_lines && block.head.next.is_none() && head == 0;
            block.has_lines |= !is_outside;
            let ends = match block.is_implied {
                true => is_outside || (indent == head && self.unanswered >= 0),
                false => self.unanswered > 0 && (is_definition || (is_outside && !block.is_flat)),
            };
            if !ends {
                return;
            }
            if indent == head && matches!(piece.first().text, ")" | "]") && !block.is_implied {
                block.is_broken = true;
                self.report(piece, |_| message::expected("`}`", piece.first()));
            }
            self.insert_brace();
        }
    }

    /// A file that stops short is one mistake, however many blocks it leaves open.
    fn end_file(&mut self) {
        let earlier = self.errors.len();
        let is_reported = self.previous.is_some_and(|last| self.reported_line == Some(last.last().line));
        while let Some(block) = self.open.last_mut() {
            block.is_broken |= is_reported || self.errors.len() > earlier;
            self.insert_brace();
        }
    }

    fn end_block(&mut self) -> Option<Block<'a>> {
        let block = self.open.pop()?;
        self.ended = Some(match block.head.keyword() {
            _ if block.is_broken => Ended::Broken,
            "if" | "elif" => Ended::Branch,
            _ => Ended::Other,
        });
        Some(block)
    }

    fn insert_brace(&mut self) {
        let (Some(block), Some(previous)) = (self.end_block(), self.previous) else { return };
        let end = previous.range().end;
        // In `map i in 0:N { y[i] = fac`, more than the brace may be missing.
        let is_half_typed = previous.first().line == block.head.last().line && !previous.opens && !previous.closes();
        let is_patched = self.patches.last().is_some_and(|patch| patch.range.end == end);
        if is_half_typed && !is_patched {
            self.replace(previous, block.context, false, false);
        }
        if !block.is_dissolved {
            self.patch(TextRange { start: end, end }, "}", false);
        }
        self.unanswered -= isize::from(!block.is_implied);
        if !block.is_broken && self.reported_line != Some(block.head.last().line) {
            self.reported_line = Some(block.head.last().line);
            self.errors.push(syntax_error(block.head.last().range, "this `{` is never closed"));
        }
    }

    fn closing_brace(&mut self, piece: Piece) {
        while self.unanswered >= 0 && self.open.last().is_some_and(|block| block.is_implied) {
            self.insert_brace();
        }
        let brace = piece.first();
        let is_surplus = self.open.last().is_none_or(|block| {
            let head = block.head.first();
            let is_inside = if brace.starts_line { brace.indent > head.indent } else { brace.line != head.line };
            self.unanswered < 0 && is_inside && !block.is_implied
        });
        if is_surplus {
            self.unanswered += 1;
            self.ended = Some(Ended::Broken);
            self.patch(brace.range, ";", false);
            self.report(piece, |_| syntax_error(brace.range, "this `}` closes nothing"));
        } else if let Some(block) = self.end_block() {
            self.unanswered += isize::from(block.is_implied);
            if block.is_dissolved {
                self.patch(brace.range, ";", false);
            }
        }
    }

    fn explain(&mut self, piece: Piece, context: Context) -> Diagnostic {
        match self.errors.len() {
            ..MOST_EXPLAINED => message::explain(piece, context, self.judge),
            _ => syntax_error(piece.range(), "this line does not follow the syntax"),
        }
    }

    /// Whether `piece` stands between definitions, and is not the first line of one.
    fn is_outside_graph(&mut self, piece: Piece, following: Option<Piece>) -> bool {
        let may_open = piece.opens || following.is_some_and(|following| self.is_body(piece, following, false));
        self.open.is_empty()
            && !self.judge.fits(piece, Context::File)
            && (!may_open || (!piece.is_definition() && self.judge.fits(piece, Context::Graph)))
    }

    /// Statements mean nothing without their graph, so they are broken as one. Gives their number.
    fn skip_to_definition(&mut self, pieces: &[Piece]) -> usize {
        let starts_definition = |piece: &Piece| piece.first().starts_line && piece.is_definition();
        let skipped = &pieces[..1 + pieces[1..].iter().take_while(|piece| !starts_definition(piece)).count()];
        self.report(pieces[0], |this| this.explain(pieces[0], Context::File));
        let range = TextRange { start: pieces[0].range().start, end: skipped[skipped.len() - 1].range().end };
        self.patch(TextRange { end: range.start, ..range }, ";", false);
        self.patch(range, "type _ = _", true);
        self.unanswered -= opened(skipped);
        self.ended = None;
        skipped.len()
    }

    fn statement(&mut self, piece: Piece<'a>, following: Option<Piece>) {
        let (context, first) = (self.context(), piece.first());
        let fits = self.judge.fits(piece, context);
        let is_implied = !piece.opens && following.is_some_and(|following| self.is_body(piece, following, fits));
        let is_broken = !fits || is_implied;
        let is_structure = context == Context::File
            && match first.text {
                "structure" => true,
                "sdfg" => false,
                _ => {
                    !fits
                        && piece.opens
                        && piece.tokens.iter().all(|token| !matches!(token.text, "(" | ")" | "}"))
                        && following.is_some_and(|line| self.judge.fits(line, Context::Structure))
                }
            };
        let ended = self.ended.take();
        if is_broken {
            self.report(piece, |this| match fits {
                true => syntax_error(piece.last().range, "expected `{`, found the end of the line"),
                false => this.explain(piece, context),
            });
            self.replace(piece, context, piece.opens || is_implied, is_structure);
        } else {
            self.attach(piece, ended);
        }
        if piece.opens || is_implied {
            let is_flat = self.open.last().is_some_and(|block| block.is_flat) && piece.next.is_none();
            let is_dissolved = context == Context::Structure;
            let context = if is_dissolved || is_structure { Context::Structure } else { Context::Graph };
            self.open.push(Block {
                head: piece,
                context,
                is_implied,
                is_broken,
                is_flat,
                has_lines: false,
                is_dissolved,
            });
        }
    }

    /// Whether `following` is in a block that `piece` opens without a `{`.
    fn is_body(&self, piece: Piece, following: Piece, fits: bool) -> bool {
        let (indent, next) = (piece.first().indent, following.first());
        let lacks_brace = self.unanswered < 0;
        let is_empty = following.closes() && next.indent == indent && lacks_brace;
        let leads = piece.first().starts_line || self.previous.is_some_and(Piece::closes);
        let may_open = !fits || (lacks_brace && BLOCK_WORDS.contains(&piece.keyword()));
        leads && may_open && next.starts_line && (is_empty || (next.indent > indent && !following.closes()))
    }

    /// Sees to it that a correct piece may follow what stands before it.
    fn attach(&mut self, piece: Piece, ended: Option<Ended>) {
        let first = piece.first();
        let before = TextRange { start: first.range.start, end: first.range.start };
        let Some(previous) = self.previous.filter(|_| ended.is_some() || piece.is_branch()) else { return };
        let gap = &self.judge.text[previous.range().end as usize..first.range.start as usize];
        let is_separated = gap.lines().any(|line| line.trim_start().starts_with(';'));
        if !piece.is_branch() {
            if !first.starts_line && !is_separated {
                self.patch(before, " ;", false);
                self.report(piece, |_| message::expected("the end of the line after `}`", first));
            }
        } else if ended != Some(Ended::Branch) || is_separated {
            self.patch(before, "; if _ {}", false);
            if ended != Some(Ended::Broken) {
                self.report(piece, |_| syntax_error(first.range, format!("this `{}` follows no `if`", first.text)));
            }
        }
    }

    fn replace(&mut self, piece: Piece, context: Context, opens: bool, is_structure: bool) {
        let start = piece.range().start;
        self.patch(TextRange { start, end: start }, ";", false);
        match (context, opens) {
            (Context::File, _) => self.patches.extend(header::salvage(piece, is_structure, self.judge)),
            (Context::Structure, _) => self.patch(piece.range(), "_: _;", true),
            (Context::Graph, true) => self.patch(piece.range(), "region {", true),
            (Context::Graph, false) => self.patch(piece.range(), "stop", true),
        }
    }
}
