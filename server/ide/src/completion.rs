//! What can be typed at the cursor.

mod expected;
mod placement;

use sdfg_formats::library_names;
use sdfg_ir::{Language, Prim, TextRange, function_names};
use sdfg_syntax::ast::{File, Graph, StatementKind as Kind};
use sdfg_syntax::quoted_name;

use self::expected::{Around, Expected};
use crate::cursor::{Cursor, unquoted};
use crate::glossary::{self, ATTRIBUTES, KEYWORDS, LIFETIMES, Owner, SCHEDULES, STORAGES, Stands, TYPES, Term};
use crate::names::{Id, NameKind, Names};
use crate::scan::{between, contains, slice};
use crate::{Snapshot, statements};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offered {
    Name(NameKind),
    Keyword,
    Attribute,
    /// A storage, a schedule or another word from a fixed set.
    Choice,
    Function,
    Type,
}

#[derive(Clone, Debug)]
pub struct Offer {
    /// As it is typed.
    pub text: String,
    pub kind: Offered,
    pub detail: String,
    /// Markdown.
    pub meaning: String,
}

#[derive(Default)]
pub struct Completion {
    /// The bytes before the cursor that an offer replaces.
    pub typed: u32,
    /// The most likely first.
    pub offers: Vec<Offer>,
}

impl Offer {
    fn plain(text: &str, kind: Offered) -> Offer {
        Offer { text: text.into(), kind, detail: String::new(), meaning: String::new() }
    }

    fn of(term: &Term, kind: Offered) -> Offer {
        Offer { detail: term.form.into(), meaning: term.meaning.into(), ..Offer::plain(term.word(), kind) }
    }
}

impl Snapshot {
    /// `before` is the newest text up to the cursor. This snapshot may be older, and has the cursor at `offset`.
    pub fn complete(&self, before: &str, offset: u32) -> Completion {
        let (mut cursor, closed) = (Cursor::after(before), self.with_blocks_closed());
        let snapshot = closed.as_ref().unwrap_or(self);
        let (typed, source) = (cursor.prefix.len() as u32, snapshot.source());
        let (empty, unnamed) = (File::default(), Names::default());
        // The first words of a file do not yet tell its notation.
        let is_begun =
            !before.trim().contains(|it: char| !it.is_alphabetic()) && self.source().text().trim() == before.trim();
        let Some((file, names)) = source.file().zip(source.names()).or(is_begun.then_some((&empty, &unnamed))) else {
            return Completion::default();
        };
        let completer = Completer { snapshot, file, names, before, offset };
        let expected = Expected::at(&mut cursor, completer.around());
        Completion { typed, offers: completer.offers(&expected, &cursor) }
    }

    /// `None` if they all are. Recovery ends an open block at its last statement, but the user is typing on in it.
    pub(crate) fn with_blocks_closed(&self) -> Option<Snapshot> {
        self.syntax_error()?;
        let code = self.source().text().lines().filter_map(|line| line.split('#').next());
        let open: isize =
            code.map(|line| line.matches('{').count() as isize - line.matches('}').count() as isize).sum();
        let closing = "\n}".repeat(usize::try_from(open).ok().filter(|&open| open > 0)?);
        Some(self.edited(format!("{}{closing}", self.source().text()).into()))
    }
}

struct Completer<'a> {
    snapshot: &'a Snapshot,
    file: &'a File,
    names: &'a Names,
    before: &'a str,
    offset: u32,
}

