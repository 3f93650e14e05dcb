//! What the text leaves to inference.
