//! What a graph computes, moves and allocates.