impl Completer<'_> {
    fn around(&self) -> Around {
        let pieces = self.snapshot.source().tree().map(|tree| tree.pieces_at(self.offset)).unwrap_or_default();
        // At its first character, the cursor stands before a piece.
        let is_in = |kind| pieces.iter().any(|piece| piece.kind == kind && piece.range.start < self.offset);
        match () {
            _ if is_in("raw_text") => Around::Code,
            _ if is_in("block") => Around::Body,
            _ if is_in("members") => Around::Structure,
            _ => Around::File,
        }
    }

    fn offers(&self, expected: &Expected, cursor: &Cursor) -> Vec<Offer> {
        let choices =
            |words: &mut dyn Iterator<Item = &str>| words.map(|it| Offer::plain(it, Offered::Choice)).collect();
        let is_value = |kind: NameKind| !matches!(kind, NameKind::Label | NameKind::Graph | NameKind::Type);
        match expected {
            Expected::Nothing => Vec::new(),
            Expected::Definition => keywords(|stands| stands == Stands::InFile),
            Expected::Statement => {
                let targets = self.visible(|kind| kind.is_data() || kind == NameKind::Symbol);
                [self.statement_keywords(cursor.follows_block), targets].concat()
            }
            Expected::Continuation => keywords(|stands| match stands {
                Stands::Within(statements) => cursor.open.is_empty() && statements.contains(&cursor.first()),
                _ => stands == Stands::AfterValue,
            }),
            Expected::Value => [self.visible(is_value), functions(), keywords(|it| it == Stands::InValue)].concat(),
            Expected::Index => {
                let data = self.visible(NameKind::is_data);
                [self.visible(|kind| is_value(kind) && !kind.is_data()), data, functions()].concat()
            }
            // A first line without a body is no graph yet.
            Expected::Size if self.graph().is_none() => {
                cursor.indices().into_iter().map(|name| Offer::plain(name, Offered::Name(NameKind::Symbol))).collect()
            }
            Expected::Size => {
                self.visible(|kind| matches!(kind, NameKind::Symbol | NameKind::Constant | NameKind::Counter))
            }
            Expected::Code => [self.visible(|kind| is_value(kind) && !kind.is_data()), functions()].concat(),
            Expected::Data => self.visible(NameKind::is_data),
            Expected::Symbol => self.visible(|kind| kind == NameKind::Symbol),
            Expected::Member(path) => self.members(path),
            Expected::Type => self.types(),
            Expected::Attribute(owner, declared) => self.attributes(*owner, declared, cursor),
            Expected::Graph => {
                let is_other =
                    |&graph: &Id| Some(&self.names.entities[graph].name) != self.graph().map(|it| &it.name.name);
                self.named(self.names.of_kind(NameKind::Graph).filter(is_other))
            }
            Expected::Label => self.labels(),
            Expected::Class => library_names().map(|class| Offer::plain(class, Offered::Function)).collect(),
            Expected::Connector(class, is_input) => {
                let ports = sdfg_rules::library_ports(class).into_iter().filter(|port| port.is_input == *is_input);
                let named = ports.filter(|port| {
                    !port.connector.is_empty() && !cursor.tokens[cursor.open[0].token..].contains(&port.connector)
                });
                named.map(|port| Offer::plain(port.connector, Offered::Name(NameKind::Connector))).collect()
            }
            Expected::Language => {
                let words: Vec<_> = Language::KNOWN.iter().map(|language| language.name().to_lowercase()).collect();
                choices(&mut words.iter().map(String::as_str))
            }
            Expected::Lifetime => LIFETIMES.iter().map(|term| Offer::of(term, Offered::Choice)).collect(),
            Expected::Combination => choices(&mut ["sum", "product", "min", "max", "lambda"].into_iter()),
            Expected::Rule => {
                let rules = sdfg_rules::all().filter(|rule| sdfg_text::can_be_allowed(rule));
                rules
                    .map(|rule| Offer { meaning: rule.explanation(), ..Offer::plain(rule.code, Offered::Choice) })
                    .collect()
            }
        }
    }

    fn here(&self) -> TextRange {
        between(self.offset, self.offset)
    }

    fn graph(&self) -> Option<&Graph> {
        statements::graphs(self.file).find(|graph| contains(graph.range, self.here()))
    }

    fn named(&self, entities: impl IntoIterator<Item = Id>) -> Vec<Offer> {
        let offer = |entity: Id| {
            let entity = &self.names.entities[entity];
            let detail = entity.written_type.map_or("", |range| slice(self.snapshot.source().text(), range)).into();
            Offer { detail, ..Offer::plain(&quoted_name(&entity.name), Offered::Name(entity.kind)) }
        };
        entities.into_iter().map(offer).collect()
    }

    /// Without the word that is being typed, which looks like a symbol that nothing declares.
    fn visible(&self, is_wanted: impl Fn(NameKind) -> bool) -> Vec<Offer> {
        let typed = self.names.at(self.offset).map(|mention| mention.entity);
        let typed = typed.filter(|&entity| self.names.mentions_of(&[entity]).count() == 1);
        let visible = self.names.visible_at(self.offset).into_iter();
        self.named(visible.filter(|&entity| Some(entity) != typed && is_wanted(self.names.entities[entity].kind)))
    }

    fn members(&self, path: &[&str]) -> Vec<Offer> {
        let Some(entity) = self.names.follow(path, self.offset) else {
            let label = self.names.of_kind(NameKind::Label).filter(|&it| [&*self.names.entities[it].name] == path);
            let distance = |&label: &Id| self.names.origin(label).map(|range| range.start.abs_diff(self.offset));
            let is_module = matches!(path, [module] if sdfg_ir::MODULES.contains(module));
            let connectors =
                label.min_by_key(distance).map(|label| self.named(self.names.entities[label].parts.clone()));
            return connectors.unwrap_or_else(|| if is_module { functions() } else { Vec::new() });
        };
        match &self.names.entities[entity] {
            entity if entity.is_stream => ["push", "pop"].map(|method| Offer::plain(method, Offered::Function)).into(),
            entity => self.named(entity.structure.iter().flat_map(|&it| self.names.entities[it].parts.clone())),
        }
    }

    fn types(&self) -> Vec<Offer> {
        let primitive =
            |prim: &Prim| Offer { meaning: glossary::primitive(*prim), ..Offer::plain(prim.name(), Offered::Type) };
        let usual = [Prim::Float64, Prim::Float32, Prim::Int32, Prim::Int64];
        let primitives = usual.iter().chain(Prim::ALL.iter().filter(|prim| !usual.contains(prim))).map(primitive);
        let named = self.named(self.names.of_kind(NameKind::Type));
        primitives.chain(named).chain(TYPES.iter().map(|term| Offer::of(term, Offered::Type))).collect()
    }

    fn attributes(&self, owner: Owner, declared: &[&str], cursor: &Cursor) -> Vec<Offer> {
        let declared: Vec<&str> = declared.iter().map(|name| unquoted(name)).collect();
        let written: Vec<&str> = cursor.item().into_iter().filter_map(|token| token.strip_prefix('@')).collect();
        let is_placed = STORAGES.iter().chain(SCHEDULES).any(|term| written.contains(&term.word()));
        let placements = match owner {
            _ if is_placed => Vec::new(),
            Owner::Argument | Owner::Transient | Owner::Stream => self.storages(owner, &declared),
            Owner::Map | Owner::Pipeline | Owner::Consume | Owner::Library | Owner::Assignment => self.schedules(),
            _ => Vec::new(),
        };
        let others = ATTRIBUTES
            .iter()
            .filter(|(_, owners)| owners.contains(&owner))
            .filter(|(term, _)| !written.contains(&term.word()));
        let placements = placements.iter().map(|term| Offer::of(term, Offered::Choice));
        placements.chain(others.map(|(term, _)| Offer::of(term, Offered::Attribute))).collect()
    }

    /// A `goto` reaches the blocks beside it.
    fn labels(&self) -> Vec<Offer> {
        let owner = statements::around(self.file, self.here()).into_iter().rfind(|it| !it.bodies().is_empty());
        let bodies =
            owner.map_or_else(|| self.graph().map(|graph| &graph.body[..]).into_iter().collect(), |it| it.bodies());
        let own = bodies.into_iter().rfind(|body| body.first().is_some_and(|first| first.range.start <= self.offset));
        let labels = own.into_iter().flatten().flat_map(|statement| &statement.label);
        labels.map(|word| Offer::plain(&quoted_name(&word.name), Offered::Name(NameKind::Label))).collect()
    }

    fn statement_keywords(&self, follows_block: bool) -> Vec<Offer> {
        let mut around = statements::around(self.file, self.here());
        around.retain(|statement| statement.range.start < self.offset && self.offset < statement.range.end);
        let is_dataflow = |kind: &Kind| matches!(kind, Kind::State { .. } | Kind::Scope(_));
        let own_graph = around.iter().rev().map(|it| &it.kind).take_while(|it| !matches!(it, Kind::Nested { .. }));
        let is_in_dataflow = own_graph.clone().any(is_dataflow);
        let is_in_loop =
            own_graph.take_while(|it| !is_dataflow(it)).any(|it| matches!(it, Kind::For { .. } | Kind::ForIn { .. }));
        keywords(|stands| match stands {
            _ if follows_block => stands == Stands::AfterBranch,
            Stands::InDataflow => is_in_dataflow,
            Stands::OutsideDataflow => !is_in_dataflow,
            Stands::InLoop => is_in_loop,
            _ => stands == Stands::InBody,
        })
    }
}

fn keywords(may_stand: impl Fn(Stands) -> bool) -> Vec<Offer> {
    KEYWORDS
        .iter()
        .filter(|(_, stands)| may_stand(*stands))
        .map(|(term, _)| Offer::of(term, Offered::Keyword))
        .collect()
}

/// Each under its usual name, and the casts.
fn functions() -> Vec<Offer> {
    let is_usual = |name: &&str| matches!(sdfg_ir::Callee::from_name(name), Some(sdfg_ir::Callee::Function(it)) if it.name() == *name);
    let casts = Prim::ALL.iter().map(|prim| Offer::plain(prim.name(), Offered::Type));
    function_names().filter(is_usual).map(|name| Offer::plain(name, Offered::Function)).chain(casts).collect()
}
