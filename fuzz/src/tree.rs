//! Changes JSON as a tree. Nearly every change to its bytes is a syntax error, which ends the run in the parser.

use fastrand::Rng;
use serde_json::{Value, json};

/// The pointer of every value below this one.
fn pointers(value: &Value, at: &str, found: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(members) => members.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect(),
        _ => Vec::new(),
    };
    for (step, child) in children {
        let pointer = format!("{at}/{}", step.replace('~', "~0").replace('/', "~1"));
        pointers(child, &pointer, found);
        found.push(pointer);
    }
}

fn any_pointer(value: &Value, random: &mut Rng, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
    let mut found = Vec::new();
    pointers(value, "", &mut found);
    found.retain(|pointer| is_wanted(pointer));
    random.choice(found)
}

/// The last step that is no index, and how many indices follow it.
fn role(pointer: &str) -> Option<(usize, &str)> {
    pointer.rsplit('/').enumerate().find(|(_, step)| step.parse::<usize>().is_err())
}

/// Replaces a value by one that has the same role in `donor`.
pub fn graft(document: &mut Value, donor: &Value, random: &mut Rng) -> Option<()> {
    let place = any_pointer(document, random, |_| true)?;
    let source = any_pointer(donor, random, |other| role(other) == role(&place))?;
    *document.pointer_mut(&place)? = donor.pointer(&source)?.clone();
    Some(())
}

/// Changes one value. `mutate` is libFuzzer's change to bytes, which knows the strings that the reader compares with.
pub fn change(document: &mut Value, random: &mut Rng, mutate: impl Fn(&str) -> String) -> Option<()> {
    if random.u8(..3) == 0 {
        return graft(document, &document.clone(), random);
    }
    let place = any_pointer(document, random, |_| true)?;
    let value = document.pointer_mut(&place)?;
    match value {
        _ if random.u8(..8) == 0 => *value = random.choice([json!(null), json!(""), json!([]), json!({}), json!(0)])?,
        Value::Null => *value = mutate("").into(),
        Value::Bool(truth) => *truth = !*truth,
        Value::Number(_) => *value = random.choice([-1, 0, 1, 2, 3, 5, 1 << 32, i64::MAX, i64::MIN])?.into(),
        Value::String(text) => *text = mutate(text),
        Value::Array(items) => {
            let index = random.choice(0..items.len())?;
            if random.bool() { items.push(items[index].clone()) } else { drop(items.remove(index)) }
        }
        Value::Object(members) => {
            let key = random.choice(members.keys())?.clone();
            let member = members.shift_remove(&key)?;
            members.extend(random.bool().then(|| (mutate(&key), member)));
        }
    }
    Some(())
}
