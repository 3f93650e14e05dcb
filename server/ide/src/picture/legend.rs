//! What the colours and outlines of the drawn data mean.

use std::collections::{BTreeMap, BTreeSet};

use super::arrange::Figure;
use super::geometry::{Point, Size};
use super::shapes::{Canvas, Ink, Look, Outline};
use super::text::{self, Line, Tone};
use super::theme::{Paint, Theme};
use super::tree::Tree;

const SWATCH: Size = Size { width: 22, height: 12 };
const ROW_HEIGHT: i64 = 20;
const SPACE: i64 = 5;
const LONGEST_NAME: usize = 30;

pub struct Legend {
    entries: Vec<(Point, Entry)>,
    pub size: Size,
}

struct Entry {
    name: Vec<Line>,
    outline: Outline,
    paint: Paint,
    attributes: &'static str,
}

impl Legend {
    /// In rows that are no wider than `width`, unless one entry is.
    pub fn of(tree: &Tree, figures: &[Figure], theme: Theme, width: i64) -> Legend {
        let (mut storages, mut looks) = (BTreeMap::new(), BTreeSet::new());
        for figure in figures {
            if let Some((name, Some(data))) = tree.accessed(figure.item) {
                looks.insert(Look::of(data));
                let storage = tree.facts.storage(tree[figure.item].graph, name);
                storages.extend(storage.map(|it| (it.value.to_string(), theme.of_storage(Some(&it.value)))));
            }
        }
        let entry = |name: &str, outline, paint, attributes| Entry {
            name: text::fitted(name, Tone::Note, LONGEST_NAME, 1),
            outline,
            paint,
            attributes,
        };
        let storages = storages.iter().map(|(name, &paint)| entry(name, Outline::Rounded(2), paint, ""));
        let unfilled = Paint { fill: theme.background(), stroke: theme.note() };
        let looks =
            looks.into_iter().map(Look::style).map(|(name, outline, style)| entry(name, outline, unfilled, style));

        let (mut legend, mut at) = (Legend { entries: Vec::new(), size: Size::default() }, Point::default());
        for entry in storages.chain(looks) {
            let own = SWATCH.width + SPACE + text::size(&entry.name).width;
            if at.x > 0 && at.x + own > width {
                at = Point { x: 0, y: at.y + ROW_HEIGHT };
            }
            legend.entries.push((at, entry));
            legend.size = Size { width: legend.size.width.max(at.x + own), height: at.y + ROW_HEIGHT };
            at.x += own + 3 * SPACE;
        }
        legend
    }

    pub fn draw(&self, canvas: &mut Canvas, corner: Point, ink: Ink) {
        canvas.put(format_args!(r#"<g class="legend">"#));
        for (at, Entry { name, outline, paint, attributes }) in &self.entries {
            canvas.outline(*outline, corner + *at, SWATCH, *paint, attributes);
            canvas.lines(name, corner + *at + Point { x: SWATCH.width + SPACE, y: -1 }, ink);
        }
        canvas.put(format_args!("</g>\n"));
    }
}
