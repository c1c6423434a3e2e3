//! The tools and their projects. Where it can, a new error has the same message as an old one, in another file.

mod c;
mod go;
mod java;
mod javascript;
mod python;
mod ruby;
mod rust;
mod shell;

pub use c::*;
pub use go::*;
pub use java::*;
pub use javascript::*;
pub use python::*;
pub use ruby::*;
pub use rust::*;
pub use shell::*;

use super::tool::Edit::{Append, Delete, Prepend, Replace, Write};
use super::tool::{Tests, Tool};
