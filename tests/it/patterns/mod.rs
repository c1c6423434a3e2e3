//! A pattern matches what its author meant, and its fix does no harm.
