//! Builds fixture graphs, and tests the whole product.
