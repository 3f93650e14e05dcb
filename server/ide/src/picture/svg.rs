//! The figures as an SVG document, with presentation attributes only.

use sdfg_ir::Severity;

use super::arrange::{BORDER, EXIT_HEIGHT, Figure, Fold, PADDING, TOGGLE_WIDTH};
use super::findings::Findings;
use super::geometry::{Curve, Point, Size};
use super::legend::Legend;
use super::shapes::{BOLD, Canvas, DASHED, DOTTED, Ink, Look, Outline};
use super::theme::{Paint, Theme};
use super::tree::{Kind, ROOT, Subject, Tree};
use super::{View, tooltip};

const FONTS: &str = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', 'Liberation Mono', monospace";
const SHAPE: &str = r#" class="shape""#;
const LEGEND_INDENT: i64 = 12;
const RADIUS: i64 = 7;

struct Painter<'a> {
    tree: &'a Tree<'a>,
    findings: &'a Findings<'a>,
    theme: Theme,
    is_interactive: bool,
    canvas: Canvas,
}

pub fn document(tree: &Tree, figures: &[Figure], findings: &Findings, view: &View) -> (String, Size) {
    let (theme, graph) = (view.theme, figures[ROOT].size);
    let legend = Legend::of(tree, figures, theme, graph.width - 2 * LEGEND_INDENT);
    let width = graph.width.max(legend.size.width + 2 * LEGEND_INDENT) + 2 * BORDER;
    let height = graph.height + legend.size.height + 3 * BORDER;
    let mut painter = Painter { tree, findings, theme, is_interactive: view.is_interactive, canvas: Canvas::default() };
    let area = format!(r#"width="{width}" height="{height}""#);
    painter.canvas.put(format_args!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" {area} viewBox=\"0 0 {width} {height}\" font-family=\"{FONTS}\">\n\
         <rect class=\"background\" {area} fill=\"{}\"/>\n",
        theme.background()
    ));
    let mut open = 0;
    for figure in figures {
        let depth = tree[figure.item].depth;
        painter.close(open - depth);
        painter.element(figure);
        open = depth + 1;
    }
    painter.close(open);
    let ink = painter.ink(Kind::Graph);
    legend.draw(&mut painter.canvas, Point { x: BORDER + LEGEND_INDENT, y: graph.height + 3 * BORDER }, ink);
    (painter.canvas.0 + "</svg>\n", Size { width, height })
}

