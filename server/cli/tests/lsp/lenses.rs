//! Code lenses.
