//! What a picture says.

use sdfg_ide::picture::{Kind, Theme, View};
use sdfg_ir::Severity;
use sdfg_tests::{Graph, State};

use crate::drawn::{self, Drawn, legend};
use crate::{labelled, labels, picture};

/// The first element with that label.
#[track_caller]
fn shown(text: &str, label: &str) -> Drawn {
    let picture = picture(text, &View::default());
    let id = &labelled(&picture, label).id;
    drawn::read(&picture).into_iter().find(|it| it.id == *id).unwrap()
}

#[test]
fn labels_read_as_the_text_does() {
    let text = "sdfg spmv(row: int32[M + 1], val: float64[Z], y: float64[M], B: float64[M, M]) {
      stream s: float64
      for t in 0:4 {
        if t > 1 {
          map i in 0:M { map j in row[i]:row[i + 1] { y[i] += float32(val[j]) } }
        } else {
          copy y[1:3] -> val[0:2]
          break
        }
      }
      state sums { library Reduce(_in = B) -> (_out = y) @wcr(sum) @axes(1) }
      map i in 0:M @Sequential { s.push(y[i]) }
      y[0] = s.pop()
      tasklet cpp (a = y[0]) -> (b = y[1]) \"b = a;\"
    }";
    let picture = picture(text, &View::default());
    let expected = [
        (Kind::Graph, "sdfg spmv"),
        (Kind::Loop, "for t in 0:4"),
        (Kind::Branch, "if t > 1"),
        (Kind::Branch, "else"),
        (Kind::Map, "map i in 0:M @CPU_Multicore"),
        (Kind::Map, "map j in row[i]:row[i + 1] @Sequential"),
        (Kind::Tasklet, "y[i] += float32(val[j])"),
        (Kind::Memlet, "y[i] @wcr(sum)"),
        (Kind::Memlet, "y[1:3] -> val[0:2]"),
        (Kind::Jump, "break"),
        (Kind::State, "state sums"),
        (Kind::Library, "Reduce @wcr(sum) @axes(1)"),
        (Kind::Map, "map i in 0:M @Sequential"),
        (Kind::Tasklet, "s.push(y[i])"),
        (Kind::Tasklet, "y[0] = s.pop()"),
        (Kind::Tasklet, "b = a;"),
        (Kind::Memlet, "a = y[0]"),
    ];
    expected.into_iter().for_each(|(kind, label)| assert_eq!(labelled(&picture, label).kind, kind, "{label}"));
    assert!(shown(text, "y[i] @wcr(sum)").is_dashed && !shown(text, "val[j]").is_dashed);
    let range = labelled(&picture, "y[0] = s.pop()").range;
    assert_eq!(&text[range.start as usize..range.end as usize], "y[0] = s.pop()");
}

#[test]
fn data_shows_its_resolved_storage_and_its_kind() {
    let text = "sdfg f(A: float64[N] @GPU_Global, B: float64[N]) {
      transient T: float64[N]
      view v: float64[2]
      stream s: float64
      state { bind v <- B[0:2]; T[0] = v[0]; s.push(T[0]) }
      map i in 0:N { let r: float64 = 2; A[i] = r }
    }";
    let [a, b, t, v, r] = ["A", "B", "T", "v", "r"].map(|name| shown(text, name));
    assert!(b.fill == t.fill && a.fill != b.fill && r.fill != a.fill && r.fill != b.fill);
    assert!(v.is_dashed && !t.is_dashed);
    assert!(a.tooltip.starts_with("A: float64[N] @GPU_Global"), "{}", a.tooltip);
    let all = ["CPU_Heap", "GPU_Global", "Register", "argument", "transient", "view", "stream"];
    assert_eq!(legend(&picture(text, &View::default())), all);
    assert_eq!(legend(&picture("sdfg f(A: float64[1]) { A[0] = 1 }", &View::default())), ["CPU_Heap", "argument"]);
}

fn channels(colour: &str) -> [u8; 3] {
    [1, 3, 5].map(|at| u8::from_str_radix(&colour[at..at + 2], 16).unwrap())
}

