//! From the text syntax to the IR, and back.
//!
//! Both directions meet in a state's `outline`, and `wiring` alone says which nodes and edges that stands for. The
//! printer wires what it means to print, and spells out whatever comes back different.

mod aliases;
mod allow;
mod axes;
mod conflicts;
mod doubts;
mod equality;
mod generated;
mod layout;
mod normalize;
mod outline;
mod passages;
mod print;
mod ranges;
mod read;
mod rules;
mod sites;
mod sketch;
mod spelling;
mod steps;
mod suggest;
mod symbolic;
mod symbols;
mod usage;
mod value_types;
mod wiring;

pub use allow::{can_be_allowed, silence};
pub use generated::{is_generated_label, is_generated_name};
pub use normalize::normalize;
pub use print::{Style, excerpt, print};
pub use read::{Reading, is_control, read, read_instances};
pub use rules::{INVALID_SETTING, RULES, USELESS_ALLOW};
pub use sites::Sites;
pub use spelling::is_short_cast;
pub use suggest::{nearest, suggest};
pub use symbolic::{same_subset, same_value};
