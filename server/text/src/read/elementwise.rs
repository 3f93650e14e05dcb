//! The nodes of one step: a tasklet with a map over its target's ranges, a product, or a copy.

use sdfg_ir::*;

use super::Reader;
use super::attributes::Attributes;
use super::code::one_statement;
use super::names::Frame;
use crate::axes::{Axis, broadcast, has_steps, sizes, subset};
use crate::layout::whole;
use crate::outline::{self, Body, Copy, Item, Member, Operand};
use crate::ranges::{is_element, range};
use crate::steps::{Mention, Operands, Step, can_multiply, plain_product, product_sizes, same_when_squeezed};
use crate::suggest::suggest;
use crate::symbolic::{add, is, multiply, same_subset, same_value, same_values, substitute, subtract};

/// How a step's result is written, and where the step stands.
pub struct Write<'a> {
    pub wcr: Option<Expr>,
    pub attributes: Attributes<'a>,
    pub whole: TextRange,
    pub head: TextRange,
}

impl Write<'_> {
    pub fn plain(whole: TextRange, head: TextRange) -> Self {
        Self { wcr: None, attributes: Attributes::default(), whole, head }
    }
}

/// The index of each axis in one iteration of a map over `shape`. `None` if the sizes do not broadcast to it.
fn indices(axes: &[Axis], shape: &[Expr], parameters: &[Name]) -> Option<Vec<Expr>> {
    let mut sizes = sizes(axes);
    let mut dimensions = shape.iter().zip(parameters).rev();
    let mut found = Vec::new();
    for axis in axes.iter().rev() {
        let (range, size, dimension) = match axis {
            Axis::Index(index) => {
                found.push(index.clone());
                continue;
            }
            Axis::Range(range) => (Some(range), sizes.pop()?, dimensions.next()),
            Axis::New => (None, sizes.pop()?, dimensions.next()),
        };
        let parameter =
            dimension.filter(|(extent, _)| same_value(extent, &size) || size.has_error() || extent.has_error());
        (parameter.is_some() || is(&size, 1)).then_some(())?;
        let offset = parameter.map_or_else(|| Expr::int(0), |(_, name)| Expr::name(name.clone()));
        found.extend(range.map(|range| add(&range.start, &multiply(&range.step, &offset))));
    }
    found.reverse();
    Some(found)
}

fn element(indices: &[Expr]) -> Subset {
    Subset(indices.iter().cloned().map(Range::index).collect())
}

impl<'a> Reader<'a> {
    pub(super) fn emit(&mut self, step: Step, target: Mention, write: Write<'a>, items: &mut Vec<Item>) {
        let Frame { aliases, locals, .. } = self.frames.last().expect("statements lie in a graph");
        // A copy between data outside its map has no node that a later statement could wait for.
        let has_node = |source: &Mention| {
            locals.last().is_none_or(|own| [source, &target].iter().any(|it| own.contains(&it.place.data)))
        };
        let overlaps =
            |it: &Mention| it.place.data == target.place.data || aliases.may_share(&it.place.data, &target.place.data);
        let step = match step {
            Step::Code(value, operands) => return self.tasklet_step(value, operands, target, write, items),
            Step::Copy(source)
                if same_values(&sizes(&source.axes), &sizes(&target.axes))
                    && !overlaps(&source)
                    && has_node(&source) =>
            {
                return self.copy_step(source, target, write, items);
            }
            Step::Copy(source) => source,
            Step::Product(factors)
                if write.wcr.is_none()
                    && !factors.iter().any(overlaps)
                    && !write.attributes.has("wcr")
                    && !has_steps(&target.axes) =>
            {
                return self.product_step(*factors, target, write, items);
            }
            product => self.through_temporary(product, None, write.head, items),
        };
        self.assign_data(step, Operands::default(), target, write, items);
    }

    fn assign_data(
        &mut self,
        source: Mention,
        mut operands: Operands,
        target: Mention,
        write: Write<'a>,
        items: &mut Vec<Item>,
    ) {
        let connector = self.unwritten("__in0".into());
        operands.insert(connector.clone(), source);
        self.tasklet_step(Expr::name(connector), operands, target, write, items);
    }

    fn moved(&mut self, connector: &str, mention: Mention, subset: Subset) -> Operand {
        let origin = self.edge_site(&mention.place, mention.range, mention.range);
        let memlet = Memlet { data: Some(mention.place.data.clone()), subset: Some(subset), ..Memlet::default() };
        Operand { connector: Some(connector.into()), place: mention.place, memlet, origin }
    }

