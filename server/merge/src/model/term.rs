//! The value of a property: text, with holes for what text cannot compare.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashSet;
use sdfg_ir::poly::Poly;
use sdfg_ir::{Expr, ExprKind, Name, Subset};
use sdfg_text::{same_subset, same_value};
use xxhash_rust::xxh3::xxh3_64;

use super::{Id, Model, Pairing};
use crate::names::rewrite;

/// Marks a hole in a term's text, and starts a name that stands for an element. Quoted names never hold it.
pub const MARK: char = '\0';

/// Telling the roles of the names in a polynomial apart takes a pass over it for each.
const MOST_ROLES: usize = 8;

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    value.hash(&mut hasher);
    // Hashes are summed, which needs them mixed well.
    xxh3_64(&hasher.finish().to_le_bytes())
}

pub fn name_for(element: Id) -> Name {
    smol_str::format_smolstr!("{MARK}{element}")
}

pub fn element_named(name: &str) -> Option<Id> {
    name.strip_prefix(MARK)?.parse().ok()
}

#[derive(Clone, Debug)]
pub enum Hole {
    Element(Id),
    /// Equal up to algebra.
    Value(Expr),
    Subset(Subset),
}

#[derive(Clone, Debug, Default)]
pub struct Term {
    pub text: String,
    pub holes: Vec<Hole>,
}

impl Hole {
    fn values(&self) -> Vec<&Expr> {
        match self {
            Hole::Element(_) => Vec::new(),
            Hole::Value(value) => vec![value],
            Hole::Subset(subset) => subset.expressions().collect(),
        }
    }

    fn renamed(&self, rename: impl Fn(Id) -> Name) -> Hole {
        let mut renamed = self.clone();
        renamed.replace_names(|name| element_named(name).map(&rename));
        renamed
    }

    fn replace_names(&mut self, replacement: impl Fn(&Name) -> Option<Name>) {
        let apply = |value: &mut Expr| rewrite(value, &mut |name, _| replacement(name));
        match self {
            Hole::Element(_) => {}
            Hole::Value(value) => apply(value),
            Hole::Subset(Subset(ranges)) => {
                ranges.iter_mut().flat_map(|r| [&mut r.start, &mut r.last, &mut r.step, &mut r.tile]).for_each(apply)
            }
        }
    }

    fn equals(&self, right: &Hole, pairing: &Pairing) -> bool {
        let counterpart = |id: Id| pairing.right_of[id].map_or_else(|| format!("{MARK}none").into(), name_for);
        // NaN is not equal to itself, but its spelling is.
        let is_alike = |left: &Expr, right: &Expr| left == right || Term::spelled(left) == Term::spelled(right);
        match (&self.renamed(counterpart), right) {
            (Hole::Element(left), Hole::Element(right)) => pairing.right_of[*left] == Some(*right),
            (Hole::Value(left), Hole::Value(right)) => same_value(left, right) || is_alike(left, right),
            (Hole::Subset(left), Hole::Subset(right)) => {
                same_subset(left, right)
                    || left.rank() == right.rank()
                        && left.expressions().zip(right.expressions()).all(|(left, right)| is_alike(left, right))
            }
            _ => false,
        }
    }
}

impl Term {
    pub fn equals(&self, right: &Term, pairing: &Pairing) -> bool {
        self.text == right.text
            && self.holes.len() == right.holes.len()
            && self.holes.iter().zip(&right.holes).all(|(left, right)| left.equals(right, pairing))
    }

    /// The first element that it points to directly.
    pub fn element(&self) -> Option<Id> {
        self.holes.iter().find_map(|hole| if let Hole::Element(id) = hole { Some(*id) } else { None })
    }

    /// Whether a symbolic expression in it mentions one of the names.
    pub fn has_symbol(&self, names: &FxHashSet<Name>) -> bool {
        let mut values = self.holes.iter().flat_map(Hole::values);
        values.any(|value| value.any(|part| part.as_name().is_some_and(|name| names.contains(name))))
    }

