//! Reads DaCe's JSON into the IR, and maps the IR back to its source.