    fn written(&mut self, connector: &str, target: Mention, subset: Subset, write: Write<'a>) -> Operand {
        let operand = self.moved(connector, target, subset);
        if !write.attributes.has("wcr") {
            self.sites.mark(operand.origin, Part::Wcr, write.head);
        }
        let memlet =
            self.with_attributes(Memlet { wcr: write.wcr, ..operand.memlet }, write.attributes, operand.origin);
        Operand { memlet, ..operand }
    }

    fn copy_step(&mut self, source: Mention, target: Mention, write: Write<'a>, items: &mut Vec<Item>) {
        let origin = self.edge_site(&source.place, TextRange::default(), source.range);
        self.sites.mark(origin, Part::OtherSubset, target.range);
        let memlet = Memlet {
            data: Some(source.place.data.clone()),
            subset: Some(subset(&source.axes)),
            other_subset: Some(subset(&target.axes)),
            data_is_source: Some(true),
            ..Memlet::default()
        };
        let memlet = self.with_attributes(memlet, write.attributes, origin);
        items.push(Item::Copy(Box::new(Copy {
            source: source.place,
            destination: target.place,
            binding: None,
            memlet,
            origin,
        })));
    }

    fn product_step(
        &mut self,
        [left, right]: [Mention; 2],
        target: Mention,
        mut write: Write<'a>,
        items: &mut Vec<Item>,
    ) {
        let origin = self.sites.add(write.whole, write.head);
        let [rows, columns, shape] = [&left, &right, &target].map(|mention| sizes(&mention.axes));
        let product = product_sizes(&rows, &columns);
        let is_known = !rows.iter().chain(&columns).chain(&shape).any(Expr::has_error);
        let (shown_rows, shown_columns) = (listed(&rows), listed(&columns));
        if is_known && !can_multiply(&rows, &columns) {
            self.invalid(write.whole, format!("the shapes [{shown_rows}] and [{shown_columns}] cannot be multiplied"));
        } else if is_known && !same_when_squeezed(&product, &shape) {
            // The product of two vectors is an array of one.
            let (product, shape) = (if product.is_empty() { "1".into() } else { listed(&product) }, listed(&shape));
            self.invalid(target.range, format!("the product has the shape [{product}], but this has [{shape}]"));
        }
        let library = Library { schedule: self.schedule(&mut write.attributes, origin), ..plain_product() };
        let inputs = [("_a", left), ("_b", right)].map(|(connector, factor)| {
            let subset = subset(&factor.axes);
            self.moved(connector, factor, subset)
        });
        let subset = subset(&target.axes);
        let output = self.written("_c", target, subset, write);
        let node = outline::node(NodeKind::Library(Box::new(library)), origin);
        items.push(Item::Node(Box::new(Member::of(node, inputs.into(), vec![output]))));
    }