#[test]
fn errors_are_red_and_warnings_amber_in_both_themes() {
    let text = "sdfg f(A: float64[N] @CPU_Heap, B: float64[N] @GPU_Global, C: float64[N]) {
      map i in 0:N @GPU_Device { B[i] = A[i] }
      map i in 0:N { C[0] = i }
    }";
    for theme in Theme::ALL {
        let picture = picture(text, &View { theme, ..View::default() });
        let all = drawn::read(&picture);
        let marked =
            |class: &str| all.iter().filter(|it| it.classes.iter().any(|own| own == class)).collect::<Vec<_>>();
        let error = marked("error").into_iter().find(|it| it.lines == ["A[i]"]).unwrap();
        assert!(matches!(channels(&error.stroke), [200..=255, ..110, ..110]), "{error:?}");
        assert!(error.tooltip.contains("\nerror[") && error.tooltip.contains("CPU_Heap"), "{error:?}");
        let warning = marked("warning").into_iter().find(|it| it.lines == ["C[0]"]).unwrap();
        assert!(matches!(channels(&warning.stroke), [180..=255, 110..190, ..60]), "{warning:?}");
        assert_eq!(labelled(&picture, "B[i] = A[i]").severity, None);
        assert_eq!(channels(&all[0].fill)[0] < 64, theme == Theme::Dark);
    }
}

#[test]
fn a_collapsed_box_has_the_worst_within_it() {
    let text = "sdfg f(A: float64[2]) {\n  state s { A[0] = 1; A[2] = 1 }\n}";
    let open = picture(text, &View::default());
    let state = labelled(&open, "state s");
    assert_eq!(state.severity, None);
    let closed = picture(text, &View { collapse: vec![state.id.clone()], ..View::default() });
    assert_eq!(labels(&closed), ["sdfg f", "state s"]);
    assert_eq!(closed.elements[1].severity, Some(Severity::Error));
    assert!(drawn::read(&closed)[1].tooltip.contains("within it, error[out-of-bounds]"));
}

#[test]
fn a_syntax_error_marks_the_box_around_it() {
    let picture =
        picture("sdfg f(A: float64[2]) {\n  state s {\n    A[0] = 1\n    A[1] = = 2\n  }\n}", &View::default());
    assert_eq!(labelled(&picture, "state s").severity, Some(Severity::Error));
    assert_eq!(labelled(&picture, "A[0] = 1").severity, None);
}

#[test]
fn users_text_stays_text() {
    let name = "<b>&\"é😀\u{1}\u{FFFF}\u{202E}]]>";
    let mut state = State::new();
    state.access(name);
    state.tasklet_in("CPP", "</text><script>a < b && c\u{0}</script>");
    let text = Graph::new(name).then(state).text();
    assert_eq!(shown(&text, name).lines, [r#"<b>&"é😀\u{1}\u{ffff}\u{202e}]]>"#]);
    let svg = picture(&text, &View::default()).svg;
    assert!(svg.contains(r"&lt;/text&gt;&lt;script&gt;a &lt; b &amp;&amp; c\u{0}"));
    let document = roxmltree::Document::parse(&svg).unwrap();
    for node in document.descendants().filter(|node| node.is_element()) {
        assert!(["svg", "g", "title", "rect", "polygon", "path", "text", "tspan"].contains(&node.tag_name().name()));
        assert!(!node.has_attribute("style"));
    }
}

#[test]
fn long_text_is_shortened_and_whole_in_the_tooltip() {
    let (chosen, made) = ("thetemperatureatthetopoftheatmosphere", "A_slice_plus_A_slice_times_2");
    let sum = vec!["A[0]"; 150].join(" + ");
    let text = format!(
        "sdfg f(A: float64[1], {chosen}: float64[1], tmp1: float64) {{
          transient {made}, surface_albedo_0: float64
          surface_albedo_0 = 1
          state {{ {made} = tmp1; {chosen}[0] = {made} }}
          A[0] = {sum}
        }}"
    );
    for (name, short) in
        [(chosen, "thetemperatur…heatmosphere"), (made, "tmp2"), ("surface_albedo_0", "surface_albedo_0")]
    {
        let access = shown(&text, name);
        assert!(access.lines == [short] && access.tooltip.contains(name), "{access:?}");
    }
    let tasklet = shown(&text, &format!("A[0] = {sum}"));
    assert!(
        tasklet.lines.len() == 8 && tasklet.lines[7].ends_with('…') && tasklet.tooltip.ends_with(&sum),
        "{tasklet:?}"
    );
    assert!(tasklet.lines[1..].iter().all(|line| line.starts_with("+ A[0]") && line.chars().count() <= 62));
}
