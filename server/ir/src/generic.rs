//! What the type parameters of a generic graph stand for. The IR holds one instance at a time.

use std::collections::HashMap;
use std::fmt;

use crate::{Diagnostic, Location, Name, Prim, TextRange, listed};

/// The names that stand for several types where a type parameter is declared.
pub const CLASSES: [&str; 4] = ["float", "int", "complex", "number"];

/// The narrow floats are in no class, as they are only for storage.
pub fn class(name: &str) -> Option<Vec<Prim>> {
    let is_member: fn(&Prim) -> bool = match name {
        "float" => |prim| prim.is_float() && !prim.is_narrow_float(),
        "int" => |prim| prim.is_integer(),
        "complex" => |prim| prim.is_complex(),
        "number" => |prim| *prim != Prim::Bool && !prim.is_narrow_float(),
        _ => return None,
    };
    Some(Prim::ALL.iter().copied().filter(is_member).collect())
}

/// A type for each parameter. It is empty for a graph that is not generic.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Instance(pub Vec<(Name, Prim)>);

impl Instance {
    pub fn get(&self, name: &str) -> Option<Prim> {
        self.0.iter().rev().find(|(own, _)| own == name).map(|(_, prim)| *prim)
    }

    /// Such as `_float32_int64`, to follow the graph's name.
    pub fn suffix(&self) -> String {
        self.0.iter().map(|(_, prim)| format!("_{prim}")).collect()
    }

    /// Joins the findings of all instances. One that only some of them have says which.
    pub fn merge_findings(
        mut findings: Vec<(&Instance, Vec<Diagnostic>)>,
        range_of: impl Fn(&Location) -> TextRange,
    ) -> Vec<Diagnostic> {
        let count = findings.len();
        if count == 1 {
            return findings.remove(0).1;
        }
        struct Group<'a> {
            first: Vec<Diagnostic>,
            instances: Vec<&'a Instance>,
            is_uniform: bool,
        }
        let (mut groups, mut positions) = (Vec::new(), HashMap::new());
        for (instance, found) in findings.into_iter().flat_map(|(it, all)| all.into_iter().map(move |one| (it, one))) {
            let key = (range_of(&found.location), found.rule.code, found.is_error());
            let position = *positions.entry(key).or_insert(groups.len());
            if position == groups.len() {
                groups.push(Group { first: Vec::new(), instances: vec![instance], is_uniform: true });
            }
            let group = &mut groups[position];
            if group.instances[0] == instance {
                group.first.push(found);
            } else {
                group.is_uniform &= group.first.iter().any(|it| it.message == found.message);
                group.instances.extend((group.instances.last() != Some(&instance)).then_some(instance));
            }
        }
        let mut merged = Vec::new();
        for Group { mut first, instances, is_uniform } in groups {
            for found in first.iter_mut().filter(|_| !is_uniform || instances.len() < count) {
                found.name_instances(&instances);
            }
            merged.extend(first);
        }
        merged
    }
}

impl Diagnostic {
    fn name_instances(&mut self, instances: &[&Instance]) {
        const MOST_NAMED: usize = 8;
        let first = format!("for `{}`", instances[0]);
        if !self.message.contains(&first) {
            self.message = format!("{}, {first}", self.message);
        }
        let mut others: Vec<_> = instances[1..].iter().take(MOST_NAMED).map(|it| format!("`{it}`")).collect();
        others.extend(instances.len().checked_sub(MOST_NAMED + 2).map(|more| format!("{} more", more + 1)));
        if !others.is_empty() {
            let also = format!("likewise for {}", listed(others));
            self.help = Some(self.help.take().map_or(also.clone(), |help| format!("{help}; {also}")));
        }
        // It would be made for one type, and applied to all.
        self.fixes.clear();
    }
}

impl fmt::Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&listed(self.0.iter().map(|(name, prim)| format!("{name} = {prim}"))))
    }
}