    fn tasklet_step(
        &mut self,
        value: Expr,
        operands: Operands,
        target: Mention,
        mut write: Write<'a>,
        items: &mut Vec<Item>,
    ) {
        let mut shape = sizes(&target.axes);
        let is_reduction = shape.is_empty() && (write.wcr.is_some() || write.attributes.has("wcr"));
        if is_reduction {
            shape = broadcast(operands.values().map(|operand| sizes(&operand.axes)));
        }
        let parameters: Vec<Name> = (0..shape.len()).map(|axis| self.unwritten(format!("__i{axis}"))).collect();
        let mut all = Vec::new();
        for mention in operands.values().chain([&target]) {
            let Some(found) = indices(&mention.axes, &shape, &parameters) else {
                // `A @B` is a product that lacks a space.
                if let Some(factor) = write.attributes.take_any(|name| self.is_data(name)) {
                    self.extras(Attributes::of(std::slice::from_ref(factor)));
                    return self.frame().damaged = true;
                }
                if !self.is_data(&target.place.data) {
                    return self.undeclared(&target);
                }
                return self.mismatch(mention, &shape);
            };
            all.push(found);
        }
        let own = element(&all[operands.len()]);
        let aliases = &self.frame().aliases;
        let overlaps = |(operand, indices): (&Mention, &Vec<Expr>)| {
            let is_elsewhere = is_reduction || operand.is_indirect || !same_subset(&element(indices), &own);
            operand.place.data == target.place.data && is_elsewhere
                || aliases.may_share(&operand.place.data, &target.place.data)
        };
        if !shape.is_empty() && operands.values().zip(&all).any(overlaps) {
            if target.is_indirect {
                self.invalid(target.range, "a write through indices cannot read its own array").help =
                    Some("give the value a name with `let` first".into());
                return self.frame().damaged = true;
            }
            let copy = self.through_temporary(Step::Code(value, operands), None, write.head, items);
            return self.assign_data(copy, Operands::default(), target, write, items);
        }
        let origin = self.sites.add(write.whole, write.head);
        let map_origin = self.sites.add(TextRange::default(), write.head);
        let schedule =
            if shape.is_empty() { Schedule::Default } else { self.schedule(&mut write.attributes, map_origin) };
        let (whole_range, output) = (write.whole, self.unwritten("__out".into()));
        let (mut spelled, mut inputs) = (NameMap::default(), Vec::new());
        for ((connector, mention), indices) in operands.into_iter().zip(&all) {
            let subset = self.passed(&connector, &mention, indices, &mut spelled);
            inputs.push(self.moved(&connector, mention, subset));
        }
        let subset = self.passed(&output, &target, &all[inputs.len()], &mut spelled);
        let written = self.written(&output, target, subset, write);
        let [target, value] =
            [Expr::name(output), value].map(|it| substitute(&it, &mut |name| spelled.get(name).cloned()));
        self.sites.mark(origin, Part::Code(None), whole_range);
        let code = one_statement(StatementKind::Assign { targets: vec![target], value }, whole_range);
        let node = outline::node(NodeKind::Tasklet(Box::new(Tasklet { code, ..Tasklet::default() })), origin);
        let tasklet = Item::Node(Box::new(Member::of(node, inputs, vec![written])));
        if shape.is_empty() {
            return items.push(tasklet);
        }
        let ranges = Subset(shape.iter().map(|size| range(Expr::int(0), size, Expr::int(1))).collect());
        let scope = Scope { kind: ScopeKind::Map, schedule, parameters, ranges, unroll: false };
        let entry = Member::of(outline::node(NodeKind::Entry(Box::new(scope)), map_origin), Vec::new(), Vec::new());
        let body = Body::of(vec![tasklet], self.sites.add(TextRange::default(), whole_range));
        items.push(Item::Scope(Box::new(entry), Box::new(body)));
    }

    /// What the connector gets. Where that is the whole array, `spelled` learns how code picks the element.
    fn passed(&mut self, connector: &Name, mention: &Mention, indices: &[Expr], spelled: &mut NameMap<Expr>) -> Subset {
        let Some(data) = self.graph().find_data(&mention.place.data).filter(|_| mention.is_indirect) else {
            return element(indices);
        };
        let all = whole(data);
        if !is_element(&all) {
            let index = |(dimension, index): (usize, &Expr)| {
                let index = substitute(index, &mut |name| spelled.get(name).cloned());
                match all.0.get(dimension).filter(|range| !is(&range.start, 0)) {
                    Some(range) => Expr::binary(BinaryOp::Add, index, subtract(&Expr::int(0), &range.start)),
                    None => index,
                }
            };
            let picked =
                ExprKind::Subscript(Expr::name(connector.clone()), indices.iter().enumerate().map(index).collect());
            spelled.insert(connector.clone(), Expr::new(picked, mention.range));
        }
        if indices.len() != all.rank() {
            let message =
                format!("`{}` has {} dimensions, but {} indices", mention.place.data, all.rank(), indices.len());
            self.invalid(mention.range, message);
        }
        all
    }

    fn undeclared(&mut self, target: &Mention) {
        let (name, known) = (&target.place.data, Vec::from_iter(self.graph().data.keys().cloned()));
        let error = self.invalid(target.range, format!("no data named `{name}` is declared"));
        error.help = Some("declare it with `transient`".into());
        suggest(error, name, known.iter().map(Name::as_str));
    }

    fn mismatch(&mut self, mention: &Mention, shape: &[Expr]) {
        let sizes = listed(sizes(&mention.axes));
        let (message, help) = match shape {
            [] => (
                format!("this has the shape [{sizes}], but one element is written"),
                "pick an element, reduce with `+=`, or pass the array whole to a `tasklet`",
            ),
            _ => (
                format!("the shape [{sizes}] does not broadcast to [{}]", listed(shape)),
                "sizes must be the same expression, or 1",
            ),
        };
        if self.graph().find_data(&mention.place.data).is_some() {
            self.invalid(mention.range, message).help = Some(help.into());
        }
        self.frame().damaged = true;
    }
}
