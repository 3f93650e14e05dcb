//! A module over `iso_c_binding`, with a generic interface.

use sdfg_analysis::ArgumentKind;
use sdfg_ir::{Kind, Prim, listed};

use super::{Arrays, Case, Passing, Text, is_column_major, is_row_major, names, parameter_names, passings, remark};
use crate::launch::{Description, Element, Parameter};

/// What a procedure's body names, and the module's own names.
const TAKEN: &str = "kernel stat errmsg arguments layouts shape size min int transfer present index trim error_unit \
    abi_argument abi_call abi_open abi_launch abi_close c_loc c_ptr c_funptr c_null_ptr c_null_char c_bool c_char \
    c_int c_int8_t c_int16_t c_int32_t c_int64_t c_intptr_t c_size_t c_float c_double";
const LINE_COLUMNS: usize = 100;

pub fn file(library: &str, kernels: &[&Description]) -> Text {
    let name = &names([library], TAKEN, Case::Ignored, str::to_owned)[0];
    let taken = format!("{TAKEN} {name} {name}_kernel {name}_init {name}_free sdfg_{name}");
    let wanted: Vec<_> = kernels.iter().map(|it| format!("{name}{}_call", it.instance.suffix())).collect();
    let specifics = names(wanted.iter().map(String::as_str), &taken, Case::Ignored, str::to_owned);
    // Bits pass as signed integers, so only one instance of each such signature can be generic: the one that means it.
    let is_bits = |it: &Parameter| it.prim().is_some_and(|it| it.kind() == Kind::Unsigned || it.is_narrow_float());
    let mut ranked: Vec<_> = kernels.iter().zip(&specifics).collect();
    ranked.sort_by_key(|(kernel, _)| kernel.parameters.iter().filter(|it| is_bits(it)).count());
    let (mut signatures, mut generic) = (Vec::new(), String::new());
    for (kernel, specific) in ranked {
        let signature: Vec<_> = kernel.parameters.iter().filter(|it| !it.is_size()).map(type_of).collect();
        if !signatures.contains(&signature) {
            signatures.push(signature);
            generic += &format!("    module procedure {specific}\n");
        }
    }
    let public: String = [name].into_iter().chain(&specifics).map(|it| format!("  public :: {it}\n")).collect();
    let taken = format!("{taken} {}", specifics.join(" "));
    let procedures: String = kernels.iter().zip(&specifics).map(|(it, own)| procedure(it, own, name, &taken)).collect();
    let text = include_str!("../../bindings/module.f90")
        .replace("@MODULE@", &format!("sdfg_{name}"))
        .replace("@NAME@", name)
        .replace(
            "@LIBRARY@",
            &library.as_bytes().chunks(80).map(String::from_utf8_lossy).collect::<Vec<_>>().join("&\n&"),
        )
        .replace("@PUBLIC@", &public)
        .replace("@GENERIC@", &generic)
        .replace("@PROCEDURES@", &procedures);
    (format!("{library}.f90"), text)
}

fn type_of(parameter: &Parameter) -> &'static str {
    match parameter.element {
        Element::Number(prim) => prim.spellings().fortran,
        _ if parameter.written_type == "callback" => "type(c_funptr)",
        _ => "type(c_ptr)",
    }
}

/// A statement, continued on further lines where it is long.
fn statement(indent: usize, text: &str) -> String {
    let (mut lines, mut line) = (String::new(), " ".repeat(indent));
    for word in text.split_inclusive(' ') {
        if line.len() + word.len() > LINE_COLUMNS {
            lines += &format!("{line}&\n");
            line = " ".repeat(indent + 4);
        }
        line += word;
    }
    format!("{lines}{line}\n")
}

