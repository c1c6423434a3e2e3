//! A path inside a repository.
