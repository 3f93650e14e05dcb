//! What an XML parser finds in a picture.

use roxmltree::{Document, Node};
use sdfg_ide::picture::Picture;

pub type Point = [f64; 2];

#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub least: Point,
    pub most: Point,
}

#[derive(Debug)]
pub struct Drawn {
    pub id: String,
    pub classes: Vec<String>,
    pub parent: Option<usize>,
    pub tooltip: String,
    pub lines: Vec<String>,
    pub fill: String,
    pub stroke: String,
    pub is_dashed: bool,
    /// A box's or a node's outline, or an edge's label.
    pub area: Option<Area>,
    /// Points along an edge.
    pub course: Vec<Point>,
    pub is_collapsed: Option<bool>,
}

impl Area {
    fn around(points: &[Point]) -> Area {
        let bound =
            |pick: fn(f64, f64) -> f64| [0, 1].map(|axis| points.iter().map(|it| it[axis]).reduce(pick).unwrap());
        Area { least: bound(f64::min), most: bound(f64::max) }
    }

    pub fn at(point: Point) -> Area {
        Area { least: point, most: point }
    }

    pub fn holds(self, other: Area) -> bool {
        (0..2).all(|axis| self.least[axis] <= other.least[axis] && other.most[axis] <= self.most[axis])
    }

    /// More than by touching.
    pub fn meets(self, other: Area) -> bool {
        (0..2).all(|axis| self.least[axis] + 0.5 < other.most[axis] && other.least[axis] + 0.5 < self.most[axis])
    }
}

/// In the order of the picture's list of elements, with which it must agree.
pub fn read(picture: &Picture) -> Vec<Drawn> {
    let document = Document::parse(&picture.svg).expect("the picture is well-formed");
    let groups: Vec<_> = document.descendants().filter(|node| node.has_attribute("data-id")).collect();
    let drawn: Vec<_> = groups.iter().map(|&group| element(group, &groups)).collect();
    let listed = picture.elements.iter().map(|it| (it.id.as_str(), it.kind.name(), it.severity.map(|it| it.name())));
    let found = drawn.iter().map(|it| (it.id.as_str(), it.classes[1].as_str(), it.classes.get(2).map(String::as_str)));
    assert!(found.eq(listed));
    drawn
}

pub fn legend(picture: &Picture) -> Vec<String> {
    let document = Document::parse(&picture.svg).unwrap();
    lines(of_class(document.root_element(), "legend").unwrap())
}

fn element(group: Node, groups: &[Node]) -> Drawn {
    let shape = of_class(group, "shape").unwrap();
    let is_edge = shape.has_tag_name("path");
    Drawn {
        id: group.attribute("data-id").unwrap().into(),
        classes: group.attribute("class").unwrap().split(' ').map(String::from).collect(),
        parent: groups.binary_search(&group.parent().unwrap()).ok(),
        tooltip: group.first_element_child().unwrap().text().unwrap_or_default().into(),
        lines: lines(group),
        fill: shape.attribute("fill").unwrap().into(),
        stroke: shape.attribute("stroke").unwrap().into(),
        is_dashed: shape.has_attribute("stroke-dasharray"),
        area: if is_edge { of_class(group, "label").map(area) } else { Some(area(shape)) },
        course: shape.attribute("d").map(course).unwrap_or_default(),
        is_collapsed: of_class(group, "toggle").map(|toggle| toggle.attribute("data-collapsed") == Some("true")),
    }
}

fn of_class<'a>(group: Node<'a, 'a>, class: &str) -> Option<Node<'a, 'a>> {
    group.children().find(|child| child.attribute("class") == Some(class))
}

fn lines(group: Node) -> Vec<String> {
    let line = |text: Node| text.descendants().filter(Node::is_text).filter_map(|part| part.text()).collect();
    group.children().filter(|child| child.has_tag_name("text")).map(line).collect()
}

fn area(shape: Node) -> Area {
    if let Some(corners) = shape.attribute("points") {
        return Area::around(&points(corners));
    }
    let [x, y, width, height] =
        ["x", "y", "width", "height"].map(|name| shape.attribute(name).unwrap().parse::<f64>().unwrap());
    Area { least: [x, y], most: [x + width, y + height] }
}

fn points(text: &str) -> Vec<Point> {
    let numbers: Vec<f64> = text.split([' ', ',']).map(|number| number.parse().unwrap()).collect();
    numbers.as_chunks().0.to_vec()
}

fn course(path: &str) -> Vec<Point> {
    const STEPS: u32 = 24;
    let mut pieces = path.split(['M', 'L', 'C']).skip(1).map(points);
    let mut course = pieces.next().unwrap();
    for piece in pieces {
        let controls = [&[*course.last().unwrap()], &piece[..]].concat();
        course.extend((1..=STEPS).map(|step| along(controls.clone(), f64::from(step) / f64::from(STEPS))));
    }
    course
}

/// De Casteljau's construction.
fn along(mut controls: Vec<Point>, share: f64) -> Point {
    while controls.len() > 1 {
        let between = |[from, to]: &[Point; 2]| [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]));
        controls = controls.array_windows().map(between).collect();
    }
    controls[0]
}
