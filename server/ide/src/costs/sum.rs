//! Sums a count over the values of a loop's counter, in closed form.

use sdfg_ir::poly::{Bounds, Op};

use super::count::{Count, Product, Ratio, Role, Value, Variable, has};

/// A formula holds for sizes of at least this, which lets it say `N - 1` for `max(0, N - 1)`.
const LARGE: i64 = 16;
const HIGHEST_DEGREE: usize = 6;
/// Sums without a closed form are added up term by term, for so many terms of a whole graph.
const MOST_LISTED_TERMS: i64 = 20_000;
/// Terms that still name other counters do not add up.
const MOST_DIFFERENT_TERMS: usize = 8;
const UNEVEN: &str = "the iterations of a loop differ in length";
pub const FROM_DATA: &str = "a range depends on data";

/// The values of a counter.
#[derive(Clone)]
pub struct Span {
    pub start: Value,
    /// Included.
    pub last: Value,
    /// It counts down only if this is a negative number.
    pub step: Value,
}

impl Span {
    /// Negative where its ends cross.
    pub fn length(&self) -> Value {
        let distance = &self.last - &self.start + &self.step;
        let (distance, step) =
            if self.counts_down() { (-distance, -self.step.clone()) } else { (distance, self.step.clone()) };
        Value::op(Op::FloorDiv, distance, step)
    }

    fn counts_down(&self) -> bool {
        self.step.as_constant().is_some_and(|step| step < 0)
    }

    fn ends(&self) -> [Value; 2] {
        if self.counts_down() { [&self.last, &self.start] } else { [&self.start, &self.last] }.map(Value::clone)
    }

    /// Whether it is the length of the tile that starts at the counter, of which the last may be short.
    fn is_tile(&self, counter: &Variable, length: &Value) -> bool {
        let (at, end) = (Value::variable(counter.clone()), self.last.clone() + 1);
        let shifts = [0.into(), 1.into(), at.clone(), at.clone() + 1];
        let tile = |shift: &Value| Value::op(Op::Min, &end - shift, &at + &self.step - shift) + shift - &at;
        !self.counts_down() && shifts.iter().any(|shift| tile(shift) == *length)
    }
}

/// The loops around the work that is being counted.
#[derive(Default)]
pub struct Loops {
    bounds: Bounds<Variable>,
    depth: usize,
    listed_terms: i64,
}

impl Loops {
    pub fn enter(&mut self, counter: &Variable, span: &Span) {
        let [least, greatest] = span.ends();
        self.bounds.push(counter.clone(), least, greatest);
        self.depth += 1;
    }

