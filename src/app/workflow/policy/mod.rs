//! Step 2: says what an event and a token may do. Every function here takes facts and returns a value, with no I/O.

pub mod comment;
pub mod review;
