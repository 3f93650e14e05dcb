//! `sdfg/dtypes.h`: the table of types, for C.

use sdfg_ir::Prim;

use super::Element;

impl Element {
    /// XLA's: a tuple, or opaque, for what is no number.
    pub fn number(self) -> u8 {
        match self {
            Element::Number(prim) => prim.xla_id(),
            Element::Record => 13,
            Element::Opaque => 14,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Element::Number(prim) => prim.name(),
            Element::Record => "record",
            Element::Opaque => "opaque",
        }
    }
}

/// Its name in C.
pub fn constant(element: Element) -> String {
    format!("SDFG_{}", element.name().to_uppercase())
}

pub fn header() -> String {
    let numbers = || Prim::ALL.iter().map(|prim| (*prim, constant(Element::Number(*prim))));
    let all = || numbers().map(|(prim, _)| Element::Number(prim)).chain([Element::Record, Element::Opaque]);
    let constants: String = all().map(|it| format!(",\n    {} = {}", constant(it), it.number())).collect();
    let names: String = all().map(|it| format!("        case {}: return \"{}\";\n", constant(it), it.name())).collect();
    let alignments: String =
        numbers().map(|(prim, it)| format!("        case {it}: return {};\n", prim.real().bytes())).collect();
    let integers: String =
        numbers().filter(|(prim, _)| prim.is_integer()).map(|(_, it)| format!("        case {it}:\n")).collect();
    format!(
        r#"// The element types, by XLA's numbers.
#ifndef SDFG_DTYPES_H
#define SDFG_DTYPES_H

typedef enum sdfg_dtype {{
    SDFG_NO_DTYPE = 0{constants}
}} sdfg_dtype;

static inline const char* sdfg_dtype_name(int dtype) {{
    switch (dtype) {{
{names}        default: return "an unknown type";
    }}
}}

static inline unsigned sdfg_alignment(int dtype) {{
    switch (dtype) {{
{alignments}        default: return 1;
    }}
}}

static inline int sdfg_is_integer(int dtype) {{
    switch (dtype) {{
{integers}            return 1;
        default: return 0;
    }}
}}

#endif
"#
    )
}