    pub fn leave(&mut self) {
        self.bounds.pop();
        self.depth -= 1;
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    fn is_never_negative(&self, value: &Value) -> bool {
        let least_of = |variable: &Variable| (variable.role == Role::Size).then_some(LARGE);
        self.bounds.least(value).is_some_and(|least| least.is_never_negative(&least_of))
    }

    /// Those that may fail here. `None` if one always does.
    fn open_guards(&self, guards: impl IntoIterator<Item = Value>) -> Option<Vec<Value>> {
        let fails = |guard: &Value| self.bounds.proves_less(guard, &0.into());
        guards.into_iter().filter(|it| !self.is_never_negative(it)).map(|it| (!fails(&it)).then_some(it)).collect()
    }

    /// The count where each guard is at least 0, and else nothing.
    pub fn guarded(&self, count: &Count, guards: &[Value]) -> Count {
        let open = self.open_guards(guards.iter().cloned());
        open.map_or_else(Count::default, |guards| count.times(&[], &guards, Ratio(1, 1)))
    }

    /// Only counters make the ends of a range cross: sizes that would are not what a formula is for.
    pub fn repeated(&self, count: &Count, length: &Value) -> Count {
        let length = std::slice::from_ref(length);
        match length[0].as_constant() {
            Some(..=0) => Count::default(),
            _ if has(&length[0], Role::Counter) => self.guarded(count, length).times(length, &[], Ratio(1, 1)),
            _ => count.times(length, &[], Ratio(1, 1)),
        }
    }

    pub fn sum(&mut self, count: Count, counter: &Variable, span: &Span) -> Count {
        let mut steady = count.without(|it| it.role == Role::Opaque && it.serial > counter.serial, FROM_DATA);
        let varies = |product: &Product, _: &mut Ratio| product.values().any(|value| value.mentions(counter));
        let varying: Vec<_> = steady.terms.extract_if(.., varies).collect();
        let mut total = self.repeated(&steady, &span.length());
        for (product, weight) in varying {
            let sum = self.of_tiles(&product, counter, span).or_else(|| self.of_product(product, counter, span));
            let Some(sum) = sum else { return Count::unknown(UNEVEN) };
            total = total.plus(sum.times(&[], &[], weight));
        }
        total
    }

    fn of_tiles(&self, product: &Product, counter: &Variable, span: &Span) -> Option<Count> {
        let (mut rest, tile) = (product.clone(), product.factors.iter().position(|it| span.is_tile(counter, it))?);
        let tile = rest.factors.remove(tile);
        rest.guards.retain(|guard| *guard != tile);
        let is_alone = !rest.values().any(|value| value.mentions(counter));
        is_alone.then(|| self.repeated(&term(rest), &(&span.last - &span.start + 1)))
    }

    fn of_product(&mut self, mut product: Product, counter: &Variable, span: &Span) -> Option<Count> {
        let mut ends = span.ends();
        if !span.step.is(1) && !span.step.is(-1) {
            let value = &span.start + &(Value::variable(counter.clone()) * &span.step);
            product = product.map(|it| it.substitute(counter, &value));
            ends = [0.into(), span.length() - 1];
        }
        (self.in_closed_form(&product, counter, &ends))
            .or_else(|| self.one_by_one(&product, counter, &ends))
            .or_else(|| self.bounded(&product, counter, &ends))
    }

    /// Guards move the ends of the range, and each choice of the tightest ends is a case of its own.
    fn in_closed_form(&self, product: &Product, counter: &Variable, [first, last]: &[Value; 2]) -> Option<Count> {
        let (varying, factors): (Vec<_>, Vec<_>) = product.factors.iter().cloned().partition(|it| it.mentions(counter));
        if varying.len() > HIGHEST_DEGREE || varying.iter().any(|factor| factor.linear_in(counter).is_none()) {
            return None;
        }
        // The greatest of the firsts and of the negated lasts decide.
        let (mut firsts, mut lasts, mut guards) = (vec![first.clone()], vec![-last.clone()], Vec::new());
        for guard in &product.guards {
            let (slope, rest) = guard.linear_in(counter)?;
            match slope.as_constant()? {
                0 => guards.push(guard.clone()),
                slope => {
                    let end = -Value::op(Op::FloorDiv, rest, slope.checked_abs()?.into());
                    if slope > 0 { &mut firsts } else { &mut lasts }.push(end);
                }
            }
        }
        let (is_whole, rest) = (firsts.len() + lasts.len() == 2, term(Product { factors, guards, ..*product }));
        let (mut total, lasts) = (Count::default(), self.greatest_of(lasts));
        for (first, if_first) in self.greatest_of(firsts) {
            for (last, if_last) in &lasts {
                let (mut length, mut guards) = (-(&first + last) + 1, [&if_first[..], if_last].concat());
                if has(&length, Role::Counter) || length.as_constant().is_some() {
                    guards.push(length.clone());
                } else if !is_whole && !self.is_never_negative(&length) {
                    let is_empty = self.is_never_negative(&-length.clone());
                    length = if is_empty { 0.into() } else { Value::op(Op::Max, 0.into(), length) };
                }
                total = total.plus(polynomial_sum(&self.guarded(&rest, &guards), &varying, counter, &first, &length));
            }
        }
        Some(total)
    }

    /// Each that can be the greatest, with the guards under which it is the first that is.
    fn greatest_of(&self, values: Vec<Value>) -> Vec<(Value, Vec<Value>)> {
        let mut rivals: Vec<Value> = Vec::new();
        for value in values {
            match rivals.iter_mut().find(|rival| !has(&(&value - rival), Role::Counter)) {
                Some(rival) if self.is_never_negative(&(&*rival - &value)) => {}
                Some(rival) if self.is_never_negative(&(&value - rival)) => *rival = value,
                Some(rival) => *rival = Value::op(Op::Max, rival.clone(), value),
                None => rivals.push(value),
            }
        }
        let case = |(at, value): (usize, &Value)| {
            let leads = rivals.iter().enumerate().map(|(other, rival)| value - rival - i64::from(other < at));
            Some((value.clone(), self.open_guards(leads)?))
        };
        rivals.iter().enumerate().filter_map(case).collect()
    }

    fn one_by_one(&mut self, product: &Product, counter: &Variable, [first, last]: &[Value; 2]) -> Option<Count> {
        let length = (last - first + 1).as_constant().filter(|it| *it <= MOST_LISTED_TERMS - self.listed_terms)?;
        self.listed_terms += length.max(0);
        let mut total = Count::default();
        for offset in 0..length {
            total.add(product.map(|it| it.substitute(counter, &(first.clone() + offset))), Ratio(1, 1))?;
            if total.terms.len() > MOST_DIFFERENT_TERMS {
                return None;
            }
        }
        Some(total)
    }

    /// As if each iteration had the longest ranges, which must be those of the first or of the last.
    fn bounded(&self, product: &Product, counter: &Variable, [first, last]: &[Value; 2]) -> Option<Count> {
        let steps = Value::variable(counter.clone());
        let least_of = |it: &Variable| (it == counter || it.role == Role::Size).then_some(0);
        let greatest = |factor: &Value| {
            [(first, first + &steps), (last, last - &steps)].into_iter().find_map(|(end, inward)| {
                let at_end = factor.substitute(counter, end);
                (&at_end - &factor.substitute(counter, &inward)).is_never_negative(&least_of).then_some(at_end)
            })
        };
        let guards = product.guards.iter().filter(|guard| !guard.mentions(counter)).cloned().collect();
        let mut total = Some(term(Product { guards, ..Product::default() })).filter(|_| !product.is_signed)?;
        for factor in &product.factors {
            total = self.repeated(&total, &greatest(factor)?);
        }
        Some(self.repeated(&total, &(last - first + 1)).at_most(UNEVEN))
    }
}

fn term(product: Product) -> Count {
    Count::default().rebuilt(|count| count.add(product, Ratio(1, 1)))
}

/// `count` times the sum of a product of linear factors, over `length` values of the counter from `first` on.
fn polynomial_sum(count: &Count, factors: &[Value], counter: &Variable, first: &Value, length: &Value) -> Count {
    let at = |offset: Value| Vec::from_iter(factors.iter().map(|it| it.substitute(counter, &(first + &offset))));
    match factors.len() {
        0 => return count.times(std::slice::from_ref(length), &[], Ratio(1, 1)),
        1 => return count.times(&[length.clone(), &at(0.into())[0] + &at(length.clone() - 1)[0]], &[], Ratio(1, 2)),
        _ => {}
    }
    // Newton's series: the sum over k of the k-th difference at `first`, times `length` choose k + 1.
    let factorial = |number: i64| (1..=i128::from(number)).product::<i128>();
    count.rebuilt(|total| {
        for (product, weight) in &count.terms {
            for (k, j) in (0..=factors.len() as i64).flat_map(|k| (0..=k).map(move |j| (k, j))) {
                let falling = (0..=k).map(|less| length.clone() - less);
                let factors = product.factors.iter().cloned().chain(at(j.into())).chain(falling).collect();
                let share =
                    Ratio(if (k - j) % 2 == 0 { 1 } else { -1 }, factorial(j) * factorial(k - j) * i128::from(k + 1));
                total
                    .add(Product { factors, guards: product.guards.clone(), is_signed: true }, weight.times(share)?)?;
            }
        }
        Some(())
    })
}
