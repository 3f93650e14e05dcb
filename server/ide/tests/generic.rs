//! Generic graphs in an editor.

use sdfg_ide::Snapshot;

const TEXT: &str = r#"sdfg clear<T: float>(x: T[K]) { x = T(0) }
sdfg g<U: float32 | float64>(x: U[N], sum: accumulate(U)[1]) {
  call clear(x) with (T = U)
  sum[0] = accumulate(U)(lowest(U)) + max(float32)
  tasklet () -> (o = x[0]) "o = U(1)"
}
"#;

fn at(needle: &str) -> u32 {
    TEXT.find(needle).unwrap() as u32
}

#[test]
fn a_type_parameter_is_one_name_wherever_it_stands() {
    let snapshot = Snapshot::new(TEXT.into());
    let names = snapshot.source().names().unwrap();
    let starts = |needle: &str| {
        let entity = names.at(at(needle)).unwrap().entity;
        let mentions =
            (0..TEXT.len() as u32).filter_map(|offset| names.at(offset).filter(|it| it.range.start == offset));
        mentions.filter(|it| it.entity == entity).map(|it| it.range.start as usize).collect::<Vec<_>>()
    };
    for letter in ["T", "U"] {
        assert_eq!(starts(letter), TEXT.match_indices(letter).map(|(start, _)| start).collect::<Vec<_>>());
    }
    assert!(names.at(at("float32)")).is_none());
}

#[test]
fn hovers_name_the_instance_and_the_class() {
    let snapshot = Snapshot::new(TEXT.into());
    assert_eq!(snapshot.diagnostics(), []);
    for (needle, words) in [("sum[0]", "`U = float32`"), ("float>", "Any of `float32`, `float64`"), ("U[N]", "g<U:")] {
        let markdown = snapshot.hover(at(needle)).unwrap().markdown;
        assert!(markdown.contains(words), "{markdown}");
    }
}

#[test]
fn a_broken_parameter_keeps_the_types() {
    let snapshot = Snapshot::new("sdfg g<T: float>(x: T[N], y: , z: T) {\n  x = T(0) + z\n}".into());
    assert_eq!((snapshot.diagnostics().len(), snapshot.instances().count()), (1, 2));
}

#[test]
fn the_formatter_keeps_the_brackets_tight() {
    let snapshot = Snapshot::new("sdfg g < T:float|int32,I : int > (x: T[N]) {}".into());
    assert_eq!(&*snapshot.formatted().unwrap(), "sdfg g<T: float | int32, I: int>(x: T[N]) {}\n");
}

#[test]
fn a_type_needs_a_type_parameter() {
    let snapshot = Snapshot::new(TEXT.replace("(T = U)", "(V = float32)").into());
    assert_eq!(snapshot.diagnostics()[0].message, "`clear` has no type parameter `V`");
}
