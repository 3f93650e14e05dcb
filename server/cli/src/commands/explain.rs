//! `sdfg explain`.

use crate::terminal::{self, Failure, Outcome};

pub fn explain(code: Option<&str>) -> Outcome {
    let Some(code) = code else { return terminal::print(&list()) };
    let Some(rule) = sdfg_rules::find(code) else {
        let nearest = sdfg_ide::nearest(code, sdfg_rules::all().map(|rule| rule.code));
        let help = nearest.map_or("`sdfg explain` lists the rules".into(), |code| format!("did you mean `{code}`?"));
        return Err(Failure::Usage.because(format_args!("no rule has the code `{code}`; {help}")));
    };
    terminal::print(&format!("{} ({})\n\n{}", rule.code, rule.severity.name(), rule.explanation()))
}

fn list() -> String {
    let mut rules: Vec<_> = sdfg_rules::all().collect();
    rules.sort_by_key(|rule| rule.code);
    let width = rules.iter().map(|rule| rule.code.len()).max().unwrap_or_default();
    rules.iter().map(|rule| format!("{:width$}  {:7}  {}\n", rule.code, rule.severity.name(), rule.summary())).collect()
}
