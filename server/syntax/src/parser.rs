//! Runs tree-sitter, and stops it where its own recovery would start.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use tree_sitter::{InputEdit, ParseOptions, ParseState, Point, Tree};

pub struct Parser(tree_sitter::Parser);

impl Parser {
    pub fn new() -> Self {
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&tree_sitter_sdfg::LANGUAGE.into()).expect("the grammar suits this tree-sitter");
        Self(parser)
    }

    /// `None` if the text has an error. `earlier` is another text with its tree, whose parts may be used again.
    pub fn parse(&mut self, text: &str, earlier: Option<(&str, &Tree)>) -> Option<Tree> {
        let edited = earlier.map(|(old, tree)| {
            let mut tree = tree.clone();
            tree.edit(&difference(old, text));
            tree
        });
        let mut stop_at_error =
            |state: &ParseState| if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        let options = ParseOptions::new().progress_callback(&mut stop_at_error);
        let mut read = |offset, _| text.as_bytes().get(offset..).unwrap_or_default();
        let tree = self.0.parse_with_options(&mut read, edited.as_ref(), Some(options));
        self.0.reset();
        tree.filter(|tree| !tree.root_node().has_error())
    }

    /// Where the last token ends that correct text could start with. `None` if all of it is correct.
    pub fn first_error(&mut self, text: &str) -> Option<usize> {
        // A tree shows what recovery made of an error. Only the log says where it was met.
        let progress = Arc::new(Mutex::new((Point::default(), false)));
        let logged = progress.clone();
        self.0.set_logger(Some(Box::new(move |_, message| {
            if let Ok((point, failed)) = logged.lock().as_deref_mut()
                && !*failed
            {
                *point = logged_point(message).unwrap_or(*point);
                *failed = message.starts_with("detect_error");
            }
        })));
        let is_correct = self.parse(text, None).is_some();
        self.0.set_logger(None);
        let point = progress.lock().ok()?.0;
        let line_start: usize = text.split_inclusive('\n').take(point.row).map(str::len).sum();
        (!is_correct).then_some(line_start + point.column)
    }
}

fn logged_point(message: &str) -> Option<Point> {
    let (row, column) = message.strip_prefix("process ")?.split_once("row:")?.1.split_once(", col:")?;
    Some(Point::new(row.parse().ok()?, column.parse().ok()?))
}

/// One edit that spans all that lies between the common start and the common end.
fn difference(old: &str, new: &str) -> InputEdit {
    let start = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count());
    let same = old[start..].bytes().rev().zip(new[start..].bytes().rev()).take_while(|(a, b)| a == b).count();
    let old_end = old.ceil_char_boundary(old.len() - same);
    let new_end = new.len() - (old.len() - old_end);
    let start_position = after(Point::default(), &old[..start]);
    InputEdit {
        start_byte: start,
        old_end_byte: old_end,
        new_end_byte: new_end,
        start_position,
        old_end_position: after(start_position, &old[start..old_end]),
        new_end_position: after(start_position, &new[start..new_end]),
    }
}

fn after(point: Point, text: &str) -> Point {
    match text.rsplit_once('\n') {
        Some((lines, last)) => {
            Point::new(point.row + 1 + memchr::memchr_iter(b'\n', lines.as_bytes()).count(), last.len())
        }
        None => Point::new(point.row, point.column + text.len()),
    }
}
