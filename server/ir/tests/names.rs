//! Dotted names.

use sdfg_ir::{Data, DataKind, Expr, ExprKind, Graph, NameMap, Origin, Prim};

#[test]
fn only_attributes_of_a_name_are_a_dotted_name() {
    let of =
        |root: Expr| ["b", "c"].iter().fold(root, |base, member| ExprKind::Attribute(base, (*member).into()).into());
    assert_eq!(of(Expr::name("a")).dotted_name().as_deref(), Some("a.b.c"));
    assert_eq!(of(Expr::int(1)).dotted_name(), None);
}

#[test]
fn a_member_is_looked_for_only_as_deep_as_the_structure_goes() {
    let data = |kind| Data { kind, ..Data::scalar(Origin(0), Prim::Int8.into()) };
    let structure = data(DataKind::Structure { members: NameMap::from_iter([("b".into(), data(DataKind::Array))]) });
    let mut graph = Graph::default();
    graph.data.insert("a".into(), data(DataKind::Containers { element: Some(structure.into()) }));
    assert_eq!(graph.find_data("a.b"), Some(&data(DataKind::Array)));
    assert_eq!(graph.find_data(&format!("a{}", ".b".repeat(1_000_000))), None);
}
