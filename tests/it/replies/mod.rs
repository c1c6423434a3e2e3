//! What is unclear in a model's reply counts against the change.