fn procedure(kernel: &Description, own: &str, module: &str, taken: &str) -> String {
    let names = names(parameter_names(kernel), taken, Case::Ignored, str::to_owned);
    let (mut dummies, mut declarations, mut body) = (vec!["kernel"], String::new(), String::new());
    let parameters = kernel.parameters.iter().zip(&names).zip(passings(kernel, Arrays::Shaped));
    for (((parameter, name), passing), at) in parameters.zip(1..).filter(|((_, it), _)| *it != Passing::Solved) {
        let (ty, dtype, rank) = (type_of(parameter), parameter.element.number(), parameter.rank());
        let unshaped = |data: &str, dtype| {
            statement(4, &format!("arguments({at}) = abi_argument({data}, c_null_ptr, c_null_ptr, {dtype}, 0, 4)"))
        };
        let (declaration, passes) = match passing {
            Passing::Size => {
                let widened = statement(4, &format!("layouts(1, {at}) = {name}"));
                (
                    "integer, intent(in)".into(),
                    widened + &unshaped(&format!("c_loc(layouts(1, {at}))"), Prim::Int64.xla_id()),
                )
            }
            Passing::Array => {
                let contiguous =
                    if is_row_major(parameter) || is_column_major(parameter) { ", contiguous" } else { "" };
                let intent = if parameter.is_written { "inout" } else { "in" };
                (format!("{ty}, intent({intent}){contiguous}, target"), array(parameter, name, at))
            }
            Passing::Address if parameter.kind == ArgumentKind::Array || ty == "type(c_ptr)" => {
                (format!("{ty}, intent(in)"), unshaped(name, dtype))
            }
            _ => (format!("{ty}, intent(in), target"), unshaped(&format!("c_loc({name})"), dtype)),
        };
        if passing == Passing::Array || passing == Passing::Address && ty == "type(c_ptr)" {
            let order = if passing == Passing::Array && is_reversed(parameter) {
                ", with its indices reversed here"
            } else {
                ""
            };
            declarations += &format!("    ! {}{order}\n", remark(parameter));
        }
        let shape = if passing == Passing::Array { format!("({})", listed(vec![":"; rank])) } else { String::new() };
        declarations += &statement(4, &format!("{declaration} :: {name}{shape}"));
        body += &passes;
        dummies.push(name);
    }
    let (count, rank) = (kernel.parameters.len(), kernel.parameters.iter().map(Parameter::rank).max().unwrap_or(0));
    let has_layouts = body.contains("layouts(");
    let layouts = format!("    integer(c_int64_t), target :: layouts({}, {count})\n", (2 * rank).max(1));
    format!(
        "\n{}    type({module}_kernel), intent(inout) :: kernel\n{declarations}    \
         integer, intent(out), optional :: stat\n    character(*), intent(inout), optional :: errmsg\n    \
         type(abi_argument) :: arguments({count})\n{}{body}    \
         call abi_call(kernel, arguments, stat, errmsg)\n  end subroutine\n",
        statement(2, &format!("subroutine {own}({}, stat, errmsg)", dummies.join(", "))),
        if has_layouts { layouts.as_str() } else { "" },
    )
}

/// Fortran's first index is its fastest.
fn is_reversed(parameter @ Parameter { layout, .. }: &Parameter) -> bool {
    let is_unit =
        |stride: Option<&crate::launch::Size>| stride.is_some_and(|it| it.as_ref().is_some_and(|it| it.is(1)));
    let is_last_fastest = is_unit(layout.strides.last()) && !is_unit(layout.strides.first());
    is_last_fastest || parameter.rank() > 1 && is_row_major(parameter)
}

/// The strides come from the addresses of neighbours, so that a section works too.
fn array(parameter: &Parameter, name: &str, at: usize) -> String {
    let rank = parameter.rank();
    let axes: Vec<_> = (1..=rank).map(|axis| if is_reversed(parameter) { rank + 1 - axis } else { axis }).collect();
    let address = |moved: usize| {
        let index = |axis| if axis == moved { format!("min(2, size({name}, {axis}))") } else { "1".into() };
        format!("c_loc({name}({}))", listed((1..=rank).map(index)))
    };
    let extents = listed(axes.iter().map(|axis| format!("size({name}, {axis}, c_int64_t)")));
    let distance = |axis: &usize| format!("transfer({}, 0_c_intptr_t)", address(*axis));
    let (strides, dtype) = (format!("layouts({}:{}, {at})", rank + 1, 2 * rank), parameter.element.number());
    let described =
        format!("c_null_ptr, c_loc(layouts(1, {at})), c_loc(layouts({}, {at})), {dtype}, {rank}, 0", rank + 1);
    [
        statement(4, &format!("layouts(1:{rank}, {at}) = [{extents}]")),
        statement(4, &format!("{strides} = 0")),
        statement(4, &format!("arguments({at}) = abi_argument({described})")),
        statement(4, &format!("if (size({name}, kind=c_int64_t) > 0) then")),
        statement(6, &format!("arguments({at})%data = {}", address(0))),
        statement(6, &format!("{strides} = [{}] - {}", listed(axes.iter().map(distance)), distance(&0))),
        statement(4, "end if"),
    ]
    .concat()
}
