//! SVG's elements.

use std::fmt::{Arguments, Write};

use sdfg_ir::{Data, DataRole};

use super::geometry::{Curve, Point, Size};
use super::text::{self, Line, Tone};
use super::theme::{Colour, Paint};

pub const DASHED: &str = r#" stroke-dasharray="5 3""#;
pub const DOTTED: &str = r#" stroke-dasharray="1.5 3""#;
pub const BOLD: &str = r#" stroke-width="2""#;
const ARROW_LENGTH: i64 = 7;

#[derive(Default)]
pub struct Canvas(pub String);

#[derive(Clone, Copy)]
pub enum Outline {
    /// By the radius of its corners.
    Rounded(i64),
    Pill,
    /// With pointed sides.
    Hexagon,
    /// Like an arrow, notched on the left.
    Chevron,
}

/// What tells data apart, beside the colour of its storage.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    Argument,
    Transient,
    View,
    Reference,
    Stream,
}

impl Look {
    pub fn of(data: &Data) -> Look {
        match data.role {
            DataRole::View => Look::View,
            DataRole::Reference => Look::Reference,
            DataRole::Owned if data.is_stream() => Look::Stream,
            DataRole::Owned if data.transient => Look::Transient,
            DataRole::Owned => Look::Argument,
        }
    }

    /// Its name, its outline, and the attributes of that.
    pub fn style(self) -> (&'static str, Outline, &'static str) {
        match self {
            Look::Argument => ("argument", Outline::Pill, BOLD),
            Look::Transient => ("transient", Outline::Pill, ""),
            Look::View => ("view", Outline::Pill, DASHED),
            Look::Reference => ("reference", Outline::Pill, DOTTED),
            Look::Stream => ("stream", Outline::Chevron, ""),
        }
    }
}

/// How the lines of a caption are written.
#[derive(Clone, Copy)]
pub struct Ink {
    pub text: Colour,
    pub keyword: Colour,
    pub note: Colour,
    pub is_centred: bool,
}

impl Canvas {
    pub fn put(&mut self, markup: Arguments) {
        self.0.write_fmt(markup).expect("a string takes any text");
    }

    pub fn outline(&mut self, outline: Outline, Point { x, y }: Point, size: Size, paint: Paint, attributes: &str) {
        let (Size { width, height }, Paint { fill, stroke }) = (size, paint);
        let (right, middle, bottom, tip) = (x + width, y + height / 2, y + height, (height / 3).min(9));
        let rounded = |radius| format!(r#"rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}""#);
        let pointed = |corners: i64, centre: i64| {
            let end = right - tip;
            let upper = format!("{centre},{middle} {corners},{y} {end},{y}");
            format!(r#"polygon points="{upper} {right},{middle} {end},{bottom} {corners},{bottom}""#)
        };
        let shape = match outline {
            Outline::Rounded(radius) => rounded(radius),
            Outline::Pill => rounded((height / 2).min(13)),
            Outline::Hexagon => pointed(x + tip, x),
            Outline::Chevron => pointed(x, x + tip),
        };
        self.put(format_args!(r#"<{shape} fill="{fill}" stroke="{stroke}"{attributes}/>"#));
    }

    pub fn curve(&mut self, curve: &Curve, colour: Colour, attributes: &str) {
        let mut at = curve.start();
        self.put(format_args!(r#"<path d="M{} {}"#, at.x, at.y));
        for &[first, second, end] in curve.pieces() {
            match first == at && second == end {
                true => self.put(format_args!("L{} {}", end.x, end.y)),
                false => {
                    self.put(format_args!("C{} {} {} {} {} {}", first.x, first.y, second.x, second.y, end.x, end.y))
                }
            }
            at = end;
        }
        self.put(format_args!(r#"" fill="none" stroke="{colour}"{attributes}/>"#));
    }

    pub fn arrowhead(&mut self, curve: &Curve, colour: Colour) {
        let (Point { x, y }, back) = (curve.end(), if curve.arrives_upward() { ARROW_LENGTH } else { -ARROW_LENGTH });
        self.put(format_args!(r#"<path d="M{x} {y}l-3.5 {back}h7z" fill="{colour}"/>"#));
    }

    /// `corner` is the top of the first line, at its left end or its centre.
    pub fn lines(&mut self, lines: &[Line], corner: Point, ink: Ink) {
        let mut top = corner.y;
        for Line { text, tone } in lines {
            let words = text.trim_start_matches(' ');
            let indent = if ink.is_centred { 0 } else { tone.width(text.len() - words.len()) };
            let (x, y) = (corner.x + indent, top + tone.font_size());
            let fill = if *tone == Tone::Note { ink.note } else { ink.text };
            let anchor = if ink.is_centred { r#" text-anchor="middle""# } else { "" };
            self.put(format_args!(r#"<text x="{x}" y="{y}" font-size="{}" fill="{fill}"{anchor}>"#, tone.font_size()));
            let keyword = if *tone == Tone::Heading { words.find(' ').unwrap_or(words.len()) } else { 0 };
            if keyword > 0 {
                self.put(format_args!(r#"<tspan font-weight="bold" fill="{}">"#, ink.keyword));
                self.text(&words[..keyword]);
                self.0.push_str("</tspan>");
            }
            self.text(&words[keyword..]);
            self.0.push_str("</text>");
            top += tone.line_height();
        }
    }

    /// The only way for users' text into the picture.
    pub fn text(&mut self, text: &str) {
        for character in text::visible(text).chars() {
            match character {
                '<' => self.0.push_str("&lt;"),
                '>' => self.0.push_str("&gt;"),
                '&' => self.0.push_str("&amp;"),
                _ => self.0.push(character),
            }
        }
    }
}