    /// Those of its text, and the names in its symbolic expressions.
    pub fn for_each_word<'a>(&'a self, visit: &mut impl FnMut(&'a str)) {
        pieces(&self.text).filter(|piece| is_word(piece)).for_each(&mut *visit);
        for value in self.holes.iter().flat_map(Hole::values) {
            value.walk(&mut |part| part.as_name().into_iter().filter(|name| is_word(name)).for_each(|it| visit(it)));
        }
    }

    /// Gives all other words one spelling.
    pub fn mask(&mut self, known: &FxHashSet<&str>) {
        let is_masked = |word: &str| is_word(word) && !known.contains(word);
        self.text = pieces(&self.text).map(|piece| if is_masked(piece) { "?" } else { piece }).collect();
        self.holes.iter_mut().for_each(|hole| hole.replace_names(|name| is_masked(name).then(|| "?".into())));
    }

    /// A hash that is the same for terms that some pairing makes equal.
    pub fn colour(&self) -> u64 {
        let values = self.holes.iter().flat_map(Hole::values);
        values.fold(hash(&self.text), |colour, value| hash((colour, value_colour(value, None))))
    }

    /// Visits the elements that it points to, each with a hash of its role.
    pub fn for_each_pointer(&self, visit: &mut impl FnMut(u64, Id)) {
        for (position, hole) in self.holes.iter().enumerate() {
            if let Hole::Element(id) = hole {
                visit(position as u64, *id);
            }
            for (part, value) in hole.values().into_iter().enumerate() {
                let mut named = Vec::new();
                value.walk(&mut |inner| named.extend(inner.as_name().and_then(|name| element_named(name))));
                named.sort_unstable();
                named.dedup();
                if named.is_empty() || named.len() > MOST_ROLES {
                    continue;
                }
                let blank = value_colour(value, None);
                // A name that cancels out has no role.
                let roles = named.into_iter().map(|id| (value_colour(value, Some(id)), id));
                roles.filter(|(role, _)| *role != blank).for_each(|(role, id)| visit(hash((position, part, role)), id));
            }
        }
    }

    pub fn shown(&self, model: &Model) -> String {
        let mut parts = self.text.split(MARK);
        let mut shown = parts.next().unwrap_or_default().to_owned();
        for (hole, after) in self.holes.iter().zip(parts) {
            shown += &match hole.renamed(|id| model.elements[id].name.clone()) {
                Hole::Element(id) => model.name_of(id).into_owned(),
                Hole::Value(value) => value.to_string(),
                Hole::Subset(subset) => format!("[{subset}]"),
            };
            shown += after;
        }
        shown
    }
}

/// The runs of letters and digits, and what lies between them.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    std::iter::from_fn(move || {
        let kind = is_in_word(text.chars().next()?);
        let piece;
        (piece, text) = text.split_at(text.find(|next| is_in_word(next) != kind).unwrap_or(text.len()));
        Some(piece)
    })
}

fn is_word(piece: &str) -> bool {
    piece.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

/// A hash of the normal form, in which all names of elements look alike but the chosen one's.
fn value_colour(value: &Expr, chosen: Option<Id>) -> u64 {
    if let Some(constant) = value.as_int().and_then(|constant| i64::try_from(constant).ok()) {
        return hash(constant);
    }
    let mut leaf = |leaf: &Expr| Some(Poly::variable(leaf_colour(leaf, chosen)));
    match Poly::from_expr(value, &mut leaf) {
        Some(poly) => poly.as_constant().map_or_else(|| hash(&poly), hash),
        None => 0,
    }
}

fn leaf_colour(leaf: &Expr, chosen: Option<Id>) -> u64 {
    let mut colour = match leaf.kind() {
        ExprKind::Name(name, _) => {
            return element_named(name).map_or_else(|| hash(name), |id| hash(Some(id) == chosen));
        }
        ExprKind::Float(value, _) if !value.is_nan() => hash(value.to_bits()),
        ExprKind::Attribute(_, member) => hash(member),
        // Its parameters have any names.
        ExprKind::Lambda(..) => return 0,
        other => hash(std::mem::discriminant(other)),
    };
    // Operands of a call are not normalized again, which would take time exponential in their depth.
    let is_call = matches!(leaf.kind(), ExprKind::Call { .. });
    leaf.for_each_child(|child| colour = hash((colour, if is_call { 0 } else { value_colour(child, chosen) })));
    colour
}
