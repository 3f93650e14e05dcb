//! Ids, and what a view asks for with them.

use sdfg_ide::picture::{Kind, Reveal, View};

use crate::{drawn, labelled, labels, picture};

/// Loops over `k0` and on, each with a map that writes its own number and the number of the statement.
fn large() -> String {
    let body =
        |at| (0..10).map(|step| format!("    map i in 0:N {{ A[i] = B[i] + {at}.{step}5 }}\n")).collect::<String>();
    let loops: String = (0..30).map(|at| format!("  for k{at} in 0:N {{\n{}  }}\n", body(at))).collect();
    format!("sdfg large(A: float64[N], B: float64[N]) {{\n{loops}}}\n")
}

#[test]
fn ids_survive_edits_elsewhere_and_within() {
    let before = "sdfg f(A: float64[N], B: float64[N], C: float64[N]) {
      A[0] = 1
      for t in 0:4 {
        if t > 1 { map i in 0:N { B[i] = A[i] } }
      }
    }";
    let after = (before.replace("A[0] = 1", "C = 2 * B\n for s in 0:2 { C[0] = s }\n A[0] = 1"))
        .replace("0:4", "0:8")
        .replace("t > 1", "t > 2")
        .replace("= A[i]", "= 3 * A[i]");
    let [before, after] = [before, &after].map(|text| picture(text, &View::default()));
    for (old, new) in [
        ("A[0] = 1", "A[0] = 1"),
        ("for t in 0:4", "for t in 0:8"),
        ("if t > 1", "if t > 2"),
        ("map i in 0:N @CPU_Multicore", "map i in 0:N @CPU_Multicore"),
        ("B[i] = A[i]", "B[i] = 3 * A[i]"),
        ("A[i]", "A[i]"),
    ] {
        assert_eq!(labelled(&before, old).id, labelled(&after, new).id, "{old}");
    }
}

#[test]
fn a_large_graph_starts_as_its_outline_and_opens_where_asked() {
    let text = large();
    let view = View { is_interactive: true, ..View::default() };
    let outline = picture(&text, &view);
    assert_eq!((outline.elements.len(), outline.collapsed_count), (1 + 30 + 29, 30));
    let first = &drawn::read(&outline)[1];
    assert!(first.is_collapsed == Some(true) && first.lines == ["for k0 in 0:N", "10 states, writes A"], "{first:?}");

    let expand = vec![labelled(&outline, "for k7 in 0:N").id.clone(), "no such id".into(), "00ff".into()];
    let opened = picture(&text, &View { expand: expand.clone(), ..view.clone() });
    labelled(&opened, "A[i] = B[i] + 7.95");
    assert_eq!(opened.collapsed_count, 29);
    assert_eq!(opened, picture(&text, &View { collapse: expand.clone(), expand, ..view.clone() }));

    let all = picture(&text, &View { expands_all: true, ..view });
    assert_eq!((all.collapsed_count, all.elements.iter().filter(|it| it.kind == Kind::Tasklet).count()), (0, 300));
}

#[test]
fn revealing_opens_what_hides_the_innermost_element() {
    let text = large();
    let at = |place: &str| View { reveal: Some(Reveal::At(text.find(place).unwrap() as u32)), ..View::default() };
    for (place, kind, label) in [
        ("+ 21.35", Kind::Tasklet, "A[i] = B[i] + 21.35"),
        ("B[i] + 21.35", Kind::Memlet, "B[i]"),
        ("map i in 0:N { A[i] = B[i] + 21.35", Kind::Map, "map i in 0:N @CPU_Multicore"),
    ] {
        let revealing = picture(&text, &at(place));
        let revealed = revealing.elements.iter().find(|it| Some(&it.id) == revealing.revealed.as_ref()).unwrap();
        assert_eq!((revealed.kind, revealed.label.as_str()), (kind, label));
        assert_eq!(revealing.expanded, [labelled(&revealing, "for k21 in 0:N").id.clone()]);
        assert_eq!(revealing.svg, picture(&text, &View { expand: revealing.expanded.clone(), ..View::default() }).svg);
    }

    let revealing = picture(&text, &at("+ 21.35"));
    let collapse: Vec<_> = revealing.elements.iter().map(|it| it.id.clone()).collect();
    let reveal = revealing.revealed.clone().map(Reveal::Id);
    let by_id = picture(&text, &View { reveal, collapse, ..View::default() });
    assert_eq!((&by_id.revealed, by_id.expanded.len()), (&revealing.revealed, 3));
    assert_eq!(labels(&by_id).iter().filter(|label| label.starts_with("A[i] =")).count(), 1);

    for reveal in [Reveal::At(u32::MAX), Reveal::Id("0123".into())] {
        let nothing = picture(&text, &View { reveal: Some(reveal), ..View::default() });
        assert!(nothing.revealed.is_none() && nothing.expanded.is_empty());
    }
}

#[test]
fn a_search_finds_hidden_elements_in_any_case() {
    let text = large();
    let found = |sought: &str| picture(&text, &View { search: Some(sought.into()), ..View::default() }).matches;
    let [only] = &found("b[I] + 21.35")[..] else { panic!("not one match") };
    assert_eq!(&text[only.range.start as usize..only.range.end as usize], "A[i] = B[i] + 21.35");
    let revealing = picture(&text, &View { reveal: Some(Reveal::Id(only.id.clone())), ..View::default() });
    assert_eq!(labelled(&revealing, &only.label), only);
    assert_eq!([found("a[").len(), found("nowhere").len(), found("").len()], [200, 0, 0]);
}