impl Painter<'_> {
    fn close(&mut self, groups: usize) {
        self.canvas.0.extend(std::iter::repeat_n("</g>\n", groups));
    }

    /// Leaves its group open, for its members.
    fn element(&mut self, figure: &Figure) {
        let severity = self.findings.severity(figure.item, figure.fold == Some(Fold::Expanded));
        let class = severity.map(|severity| format!(" {}", severity.name())).unwrap_or_default();
        let (kind, id) = (self.tree[figure.item].kind.name(), self.tree.name(figure.item));
        self.canvas.put(format_args!(r#"<g class="element {kind}{class}" data-id="{id}"><title>"#));
        self.canvas.text(&tooltip::of(self.tree, figure, self.findings));
        self.canvas.0.push_str("</title>");
        match &figure.curve {
            Some(curve) => self.edge(figure, curve, severity),
            None => self.node(figure, severity),
        }
    }

    fn ink(&self, kind: Kind) -> Ink {
        Ink { text: self.theme.text(), keyword: self.theme.keyword(kind), note: self.theme.note(), is_centred: false }
    }

    fn node(&mut self, figure: &Figure, severity: Option<Severity>) {
        let Figure { item, corner, size, fold, .. } = *figure;
        let (kind, theme) = (self.tree[item].kind, self.theme);
        let (mut outline, mut style, mut paint) = (Outline::Rounded(RADIUS), "", theme.of_kind(kind));
        match kind {
            Kind::Tasklet => outline = Outline::Rounded(2),
            Kind::Library => outline = Outline::Hexagon,
            Kind::Region | Kind::Unknown => style = DASHED,
            Kind::Map if fold != Some(Fold::Expanded) => paint.fill = theme.band(),
            _ => {}
        }
        if let Some((name, data)) = self.tree.accessed(item) {
            (_, outline, style) = data.map_or(Look::Transient, Look::of).style();
            paint = theme.of_storage(self.tree.facts.storage(self.tree[item].graph, name).map(|it| it.value).as_ref());
        }
        if let Some(marked) = severity.map(|severity| theme.of_severity(severity)) {
            // The fill of data tells its storage, which may be the mistake.
            let keeps_fill = kind == Kind::Access || fold == Some(Fold::Expanded);
            paint = Paint { fill: if keeps_fill { paint.fill } else { marked.fill }, ..marked };
        }
        let weight = if severity.is_some() && style != BOLD { BOLD } else { "" };
        if fold == Some(Fold::Collapsed) {
            // A pile of cards, for what it hides.
            self.canvas.outline(outline, corner + Point { x: 3, y: 3 }, size, paint, "");
        }
        self.canvas.outline(outline, corner, size, paint, &format!("{SHAPE}{style}{weight}"));
        if kind == Kind::Map && fold == Some(Fold::Expanded) {
            self.bands(figure);
        }

        let mut start = corner + Point { x: PADDING.width, y: PADDING.height };
        if let Some(fold) = fold.filter(|_| self.is_interactive && item != ROOT) {
            self.toggle(figure, fold);
            start.x += TOGGLE_WIDTH;
        }
        let is_centred = matches!(kind, Kind::Access | Kind::Library);
        if is_centred {
            start.x = corner.x + size.width / 2;
        }
        let ink = Ink { is_centred, ..self.ink(kind) };
        self.canvas.lines(&figure.lines, start, ink);
    }

    /// A map's entry and exit, just inside its outline.
    fn bands(&mut self, figure: &Figure) {
        let (Point { x, y }, Size { width, height }) = (figure.corner, figure.size);
        let (radius, fill) = (RADIUS - 1, self.theme.band());
        let (top, bottom) = (figure.header() - RADIUS, EXIT_HEIGHT - RADIUS);
        let (left, between, arc) = (x + 1, width - 2 * RADIUS, format!("a{radius} {radius} 0 0"));
        self.canvas.put(format_args!(
            "<path d=\"M{left} {}v-{top}{arc} 1 {radius} -{radius}h{between}{arc} 1 {radius} {radius}v{top}z\
             M{left} {}v{bottom}{arc} 0 {radius} {radius}h{between}{arc} 0 {radius} -{radius}v-{bottom}z\" \
             fill=\"{fill}\"/>",
            y + figure.header(),
            y + height - EXIT_HEIGHT,
        ));
    }

    fn toggle(&mut self, figure: &Figure, fold: Fold) {
        let (id, is_collapsed) = (self.tree.name(figure.item), fold == Fold::Collapsed);
        let (corner, colour) = (figure.corner + Point { x: 8, y: 6 }, self.theme.note());
        self.canvas.put(format_args!(r#"<g class="toggle" data-toggle="{id}" data-collapsed="{is_collapsed}">"#));
        let paint = Paint { fill: self.theme.background(), stroke: self.theme.of_kind(Kind::State).stroke };
        self.canvas.outline(Outline::Rounded(3), corner, Size { width: 14, height: 14 }, paint, "");
        let (x, y, upright) = (corner.x + 3, corner.y + 7, if is_collapsed { "m-4 -4v8" } else { "" });
        self.canvas.put(format_args!(r#"<path d="M{x} {y}h8{upright}" stroke="{colour}" stroke-width="1.4"/></g>"#));
    }

    fn edge(&mut self, figure: &Figure, curve: &Curve, severity: Option<Severity>) {
        let item = &self.tree[figure.item];
        let marked = severity.map(|severity| self.theme.of_severity(severity).stroke);
        let colour = marked.unwrap_or(self.theme.of_kind(item.kind).stroke);
        let dashes = match item.subject {
            Subject::Edge(within, edge) if within.state.flow[edge].memlet.wcr.is_some() => DASHED,
            Subject::Edge(within, edge) if within.state.flow[edge].memlet.data.is_none() => DOTTED,
            _ => "",
        };
        let weight = match (marked, item.kind) {
            (Some(_), _) => BOLD,
            (None, Kind::Transition) => r#" stroke-width="1.5""#,
            (None, _) => r#" stroke-width="1.1""#,
        };
        self.canvas.curve(curve, colour, &format!("{SHAPE}{dashes}{weight}"));
        if self.is_interactive {
            self.canvas.curve(curve, colour, r#" stroke-width="9" stroke-opacity="0""#);
        }
        self.canvas.arrowhead(curve, colour);
        if !figure.lines.is_empty() {
            let paint = Paint { fill: self.theme.of_kind(self.tree[item.parent].kind).fill, stroke: "none" };
            self.canvas.outline(Outline::Rounded(3), figure.corner, figure.size, paint, r#" class="label""#);
            let text = if marked.is_some() || item.kind == Kind::Transition { colour } else { self.theme.text() };
            let (ink, x) = (Ink { text, is_centred: true, ..self.ink(item.kind) }, figure.size.width / 2);
            self.canvas.lines(&figure.lines, figure.corner + Point { x, y: 0 }, ink);
        }
    }
}
