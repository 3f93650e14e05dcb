//! From the text syntax to the IR, and back.
