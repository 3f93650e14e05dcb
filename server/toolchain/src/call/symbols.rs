//! The values of symbols: given, solved from shapes, or chosen.

use sdfg_ir::poly::Poly;
use sdfg_ir::{Data, Expr, Graph, Name, NameMap, Prim, listed};

use super::Parameter;
use super::array::{Array, Layout};
use super::number::Number;
use crate::error::{Error, fail};

pub(super) struct Symbols<'a> {
    graph: &'a Graph,
    parameters: &'a [Parameter<'a>],
    /// The integers that are passed by value or that an array's layout mentions, whether or not the kernel takes them.
    values: NameMap<Option<i64>>,
    /// The array whose shape gave a symbol its value.
    solved_from: NameMap<Name>,
}

fn names_in<'a>(expressions: impl IntoIterator<Item = &'a Expr>) -> Vec<Name> {
    let mut names = Vec::new();
    for poly in expressions.into_iter().filter_map(Poly::of_names) {
        poly.for_each_variable(&mut |name| names.push(name.clone()));
    }
    names
}

impl<'a> Symbols<'a> {
    pub fn new(graph: &'a Graph, parameters: &'a [Parameter<'a>], defined: &[(Name, i64)]) -> Result<Self, Error> {
        let mut values = NameMap::default();
        for parameter in parameters {
            let names = match parameter.array {
                Some(data) => names_in(data.shape.iter().chain(&data.strides).chain([&data.total_size])),
                // The greatest `uint64` is no `i64`, so such a scalar is a symbol only where a layout makes it one.
                None if parameter.element.number().is_some_and(|prim| prim.is_integer() && prim != Prim::UInt64) => {
                    vec![parameter.name.clone()]
                }
                None => Vec::new(),
            };
            for name in names {
                let constant = graph.constants.get(&name).and_then(|constant| Poly::of_names(constant.values.first()?));
                values.insert(name, constant.and_then(|constant| constant.as_constant()));
            }
        }
        for (name, value) in defined {
            let is_scalar = parameters.iter().any(|parameter| parameter.name == name && parameter.array.is_none());
            if graph.constants.contains_key(name) {
                return Err(Error::Usage(format!("-D cannot set `{name}`, which is a constant of the graph")));
            } else if !is_scalar && !values.contains_key(name) && !graph.symbols.contains_key(name) {
                let known = if values.is_empty() { "none".to_owned() } else { listed(values.keys()) };
                return Err(Error::Usage(format!(
                    "-D sets `{name}`, which is no symbol of the graph; it takes {known}"
                )));
            }
            values.insert(name.clone(), Some(*value));
        }
        Ok(Symbols { graph, parameters, values, solved_from: NameMap::default() })
    }

    pub fn get(&self, name: &str) -> Option<i64> {
        *self.values.get(name)?
    }

    pub fn unset(&self) -> Vec<Name> {
        self.values.iter().filter(|(_, value)| value.is_none()).map(|(name, _)| name.clone()).collect()
    }

    /// Those that have a value, by name.
    pub fn values(&self) -> NameMap<i64> {
        let mut values: NameMap<_> =
            self.values.iter().filter_map(|(name, value)| Some((name.clone(), (*value)?))).collect();
        values.sort_keys();
        values
    }

    pub fn set_from(&mut self, name: &Name, given: Number) -> Result<(), Error> {
        let Some(value) = given.integer().and_then(|value| i64::try_from(value).ok()) else {
            fail!("`{name}` must be an integer of at most 64 bits with its sign, but the inputs hold {given}");
        };
        self.values.insert(name.clone(), Some(value));
        Ok(())
    }

    /// Sets each symbol that the shapes determine. Extents such as `N` or `2*N + 1` go first, since they have one
    /// solution at most. What has no solution stays unset.
    pub fn solve(&mut self, arrays: &NameMap<Array>) {
        let mut equations = Vec::new();
        for (name, array) in arrays {
            for (extent, found) in self.graph.data[name].shape.iter().zip(&array.layout.shape) {
                equations.extend(Poly::of_names(extent).map(|extent| (name, extent, *found as i64)));
            }
        }
        equations.sort_by_key(|(_, extent, _)| extent.as_variable().is_none());
        while [solve_linear, solve_rising].iter().any(|method| self.solve_with(&equations, *method)) {}
    }

    /// One by one, as each may let the shapes determine the next.
    pub fn fall_back_on(&mut self, defaults: &NameMap<i64>, arrays: &NameMap<Array>) {
        for (name, default) in defaults {
            if let Some(value @ None) = self.values.get_mut(name) {
                *value = Some(*default);
                self.solve(arrays);
            }
        }
    }

    /// Returns whether it set a symbol.
    fn solve_with(&mut self, equations: &[(&Name, Poly<Name>, i64)], method: Method) -> bool {
        let solved = self.solved_from.len();
        for (array, extent, found) in equations {
            let extent =
                extent.map(&mut |name| self.get(name).map_or_else(|| Poly::variable(name.clone()), Poly::from));
            let mut unknown = None;
            extent.for_each_variable(&mut |name| unknown = Some(name.clone()));
            let Some(name) = unknown.filter(|name| !extent.any_variable(|other| other != name)) else { continue };
            if let Some(value) = method(&extent, &name, *found) {
                self.values.insert(name.clone(), Some(value));
                self.solved_from.insert(name, (*array).clone());
            }
        }
        self.solved_from.len() > solved
    }

    /// Gives every unset symbol a value: `size` if a shape mentions it, what keeps the rows apart if it is a stride,
    /// and otherwise `other`.
    pub fn choose(&mut self, size: i64, other: i64) {
        let arrays = || self.parameters.iter().filter_map(|parameter| parameter.array);
        for name in names_in(arrays().flat_map(|data| &data.shape)) {
            self.values[&name].get_or_insert(size);
        }
        let mut strides = NameMap::<i64>::default();
        for data in arrays() {
            let extents: Vec<_> = data.shape.iter().map(|extent| self.evaluate(extent).unwrap_or(1)).collect();
            let column_major = data.strides.first().is_some_and(|stride| stride.as_int() == Some(1));
            for (axis, name) in
                data.strides.iter().enumerate().filter_map(|(axis, stride)| Some((axis, stride.as_name()?)))
            {
                let inner = if column_major { &extents[..axis] } else { &extents[axis + 1..] };
                let least = strides.entry(name.clone()).or_insert(1);
                *least = inner.iter().copied().fold(1, i64::saturating_mul).max(*least);
            }
        }
        for (name, value) in &mut self.values {
            value.get_or_insert(strides.get(name).copied().unwrap_or(other));
        }
    }

    fn evaluate(&self, expression: &Expr) -> Option<i64> {
        Poly::of_names(expression)?.evaluate(&|name| self.get(name))
    }

    pub fn layout(&self, parameter: &Parameter, data: &Data) -> Result<Layout, Error> {
        let name = parameter.name;
        if let Some(unset) =
            names_in(data.shape.iter().chain(&data.strides)).iter().find(|name| self.get(name).is_none())
        {
            return Err(self.missing(unset));
        }
        let counts = |what: &str, expressions: &[Expr]| {
            let counts = expressions.iter().map(|expression| usize::try_from(self.evaluate(expression)?).ok());
            counts.collect::<Option<Vec<_>>>().ok_or_else(|| {
                let (written, reasons) = (listed(expressions), self.reasons(expressions));
                Error::Failed(format!(
                    "`{name}` has the {what} [{written}], where a count is negative or undefined{reasons}"
                ))
            })
        };
        let total = self.evaluate(&data.total_size).and_then(|total| usize::try_from(total).ok()).unwrap_or(0);
        let layout = Layout::strided(
            parameter.element.clone(),
            counts("shape", &data.shape)?,
            &counts("strides", &data.strides)?,
            total,
        );
        layout
            .ok_or_else(|| Error::Failed(format!("`{name}` is too large for any memory{}", self.reasons(&data.shape))))
    }

    /// Compares the extents that are known by now.
    pub fn check_shape(&self, name: &Name, found: &[usize]) -> Result<(), Error> {
        let shape = &self.graph.data[name].shape;
        let differs =
            |(extent, found): (&Expr, &usize)| self.evaluate(extent).is_some_and(|extent| extent != *found as i64);
        if shape.iter().zip(found).any(differs) {
            let value =
                |extent: &Expr| self.evaluate(extent).map_or_else(|| extent.to_string(), |value| value.to_string());
            let (written, evaluated) = (listed(shape), listed(shape.iter().map(value)));
            let expected = if written == evaluated { written } else { format!("{written}] = [{evaluated}") };
            let (found, reasons) = (listed(found), self.reasons(shape));
            fail!("`{name}` must have the shape [{expected}], but the inputs hold [{found}]{reasons}");
        }
        Ok(())
    }

    pub fn missing(&self, name: &Name) -> Error {
        let is_integer = self.values.contains_key(name);
        let sized = self.parameters.iter().find_map(|parameter| {
            let data = parameter.array.filter(|data| names_in(&data.shape).contains(name))?;
            Some(format!(", and no shape in them determines it (`{}` is [{}])", parameter.name, listed(&data.shape)))
        });
        let flag = if is_integer { format!(", or pass -D {name}=VALUE") } else { String::new() };
        Error::Failed(format!("the inputs lack `{name}`{}; add it as a 0-d array{flag}", sized.unwrap_or_default()))
    }

    /// The values behind some expressions, and where they came from.
    fn reasons(&self, expressions: &[Expr]) -> String {
        let reasons: NameMap<_> = (names_in(expressions).into_iter())
            .filter_map(|name| {
                let source = self.solved_from.get(&name).map(|array| format!(" from the shape of `{array}`"));
                let reason = format!("{name} = {}{}", self.get(&name)?, source.unwrap_or_default());
                Some((name, reason))
            })
            .collect();
        if reasons.is_empty() { String::new() } else { format!(" ({})", listed(reasons.values())) }
    }
}

/// Finds the value of an extent's only variable that makes it equal a number.
type Method = fn(&Poly<Name>, &Name, i64) -> Option<i64>;

fn solve_linear(extent: &Poly<Name>, name: &Name, found: i64) -> Option<i64> {
    let (factor, rest) = extent.linear_in(name)?;
    let (factor, scaled) = (factor.as_constant()?, found.checked_sub(rest.as_constant()?)?);
    (scaled.checked_rem(factor)? == 0).then(|| scaled / factor)
}

/// For extents that grow with a positive symbol, such as `N*N`. `N // 2` has two solutions, and so gets none.
fn solve_rising(extent: &Poly<Name>, _: &Name, found: i64) -> Option<i64> {
    let at = |value: i64| extent.evaluate(&|_| Some(value));
    let (mut low, mut high) = (0, i64::from(u32::MAX));
    while low < high {
        let middle = low.midpoint(high);
        if at(middle).is_some_and(|extent| extent < found) { low = middle + 1 } else { high = middle }
    }
    (at(low) == Some(found) && at(low + 1) > Some(found)).then_some(low)
}
