//! Comparing, merging and printing whole graphs.

mod difference;
mod edits;
mod json;
mod merge;
mod oddities;
mod random;
mod random_text;
mod round_trip;
mod text;
