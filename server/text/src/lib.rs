//! From the text syntax to the IR, and back.
//!
//! Both directions meet in a state's `outline`, and `wiring` alone says which nodes and edges that stands for. The
//! printer wires what it means to print, and spells out whatever comes back different.

mod aliases;

mod conflicts;
mod doubts;
mod generated;
mod layout;
mod normalize;
mod outline;
mod passages;
mod print;
mod read;
mod rules;
mod sites;
mod sketch;
mod spelling;
mod steps;
mod symbolic;
mod symbols;
mod usage;
mod wiring;

pub use generated::is_generated_name;
pub use normalize::normalize;
pub use print::{Style, print};
pub use read::{Reading, read};
pub use rules::RULES;
pub use sites::Sites;
pub use symbolic::{same_subset, same_value};
