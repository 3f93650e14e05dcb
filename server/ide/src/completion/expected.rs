//! What the tokens before the cursor ask for.

use crate::cursor::{Cursor, ends_operand, is_name};
use crate::glossary::{Owner, TYPES};

const DECLARING: [&str; 7] = ["symbol", "const", "let", "transient", "stream", "view", "reference"];
const COUNTING: [&str; 4] = ["map", "pipeline", "consume", "for"];
const WITH_PORTS: [&str; 6] = ["tasklet", "library", "nested", "node", "call", "exit"];

/// What the statement lies in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Around {
    File,
    Structure,
    Body,
    Code,
}

#[derive(Debug)]
pub enum Expected<'a> {
    /// A new name, a number or prose.
    Nothing,
    Definition,
    Statement,
    /// What may follow an operand.
    Continuation,
    Value,
    Index,
    Size,
    /// A tasklet's.
    Code,
    Data,
    Symbol,
    Member(Vec<&'a str>),
    Type,
    /// With the names that a declaration declares.
    Attribute(Owner, Vec<&'a str>),
    Graph,
    Label,
    Class,
    /// Of a class, and whether it is an input.
    Connector(&'a str, bool),
    Language,
    Lifetime,
    Combination,
    Rule,
}

impl<'a> Expected<'a> {
    pub fn at(cursor: &mut Cursor<'a>, around: Around) -> Expected<'a> {
        if around == Around::Body {
            cursor.drop_label();
        }
        let is_allowing = |comment: &str| comment.rsplit_once("allow(").is_some_and(|(_, codes)| !codes.contains(')'));
        match (cursor.unclosed, cursor.last()) {
            _ if cursor.prefix.starts_with(|first: char| first.is_ascii_digit()) => Self::Nothing,
            (Some(comment), _) if comment.starts_with('#') && is_allowing(comment) => Self::Rule,
            (Some(text), _) if text.starts_with('"') && cursor.first() == "tasklet" && cursor.open.is_empty() => {
                Self::Code
            }
            (Some(_), _) => Self::Nothing,
            (_, ".") => Self::Member(cursor.path_before(cursor.tokens.len() - 1)),
            _ if around == Around::Code => Self::Code,
            _ if cursor.is_in_attribute_name => Self::attribute(cursor, around).unwrap_or(Self::Nothing),
            _ if !cursor.open.is_empty() => Self::in_brackets(cursor, around),
            _ => Self::in_statement(cursor, around),
        }
    }

    fn in_statement(cursor: &Cursor<'a>, around: Around) -> Expected<'a> {
        let (item, last) = (cursor.item(), cursor.last());
        let is_declaring = DECLARING.contains(&cursor.first()) && item.get(1).is_none_or(|second| is_name(second));
        match (&item[..], around) {
            ([], Around::File) => Self::Definition,
            ([], Around::Body) => Self::Statement,
            ([.., ":"], Around::Structure) | (["type", _, "="], Around::File) => Self::Type,
            (_, Around::File | Around::Structure) => Self::Nothing,
            ([.., ":"], _) if is_declaring && !item.contains(&"=") => Self::Type,
            _ if is_declaring && !item.contains(&"=") => Self::Nothing,
            (["call"], _) => Self::Graph,
            (["goto"], _) => Self::Label,
            (["library"], _) => Self::Class,
            (["tasklet"], _) => Self::Language,
            (["state" | "dataflow" | "region" | "nested"], _) => Self::Nothing,
            (["set"] | ["set", .., ","] | ["goto", .., "set"], _) => Self::Symbol,
            (["copy" | "bind" | "access"] | ["copy" | "bind", .., "->" | "-"], _) => Self::Data,
            ([first] | [first, .., ","], _) if COUNTING.contains(first) => Self::Nothing,
            _ if ends_operand(last) => Self::Continuation,
            ([first, ..], _) if COUNTING.contains(first) => Self::Index,
            _ => Self::Value,
        }
    }

    fn in_brackets(cursor: &Cursor<'a>, around: Around) -> Expected<'a> {
        let (item, open) = (cursor.item(), &cursor.open[cursor.open.len() - 1]);
        let (bracket, opener) = (cursor.tokens[open.token], cursor.before(open));
        let is_list = cursor.open.len() == 1 && bracket == "(" && !opener.starts_with('@');
        let is_parameters = is_list && around == Around::File && cursor.first() == "sdfg";
        let is_ports = is_list && WITH_PORTS.contains(&cursor.first()) && opener != "with";
        match (opener, &item[..]) {
            (_, [.., ":"]) if is_parameters || is_ports => Self::Type,
            _ if is_parameters => Self::Nothing,
            _ if ends_operand(cursor.last()) => Self::Continuation,
            ("@lifetime", []) => Self::Lifetime,
            ("@wcr", []) => Self::Combination,
            ("@separate_reads" | "@separate_writes" | "@arg_names" | "@data", []) => Self::Data,
            ("reads" | "writes", []) if COUNTING.contains(&cursor.first()) => Self::Data,
            (_, []) if is_ports && cursor.first() == "library" => Self::Connector(cursor.tokens[1], opener != "->"),
            (_, []) if is_ports && cursor.first() == "tasklet" => Self::Nothing,
            (_, [.., "="]) if is_ports && cursor.first() != "call" => Self::Data,
            (_, []) if bracket == "(" && open.commas == 0 && TYPES.iter().any(|it| it.word() == opener) => Self::Type,
            _ if opener.starts_with('@')
                || around != Around::Body
                || sdfg_ir::Prim::from_name(opener).is_some() && bracket == "[" =>
            {
                Self::Size
            }
            _ if cursor.open.iter().any(|open| cursor.tokens[open.token] == "[") => Self::Index,
            _ => Self::Value,
        }
    }

    fn attribute(cursor: &Cursor<'a>, around: Around) -> Option<Expected<'a>> {
        let item = cursor.item();
        let declared = item.iter().take_while(|token| !matches!(**token, ":" | "=")).copied();
        let declared: Vec<_> = declared.filter(|token| is_name(token) && !DECLARING.contains(token)).collect();
        let is_inner = !cursor.open.is_empty();
        let owner = match (cursor.first(), *item.first()?) {
            (_, "symbol") => Owner::Symbol,
            (_, "stream") => Owner::Stream,
            ("sdfg", _) if around == Around::File => {
                if is_inner {
                    Owner::Argument
                } else {
                    Owner::Graph
                }
            }
            _ if around != Around::Body => Owner::Transient,
            _ if is_inner && item.contains(&":") && !item.contains(&"=") => Owner::Argument,
            _ if is_inner => Owner::Memlet,
            ("transient" | "let" | "view" | "reference" | "const", _) => Owner::Transient,
            ("state" | "dataflow", _) => Owner::State,
            ("for" | "while", _) => Owner::Loop,
            ("map", _) => Owner::Map,
            ("pipeline", _) => Owner::Pipeline,
            ("consume", _) => Owner::Consume,
            ("copy" | "bind" | "edge", _) => Owner::Memlet,
            ("tasklet", _) => Owner::Tasklet,
            ("library", _) => Owner::Library,
            ("nested", _) => Owner::Nested,
            ("code", _) => Owner::Code,
            ("access", _) => Owner::Access,
            _ if item.contains(&"=") && !["set", "goto", "if", "elif"].contains(&cursor.first()) => Owner::Assignment,
            _ => return None,
        };
        Some(Self::Attribute(owner, declared))
    }
}
