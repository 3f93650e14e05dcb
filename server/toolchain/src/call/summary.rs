//! A few lines about a call's arguments, for a person.

use sdfg_analysis::ArgumentKind;
use sdfg_ir::listed;

use super::Call;
use super::array::Array;
use super::number::Number;

impl Call {
    /// The symbols and scalars on one line, then a line for each array.
    pub fn summary(&self) -> String {
        let symbols = self.symbols.iter().map(|(name, value)| format!("{name} = {value}"));
        let scalars = (self.slots.iter())
            .filter(|slot| slot.kind != ArgumentKind::Array && !self.symbols.contains_key(&slot.name))
            .map(|slot| format!("{} = {}", slot.name, spaced(&slot.layout.gather(&self.memory[slot.offset..]))));
        let values: Vec<_> = symbols.chain(scalars).collect();
        let values = (!values.is_empty()).then(|| listed(&values));

        let declaration =
            |name, array: &Array| format!("{name}: {}[{}]", array.layout.element, listed(&array.layout.shape));
        let rows: Vec<_> = self.arrays().map(|(name, array)| (declaration(name, &array), statistics(&array))).collect();
        let width = rows.iter().map(|(declaration, _)| declaration.chars().count()).max().unwrap_or(0).min(60);
        let rows = rows.iter().map(|(declaration, statistics)| format!("{declaration:width$}  {statistics}"));
        values.into_iter().chain(rows).map(|line| line + "\n").collect()
    }
}

fn spaced(value: &Array) -> String {
    value.numbers().map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
}

fn statistics(array: &Array) -> String {
    let count = array.numbers().count() as f64;
    let (real, imaginary) =
        array.numbers().map(Number::parts).fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
    let order = |a: &Number, b: &Number| a.parts().0.total_cmp(&b.parts().0);
    match array.numbers().min_by(order).zip(array.numbers().max_by(order)) {
        None => "empty".to_owned(),
        Some((Number::Complex(..), _)) => format!("mean {}", Number::Complex(real / count, imaginary / count)),
        Some((least, greatest)) => format!("min {least}, mean {}, max {greatest}", Number::Real(real / count)),
    }
}
