//! Every changed file is read, left out by a stated rule, or named as not read.
