//! Definitions and references in a tree of files.
