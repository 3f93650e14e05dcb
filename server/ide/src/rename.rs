//! Gives a name another spelling wherever it stands, or says why that would change the graph.

use std::collections::{HashMap, HashSet};

use sdfg_ir::{Diagnostic, TextRange};
use sdfg_syntax::quoted_name;

use crate::names::{Certainty, Mention, Names};
use crate::{Edit, Snapshot};

impl Snapshot {
    /// The place and the plain spelling of the name at an offset, or why it cannot be renamed.
    pub fn renamable(&self, offset: u32) -> Result<(TextRange, &str), String> {
        let (names, at, _) = self.to_rename(offset)?;
        Ok((at.range, &names.entities[at.entity].name))
    }

    /// Nested graphs follow if they know the data by the same name. Other names for it stay.
    pub fn rename(&self, offset: u32, written: &str) -> Result<Vec<Edit>, String> {
        let (names, at, mentions) = self.to_rename(offset)?;
        let (old, written) = (&names.entities[at.entity].name, written.trim());
        let new = written.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).unwrap_or(written);
        if new.is_empty() {
            return Err("the new name is empty".into());
        }
        if new.contains('.') || new.starts_with("__") && !old.starts_with("__") {
            return Err(format!(
                "`{old}` cannot become `{new}`: a `.` names a member, and generated names start with `__`"
            ));
        }
        let spelling = quoted_name(new);
        let edits: Vec<Edit> = mentions.iter().map(|it| Edit::replace(it.range, &*spelling)).collect();
        let renamed = self.edited(Edit::apply(self.source().text(), &edits).into());
        let cannot = format!("`{old}` cannot become `{new}`");
        if let Some(error) = renamed.syntax_error().or_else(|| renamed.added_error(self)) {
            let line = renamed.line(renamed.source().range(&error.location));
            return Err(format!("{cannot}: on line {line}, {}", error.message));
        }
        match renamed.source().names().map_or(Some(at), |after| first_rebound(names, after)) {
            Some(mention) => {
                Err(format!("{cannot}: that name means something else on line {}", self.line(mention.range)))
            }
            None => Ok(edits),
        }
    }

    /// If it has more errors than `before`, the first that `before` lacks.
    fn added_error(&self, before: &Snapshot) -> Option<&Diagnostic> {
        let known: HashSet<_> = before.errors().iter().map(|error| &error.message).collect();
        let added = self.errors().iter().find(|error| !known.contains(&error.message));
        added.filter(|_| self.errors().len() > before.errors().len())
    }

    fn to_rename(&self, offset: u32) -> Result<(&Names, &Mention, Vec<&Mention>), String> {
        let names = self.source().names().ok_or("JSON has no rename; open the graph as text")?;
        let at = names.at(offset).ok_or("there is no name of the graph here")?;
        if let Some(error) = self.syntax_error() {
            let line = self.line(self.source().range(&error.location));
            return Err(format!("mend the syntax error on line {line} first, as that line may use the name"));
        }
        let mentions: Vec<_> = names.mentions_of(&names.tied(at.entity)).collect();
        if let Some(foreign) = mentions.iter().find(|mention| mention.certainty == Certainty::Foreign) {
            let (name, line) = (&names.entities[at.entity].name, self.line(foreign.range));
            return Err(format!("`{name}` is used on line {line} by C++ or other code that sdfg does not rewrite"));
        }
        Ok((names, at, mentions))
    }

    /// From 1.
    fn line(&self, range: TextRange) -> u32 {
        self.line_of(range) + 1
    }
}

/// The first mention that belongs together with other ones than before.
fn first_rebound<'a>(before: &'a Names, after: &Names) -> Option<&'a Mention> {
    let (mut forward, mut backward) = (HashMap::new(), HashMap::new());
    let [groups_before, groups_after] = [before, after].map(Names::tied_groups);
    let mut pairs = before.mentions.iter().zip(&after.mentions);
    let rebound = pairs.find(|(old, new)| {
        let (old, new) = (groups_before[old.entity], groups_after[new.entity]);
        *forward.entry(old).or_insert(new) != new || *backward.entry(new).or_insert(old) != old
    });
    rebound.map(|(old, _)| old).or(before.mentions.last().filter(|_| before.mentions.len() != after.mentions.len()))
}
