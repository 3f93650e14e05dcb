//! Loads and stores: with conflict resolution, of vectors in arrays of numbers, and into streams.

use sdfg_ir::{Expr, ExprKind};

use super::python::Binding;
use super::{Lowerer, Result};
use crate::{Dimension, Fold, Place, StatementKind, Ty, Value, ValueKind, Window};

impl Lowerer<'_> {
    /// The places of a vector's lanes, if the window's first element is the first of them.
    fn lane_places(&self, window: &Window, ty: Ty) -> Option<Vec<Place>> {
        let stored = &self.variables[window.variable()];
        let lanes = i64::from(ty.lanes().filter(|_| stored.is_array && stored.ty.number().is_some())?);
        let row = window.viewed(vec![Dimension { extent: lanes.into(), stride: 1.into() }]);
        Some((0..lanes).map(|lane| row.at(&[lane.into()])).collect())
    }

    /// The window's first element, or the vector that starts there.
    pub(super) fn load_as(&mut self, window: &Window, ty: Ty) -> Result<Value> {
        match self.lane_places(window, ty).zip(ty.lane()) {
            Some((places, lane)) => {
                let lanes = places.into_iter().map(|place| self.variables.load(place).cast(lane));
                Ok(Value::new(ty, ValueKind::Compose(lanes.collect())))
            }
            None => self.convert(self.variables.load(window.first.clone()), ty),
        }
    }

    /// A vector goes into as many numbers; where it is resolved against one number, all its lanes go into that.
    pub(super) fn store_in(&mut self, window: &Window, value: Value, wcr: Option<&Expr>) -> Result<()> {
        let is_number = self.variables[window.variable()].ty.number().is_some();
        let places = match value.ty.lanes() {
            Some(lanes) if is_number && wcr.is_some() && window.is_one_element() => {
                Some(vec![window.first.clone(); lanes.into()])
            }
            _ => self.lane_places(window, value.ty),
        };
        let Some(places) = places else { return self.write(window.first.clone(), value, wcr) };
        let value = self.named_once(value);
        (0..).zip(places).try_for_each(|(lane, place)| self.write(place, value.clone().lane(lane.into()), wcr))
    }

    /// Stores a value, or resolves it against the old one by the lambda `wcr`.
    pub(super) fn write(&mut self, place: Place, value: Value, wcr: Option<&Expr>) -> Result<()> {
        if self.streamed_at(&place).is_some() {
            return self.push(&place, value);
        }
        let old = self.variables.load(place.clone());
        let value = self.convert(value, old.ty)?;
        let Some(wcr) = wcr else {
            self.assign(place, value);
            return Ok(());
        };
        self.resolutions += 1;
        let ExprKind::Lambda(parameters, body) = wcr.kind() else {
            return self.unsupported(format!("the conflict resolution `{wcr}` is no lambda"));
        };
        let [old_name, new_name] = parameters.as_slice() else {
            return self.unsupported(format!("the conflict resolution `{wcr}` must take two values"));
        };
        let new = self.hold("value", value);
        let new = self.load_scalar(new);
        let locals = [(old_name, &old), (new_name, &new)].map(|(name, it)| (name.clone(), Binding::Value(it.clone())));
        let (mut steps, resolved) = self.capture(|this| this.value_in(body, &locals.into_iter().collect()))?;
        let stored = self.convert(resolved.clone(), old.ty)?;
        let is_plain = |fold: &Fold| {
            let is_number = old.ty.lane().is_some() && steps.is_empty();
            is_number
                && [[&old, &new], [&new, &old]].iter().any(|[a, b]| stored == fold.apply((*a).clone(), (*b).clone()))
        };
        let variable = place.variable;
        match Fold::of(&resolved).map(|(fold, _)| fold).filter(is_plain) {
            Some(fold) => self.exclusively(variable, StatementKind::Update(place, fold, new).at(self.origin).into()),
            None => {
                steps.statements.push(StatementKind::Assign(place, stored).at(self.origin));
                self.in_order(variable, steps);
            }
        }
        Ok(())
    }
}
